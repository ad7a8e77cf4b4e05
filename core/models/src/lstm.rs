//! A stack of LSTM layers (Hochreiter and Schmidhuber, 1997, with a forget gate). It is the DQN guide of
//! "MetaMGC", section 4.1.1, and both of that paper's baselines.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    composer::{Id, Lookup},
    kernels::Kernels,
    weights::{Layout, Parameter, Purpose},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub input: Lookup,
    pub layers: usize,
    pub width: usize,
    pub outputs: usize,
}

impl Layout for Shape {
    fn parameters(&self) -> Vec<Parameter> {
        let Self { input, layers, width, outputs } = *self;
        let mut parameters = Vec::new();
        let mut add = |name: String, shape, purpose| parameters.push(Parameter { name, shape, purpose });
        add("embedding".into(), [input.rows, width], Purpose::Table { slots: input.slots });
        for layer in 0..layers {
            add(format!("{layer}.input"), [4 * width, width], Purpose::Hidden);
            add(format!("{layer}.recurrent"), [4 * width, width], Purpose::Hidden);
            add(format!("{layer}.bias"), [1, 4 * width], Purpose::Output);
        }
        add("scores".into(), [outputs, width], Purpose::Output);
        parameters
    }

    fn is_supported(&self) -> bool {
        (1..=8).contains(&self.layers) && (4..=1024).contains(&self.width) && self.width.is_multiple_of(4)
    }
}

struct Layer<K: Kernels> {
    input: K::Dense,
    recurrent: K::Dense,
    bias: K::Table,
}

pub struct Lstm<K: Kernels> {
    pub kernels: K,
    pub shape: Shape,
    embedding: K::Table,
    layers: Vec<Layer<K>>,
    scores: K::Dense,
}

/// Each layer's output and cell, for a batch of sequences.
#[derive(Clone)]
pub struct State<Rows>(Vec<[Rows; 2]>);

impl<K: Kernels> Lstm<K> {
    pub fn new(kernels: K, shape: Shape, parameters: &BTreeMap<String, K::Stored>) -> Self {
        let layer = |layer: usize| Layer {
            input: kernels.dense(&parameters[&format!("{layer}.input")]),
            recurrent: kernels.dense(&parameters[&format!("{layer}.recurrent")]),
            bias: kernels.table(&parameters[&format!("{layer}.bias")]),
        };
        Self {
            embedding: kernels.table(&parameters["embedding"]),
            layers: (0..shape.layers).map(layer).collect(),
            scores: kernels.dense(&parameters["scores"]),
            kernels,
            shape,
        }
    }

    pub fn start(&self, batch: usize) -> State<K::Rows> {
        let zeros = || self.kernels.rows(vec![0.0; batch * self.shape.width], self.shape.width);
        State(self.layers.iter().map(|_| [zeros(), zeros()]).collect())
    }

    /// Takes one step of each sequence. Returns `[batch, outputs]`.
    pub fn step(&self, ids: &[Id], state: &mut State<K::Rows>) -> K::Rows {
        let (k, slots) = (&self.kernels, self.shape.input.slots);
        let first_row = vec![0; ids.len() / slots];
        let mut x = k.embed(&self.embedding, ids, slots); // [batch, width]
        for (layer, state) in self.layers.iter().zip(&mut state.0) {
            let gates = k.add(k.linear(&x, &layer.input), k.linear(&state[0], &layer.recurrent)); // [batch, 4 * width]
            *state = k.gate(k.add(gates, k.embed(&layer.bias, &first_row, 1)), &state[1]);
            x = k.dropout(state[0].clone());
        }
        k.linear(&x, &self.scores)
    }
}
