//! The WebGPU module, as `js/gpu-host.js` presents it.

use cavatina_models::composer::Id;
use js_sys::{Error, Float32Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type GpuHost;

    #[wasm_bindgen(method, catch, js_name = adapterKind)]
    async fn adapter_kind(this: &GpuHost) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = open)]
    async fn open_decoder(this: &GpuHost, weights: Vec<u8>) -> Result<JsValue, JsValue>;

    pub type GpuDecoder;

    #[wasm_bindgen(method, catch)]
    pub fn restart(this: &GpuDecoder) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch)]
    pub fn branch(this: &GpuDecoder, count: usize) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch)]
    pub fn step(this: &GpuDecoder, ids: &[Id]) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch, js_name = scores)]
    async fn read_scores(this: &GpuDecoder, field: usize, given: Vec<Id>) -> Result<JsValue, JsValue>;
}

impl GpuHost {
    /// Whether the adapter is a real GPU. The error says that there is none at all.
    pub async fn is_hardware(&self) -> Result<bool, String> {
        match self.adapter_kind().await.ok().and_then(|kind| kind.as_string()).as_deref() {
            Some("hardware") => Ok(true),
            Some("software") => Ok(false),
            _ => Err("this browser has no WebGPU".into()),
        }
    }

    pub async fn open(&self, weights: &[u8]) -> Result<GpuDecoder, String> {
        self.is_hardware().await?;
        let decoder = self.open_decoder(weights.to_vec()).await;
        decoder.map(JsCast::unchecked_into).map_err(|error| {
            let cause = error.dyn_into::<Error>().map(|error| String::from(error.message()));
            format!("WebGPU could not start: {}", cause.unwrap_or_default())
        })
    }
}

impl GpuDecoder {
    /// `None` if the device is lost, or answers with anything but numbers.
    pub async fn scores(&self, field: usize, given: &[Id]) -> Option<Vec<f32>> {
        let scores =
            self.read_scores(field, given.to_vec()).await.ok()?.unchecked_into::<Float32Array>().to_vec();
        scores.iter().all(|score| score.is_finite()).then_some(scores)
    }
}
