//! The network by itself, for the tests that compare back ends and for the benchmark.

use cavatina_compose::{Predictor, tokens::Field};
use cavatina_models::composer::{Id, Lookup};
use cavatina_protocol::compute::Backend;
use wasm_bindgen::prelude::*;

use crate::{backends::Backends, gpu::GpuHost};

#[wasm_bindgen]
pub struct Probe(Backends);

#[wasm_bindgen]
impl Probe {
    pub async fn open(host: GpuHost, weights: Vec<u8>, on_gpu: bool) -> Result<Probe, JsError> {
        let mut backends = Backends::new(host, weights)?;
        backends.select(if on_gpu { Backend::WebGpu } else { Backend::Simd }).await;
        Ok(Self(backends))
    }

    #[wasm_bindgen(getter, js_name = onGpu)]
    pub fn on_gpu(&self) -> bool {
        self.0.in_use() == Backend::WebGpu
    }

    /// Layers, width, heads, window, the step's slots and rows, and then each head's slots, rows, hidden
    /// width and classes.
    #[wasm_bindgen(getter)]
    pub fn shape(&self) -> Vec<usize> {
        let config = &self.0.simd.network.config;
        let (size, step) = (config.size, config.vocabulary.step);
        let heads = config.vocabulary.fields.iter();
        let heads = heads.flat_map(|head| [head.given.slots, head.given.rows, head.hidden, head.classes]);
        [size.layers, size.width, size.heads, size.window, step.slots, step.rows]
            .into_iter()
            .chain(heads)
            .collect()
    }

    /// Takes `steps` steps on inputs that depend only on their number, counted from `first`. Each runs the
    /// five heads of a note. Returns all the logits of the last.
    pub async fn run(&mut self, first: usize, steps: usize) -> Vec<f32> {
        let vocabulary = self.0.simd.network.config.vocabulary.clone();
        let mut scores = Vec::new();
        for step in first..first + steps {
            let ids = |Lookup { slots, rows }| -> Vec<Id> {
                (0..slots).map(|slot| ((step * 31 + slot * 97) % rows) as Id).collect()
            };
            self.0.step(&ids(vocabulary.step));
            scores.clear();
            for field in [Field::Kind, Field::Onset, Field::Pitch, Field::Length, Field::Velocity] {
                scores.extend(self.0.scores(field, &ids(vocabulary.fields[field as usize].given)).await);
            }
        }
        scores
    }
}
