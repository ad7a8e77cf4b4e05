//! One matrix in training. Muon moves the hidden layers, and AdamW the tables and the outputs.

use burn::{
    optim::{
        AdamWConfig, AdamWState, AdaptiveMomentumState, AdjustLrFn, MuonConfig, Optimizer,
        decay::WeightDecayConfig,
    },
    tensor::{Device, Tensor, TensorData},
};
use cavatina_models::weights::{Layout, Parameter, Purpose, Quantised, Weights};
use rand::Rng;
use serde::{Deserialize, Serialize};

const WARM_UP_STEPS: f64 = 30.0;
/// The learning rate falls to zero over this last share of the steps.
const COOLING_SHARE: f64 = 0.5;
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

impl Update {
    pub fn at(step: usize, total_steps: usize, peak_rate: f64, weight_decay: f32) -> Self {
        let cooling = (1.0 - step as f64 / total_steps as f64) / COOLING_SHARE;
        let learning_rate = peak_rate * cooling.min((step + 1) as f64 / WARM_UP_STEPS).clamp(0.0, 1.0);
        Self { step, learning_rate, weight_decay, averaging: (20.0 / (step + 20) as f32).max(0.004) }
    }
}

impl Learner {
    pub fn new(parameter: &Parameter, random: &mut impl Rng) -> Self {
        let [rows, columns] = parameter.shape;
        let deviation = match parameter.purpose {
            Purpose::Table { slots } => 0.7 / (slots as f32).sqrt(),
            Purpose::Offsets => return Self::starting_at(vec![0.0; rows * columns], parameter.shape),
            Purpose::Hidden => 0.7 / (columns as f32).sqrt(),
            Purpose::Residual | Purpose::Output => 0.1 / (columns as f32).sqrt(),
        };
        let limit = deviation * 3f32.sqrt();
        Self::starting_at(
            (0..rows * columns).map(|_| random.random_range(-limit..limit)).collect(),
            parameter.shape,
        )
    }

    pub fn starting_at(values: Vec<f32>, shape: [usize; 2]) -> Self {
        let value = Tensor::from_data(TensorData::new(values, shape), &Device::flex());
        Self { average: value.clone(), momentum: value.zeros_like(), mean_square: value.zeros_like(), value }
    }

    pub fn move_to(&mut self, device: &Device) {
        for tensor in [&mut self.value, &mut self.average, &mut self.momentum, &mut self.mean_square] {
            *tensor = Tensor::from_data(tensor.to_data(), device);
        }
    }

    /// The running means of `learners`, which are in the order of the parameters of `config`.
    pub fn weights<C: Layout>(config: C, learners: &[Self]) -> Weights<C> {
        let matrices = config.parameters().into_iter().zip(learners).map(|(parameter, learner)| {
            let values: Vec<f32> = learner.average.to_data().iter().collect();
            (parameter.name, Quantised::new(&values, parameter.shape[1]))
        });
        Weights { matrices: matrices.collect(), config }
    }

    pub fn update(&mut self, purpose: Purpose, gradient: Tensor<2>, update: Update) {
        self.value = match purpose {
            Purpose::Hidden | Purpose::Residual => self.muon(gradient, update),
            Purpose::Output => self.adam(gradient, update.learning_rate, update),
            Purpose::Table { .. } | Purpose::Offsets => {
                self.adam(gradient, update.learning_rate * TABLE_SPEEDUP, update)
            }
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
