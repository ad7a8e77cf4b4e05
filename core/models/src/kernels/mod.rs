//! The few operations that a network's one forward pass is written in.
//!
//! `plain` states each as burn tensor operations, and runs on any burn device, WebGPU included.
//! `simd` and `training` are faster on a CPU, and `batched` trains on a GPU. Each is tested against it.

#[cfg(feature = "training")]
pub mod batched;
mod gate;
#[cfg(feature = "burn")]
pub mod plain;
pub mod simd;
mod softmax;
#[cfg(feature = "training")]
pub mod training;

pub use softmax::softmax;

use crate::composer::Id;

const NORM_EPSILON: f32 = 1e-5;
/// The score of a key that a query may not see.
#[cfg(feature = "burn")]
const HIDDEN_SCORE: f32 = -1e9;
/// An untrained LSTM should remember.
const FORGET_BIAS: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
pub struct AttentionShape {
    pub width: usize,
    pub heads: usize,
    pub window: usize,
}

impl AttentionShape {
    fn head_width(self) -> usize {
        self.width / self.heads
    }

    fn score_scale(self) -> f32 {
        (self.head_width() as f32).sqrt().recip()
    }
}

pub trait Kernels {
    /// A matrix as it is handed to the network.
    type Stored;
    /// A matrix laid out for [`Self::linear`].
    type Dense;
    /// A matrix laid out for [`Self::embed`].
    type Table;
    /// Activations, one row for each step.
    type Rows: Clone;
    /// One layer's distance keys and query biases, laid out for [`Self::attend`].
    type Relative;
    /// One layer's keys and values for one piece.
    type Memory: Clone + Default;

    fn dense(&self, stored: &Self::Stored) -> Self::Dense;
    fn table(&self, stored: &Self::Stored) -> Self::Table;
    fn rows(&self, values: Vec<f32>, columns: usize) -> Self::Rows;

    /// `distance_keys` is `[window, width]`, farthest first. `biases` is `[2, width]`: u, then v.
    fn relative(
        &self,
        shape: AttentionShape,
        distance_keys: Self::Rows,
        biases: Self::Rows,
    ) -> Self::Relative;

    /// Sums the table's rows for each run of `slots` ids.
    fn embed(&self, table: &Self::Table, ids: &[Id], slots: usize) -> Self::Rows;
    fn linear(&self, x: &Self::Rows, weights: &Self::Dense) -> Self::Rows;
    /// Scales each row to a root mean square of one.
    fn norm(&self, x: &Self::Rows) -> Self::Rows;
    fn relu(&self, x: Self::Rows) -> Self::Rows;
    fn add(&self, a: Self::Rows, b: Self::Rows) -> Self::Rows;

    /// An LSTM's next output and cell. `gates` holds the input, forget and output gates, then the candidate.
    fn gate(&self, gates: Self::Rows, cell: &Self::Rows) -> [Self::Rows; 2];

    /// Only training drops anything.
    fn dropout(&self, x: Self::Rows) -> Self::Rows {
        x
    }

    /// Causal attention with `score = ((q + u)·k + (q + v)·r[distance]) / sqrt(head width)`.
    ///
    /// Each segment takes the next so many rows of `qkv`, and adds them to its memory.
    fn attend<'a>(
        &self,
        qkv: Self::Rows,
        relative: &Self::Relative,
        segments: impl Iterator<Item = (usize, &'a mut Self::Memory)>,
    ) -> Self::Rows
    where
        Self::Memory: 'a;
}

/// The factor by which [`Kernels::norm`] scales a row.
#[inline(always)]
fn inverse_rms(row: &[f32]) -> f32 {
    (softmax::dot(row, row) / row.len() as f32 + NORM_EPSILON).sqrt().recip()
}

/// Adds the start of `terms` to `sums`.
#[inline(always)]
fn add_to(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
