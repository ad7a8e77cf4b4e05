//! The web worker that composes, on SIMD or on WebGPU.
#![cfg(target_arch = "wasm32")]

mod backends;
mod gpu;
mod probe;
mod serve;

use cavatina_protocol::{compute::Request, decode};
use futures_channel::mpsc::{UnboundedSender, unbounded};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Inbox(UnboundedSender<Request>);

#[wasm_bindgen]
impl Inbox {
    /// Starts the worker's loop, which first loads the composer.
    #[wasm_bindgen(constructor)]
    pub fn new(host: gpu::GpuHost) -> Self {
        let (sender, requests) = unbounded();
        wasm_bindgen_futures::spawn_local(serve::serve(host, requests));
        Self(sender)
    }

    pub fn receive(&self, message: &[u8]) -> Result<(), JsError> {
        // The loop ends only after it has told the page that loading failed.
        self.0.unbounded_send(decode(message)?).ok();
        Ok(())
    }
}
