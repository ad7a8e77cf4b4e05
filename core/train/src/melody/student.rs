//! The training loop of an LSTM. A run resumed from a checkpoint goes on exactly as it would have.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use cavatina_models::{
    kernels::{simd::Simd, training::Training},
    lstm::{Lstm, Shape},
    weights::{Layout, Weights},
};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use crate::composer::{DamagedCheckpoint, Learner, Update};

pub trait Lesson {
    const SHAPE: Shape;
    const STEPS: usize;
    const LEARNING_RATE: f64;
    const DROPOUT: f32;

    /// The weights to start from, if not random ones.
    fn origin(&self) -> Option<&Weights<Shape>> {
        None
    }

    /// The loss of one batch. `trailing` is a running mean of the student, which Q-learning takes its targets from.
    fn loss(&self, student: &Lstm<Training>, trailing: &Lstm<Training>, random: &mut Pcg64Mcg) -> Tensor<1>;

    /// Lower is better.
    fn validate(&self, network: &Lstm<Simd>) -> f64;
}

#[derive(Serialize, Deserialize)]
pub struct Student {
    pub step: usize,
    /// The lowest validation figure so far, for the caller to keep up to date.
    pub best: f64,
    shape: Shape,
    learners: Vec<Learner>,
}

impl Student {
    pub fn new<L: Lesson>(lesson: &L) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let learners = L::SHAPE.parameters().into_iter().map(|parameter| match lesson.origin() {
            Some(origin) => {
                Learner::starting_at(origin.matrices[&parameter.name].to_floats(), parameter.shape)
            }
            None => Learner::new(&parameter, &mut random),
        });
        Self { step: 0, best: f64::INFINITY, shape: L::SHAPE, learners: learners.collect() }
    }

    pub fn resume<L: Lesson>(checkpoint: &[u8]) -> Result<Self, DamagedCheckpoint> {
        postcard::from_bytes::<Self>(checkpoint)
            .ok()
            .filter(|student| student.shape == L::SHAPE)
            .ok_or(DamagedCheckpoint)
    }

    pub fn checkpoint(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a student holds only sized lists and numbers")
    }

    /// Makes one update of a run of `total_steps`, and returns its loss.
    pub fn advance<L: Lesson>(&mut self, lesson: &L, total_steps: usize) -> f32 {
        let parameters = self.shape.parameters();
        let tensors = |take: fn(&Learner) -> Tensor<2>| -> BTreeMap<String, Tensor<2>> {
            parameters
                .iter()
                .map(|parameter| parameter.name.clone())
                .zip(self.learners.iter().map(take))
                .collect()
        };
        let leaves = tensors(|learner| learner.value.clone().autodiff().require_grad());
        let student = Lstm::new(Training::new(L::DROPOUT, self.step as u64), self.shape, &leaves);
        let trailing = Lstm::new(
            Training::new(0.0, 0),
            self.shape,
            &tensors(|learner| learner.average.clone().autodiff()),
        );
        let loss = lesson.loss(&student, &trailing, &mut Pcg64Mcg::seed_from_u64(self.step as u64));
        let mut gradients = loss.backward();
        let update = Update { averaging: 0.05, ..Update::at(self.step, total_steps, L::LEARNING_RATE, 0.05) };
        for (learner, parameter) in self.learners.iter_mut().zip(&parameters) {
            if let Some(gradient) = leaves[&parameter.name].grad_remove(&mut gradients) {
                learner.update(parameter.purpose, gradient, update);
            }
        }
        self.step += 1;
        loss.into_scalar()
    }

    pub fn weights(&self) -> Weights<Shape> {
        Learner::weights(self.shape, &self.learners)
    }
}

/// Each row of `values`, at the column that `columns` names for it. Returns `[rows, 1]`.
pub(super) fn picked(
    network: &Lstm<Training>,
    values: Tensor<2>,
    columns: impl IntoIterator<Item = usize>,
) -> Tensor<2> {
    values.gather(1, network.kernels.plain.indices(columns).unsqueeze_dim(1))
}

pub(super) fn floats(tensor: Tensor<2>) -> Vec<f32> {
    tensor.into_data().iter().collect()
}
