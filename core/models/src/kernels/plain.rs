//! The kernels as plain burn operations: the reference for the others, and what runs on WebGPU.

use std::collections::BTreeMap;

use burn::tensor::{Device, Int, Tensor, TensorData, activation};

use super::{AttentionShape, FORGET_BIAS, HIDDEN_SCORE, Kernels, NORM_EPSILON};
use crate::{
    composer::{Id, Network},
    weights::Weights,
};

#[derive(Clone)]
pub struct Plain {
    pub device: Device,
}

pub struct Relative {
    pub(super) shape: AttentionShape,
    pub(super) distance_keys: Tensor<2>,
    pub(super) biases: Tensor<2>,
}

impl Plain {
    pub fn load(self, weights: &Weights) -> Network<Self> {
        let parameters = self.tensors(weights);
        Network::new(self, weights.config.clone(), &parameters)
    }

    pub fn tensors<C>(&self, weights: &Weights<C>) -> BTreeMap<String, Tensor<2>> {
        let matrices = weights.matrices.iter();
        matrices.map(|(name, matrix)| (name.clone(), self.rows(matrix.to_floats(), matrix.columns))).collect()
    }

    pub fn indices(&self, indices: impl IntoIterator<Item = usize>) -> Tensor<1, Int> {
        let indices: Vec<i32> = indices.into_iter().map(|index| index as i32).collect();
        let shape = [indices.len()];
        Tensor::from_data(TensorData::new(indices, shape), &self.device)
    }

    fn attend_segment(
        &self,
        qkv: Tensor<2>,
        relative: &Relative,
        memory: &mut Option<Tensor<2>>,
    ) -> Tensor<2> {
        let shape @ AttentionShape { width, heads, window } = relative.shape;
        let by_head = |rows: Tensor<2>| {
            let [count, _] = rows.dims();
            rows.reshape([count, heads, shape.head_width()]).swap_dims(0, 1) // [heads, count, head width]
        };
        let [steps, _] = qkv.dims();
        let fresh = qkv.clone().narrow(1, width, 2 * width);
        let known = Tensor::cat(memory.take().into_iter().chain([fresh]).collect(), 0); // [keys, 2 * width]
        let [keys, _] = known.dims();
        let kept = keys.min(window - 1);
        *memory = Some(known.clone().narrow(0, keys - kept, kept).detach());

        let query =
            |bias| by_head(qkv.clone().narrow(1, 0, width) + relative.biases.clone().narrow(0, bias, 1));
        let by_content = query(0).matmul(by_head(known.clone().narrow(1, 0, width)).transpose());
        let by_distance = query(1).matmul(by_head(relative.distance_keys.clone()).transpose());

        let distances = (keys - steps..keys).flat_map(|query| {
            (0..keys).map(move |key| query.checked_sub(key).filter(|&apart| apart < window))
        });
        let columns = self.indices(distances.clone().map(|apart| window - 1 - apart.unwrap_or(0)));
        let hidden = self
            .rows(distances.map(|apart| if apart.is_some() { 0.0 } else { HIDDEN_SCORE }).collect(), keys);
        let by_distance =
            by_distance.gather(2, columns.reshape([1, steps, keys]).expand([heads, steps, keys]));
        let scores = (by_content + by_distance) * shape.score_scale() + hidden.unsqueeze(); // [heads, steps, keys]
        let attended = activation::softmax(scores, 2).matmul(by_head(known.narrow(1, width, width)));
        attended.swap_dims(0, 1).reshape([steps, width])
    }
}

impl Kernels for Plain {
    type Stored = Tensor<2>;
    type Dense = Tensor<2>;
    type Table = Tensor<2>;
    type Rows = Tensor<2>;
    type Relative = Relative;
    type Memory = Option<Tensor<2>>;

    fn dense(&self, stored: &Tensor<2>) -> Tensor<2> {
        stored.clone()
    }

    fn table(&self, stored: &Tensor<2>) -> Tensor<2> {
        stored.clone()
    }

    fn rows(&self, values: Vec<f32>, columns: usize) -> Tensor<2> {
        let shape = [values.len() / columns, columns];
        Tensor::from_data(TensorData::new(values, shape), &self.device)
    }

    fn relative(&self, shape: AttentionShape, distance_keys: Tensor<2>, biases: Tensor<2>) -> Relative {
        Relative { shape, distance_keys, biases }
    }

    fn embed(&self, table: &Tensor<2>, ids: &[Id], slots: usize) -> Tensor<2> {
        let ([_, width], steps) = (table.dims(), ids.len() / slots);
        let rows = table.clone().select(0, self.indices(ids.iter().map(|&id| id.into())));
        rows.reshape([steps, slots, width]).sum_dim(1).reshape([steps, width])
    }

    fn linear(&self, x: &Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
        x.clone().matmul(weights.clone().transpose())
    }

    fn norm(&self, x: &Tensor<2>) -> Tensor<2> {
        x.clone() / ((x.clone() * x.clone()).mean_dim(1) + NORM_EPSILON).sqrt()
    }

    fn relu(&self, x: Tensor<2>) -> Tensor<2> {
        activation::relu(x)
    }

    fn add(&self, a: Tensor<2>, b: Tensor<2>) -> Tensor<2> {
        a + b
    }

    fn gate(&self, gates: Tensor<2>, cell: &Tensor<2>) -> [Tensor<2>; 2] {
        let [_, width] = cell.dims();
        let gate = |index: usize| gates.clone().narrow(1, index * width, width);
        let cell = activation::sigmoid(gate(1) + FORGET_BIAS) * cell.clone()
            + activation::sigmoid(gate(0)) * gate(3).tanh();
        [activation::sigmoid(gate(2)) * cell.clone().tanh(), cell]
    }

    fn attend<'a>(
        &self,
        qkv: Tensor<2>,
        relative: &Relative,
        segments: impl Iterator<Item = (usize, &'a mut Self::Memory)>,
    ) -> Tensor<2> {
        let mut start = 0;
        let attended = segments.map(|(steps, memory)| {
            start += steps;
            self.attend_segment(qkv.clone().narrow(0, start - steps, steps), relative, memory)
        });
        Tensor::cat(attended.collect(), 0)
    }
}
