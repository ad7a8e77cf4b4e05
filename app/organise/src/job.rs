//! One piece of work at a time, each in a worker of its own.

use cavatina_protocol::survey::{Reply, Request};
use futures_channel::mpsc;
use futures_util::{
    StreamExt,
    future::{AbortHandle, abortable},
};
use gloo_events::EventListener;
use js_sys::{Array, Uint8Array};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsCast;
use web_sys::{Blob, MessageEvent, Worker, WorkerOptions, WorkerType};

#[derive(Clone, Copy, Default)]
pub struct Job {
    running: RwSignal<Option<AbortHandle>>,
    share: RwSignal<Option<f32>>,
    pub failure: RwSignal<Option<String>>,
}

struct Hired(Worker);

impl Drop for Hired {
    fn drop(&mut self) {
        self.0.terminate();
    }
}

impl Job {
    /// Takes the place of any work under way. The error is a sentence without its full stop.
    pub fn start(self, work: impl Future<Output = Result<(), String>> + 'static) {
        self.cancel();
        let (work, handle) = abortable(work);
        self.running.set(Some(handle));
        spawn_local(async move {
            if let Ok(outcome) = work.await {
                self.running.try_set(None);
                self.failure.try_set(outcome.err());
            }
        });
    }

    pub fn cancel(self) {
        self.running.write().take().iter().for_each(AbortHandle::abort);
        self.share.set(None);
        self.failure.set(None);
    }

    /// Returns the files that the worker made, and its notices.
    pub async fn ask(self, request: Request, files: Vec<Blob>) -> Result<(Vec<Blob>, Vec<String>), String> {
        let lost = || "The work stopped. Check your connection, or try fewer or shorter files".to_owned();
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Hired(Worker::new_with_options("pkg/survey.js", &options).map_err(|_| lost())?);
        let (sender, mut replies) = mpsc::unbounded();
        let _listeners = ["message", "error"].map(|kind| {
            let sender = sender.clone();
            EventListener::new(&worker.0, kind, move |event| {
                _ = sender
                    .unbounded_send(event.dyn_ref::<MessageEvent>().map(|event| Array::from(&event.data())));
            })
        });
        let request = Uint8Array::from(&cavatina_protocol::encode(&request)[..]);
        worker
            .0
            .post_message(&Array::of2(&request, &files.into_iter().collect::<Array>()))
            .map_err(|_| lost())?;
        loop {
            let message = replies.next().await.flatten().ok_or_else(lost)?;
            match cavatina_protocol::decode(&Uint8Array::new(&message.get(0)).to_vec()).map_err(|_| lost())? {
                Reply::Progress(share) => self.share.set(Some(share)),
                Reply::Finished(notices) => {
                    return Ok((
                        Array::from(&message.get(1)).iter().map(JsCast::unchecked_into).collect(),
                        notices?,
                    ));
                }
            }
        }
    }

    pub fn view(self) -> AnyView {
        view! {
            <div class="row" hidden=move || self.running.read().is_none()>
                <progress aria-label="Working" value=move || self.share.get() />
                <button type="button" on:click=move |_| self.cancel()>"Cancel"</button>
            </div>
            {move || self.failure.get().map(|cause| crate::widgets::alert(&cause))}
        }
        .into_any()
    }
}
