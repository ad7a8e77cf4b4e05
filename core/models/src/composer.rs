//! The composer's network: a Transformer-XL that takes one step for each note.
//!
//! Follows Dai et al., "Transformer-XL" (2019), as "MetaMGC: a music generation framework for concerts in
//! metaverse" uses it in section 3.1: segment memory, and attention by relative position.
//!
//! Departures:
//! - A step's input is a sum of embeddings, and one small head for each field of the next note reads its
//!   output. A head also sees the fields already chosen, so a note costs one pass through the layers.
//! - Every query sees exactly the last `window` steps, and memory holds keys and values, not layer inputs.
//!   So segments of any length, down to single steps, give the same result as one pass.
//! - RMS norm comes before each sublayer, which trains at a higher rate than layer norm after it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    kernels::{AttentionShape, Kernels},
    weights::{Layout, Parameter, Purpose},
};

/// A row of an embedding table.
pub type Id = u16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    pub size: Size,
    pub vocabulary: Vocabulary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub layers: usize,
    pub width: usize,
    pub heads: usize,
    /// How many steps a query sees, itself included.
    pub window: usize,
}

/// The token format, as far as the network needs to know it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vocabulary {
    pub step: Lookup,
    pub fields: Vec<FieldShape>,
}

/// Each input sums `slots` rows of a table with `rows` rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lookup {
    pub slots: usize,
    pub rows: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldShape {
    pub name: String,
    pub given: Lookup,
    pub hidden: usize,
    pub classes: usize,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "a composer has 1 to 48 layers, a width of up to 512 that gives each head a multiple of 16, \
     and a window of up to 2048 that is a multiple of 32"
)]
pub struct UnsupportedSize;

impl Size {
    pub fn check(self) -> Result<(), UnsupportedSize> {
        let fits = (1..=48).contains(&self.layers)
            && (16..=512).contains(&self.width)
            && (1..=32).contains(&self.heads)
            && self.width.is_multiple_of(16 * self.heads)
            && (32..=2048).contains(&self.window)
            && self.window.is_multiple_of(32);
        fits.then_some(()).ok_or(UnsupportedSize)
    }
}

impl Layout for Config {
    fn is_supported(&self) -> bool {
        self.size.check().is_ok()
    }

    fn parameters(&self) -> Vec<Parameter> {
        let width = self.size.width;
        let mut parameters = Vec::new();
        let mut add = |name: String, shape, purpose| parameters.push(Parameter { name, shape, purpose });
        let step = self.vocabulary.step;
        add("embedding".into(), [step.rows, width], Purpose::Table { slots: step.slots });
        for layer in 0..self.size.layers {
            add(format!("{layer}.qkv"), [3 * width, width], Purpose::Hidden);
            add(format!("{layer}.distance"), [width, width], Purpose::Hidden);
            add(format!("{layer}.uv"), [2, width], Purpose::Table { slots: step.slots });
            add(format!("{layer}.merge"), [width, width], Purpose::Residual);
            add(format!("{layer}.up"), [4 * width, width], Purpose::Hidden);
            add(format!("{layer}.down"), [width, 4 * width], Purpose::Residual);
        }
        for FieldShape { name, given, hidden, classes } in &self.vocabulary.fields {
            add(format!("{name}.given"), [given.rows, *hidden], Purpose::Offsets);
            add(format!("{name}.state"), [*hidden, width], Purpose::Hidden);
            add(format!("{name}.scores"), [*classes, *hidden], Purpose::Output);
        }
        parameters
    }
}

struct Layer<K: Kernels> {
    qkv: K::Dense,
    relative: K::Relative,
    merge: K::Dense,
    up: K::Dense,
    down: K::Dense,
}

struct Head<K: Kernels> {
    given: K::Table,
    state: K::Dense,
    scores: K::Dense,
}

pub struct Network<K: Kernels> {
    pub kernels: K,
    pub config: Config,
    embedding: K::Table,
    layers: Vec<Layer<K>>,
    heads: Vec<Head<K>>,
}

/// What each layer remembers of one piece. It starts empty.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory<M>(Vec<M>);

/// The next `steps` steps of one piece.
pub struct Segment<'a, M> {
    pub steps: usize,
    pub memory: &'a mut Memory<M>,
}

