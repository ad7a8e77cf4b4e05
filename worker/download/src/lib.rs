//! Fetches the site's files in a page or a worker, with progress.

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReadableStreamDefaultReader, ReadableStreamReadResult, Response};

#[wasm_bindgen]
extern "C" {
    /// The one of whichever global scope this runs in.
    fn fetch(url: &str) -> Promise;
}

/// `url` is relative to the page, or to the worker's script. `progress` gets the share that has arrived.
/// The error is a cause in plain words, to follow "... could not be loaded: ".
pub async fn download(url: &str, progress: impl Fn(f32)) -> Result<Vec<u8>, String> {
    let lost = |_| "the connection failed".to_owned();
    let response: Response = JsFuture::from(fetch(url)).await.map_err(lost)?.unchecked_into();
    let Some(body) = response.body().filter(|_| response.ok()) else {
        return Err(format!("the server answered {} for {}", response.status(), response.url()));
    };
    // A server that compresses states a smaller length, or none.
    let length =
        response.headers().get("content-length").ok().flatten().and_then(|text| text.parse::<f32>().ok());
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    // A module's memory never shrinks, so growing by doubling would hold twice the file for good.
    let mut bytes = Vec::with_capacity(length.unwrap_or(0.0) as usize);
    loop {
        let chunk: ReadableStreamReadResult =
            JsFuture::from(reader.read()).await.map_err(lost)?.unchecked_into();
        if chunk.get_done() == Some(true) {
            return Ok(bytes);
        }
        bytes.extend(chunk.get_value().unchecked_into::<Uint8Array>().to_vec());
        progress(length.map_or(0.0, |length| (bytes.len() as f32 / length).min(1.0)));
    }
}
