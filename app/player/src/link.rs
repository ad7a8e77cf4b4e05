//! Channels to the worklet and the workers.

use gloo_events::EventListener;
use js_sys::{Array, Uint8Array};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use web_sys::{MessageChannel, MessageEvent, MessagePort, Worker, WorkerOptions, WorkerType};

/// Messages wait in the channel until its far end has been handed over, so they can be sent from the start.
pub struct Link {
    channel: MessageChannel,
    _listener: EventListener,
}

impl Link {
    pub fn new(on_message: impl Fn(JsValue) + 'static) -> Self {
        let channel = MessageChannel::new().unwrap_throw();
        let listener = EventListener::new(&channel.port1(), "message", move |event| {
            on_message(event.unchecked_ref::<MessageEvent>().data());
        });
        channel.port1().start();
        Self { channel, _listener: listener }
    }

    pub fn far_end(&self) -> MessagePort {
        self.channel.port2()
    }

    pub fn send(&self, message: &impl Serialize) {
        let bytes = Uint8Array::from(cavatina_protocol::encode(message).as_slice());
        self.channel.port1().post_message(&bytes).unwrap_throw();
    }
}

pub fn decode<T: DeserializeOwned>(message: &JsValue) -> Option<T> {
    cavatina_protocol::decode(&message.dyn_ref::<Uint8Array>()?.to_vec()).ok()
}

/// A worker that ends when this is dropped.
pub struct Background {
    worker: Worker,
    _listener: EventListener,
}

impl Background {
    /// `on_error` is called if the script cannot be loaded, or crashes.
    pub fn start(
        script: &str,
        message: &JsValue,
        ports: &Array,
        on_error: impl Fn() + 'static,
    ) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(script, &options)?;
        worker.post_message_with_transfer(message, ports)?;
        Ok(Self { _listener: EventListener::new(&worker, "error", move |_| on_error()), worker })
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// What the browser says about a failure, to follow a colon.
pub fn cause(error: JsValue) -> String {
    let message = error.dyn_ref::<js_sys::Error>().map(|error| String::from(error.message()));
    message
        .map_or("the browser gave no reason".to_owned(), |message| message.trim_end_matches('.').to_owned())
}
