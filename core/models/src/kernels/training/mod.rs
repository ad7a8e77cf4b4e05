//! Kernels for training on a CPU: burn's autodiff, with the costly operations fused.

mod attention;
mod fused;
mod lstm;
mod view;

use std::cell::RefCell;

use burn::tensor::{Device, Tensor};
use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::{
    attention::Attended,
    fused::{Matrix, fused},
    view::{View, set_product},
};
use super::{
    AttentionShape, Kernels, add_to, inverse_rms,
    plain::{Plain, Relative},
    softmax::dot,
};
use crate::composer::Id;

pub struct Training {
    pub plain: Plain,
    dropout: f32,
    random: RefCell<Pcg64Mcg>,
}

impl Training {
    /// `seed` fixes which values are dropped.
    pub fn new(dropout: f32, seed: u64) -> Self {
        let plain = Plain { device: Device::flex().autodiff() };
        Self { plain, dropout, random: Pcg64Mcg::seed_from_u64(seed).into() }
    }
}

/// Compiles `work` for the widest SIMD that this processor has.
#[inline(always)]
fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

fn multiplied(left: (&[f32], View), right: (&[f32], View), [rows, columns]: [usize; 2]) -> Matrix {
    let mut product = vec![0.0; rows * columns];
    set_product((&mut product, View::new(rows, columns)), left, right);
    Matrix::new(product, columns)
}

impl Kernels for Training {
    type Stored = Tensor<2>;
    type Dense = Tensor<2>;
    type Table = Tensor<2>;
    type Rows = Tensor<2>;
    type Relative = Relative;
    type Memory = Vec<f32>;

    fn dense(&self, stored: &Tensor<2>) -> Tensor<2> {
        self.plain.dense(stored)
    }

    fn table(&self, stored: &Tensor<2>) -> Tensor<2> {
        self.plain.table(stored)
    }

    fn rows(&self, values: Vec<f32>, columns: usize) -> Tensor<2> {
        self.plain.rows(values, columns)
    }

    fn relative(&self, shape: AttentionShape, distance_keys: Tensor<2>, biases: Tensor<2>) -> Relative {
        self.plain.relative(shape, distance_keys, biases)
    }

    fn embed(&self, table: &Tensor<2>, ids: &[Id], slots: usize) -> Tensor<2> {
        fused([table], |[table]| {
            let [rows, width] = table.shape();
            let starts: Vec<usize> = ids.iter().map(|&id| usize::from(id) * width).collect();
            let mut sums = vec![0.0; ids.len() / slots * width];
            for (sum, starts) in sums.chunks_exact_mut(width).zip(starts.chunks_exact(slots)) {
                starts.iter().for_each(|&start| add_to(sum, &table[start..]));
            }
            let backward = move |d_sums: Matrix| {
                let mut d_table = vec![0.0; rows * width];
                for (d_sum, starts) in d_sums.chunks_exact(width).zip(starts.chunks_exact(slots)) {
                    starts.iter().for_each(|&start| add_to(&mut d_table[start..], d_sum));
                }
                [Matrix::new(d_table, width)]
            };
            (Matrix::new(sums, width), backward)
        })
    }

    fn linear(&self, x: &Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
        fused([x, weights], |[x, weights]| {
            let ([steps, inputs], [outputs, _]) = (x.shape(), weights.shape());
            let (of_x, of_weights) = (View::new(steps, inputs), View::new(outputs, inputs));
            let y = multiplied((&x, of_x), (&weights, of_weights.transposed()), [steps, outputs]);
            let backward = move |d_y: Matrix| {
                let of_y = View::new(steps, outputs);
                [
                    multiplied((&d_y, of_y), (&weights, of_weights), x.shape()),
                    multiplied((&d_y, of_y.transposed()), (&x, of_x), weights.shape()),
                ]
            };
            (y, backward)
        })
    }

    fn norm(&self, x: &Tensor<2>) -> Tensor<2> {
        fused([x], |[x]| {
            let [_, width] = x.shape();
            let scales: Vec<f32> = x.chunks_exact(width).map(inverse_rms).collect();
            let mut y = Vec::with_capacity(x.len());
            for (row, scale) in x.chunks_exact(width).zip(&scales) {
                y.extend(row.iter().map(|value| value * scale));
            }
            let y = Matrix::new(y, width);
            (y.clone(), move |d_y: Matrix| {
                let mut d_x = Vec::with_capacity(y.len());
                for ((y, d_y), scale) in y.chunks_exact(width).zip(d_y.chunks_exact(width)).zip(scales) {
                    let along = dot(y, d_y) / width as f32;
                    d_x.extend(y.iter().zip(d_y).map(|(y, d_y)| (d_y - y * along) * scale));
                }
                [Matrix::new(d_x, width)]
            })
        })
    }

    fn relu(&self, x: Tensor<2>) -> Tensor<2> {
        self.plain.relu(x)
    }

    fn add(&self, a: Tensor<2>, b: Tensor<2>) -> Tensor<2> {
        self.plain.add(a, b)
    }

    fn gate(&self, gates: Tensor<2>, cell: &Tensor<2>) -> [Tensor<2>; 2] {
        let [_, width] = cell.dims();
        let both = fused([&gates, cell], |[gates, before]| lstm::gate(&gates, before));
        [0, width].map(|start| both.clone().narrow(1, start, width))
    }

    fn dropout(&self, x: Tensor<2>) -> Tensor<2> {
        if self.dropout == 0.0 {
            return x;
        }
        let [rows, columns] = x.dims();
        let mut draws = vec![0; rows * columns];
        self.random.borrow_mut().fill_bytes(&mut draws);
        let threshold = (self.dropout * 256.0) as u8;
        let boost = 256.0 / (256.0 - f32::from(threshold));
        x * self.rows(draws.iter().map(|&draw| if draw < threshold { 0.0 } else { boost }).collect(), columns)
    }

    fn attend<'a>(
        &self,
        qkv: Tensor<2>,
        relative: &Relative,
        segments: impl Iterator<Item = (usize, &'a mut Vec<f32>)>,
    ) -> Tensor<2> {
        let shape @ AttentionShape { width, .. } = relative.shape;
        fused([&qkv, &relative.distance_keys, &relative.biases], |[qkv, distance_keys, biases]| {
            let mut out = vec![0.0; qkv.len() / 3];
            let mut passes = Vec::new();
            let mut start = 0;
            for (steps, memory) in segments {
                let (qkv, out) = (&qkv[3 * start..][..3 * steps * width], &mut out[start..]);
                passes.push((start, Attended::forward(shape, qkv, [&distance_keys, &biases], memory, out)));
                start += steps * width;
            }
            let backward = move |d_out: Matrix| {
                let [mut d_qkv, mut d_distances, mut d_biases] =
                    [3 * d_out.len(), distance_keys.len(), biases.len()].map(|length| vec![0.0; length]);
                for (start, pass) in passes {
                    let d_qkv = &mut d_qkv[3 * start..][..3 * pass.steps() * width];
                    pass.backward(&distance_keys, &d_out[start..], [d_qkv, &mut d_distances, &mut d_biases]);
                }
                [Matrix::new(d_qkv, 3 * width), Matrix::new(d_distances, width), Matrix::new(d_biases, width)]
            };
            (Matrix::new(out, width), backward)
        })
    }
}
