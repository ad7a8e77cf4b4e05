//! Draws events from the network, a bar at a time.

use cavatina_models::{
    composer::{Decoder, Id},
    kernels::{simd::Simd, softmax},
};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{
    rules,
    tokens::{BarPlan, Cursor, Event, Field, Kind},
};

/// The network on some back end. A GPU's answer has to be awaited.
pub trait Predictor {
    /// Forgets the piece so far.
    fn restart(&mut self);
    fn step(&mut self, ids: &[Id]);
    /// The logits of one field of the event after the latest step.
    fn scores(&mut self, field: Field, given: &[Id]) -> impl Future<Output = Vec<f32>>;
}

impl Predictor for Decoder<Simd> {
    fn restart(&mut self) {
        Decoder::restart(self);
    }

    fn step(&mut self, ids: &[Id]) {
        Decoder::step(self, ids);
    }

    async fn scores(&mut self, field: Field, given: &[Id]) -> Vec<f32> {
        Decoder::scores(self, field as usize, given).values
    }
}

pub struct Writer {
    pub cursor: Cursor,
    random: Pcg64Mcg,
    adventurousness: f32,
}

impl Writer {
    pub fn new(plans: Vec<BarPlan>, seed: u64, adventurousness: f32) -> Self {
        Self { cursor: Cursor::new(plans), random: Pcg64Mcg::seed_from_u64(seed), adventurousness }
    }

    /// Writes on until the notes of another bar are complete, and returns its number; `None` at the end.
    pub async fn write_bar(&mut self, predictor: &mut impl Predictor) -> Option<usize> {
        while !self.cursor.is_finished() {
            let block = self.cursor.block();
            predictor.step(&self.cursor.step_input());
            let mut event = self.choose(predictor, Event::default(), Field::Kind).await?;
            for field in self.cursor.fields(event.kind()) {
                // A part that holds down every key it may play has nothing to add, so its bar ends.
                let Some(chosen) = self.choose(predictor, event, field).await else {
                    event = Event::new(Kind::End, 0);
                    break;
                };
                event = chosen;
            }
            self.cursor.push(event);
            if event.kind() == Kind::End && !block.is_chords {
                return Some(block.bar);
            }
        }
        None
    }

    async fn choose(&mut self, predictor: &mut impl Predictor, draft: Event, field: Field) -> Option<Event> {
        let allowed = rules::allowed(&self.cursor, draft, field);
        let first = allowed.iter().position(|&allowed| allowed)?;
        let draw: f32 = self.random.random();
        if !allowed[first + 1..].contains(&true) {
            return Some(draft.with(field, first));
        }
        let mut shares = predictor.scores(field, &self.cursor.field_input(draft, field)).await;
        let temperature = temperature(field, self.adventurousness);
        for (score, allowed) in shares.iter_mut().zip(allowed) {
            *score = if allowed { *score / temperature } else { f32::NEG_INFINITY };
        }
        softmax(&mut shares);
        // The long tail holds few ideas and most of the wrong notes.
        let floor = shares.iter().copied().fold(0.0, f32::max) * 0.04 * 0.1f32.powf(self.adventurousness);
        shares.iter_mut().filter(|share| **share < floor).for_each(|share| *share = 0.0);
        let mut left = draw * shares.iter().sum::<f32>();
        let class = shares.iter().position(|share| {
            left -= share;
            left < 0.0
        });
        Some(draft.with(field, class.unwrap_or(first)))
    }
}

/// Adventurousness works mostly on pitch and harmony. The kind and the onset also set how full a bar is.
fn temperature(field: Field, adventurousness: f32) -> f32 {
    let (careful, bold) = match field {
        Field::Kind => (1.0, 1.0),
        Field::Onset | Field::Length => (0.85, 1.1),
        Field::Velocity => (0.7, 0.9),
        Field::Pitch | Field::Microtone | Field::Chord | Field::Inversion => (0.65, 1.25),
    };
    careful + (bold - careful) * adventurousness
}
