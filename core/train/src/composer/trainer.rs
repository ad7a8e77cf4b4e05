//! The training loop, a step at a time. A run resumed from a checkpoint goes on exactly as it would have.

use std::collections::BTreeMap;

use burn::tensor::{Device, Tensor};
use cavatina_compose::tokens::{Score, vocabulary};
use cavatina_models::{
    composer::{Config, Network, Segment, Size},
    kernels::{Kernels, batched::Batched, plain::Plain, training::Training},
    weights::{Layout, Parameter, Weights},
};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    example::{Example, Given},
    loss::{Losses, Pending, song_losses},
    optimiser::{Learner, Update},
    streams::{Stream, Streams},
};

/// Streams that share one pass. More would push its activations out of the processor's cache.
const STREAMS_IN_SHARD: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub size: Size,
    /// Segments in each update.
    pub batch: usize,
    pub learning_rate: f64,
    pub weight_decay: f32,
    pub dropout: f32,
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Trainer {
    pub recipe: Recipe,
    pub step: usize,
    /// The lowest validation loss so far, for the caller to keep up to date.
    pub best_loss: f64,
    config: Config,
    learners: Vec<Learner>,
    streams: Streams,
    #[serde(skip)]
    gpu: Option<Device>,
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
        Self {
            recipe,
            step: 0,
            best_loss: f64::INFINITY,
            config,
            learners,
            streams: Streams::default(),
            gpu: None,
        }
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
        self.streams.draws
    }

    /// Trains on `device` from here on, with the kernels that suit a GPU. Its runs do not repeat exactly.
    pub fn move_to(&mut self, device: Device) {
        self.learners.iter_mut().for_each(|learner| learner.move_to(&device));
        self.gpu = Some(device);
    }

    /// Makes one update of a run of `total_steps`.
    pub fn advance(&mut self, songs: &[Score], total_steps: usize) -> Losses {
        let (recipe, step) = (self.recipe, self.step);
        self.streams.refill(songs, recipe.batch, recipe.seed);
        let (config, learners, streams) = (&self.config, &self.learners, &mut self.streams.streams);
        let window = config.size.window;
        let (losses, mut gradients): (Vec<Pending>, Vec<_>) = match &self.gpu {
            Some(gpu) => {
                let kernels =
                    Batched { plain: Plain { device: gpu.clone().autodiff() }, dropout: recipe.dropout };
                let mut example = Example::default();
                let segments =
                    streams.iter_mut().map(|stream| stream.take_padded(window, &mut example)).collect();
                [pass(kernels, config, learners, &example, segments)].into_iter().unzip()
            }
            None => {
                let shard_pass = |(shard, streams): (usize, &mut [Stream])| {
                    let kernels =
                        Training::new(recipe.dropout, recipe.seed ^ (step * recipe.batch + shard) as u64);
                    let mut example = Example::default();
                    let segments =
                        streams.iter_mut().map(|stream| stream.take(window, &mut example)).collect();
                    pass(kernels, config, learners, &example, segments)
                };
                streams.par_chunks_mut(STREAMS_IN_SHARD).enumerate().map(shard_pass).unzip()
            }
        };
        let events: usize = losses.iter().map(Pending::events).sum();

        let update = Update::at(step, total_steps, recipe.learning_rate, recipe.weight_decay);
        let parameters = config.parameters();
        let by_parameter: Vec<Vec<Tensor<2>>> = parameters
            .iter()
            .map(|_| gradients.iter_mut().filter_map(|shard| shard.next()?).collect())
            .collect();
        let learn = |((learner, parameter), gradients): ((&mut Learner, Parameter), Vec<Tensor<2>>)| {
            if let Some(sum) = gradients.into_iter().reduce(|a, b| a + b) {
                learner.update(parameter.purpose, sum / events as f32, update);
            }
        };
        if self.gpu.is_some() {
            self.learners.iter_mut().zip(parameters).zip(by_parameter).for_each(learn);
        } else {
            self.learners.par_iter_mut().zip(parameters).zip(by_parameter).for_each(learn);
        }
        self.step += 1;
        // A GPU is still at work meanwhile.
        self.streams.refill(songs, recipe.batch, recipe.seed);
        losses.into_iter().map(Pending::read).sum()
    }

    pub fn validate(&self, songs: &[Score]) -> Losses {
        let parameters = self.config.parameters().into_iter().zip(&self.learners);
        let on_cpu =
            |learner: &Learner| Tensor::from_data(learner.average.to_data(), &Device::flex().autodiff());
        let averages = parameters.map(|(parameter, learner)| (parameter.name, on_cpu(learner)));
        song_losses(&self.config, &averages.collect(), songs, Given::Plan).into_iter().sum()
    }

    pub fn weights(&self) -> Weights {
        Learner::weights(self.config.clone(), &self.learners)
    }
}

/// The losses of `example`, and each parameter's gradient. A head that no event uses has none.
fn pass<K: Kernels<Stored = Tensor<2>, Rows = Tensor<2>>>(
    kernels: K,
    config: &Config,
    learners: &[Learner],
    example: &Example,
    mut segments: Vec<Segment<K::Memory>>,
) -> (Pending, std::vec::IntoIter<Option<Tensor<2>>>) {
    let names = config.parameters().into_iter().map(|parameter| parameter.name);
    let leaves: Vec<Tensor<2>> =
        learners.iter().map(|learner| learner.value.clone().autodiff().require_grad()).collect();
    let parameters: BTreeMap<String, Tensor<2>> = names.zip(leaves.iter().cloned()).collect();
    let losses = Pending::new(&Network::new(kernels, config.clone(), &parameters), example, &mut segments);
    let mut gradients = losses.objective().backward();
    let gradients: Vec<_> = leaves.iter().map(|leaf| leaf.grad_remove(&mut gradients)).collect();
    (losses, gradients.into_iter())
}
