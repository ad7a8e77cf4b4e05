//! Runs one export in a worker.

use cavatina_protocol::audio::Export;
use futures_channel::mpsc;
use futures_util::StreamExt;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use crate::link::{self, Background, Link};

pub async fn wav(module: &JsValue, project: &[u8], on_progress: impl Fn(f32)) -> Result<Blob, String> {
    let (sender, mut messages) = mpsc::unbounded();
    let crashed = sender.clone();
    let link = Link::new(move |message| drop(sender.unbounded_send(message)));
    let order = Array::of2(module, &Uint8Array::from(project));
    let _worker = Background::start("pkg/audio-export.js", &order, &Array::of1(&link.far_end()), move || {
        crashed.close_channel()
    })
    .map_err(link::cause)?;
    while let Some(message) = messages.next().await {
        match link::decode(&message) {
            Some(Export::Progress(share)) => on_progress(share),
            Some(Export::Failed(cause)) => return Err(cause),
            None => return message.dyn_into().map_err(link::cause),
        }
    }
    Err("the connection failed, or the browser ran out of memory".to_owned())
}
