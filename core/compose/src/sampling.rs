//! Draws a class from the network's scores.

use cavatina_models::{
    composer::{Decoder, Id},
    kernels::{simd::Simd, softmax},
};

use crate::tokens::Field;

/// The network on some back end, as [`Decoder`] describes it. A GPU's answer has to be awaited.
pub trait Predictor {
    fn restart(&mut self);
    fn branch(&mut self, count: usize);
    fn step(&mut self, ids: &[Id]);
    fn scores(&mut self, field: Field, given: &[Id]) -> impl Future<Output = Vec<f32>>;
}

impl Predictor for Decoder<Simd> {
    fn restart(&mut self) {
        Decoder::restart(self);
    }

    fn branch(&mut self, count: usize) {
        Decoder::branch(self, count);
    }

    fn step(&mut self, ids: &[Id]) {
        Decoder::step(self, ids);
    }

    async fn scores(&mut self, field: Field, given: &[Id]) -> Vec<f32> {
        Decoder::scores(self, field as usize, given).values
    }
}

/// `leanings` are added to the tempered `logits`, and at least one is finite. `draw` is uniform in `0.0..1.0`.
pub fn choose(
    field: Field,
    logits: &[f32],
    mut leanings: Vec<f32>,
    adventurousness: f32,
    draw: f32,
) -> usize {
    let temperature = temperature(field, adventurousness);
    leanings.iter_mut().zip(logits).for_each(|(lean, logit)| *lean += logit / temperature);
    let mut shares = leanings;
    softmax(&mut shares);
    let floor =
        shares.iter().copied().fold(0.0, f32::max) * tail(field) * 0.01f32.powf(adventurousness - 0.5);
    shares.iter_mut().filter(|share| **share < floor).for_each(|share| *share = 0.0);
    let mut left = draw * shares.iter().sum::<f32>();
    let class = shares.iter().position(|share| {
        left -= share;
        left < 0.0
    });
    class.or_else(|| shares.iter().position(|&share| share > 0.0)).unwrap_or(0)
}

/// Classes with less than this share of the likeliest one's probability are not drawn. Among pitches they are most of
/// the wrong notes. Among rhythms they are the sixteenths and syncopations without which every bar is alike.
fn tail(field: Field) -> f32 {
    match field {
        Field::Pitch | Field::Chord | Field::Inversion | Field::Velocity => 0.002,
        _ => 0.0005,
    }
}

/// Adventurousness works mostly on pitch and harmony. The kind and the onset also set how full a bar is.
fn temperature(field: Field, adventurousness: f32) -> f32 {
    let (careful, bold) = match field {
        Field::Kind => (1.0, 1.0),
        Field::Onset | Field::Length => (0.84, 1.07),
        Field::Velocity => (0.7, 0.9),
        Field::Pitch | Field::Microtone => (0.725, 1.225),
        Field::Chord | Field::Inversion => (0.8, 1.4),
    };
    careful + (bold - careful) * adventurousness
}
