//! Windowed relative attention and its gradient, a block of queries at a time.
//!
//! Memory is padded to `window - 1` rows, so the keys of a block's query `i` are columns `i..i + window` of
//! its scores. The distance term is added straight onto that band, with no shift or gather.

use std::ops::Range;

use super::{
    fused::Matrix,
    vectorised,
    view::{View, add_product, set_product},
};
use crate::kernels::{AttentionShape, add_to, softmax, softmax::dot};

/// Fewer queries waste less work outside the band; more make larger products.
const BLOCK: usize = 64;

/// The result of the forward pass over one segment that the backward pass needs.
pub struct Attended {
    shape: AttentionShape,
    steps: usize,
    /// The scaled `q + u` and `q + v`, each `[steps, width]`.
    queries: [Vec<f32>; 2],
    /// Keys and values side by side, `[window - 1 + steps, 2 * width]`.
    known: Vec<f32>,
    /// The attention weights of each block in turn.
    weights: Vec<f32>,
}

/// Some queries of one head, and where their operands lie.
struct Block {
    steps: Range<usize>,
    /// In `weights`.
    stored: Range<usize>,
    /// In `weights[stored]`: `[queries, keys]`.
    scores: View,
    /// In anything shaped `[steps, width]`.
    queries: View,
    keys: View,
    values: View,
    distances: View,
    key_count: usize,
}

fn blocks(shape: AttentionShape, steps: usize) -> impl Iterator<Item = Block> {
    let AttentionShape { width, heads, window } = shape;
    let mut stored = 0;
    let starts = (0..heads).flat_map(move |head| (0..steps).step_by(BLOCK).map(move |first| (head, first)));
    starts.map(move |(head, first)| {
        let count = BLOCK.min(steps - first);
        let key_count = count + window - 1;
        let columns = head * shape.head_width()..(head + 1) * shape.head_width();
        let known = View::new(window - 1 + steps, 2 * width).rows(first..first + key_count);
        stored += count * key_count;
        Block {
            steps: first..first + count,
            stored: stored - count * key_count..stored,
            scores: View::new(count, key_count),
            queries: View::new(steps, width).rows(first..first + count).columns(columns.clone()),
            keys: known.columns(columns.clone()),
            values: known.columns(width..2 * width).columns(columns.clone()),
            distances: View::new(window, width).columns(columns),
            key_count,
        }
    })
}

impl Attended {
    /// `memory` is `[remembered steps, 2 * width]`.
    pub fn forward(
        shape: AttentionShape,
        qkv: &[f32],
        [distance_keys, biases]: [&Matrix; 2],
        memory: &mut Vec<f32>,
        out: &mut [f32],
    ) -> Self {
        let AttentionShape { width, window, .. } = shape;
        let (steps, remembered) = (qkv.len() / (3 * width), memory.len() / (2 * width));
        let padding = window - 1 - remembered;
        let mut known = Vec::with_capacity((window - 1 + steps) * 2 * width);
        known.resize(padding * 2 * width, 0.0);
        known.append(memory);
        let mut queries = [(); 2].map(|()| Vec::with_capacity(steps * width));
        let scale = shape.score_scale();
        for row in qkv.chunks_exact(3 * width) {
            known.extend_from_slice(&row[width..]);
            for (queries, bias) in queries.iter_mut().zip(biases.chunks_exact(width)) {
                queries.extend(row.iter().zip(bias).map(|(query, bias)| (query + bias) * scale));
            }
        }
        memory.extend_from_slice(&known[steps.max(padding) * 2 * width..]);

        let mut weights = vec![0.0; blocks(shape, steps).last().map_or(0, |block| block.stored.end)];
        for block in blocks(shape, steps) {
            let scores = &mut weights[block.stored];
            set_product(
                (scores, block.scores),
                (&queries[0], block.queries),
                (&known, block.keys.transposed()),
            );
            let distances = (&**distance_keys, block.distances.transposed());
            add_product((scores, block.scores.band(window)), (&queries[1], block.queries), distances);
            vectorised(
                #[inline(always)]
                || {
                    for (query, row) in scores.chunks_exact_mut(block.key_count).enumerate() {
                        let seen = query.max(padding.saturating_sub(block.steps.start))..query + window;
                        row[..seen.start].fill(0.0);
                        row[seen.end..].fill(0.0);
                        softmax(&mut row[seen]);
                    }
                },
            );
            set_product((out, block.queries), (scores, block.scores), (&known, block.values));
        }
        Self { shape, steps, queries, known, weights }
    }

    /// Writes the gradient of `qkv`, and adds to those of the distance keys and the biases.
    pub fn backward(
        &self,
        distance_keys: &[f32],
        d_out: &[f32],
        [d_qkv, d_distances, d_biases]: [&mut [f32]; 3],
    ) {
        let Self { shape, steps, queries, known, weights } = self;
        let AttentionShape { width, window, .. } = *shape;
        let mut d_queries = [(); 2].map(|()| vec![0.0; steps * width]);
        let mut d_known = vec![0.0; known.len()];
        let mut d_scores = vec![0.0; BLOCK * (BLOCK + window)];
        for block in blocks(*shape, *steps) {
            let (weights, scores) = (&weights[block.stored], block.scores);
            set_product((&mut d_scores, scores), (d_out, block.queries), (known, block.values.transposed()));
            let rows = d_scores.chunks_exact_mut(block.key_count).zip(weights.chunks_exact(block.key_count));
            vectorised(
                #[inline(always)]
                || {
                    for (d_row, row) in rows {
                        let mean = dot(d_row, row);
                        d_row.iter_mut().zip(row).for_each(|(d, weight)| *d = weight * (*d - mean));
                    }
                },
            );
            let band = scores.band(window);
            set_product((&mut d_queries[0], block.queries), (&d_scores, scores), (known, block.keys));
            set_product(
                (&mut d_queries[1], block.queries),
                (&d_scores, band),
                (distance_keys, block.distances),
            );
            add_product(
                (d_distances, block.distances),
                (&d_scores, band.transposed()),
                (&queries[1], block.queries),
            );
            // Memory takes no gradient.
            let fresh = (window - 1).saturating_sub(block.steps.start)..block.key_count;
            let by_key = scores.columns(fresh.clone()).transposed();
            let (d_keys, d_values) = (block.keys.rows(fresh.clone()), block.values.rows(fresh));
            add_product((&mut d_known, d_keys), (&d_scores, by_key), (&queries[0], block.queries));
            add_product((&mut d_known, d_values), (weights, by_key), (d_out, block.queries));
        }

        let scale = shape.score_scale();
        d_queries.iter_mut().flatten().for_each(|d| *d *= scale);
        for (step, d_row) in d_qkv.chunks_exact_mut(3 * width).enumerate() {
            d_row[width..].copy_from_slice(&d_known[(window - 1 + step) * 2 * width..][..2 * width]);
            for (d_queries, d_bias) in d_queries.iter().zip(d_biases.chunks_exact_mut(width)) {
                add_to(&mut d_row[..width], &d_queries[step * width..]);
                add_to(d_bias, &d_queries[step * width..]);
            }
        }
    }

    pub fn steps(&self) -> usize {
        self.steps
    }
}
