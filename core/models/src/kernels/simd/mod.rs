//! Kernels for decoding on one CPU thread, with 128-bit SIMD and eight-bit weights.

mod attention;
mod dense;

use super::{AttentionShape, Kernels, inverse_rms};
use crate::{
    composer::{Id, Network},
    weights::{Quantised, Weights},
};

pub struct Simd;

/// A row-major matrix.
#[derive(Clone)]
pub struct Rows {
    pub values: Vec<f32>,
    columns: usize,
}

impl Rows {
    fn zeros(rows: usize, columns: usize) -> Self {
        Self { values: vec![0.0; rows * columns], columns }
    }

    fn iter(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.columns)
    }

    fn iter_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.columns)
    }
}

impl Simd {
    pub fn load(self, weights: &Weights) -> Network<Self> {
        Network::new(self, weights.config.clone(), &weights.matrices)
    }
}

impl Kernels for Simd {
    type Stored = Quantised;
    type Dense = dense::Dense;
    type Table = Rows;
    type Rows = Rows;
    type Relative = attention::Relative;
    type Memory = attention::Ring;

    fn dense(&self, stored: &Quantised) -> dense::Dense {
        dense::Dense::new(stored)
    }

    fn table(&self, stored: &Quantised) -> Rows {
        self.rows(stored.to_floats(), stored.columns)
    }

    fn rows(&self, values: Vec<f32>, columns: usize) -> Rows {
        Rows { values, columns }
    }

    fn relative(&self, shape: AttentionShape, distance_keys: Rows, biases: Rows) -> attention::Relative {
        attention::Relative::new(shape, &distance_keys.values, biases.values)
    }

    fn embed(&self, table: &Rows, ids: &[Id], slots: usize) -> Rows {
        let mut sums = Rows::zeros(ids.len() / slots, table.columns);
        for (sum, ids) in sums.iter_mut().zip(ids.chunks_exact(slots)) {
            for &id in ids {
                super::add_to(sum, &table.values[usize::from(id) * table.columns..]);
            }
        }
        sums
    }

    fn linear(&self, x: &Rows, weights: &dense::Dense) -> Rows {
        let mut outputs = Rows::zeros(x.iter().len(), weights.outputs());
        outputs.iter_mut().zip(x.iter()).for_each(|(output, input)| weights.apply(input, output));
        outputs
    }

    fn norm(&self, x: &Rows) -> Rows {
        let mut normed = x.clone();
        for row in normed.iter_mut() {
            let scale = inverse_rms(row);
            row.iter_mut().for_each(|value| *value *= scale);
        }
        normed
    }

    fn relu(&self, mut x: Rows) -> Rows {
        x.values.iter_mut().for_each(|value| *value = if *value < 0.0 { 0.0 } else { *value });
        x
    }

    fn add(&self, mut a: Rows, b: Rows) -> Rows {
        super::add_to(&mut a.values, &b.values);
        a
    }

    fn gate(&self, mut gates: Rows, cell: &Rows) -> [Rows; 2] {
        let (mut output, mut cell) = (cell.clone(), cell.clone());
        for ((gates, cell), output) in gates.iter_mut().zip(cell.iter_mut()).zip(output.iter_mut()) {
            super::gate::open(gates, cell, output);
        }
        [output, cell]
    }

    fn attend<'a>(
        &self,
        qkv: Rows,
        relative: &attention::Relative,
        segments: impl Iterator<Item = (usize, &'a mut attention::Ring)>,
    ) -> Rows {
        let mut attended = Rows::zeros(qkv.iter().len(), qkv.columns / 3);
        let mut rows = qkv.iter().zip(attended.iter_mut());
        for (steps, ring) in segments {
            rows.by_ref().take(steps).for_each(|(qkv, attended)| ring.attend(relative, qkv, attended));
        }
        attended
    }
}
