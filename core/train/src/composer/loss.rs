//! Cross-entropy, field by field.

use std::{collections::BTreeMap, iter::Sum};

use burn::tensor::{Tensor, activation};
use cavatina_compose::tokens::{Field, Score};
use cavatina_models::{
    composer::{Config, Memory, Network, Segment},
    kernels::training::Training,
    weights::Weights,
};
use rayon::prelude::*;

use super::example::{Example, Given};

/// Negative log likelihood in nats, summed over `events` events.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Losses {
    pub by_field: [f64; Field::ALL.len()],
    pub events: usize,
}

impl Losses {
    pub fn per_event(&self) -> f64 {
        self.by_field.iter().sum::<f64>() / self.events as f64
    }
}

impl Sum for Losses {
    fn sum<I: Iterator<Item = Self>>(losses: I) -> Self {
        losses.fold(Self::default(), |a, b| Self {
            by_field: std::array::from_fn(|field| a.by_field[field] + b.by_field[field]),
            events: a.events + b.events,
        })
    }
}

/// Also returns the loss to descend, in which velocity counts for less: most of it is a player's noise.
pub fn forward(
    network: &Network<Training>,
    example: &Example,
    segments: &mut [Segment<Vec<f32>>],
) -> (Losses, Tensor<1>) {
    let plain = &network.kernels.plain;
    let states = network.states(&example.ids, segments);
    let mut losses = Losses { events: example.steps, ..Losses::default() };
    let mut objective = Tensor::zeros([1], &plain.device);
    for (field, targets) in
        Field::ALL.into_iter().zip(&example.fields).filter(|(_, targets)| !targets.steps.is_empty())
    {
        let states = states.clone().select(0, plain.indices(targets.steps.iter().copied()));
        let likelihoods = activation::log_softmax(network.scores(field as usize, &states, &targets.given), 1);
        let loss =
            -likelihoods.gather(1, plain.indices(targets.classes.iter().copied()).unsqueeze_dim(1)).sum();
        losses.by_field[field as usize] = loss.clone().into_scalar::<f32>().into();
        objective = objective + loss * if field == Field::Velocity { 0.4 } else { 1.0 };
    }
    (losses, objective)
}

/// The losses of each song under shipped weights.
pub fn losses_of(weights: &Weights, songs: &[Score], given: Given) -> Vec<Losses> {
    song_losses(&weights.config, &Training::new(0.0, 0).plain.tensors(weights), songs, given)
}

pub fn song_losses(
    config: &Config,
    parameters: &BTreeMap<String, Tensor<2>>,
    songs: &[Score],
    given: Given,
) -> Vec<Losses> {
    const SEGMENT: usize = 512;
    let song_loss = |song: &Score| {
        let network = Network::new(Training::new(0.0, 0), config.clone(), parameters);
        let (song, mut memory) = (Example::new(&given.apply(song)), Memory::default());
        let segment_loss = |start: usize| {
            let mut example = Example::default();
            example.append(&song, start..song.steps.min(start + SEGMENT));
            forward(&network, &example, &mut [Segment { steps: example.steps, memory: &mut memory }]).0
        };
        (0..song.steps).step_by(SEGMENT).map(segment_loss).sum()
    };
    songs.par_iter().map(song_loss).collect()
}
