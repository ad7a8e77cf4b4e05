//! The composer's network on WebGPU. The compute worker loads this module on demand.
#![cfg(target_arch = "wasm32")]

use burn::tensor::Device;
use cavatina_models::{
    composer::{Decoder, Id},
    kernels::plain::Plain,
    weights::Weights,
};
use js_sys::{Float32Array, Promise};
use wasm_bindgen::prelude::*;

/// burn's dependencies register themselves in constructors. Unless the module calls those itself, the linker
/// runs all of them again in every export, which is most of the time of a step.
#[wasm_bindgen(start)]
fn construct() {
    unsafe extern "C" {
        fn __wasm_call_ctors();
    }
    // SAFETY: the linker defines the function, and this is its only call.
    unsafe { __wasm_call_ctors() }
}

#[wasm_bindgen]
pub struct GpuDecoder(Decoder<Plain>);

#[wasm_bindgen]
impl GpuDecoder {
    pub async fn open(weights: Vec<u8>) -> Result<GpuDecoder, JsError> {
        let device = Device::wgpu_options().init_async().await?;
        Ok(Self(Decoder::new(Plain { device }.load(&<Weights>::from_bytes(&weights)?))))
    }

    pub fn restart(&mut self) {
        self.0.restart();
    }

    pub fn branch(&mut self, count: usize) {
        self.0.branch(count);
    }

    pub fn step(&mut self, ids: &[Id]) {
        self.0.step(ids);
    }

    pub fn scores(&self, field: usize, given: &[Id]) -> Promise {
        let scores = self.0.scores(field, given);
        wasm_bindgen_futures::future_to_promise(async move {
            let scores: Vec<f32> = scores.into_data_async().await.map_err(JsError::from)?.iter().collect();
            Ok(Float32Array::from(scores.as_slice()).into())
        })
    }
}
