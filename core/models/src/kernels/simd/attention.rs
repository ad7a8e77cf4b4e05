//! Attention for one step at a time, over a ring of cached keys and values.

use wide::f32x4;

use crate::kernels::{AttentionShape, add_to, softmax};

pub struct Relative {
    shape: AttentionShape,
    /// `[width, window]`, farthest first.
    distance_keys: Vec<f32>,
    biases: Vec<f32>,
}

impl Relative {
    pub fn new(shape: AttentionShape, distance_keys: &[f32], biases: Vec<f32>) -> Self {
        let column = |column: usize| distance_keys[column..].iter().step_by(shape.width).copied();
        Self { shape, distance_keys: (0..shape.width).flat_map(column).collect(), biases }
    }
}

/// Step `n` lives in place `n % window`.
#[derive(Clone, Default)]
pub struct Ring {
    /// `[width, window]`
    keys: Vec<f32>,
    /// `[heads, window, head width]`
    values: Vec<f32>,
    steps: usize,
}

impl Ring {
    pub fn attend(&mut self, relative: &Relative, qkv: &[f32], attended: &mut [f32]) {
        let shape @ AttentionShape { width, window, .. } = relative.shape;
        let (head_width, scale) = (shape.head_width(), shape.score_scale());
        let newest = self.remember(shape, &qkv[width..2 * width], &qkv[2 * width..]);
        let filled = self.steps.min(window);

        let queries: Vec<f32> = (relative.biases.chunks_exact(width))
            .flat_map(|bias| qkv.iter().zip(bias).map(|(query, bias)| (query + bias) * scale))
            .collect();
        let mut scratch = vec![0.0; 2 * window];
        let (scores, by_distance) = scratch.split_at_mut(window);
        for (head, attended) in attended.chunks_exact_mut(head_width).enumerate() {
            let (columns, cached) =
                (head * head_width..(head + 1) * head_width, head * head_width * window..);
            weigh_rows(&queries[columns.clone()], &self.keys[cached.clone()], scores);
            weigh_rows(&queries[width..][columns], &relative.distance_keys[cached.clone()], by_distance);
            let (farther, nearer) = by_distance.split_at(window - 1 - newest);
            add_to(scores, nearer);
            add_to(&mut scores[newest + 1..], farther);
            softmax(&mut scores[..filled]);
            weigh_rows(&scores[..filled], &self.values[cached], attended);
        }
    }

    /// Returns the place of the new step.
    fn remember(&mut self, shape: AttentionShape, key: &[f32], value: &[f32]) -> usize {
        let (window, head_width) = (shape.window, shape.head_width());
        self.keys.resize(shape.width * window, 0.0);
        self.values.resize(shape.width * window, 0.0);
        let place = self.steps % window;
        self.steps += 1;
        self.keys.chunks_exact_mut(window).zip(key).for_each(|(row, &key)| row[place] = key);
        for (cached, value) in self.values.chunks_exact_mut(window * head_width).zip(value.chunks(head_width))
        {
            cached[place * head_width..][..head_width].copy_from_slice(value);
        }
        place
    }
}

/// `sums = Σ weights[i] * rows[i]`, where a row is as long as `sums`, a multiple of 16.
fn weigh_rows(weights: &[f32], rows: &[f32], sums: &mut [f32]) {
    if sums.len().is_multiple_of(32) {
        weigh_in_registers::<8>(weights, rows, sums);
    } else {
        weigh_in_registers::<4>(weights, rows, sums);
    }
}

fn weigh_in_registers<const REGISTERS: usize>(weights: &[f32], rows: &[f32], sums: &mut [f32]) {
    let rows = rows.as_chunks::<4>().0.as_chunks::<REGISTERS>().0;
    let blocks = sums.as_chunks_mut::<4>().0.as_chunks_mut::<REGISTERS>().0;
    let blocks_in_row = blocks.len();
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut sums = [f32x4::ZERO; REGISTERS];
        for (&weight, row) in weights.iter().zip(rows.chunks_exact(blocks_in_row)) {
            sums.iter_mut().zip(&row[index]).for_each(|(sum, &quad)| *sum += f32x4::from(quad) * weight);
        }
        *block = sums.map(f32x4::to_array);
    }
}
