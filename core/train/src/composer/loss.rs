//! Cross-entropy, field by field.

use std::{collections::BTreeMap, iter::Sum};

use burn::tensor::{Tensor, activation};
use cavatina_compose::tokens::{Field, Score};
use cavatina_models::{
    composer::{Config, Memory, Network, Segment},
    kernels::{Kernels, plain::Plain, training::Training},
    weights::Weights,
};
use rayon::prelude::*;

use super::example::{Example, Given, Targets};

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

/// The summed loss of each field, still on its device.
pub struct Pending {
    by_field: Tensor<1>,
    events: usize,
}

impl Pending {
    pub fn new<K: Kernels<Rows = Tensor<2>>>(
        network: &Network<K>,
        example: &Example,
        segments: &mut [Segment<K::Memory>],
    ) -> Self {
        let states = network.states(&example.ids, segments);
        let plain = Plain { device: states.device() };
        let losses = example.fields.iter().enumerate().map(|(field, Targets { given, classes })| {
            if classes.iter().all(Option::is_none) {
                return Tensor::zeros([1], &plain.device);
            }
            let likelihoods = activation::log_softmax(network.scores(field, &states, given), 1);
            let counts = plain.rows(classes.iter().map(|class| class.is_some().into()).collect(), 1);
            let classes = plain.indices(classes.iter().map(|class| class.unwrap_or(0)));
            -(likelihoods.gather(1, classes.unsqueeze_dim(1)) * counts).sum()
        });
        Self { by_field: Tensor::cat(losses.collect(), 0), events: example.events() }
    }

    /// The loss to descend, in which velocity counts for less: most of it is a player's noise.
    pub fn objective(&self) -> Tensor<1> {
        let weights = Field::ALL.map(|field| if field == Field::Velocity { 0.4 } else { 1.0 });
        (self.by_field.clone() * Tensor::from_floats(weights, &self.by_field.device())).sum()
    }

    pub fn events(&self) -> usize {
        self.events
    }

    /// Waits for the device.
    pub fn read(self) -> Losses {
        let values: Vec<f32> = self.by_field.into_data().iter().collect();
        Losses { by_field: std::array::from_fn(|field| values[field].into()), events: self.events }
    }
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
            Pending::new(&network, &example, &mut [Segment { steps: example.steps, memory: &mut memory }])
                .read()
        };
        (0..song.steps).step_by(SEGMENT).map(segment_loss).sum()
    };
    songs.par_iter().map(song_loss).collect()
}
