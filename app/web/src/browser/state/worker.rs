//! The page's end of a worker.

use cavatina_protocol::decode;
use gloo_events::EventListener;
use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

/// The worker ends when this is dropped.
pub struct Helper {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Helper {
    /// `receive` gets `None` when the worker has died, or never started.
    pub fn start<Reply: DeserializeOwned>(
        script: &str,
        receive: impl Fn(Option<Reply>) + Copy + 'static,
    ) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(script, &options)?;
        let on_message = EventListener::new(&worker, "message", move |event| {
            let bytes = Uint8Array::new(&event.unchecked_ref::<MessageEvent>().data()).to_vec();
            receive(decode(&bytes).ok());
        });
        let on_error = EventListener::new(&worker, "error", move |_| receive(None));
        Ok(Self { worker, _listeners: [on_message, on_error] })
    }

    pub fn send(&self, bytes: &[u8]) {
        self.worker.post_message(&Uint8Array::from(bytes)).expect("bytes can always be posted");
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
