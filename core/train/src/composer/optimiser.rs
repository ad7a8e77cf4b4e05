//! One matrix in training. Muon moves the hidden layers, and AdamW the tables and the outputs.

use burn::{
    optim::{
        AdamWConfig, AdamWState, AdaptiveMomentumState, AdjustLrFn, MuonConfig, Optimizer,
        decay::WeightDecayConfig,
    },
    tensor::{Device, Tensor, TensorData},
};
use cavatina_models::composer::{Parameter, Purpose};
use rand::Rng;
use serde::{Deserialize, Serialize};

const MUON_MOMENTUM: f32 = 0.95;
/// A table's rows start larger than a layer's weights and are read less often.
const TABLE_SPEEDUP: f64 = 3.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Learner {
    #[serde(with = "stored")]
    pub value: Tensor<2>,
    /// A running mean of `value`, which validates better than its latest state.
    #[serde(with = "stored")]
    pub average: Tensor<2>,
    #[serde(with = "stored")]
    momentum: Tensor<2>,
    #[serde(with = "stored")]
    mean_square: Tensor<2>,
}

#[derive(Clone, Copy)]
pub struct Update {
    /// How many updates came before.
    pub step: usize,
    pub learning_rate: f64,
    pub weight_decay: f32,
    /// The weight of the new value in the running mean.
    pub averaging: f32,
}

impl Learner {
    pub fn new(parameter: &Parameter, random: &mut impl Rng) -> Self {
        let [rows, columns] = parameter.shape;
        let deviation = match parameter.purpose {
            Purpose::Table { slots } => 0.7 / (slots as f32).sqrt(),
            Purpose::Hidden => 0.7 / (columns as f32).sqrt(),
            Purpose::Residual | Purpose::Output => 0.1 / (columns as f32).sqrt(),
        };
        let limit = deviation * 3f32.sqrt();
        let values: Vec<f32> = (0..rows * columns).map(|_| random.random_range(-limit..limit)).collect();
        let value = Tensor::from_data(TensorData::new(values, parameter.shape), &Device::flex());
        Self { average: value.clone(), momentum: value.zeros_like(), mean_square: value.zeros_like(), value }
    }

    pub fn update(&mut self, purpose: Purpose, gradient: Tensor<2>, update: Update) {
        self.value = match purpose {
            Purpose::Hidden | Purpose::Residual => self.muon(gradient, update),
            Purpose::Output => self.adam(gradient, update.learning_rate, update),
            Purpose::Table { .. } => self.adam(gradient, update.learning_rate * TABLE_SPEEDUP, update),
        };
        self.average =
            self.average.clone() * (1.0 - update.averaging) + self.value.clone() * update.averaging;
    }

    /// The momentum is kept here because a checkpoint cannot read it back from burn's state.
    fn muon(&mut self, gradient: Tensor<2>, update: Update) -> Tensor<2> {
        self.momentum = self.momentum.clone() * MUON_MOMENTUM + gradient.clone();
        let muon = MuonConfig::new()
            .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
            .with_weight_decay(Some(WeightDecayConfig::new(update.weight_decay)));
        let nesterov = self.momentum.clone() * MUON_MOMENTUM + gradient;
        muon.build().step(update.learning_rate, self.value.clone(), nesterov, None).0
    }

    fn adam(&mut self, gradient: Tensor<2>, learning_rate: f64, update: Update) -> Tensor<2> {
        let decay = update.weight_decay / TABLE_SPEEDUP as f32;
        let adam = AdamWConfig::new().with_beta_2(0.99).with_epsilon(1e-8).with_weight_decay(decay);
        let state = AdaptiveMomentumState::new(update.step, self.momentum.clone(), self.mean_square.clone());
        let (value, state) =
            adam.build().step(learning_rate, self.value.clone(), gradient, Some(AdamWState::new(state)));
        let state = state.expect("AdamW returns its state").momentum;
        (self.momentum, self.mean_square) = (state.moment_1, state.moment_2);
        value
    }
}

mod stored {
    use super::*;

    pub fn serialize<S: serde::Serializer>(tensor: &Tensor<2>, serializer: S) -> Result<S::Ok, S::Error> {
        tensor.to_data().serialize(serializer)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Tensor<2>, D::Error> {
        Ok(Tensor::from_data(TensorData::deserialize(deserializer)?, &Device::flex()))
    }
}
