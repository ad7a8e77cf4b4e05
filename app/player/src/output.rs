//! Sets up the AudioContext, its worklet, and the worker that loads instruments.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

use futures_util::{
    FutureExt,
    future::{self, LocalBoxFuture, Shared},
};
use gloo_events::EventListener;
use js_sys::{Array, Uint8Array, WebAssembly};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AudioContext, AudioContextOptions, AudioContextState, AudioWorkletNode, AudioWorkletNodeOptions,
    MessageChannel, MessagePort,
};

use crate::link::{Background, cause};

/// The rate of exports, so that they sound the same. The browser converts it to the device's rate.
const SAMPLE_RATE: f32 = 48_000.0;
/// Enough to ride out a busy machine, and too little to feel while dragging a part.
const LATENCY_SECONDS: f64 = 0.04;
const STOPPED: &str = "The sound has stopped working. Download your song, then reload the page.";

type Module = Shared<LocalBoxFuture<'static, Result<JsValue, String>>>;
type Fail = Rc<dyn Fn(String)>;

pub struct Output {
    context: Result<AudioContext, String>,
    /// For the worklet and the loader. They lead to the page, and are handed over only by an attempt that succeeds.
    ports: [MessagePort; 2],
    fail: Fail,
    attempt: RefCell<Attempt>,
}

struct Attempt {
    module: Module,
    running: Rc<OnceCell<Result<Running, String>>>,
}

struct Running {
    _loader: Background,
    _crashes: EventListener,
}

impl Attempt {
    fn start(context: &Result<AudioContext, String>, ports: &[MessagePort; 2], fail: &Fail) -> Self {
        let attempt = Self { module: compile().boxed_local().shared(), running: Rc::default() };
        let connecting = connect(context.clone(), attempt.module.clone(), ports.clone(), Rc::clone(fail));
        let (running, fail) = (Rc::clone(&attempt.running), Rc::clone(fail));
        wasm_bindgen_futures::spawn_local(async move {
            let started =
                connecting.await.map_err(|cause| format!("The sound could not be started: {cause}."));
            if let Err(message) = running.get_or_init(|| started) {
                fail(message.clone());
            }
        });
        attempt
    }
}

impl Output {
    /// `fail` gets a sentence for the user.
    pub fn start(worklet_port: MessagePort, loader_port: MessagePort, fail: Fail) -> Self {
        let options = AudioContextOptions::new();
        options.set_sample_rate(SAMPLE_RATE);
        options.set_latency_hint(&LATENCY_SECONDS.into());
        let context = AudioContext::new_with_context_options(&options).map_err(cause);
        let ports = [worklet_port, loader_port];
        Self { attempt: Attempt::start(&context, &ports, &fail).into(), context, ports, fail }
    }

    /// The compiled audio module.
    pub async fn module(&self) -> Result<JsValue, String> {
        self.try_again();
        let module = self.attempt.borrow().module.clone();
        module.await
    }

    pub fn resume(&self) {
        self.try_again();
        // A browser that refuses leaves the promise pending, which `is_blocked` notices.
        let _ = self.context.as_ref().map(AudioContext::resume);
    }

    pub fn is_blocked(&self) -> bool {
        !self.has_failed()
            && self.context.as_ref().is_ok_and(|context| context.state() != AudioContextState::Running)
    }

    fn has_failed(&self) -> bool {
        self.attempt.borrow().running.get().is_some_and(Result::is_err)
    }

    fn try_again(&self) {
        if self.has_failed() {
            self.attempt.replace(Attempt::start(&self.context, &self.ports, &self.fail));
        }
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let _ = self.context.as_ref().map(AudioContext::close);
    }
}

async fn compile() -> Result<JsValue, String> {
    let bytes = cavatina_download::download("pkg/cavatina_audio_bg.wasm", |_| ()).await?;
    JsFuture::from(WebAssembly::compile(&Uint8Array::from(bytes.as_slice()))).await.map_err(cause)
}

async fn connect(
    context: Result<AudioContext, String>,
    module: Module,
    [worklet_port, loader_port]: [MessagePort; 2],
    fail: Fail,
) -> Result<Running, String> {
    let context = context?;
    let worklet = context.audio_worklet().ok().filter(|worklet| !worklet.is_undefined());
    let worklet = worklet.ok_or("browsers allow it only on https:// addresses and on localhost")?;
    let script = JsFuture::from(worklet.add_module("pkg/audio-worklet.js").map_err(cause)?);
    let (script, module) = future::join(script, module).await;
    let (module, _) = (module?, script.map_err(cause)?);

    let stopped = move || fail(STOPPED.to_owned());
    let wire = || {
        let samples = MessageChannel::new()?;
        let ports = Array::of2(&loader_port, &samples.port1());
        let loader = Background::start("pkg/audio-loader.js", &module, &ports, stopped.clone())?;

        let options = AudioWorkletNodeOptions::new();
        options.set_number_of_inputs(0);
        options.set_output_channel_count(&Array::of1(&2.into()));
        options.set_processor_options(Some(&Array::of1(&module)));
        let node = AudioWorkletNode::new_with_options(&context, "cavatina", &options)?;
        node.port()?
            .post_message_with_transferable(&JsValue::NULL, &Array::of2(&worklet_port, &samples.port2()))?;
        node.connect_with_audio_node(&context.destination())?;
        Ok(Running {
            _loader: loader,
            _crashes: EventListener::new(&node, "processorerror", move |_| stopped()),
        })
    };
    wire().map_err(cause)
}
