//! One module with three uses: the AudioWorklet, the worker that loads its instruments, and the WAV export.
//!
//! They share most of their code, so the page downloads and compiles it once and hands it to each.

mod export;
mod health;
mod loader;
mod processor;

use js_sys::{Array, Uint8Array};
use serde::Serialize;
use web_sys::MessagePort;

fn post(port: &MessagePort, message: &impl Serialize) {
    post_bytes(port, &cavatina_protocol::encode(message));
}

fn post_bytes(port: &MessagePort, bytes: &[u8]) {
    let bytes = Uint8Array::from(bytes);
    // Only a value that cannot be cloned makes this fail.
    let _ = port.post_message_with_transferable(&bytes, &Array::of1(&bytes.buffer()));
}

async fn fetch_instrument_file(name: &str, progress: impl Fn(f32)) -> Result<Vec<u8>, String> {
    cavatina_download::download(&format!("../instruments/{name}"), progress).await
}
