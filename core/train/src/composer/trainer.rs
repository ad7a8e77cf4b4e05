//! The training loop, a step at a time. A run resumed from a checkpoint goes on exactly as it would have.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use cavatina_compose::tokens::{Score, vocabulary};
use cavatina_models::{
    composer::{Config, Memory, Network, Segment, Size},
    kernels::training::Training,
    weights::{Layout, Weights},
};
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    example::{Example, Given, varied},
    loss::{Losses, forward, song_losses},
    optimiser::{Learner, Update},
};

const STREAMS: usize = 16;
/// Streams that share one pass. More would push its activations out of the processor's cache.
const STREAMS_IN_SHARD: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub size: Size,
    pub learning_rate: f64,
    pub weight_decay: f32,
    pub dropout: f32,
    pub seed: u64,
}

/// One row of the batch. It stays with a song from start to end, so its memory is that song's.
#[derive(Default, Serialize, Deserialize)]
struct Stream {
    /// Which draw of a song this is, counted over the whole run.
    draw: usize,
    position: usize,
    steps: usize,
    memory: Memory<Vec<f32>>,
    #[serde(skip)]
    song: Option<Example>,
}

#[derive(Serialize, Deserialize)]
pub struct Trainer {
    pub recipe: Recipe,
    pub step: usize,
    /// The lowest validation loss so far, for the caller to keep up to date.
    pub best_loss: f64,
    config: Config,
    learners: Vec<Learner>,
    streams: Vec<Stream>,
    draws: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the checkpoint is damaged, or comes from another version of Cavatina")]
pub struct DamagedCheckpoint;

impl Trainer {
    pub fn new(recipe: Recipe) -> Self {
        let config = Config { size: recipe.size, vocabulary: vocabulary() };
        let mut random = Pcg64Mcg::seed_from_u64(recipe.seed);
        let learners =
            config.parameters().iter().map(|parameter| Learner::new(parameter, &mut random)).collect();
        let streams = (0..STREAMS).map(|_| Stream::default()).collect();
        Self { recipe, step: 0, best_loss: f64::INFINITY, config, learners, streams, draws: 0 }
    }

    pub fn resume(checkpoint: &[u8]) -> Result<Self, DamagedCheckpoint> {
        let trainer = postcard::from_bytes::<Self>(checkpoint).ok();
        trainer.filter(|trainer| trainer.config.vocabulary == vocabulary()).ok_or(DamagedCheckpoint)
    }

    pub fn checkpoint(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a trainer holds only sized lists and numbers")
    }

    /// How many songs have been drawn, which over the number of songs is the number of epochs.
    pub fn songs_drawn(&self) -> usize {
        self.draws
    }

    /// Makes one update of a run of `total_steps`.
    pub fn advance(&mut self, songs: &[Score], total_steps: usize) -> Losses {
        self.refill_streams(songs);
        let (recipe, config, learners, step) = (&self.recipe, &self.config, &self.learners, self.step);
        let shards = self.streams.par_chunks_mut(STREAMS_IN_SHARD).enumerate();
        let (losses, mut gradients): (Vec<Losses>, Vec<_>) = shards
            .map(|(shard, streams)| {
                let kernels = Training::new(recipe.dropout, recipe.seed ^ (step * STREAMS + shard) as u64);
                let (losses, gradients) = shard_gradients(kernels, config, learners, streams);
                (losses, gradients.into_iter())
            })
            .unzip();
        let losses: Losses = losses.into_iter().sum();

        let update = Update::at(step, total_steps, recipe.learning_rate, recipe.weight_decay);
        let parameters = config.parameters();
        let by_parameter: Vec<Vec<Tensor<2>>> = parameters
            .iter()
            .map(|_| gradients.iter_mut().filter_map(|shard| shard.next()?).collect())
            .collect();
        self.learners.par_iter_mut().zip(parameters).zip(by_parameter).for_each(
            |((learner, parameter), gradients)| {
                if let Some(sum) = gradients.into_iter().reduce(|a, b| a + b) {
                    learner.update(parameter.purpose, sum / losses.events as f32, update);
                }
            },
        );
        self.step += 1;
        losses
    }

    pub fn validate(&self, songs: &[Score]) -> Losses {
        let parameters = self.config.parameters().into_iter().zip(&self.learners);
        let averages =
            parameters.map(|(parameter, learner)| (parameter.name, learner.average.clone().autodiff()));
        song_losses(&self.config, &averages.collect(), songs, Given::Plan).into_iter().sum()
    }

    pub fn weights(&self) -> Weights {
        Learner::weights(self.config.clone(), &self.learners)
    }

    fn refill_streams(&mut self, songs: &[Score]) {
        let random = |salt: usize| Pcg64Mcg::seed_from_u64(self.recipe.seed.rotate_left(32) ^ salt as u64);
        for stream in &mut self.streams {
            loop {
                if stream.position >= stream.steps {
                    *stream = Stream { draw: self.draws, ..Stream::default() };
                    self.draws += 1;
                }
                let song = stream.song.get_or_insert_with(|| {
                    let mut order: Vec<usize> = (0..songs.len()).collect();
                    order.shuffle(&mut random(2 * (stream.draw / songs.len())));
                    Example::new(&varied(
                        &songs[order[stream.draw % songs.len()]],
                        &mut random(2 * stream.draw + 1),
                    ))
                });
                // A run resumed on other data may find a shorter song here.
                stream.steps = song.steps;
                if stream.position < stream.steps {
                    break;
                }
            }
        }
    }
}

/// A head that no event of the shard uses has no gradient.
fn shard_gradients(
    kernels: Training,
    config: &Config,
    learners: &[Learner],
    streams: &mut [Stream],
) -> (Losses, Vec<Option<Tensor<2>>>) {
    let names = config.parameters().into_iter().map(|parameter| parameter.name);
    let leaves: Vec<Tensor<2>> =
        learners.iter().map(|learner| learner.value.clone().autodiff().require_grad()).collect();
    let parameters: BTreeMap<String, Tensor<2>> = names.zip(leaves.iter().cloned()).collect();
    let mut example = Example::default();
    let mut segments = Vec::new();
    for stream in streams {
        let steps = config.size.window.min(stream.steps - stream.position);
        example.append(
            stream.song.as_ref().expect("streams are refilled"),
            stream.position..stream.position + steps,
        );
        stream.position += steps;
        segments.push(Segment { steps, memory: &mut stream.memory });
    }
    let (losses, objective) =
        forward(&Network::new(kernels, config.clone(), &parameters), &example, &mut segments);
    let mut gradients = objective.backward();
    (losses, leaves.iter().map(|leaf| leaf.grad_remove(&mut gradients)).collect())
}