impl<K: Kernels> Network<K> {
    /// `parameters` holds every matrix that [`Layout::parameters`] lists.
    pub fn new(kernels: K, config: Config, parameters: &BTreeMap<String, K::Stored>) -> Self {
        let Size { layers, width, heads, window } = config.size;
        let dense = |name: String| kernels.dense(&parameters[&name]);
        let table = |name: String| kernels.table(&parameters[&name]);
        let distances = kernels.rows(sinusoids(window, width), width);
        let layer = |layer: usize| Layer {
            qkv: dense(format!("{layer}.qkv")),
            relative: kernels.relative(
                AttentionShape { width, heads, window },
                kernels.linear(&distances, &dense(format!("{layer}.distance"))),
                kernels.embed(&table(format!("{layer}.uv")), &[0, 1], 1),
            ),
            merge: dense(format!("{layer}.merge")),
            up: dense(format!("{layer}.up")),
            down: dense(format!("{layer}.down")),
        };
        let head = |FieldShape { name, .. }: &FieldShape| Head {
            given: table(format!("{name}.given")),
            state: dense(format!("{name}.state")),
            scores: dense(format!("{name}.scores")),
        };
        Self {
            embedding: table("embedding".into()),
            layers: (0..layers).map(layer).collect(),
            heads: config.vocabulary.fields.iter().map(head).collect(),
            kernels,
            config,
        }
    }

    /// Runs segments of separate pieces, laid end to end in `ids`. Returns `[steps, width]`.
    pub fn states(&self, ids: &[Id], segments: &mut [Segment<K::Memory>]) -> K::Rows {
        let k = &self.kernels;
        for segment in segments.iter_mut() {
            segment.memory.0.resize_with(self.layers.len(), K::Memory::default);
        }
        let mut x = k.dropout(k.embed(&self.embedding, ids, self.config.vocabulary.step.slots));
        for (index, layer) in self.layers.iter().enumerate() {
            let qkv = k.linear(&k.norm(&x), &layer.qkv); // [steps, 3 * width]
            let memories = segments.iter_mut().map(|segment| (segment.steps, &mut segment.memory.0[index]));
            let attended = k.attend(qkv, &layer.relative, memories); // [steps, width]
            x = k.add(x, k.dropout(k.linear(&attended, &layer.merge)));
            let inner = k.relu(k.linear(&k.norm(&x), &layer.up)); // [steps, 4 * width]
            x = k.add(x, k.dropout(k.linear(&inner, &layer.down)));
        }
        k.norm(&x)
    }

    /// The logits of one field, `[steps, classes]`, from each step's state and what is `given` for it.
    pub fn scores(&self, field: usize, states: &K::Rows, given: &[Id]) -> K::Rows {
        let (k, head) = (&self.kernels, &self.heads[field]);
        let given = k.embed(&head.given, given, self.config.vocabulary.fields[field].given.slots);
        k.linear(&k.dropout(k.relu(k.add(given, k.linear(states, &head.state)))), &head.scores)
    }
}

/// Runs one piece a step at a time, or a batch of ways in which it could go on.
pub struct Decoder<K: Kernels> {
    pub network: Network<K>,
    trunk: Memory<K::Memory>,
    branches: Vec<Memory<K::Memory>>,
    state: K::Rows,
}

impl<K: Kernels> Decoder<K> {
    pub fn new(network: Network<K>) -> Self {
        let width = network.config.size.width;
        let state = network.kernels.rows(vec![0.0; width], width);
        Self { state, trunk: Memory::default(), branches: Vec::new(), network }
    }

    /// Forgets the piece so far.
    pub fn restart(&mut self) {
        self.trunk = Memory::default();
        self.branches.clear();
    }

    /// Drops any branches, and makes `count` new ones. While there are some, they take the steps.
    pub fn branch(&mut self, count: usize) {
        self.branches.clear();
        self.branches.resize_with(count, || self.trunk.clone());
    }

    /// `ids` holds the input of each branch in turn.
    pub fn step(&mut self, ids: &[Id]) {
        let memories =
            if self.branches.is_empty() { std::slice::from_mut(&mut self.trunk) } else { &mut self.branches };
        let mut segments: Vec<_> = memories.iter_mut().map(|memory| Segment { steps: 1, memory }).collect();
        self.state = self.network.states(ids, &mut segments);
    }

    /// The logits of one field of the event after the latest step, with a row for each branch.
    pub fn scores(&self, field: usize, given: &[Id]) -> K::Rows {
        self.network.scores(field, &self.state, given)
    }
}

/// One row for each distance, from `window - 1` down to 0, the order in which a query meets its keys.
fn sinusoids(window: usize, width: usize) -> Vec<f32> {
    let half = width / 2;
    let row = |distance: usize| {
        let angles = (0..half).map(move |k| distance as f64 * 1e4f64.powf(-(k as f64) / half as f64));
        angles.clone().map(f64::sin).chain(angles.map(f64::cos))
    };
    (0..window).rev().flat_map(row).map(|value| value as f32).collect()
}
