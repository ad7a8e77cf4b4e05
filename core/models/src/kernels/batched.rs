//! Kernels for training on a GPU: few, large operations, whose shapes never change.
//!
//! Every segment is exactly one window long, and a piece keeps its place in the batch from step to step.

use burn::tensor::{Distribution, IndexingUpdateOp, Tensor, activation};

use super::{
    AttentionShape, HIDDEN_SCORE, Kernels,
    plain::{Plain, Relative},
};
use crate::composer::Id;

/// A weight's gradient is summed in this many groups of rows, since one long sum leaves most of a GPU idle.
const GROUPS: usize = 16;

pub struct Batched {
    pub plain: Plain,
    pub dropout: f32,
}

#[cfg(feature = "gpu")]
#[derive(Debug, thiserror::Error)]
#[error("no graphics card can be used: {0}")]
pub struct NoGraphicsCard(String);

#[cfg(feature = "gpu")]
pub fn graphics_card() -> Result<burn::tensor::Device, NoGraphicsCard> {
    burn::tensor::Device::wgpu_options().init().map_err(|error| NoGraphicsCard(error.to_string()))
}

fn product(x: Tensor<2>, matrix: Tensor<2>) -> Tensor<2> {
    let ([rows, inputs], [_, outputs]) = (x.dims(), matrix.dims());
    x.reshape([GROUPS, rows / GROUPS, inputs]).matmul(matrix.unsqueeze()).reshape([rows, outputs])
}

impl Kernels for Batched {
    type Stored = Tensor<2>;
    type Dense = Tensor<2>;
    type Table = Tensor<2>;
    type Rows = Tensor<2>;
    type Relative = Relative;
    /// The keys and values of the whole batch's last step, shared by every piece that goes on from it.
    type Memory = Option<Tensor<3>>;

    fn dense(&self, stored: &Tensor<2>) -> Tensor<2> {
        stored.clone().transpose()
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

    /// A product with a matrix of counts, as the gradient of a lookup is added up one row at a time.
    fn embed(&self, table: &Tensor<2>, ids: &[Id], slots: usize) -> Tensor<2> {
        let ([rows, _], steps, device) = (table.dims(), ids.len() / slots, &self.plain.device);
        if !steps.is_multiple_of(GROUPS) {
            return self.plain.embed(table, ids, slots);
        }
        let ids = self.plain.indices(ids.iter().map(|&id| id.into())).reshape([steps, slots]);
        let ones = Tensor::ones([steps, slots], device);
        product(
            Tensor::zeros([steps, rows], device).scatter(1, ids, ones, IndexingUpdateOp::Add),
            table.clone(),
        )
    }

    fn linear(&self, x: &Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
        product(x.clone(), weights.clone())
    }

    fn norm(&self, x: &Tensor<2>) -> Tensor<2> {
        self.plain.norm(x)
    }

    fn relu(&self, x: Tensor<2>) -> Tensor<2> {
        self.plain.relu(x)
    }

    fn add(&self, a: Tensor<2>, b: Tensor<2>) -> Tensor<2> {
        self.plain.add(a, b)
    }

    fn gate(&self, gates: Tensor<2>, cell: &Tensor<2>) -> [Tensor<2>; 2] {
        self.plain.gate(gates, cell)
    }

    fn dropout(&self, x: Tensor<2>) -> Tensor<2> {
        let kept = 1.0 - f64::from(self.dropout);
        let mask = Tensor::random(x.dims(), Distribution::Bernoulli(kept), &self.plain.device);
        x * (mask / kept)
    }

    fn attend<'a>(
        &self,
        qkv: Tensor<2>,
        relative: &Relative,
        segments: impl Iterator<Item = (usize, &'a mut Self::Memory)>,
    ) -> Tensor<2> {
        let shape @ AttentionShape { width, heads, window } = relative.shape;
        let mut memories: Vec<_> = segments.map(|(_, memory)| memory).collect();
        let (pieces, device) = (memories.len(), &self.plain.device);
        let by_head = |rows: Tensor<3>| {
            let [pieces, count, _] = rows.dims();
            rows.reshape([pieces, count, heads, shape.head_width()]).swap_dims(1, 2)
        };
        let qkv = qkv.reshape([pieces, window, 3 * width]);
        let fresh = qkv.clone().narrow(2, width, 2 * width);
        let earlier =
            memories.iter().find_map(|memory| (**memory).clone()).unwrap_or_else(|| fresh.zeros_like());
        let unknown = memories.iter().flat_map(|memory| {
            (0..2 * window).map(move |key| if memory.is_none() && key < window { HIDDEN_SCORE } else { 0.0 })
        });
        let unknown = self.rows(unknown.collect(), 2 * window).reshape([pieces, 1, 1, 2 * window]);
        let kept = fresh.clone().detach();
        memories.iter_mut().for_each(|memory| **memory = Some(kept.clone()));
        let known = Tensor::cat(vec![earlier, fresh], 1); // [pieces, 2 * window, 2 * width]

        let queries = qkv.narrow(2, 0, width);
        let query = |bias| {
            by_head(
                (queries.clone() + relative.biases.clone().narrow(0, bias, 1).unsqueeze())
                    * shape.score_scale(),
            )
        };
        let by_content = query(0).matmul(by_head(known.clone().narrow(2, 0, width)).transpose());
        let by_distance = query(1).matmul(by_head(relative.distance_keys.clone().unsqueeze()).transpose());
        // Rows one longer than the keys, read back at the keys' length, each start one key later.
        let hidden = |keys: usize| Tensor::full([pieces, heads, window, keys], HIDDEN_SCORE, device);
        let by_distance = Tensor::cat(vec![hidden(1), by_distance, hidden(window)], 3)
            .reshape([pieces, heads, window * (2 * window + 1)])
            .narrow(2, 0, 2 * window * window)
            .reshape([pieces, heads, window, 2 * window]);
        let shares = activation::softmax(by_content + by_distance + unknown, 3);
        let attended = shares.matmul(by_head(known.narrow(2, width, width)));
        attended.swap_dims(1, 2).reshape([pieces * window, width])
    }
}
