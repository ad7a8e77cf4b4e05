//! The worker's loop. It does one request at a time, and any new request cancels the one under way.

use std::pin::pin;

use cavatina_download::download;
use cavatina_jobs::compose::{Composition, WEIGHTS_PATH};
use cavatina_protocol::{
    compute::{Backend, JobId, Reply, Request},
    encode,
};
use cavatina_song::Brief;
use futures_channel::mpsc::UnboundedReceiver;
use futures_util::{
    StreamExt,
    future::{Either, select},
};
use js_sys::{Date, Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::{backends::Backends, gpu::GpuHost};

/// A timer takes 4 ms, so the worker looks for messages only this often.
const MS_BETWEEN_PAUSES: f64 = 40.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(bytes: Vec<u8>);

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function);
}

fn reply(reply: Reply) {
    post_message(encode(&reply));
}

pub async fn serve(host: GpuHost, mut requests: UnboundedReceiver<Request>) {
    let weights = download(&format!("../{WEIGHTS_PATH}"), |share| reply(Reply::Loading(share))).await;
    let mut backends =
        match weights.and_then(|bytes| Backends::new(host, bytes).map_err(|error| error.to_string())) {
            Ok(backends) => backends,
            Err(cause) => return reply(Reply::LoadFailed(cause)),
        };
    reply(Reply::Ready);
    let mut next = requests.next().await;
    while let Some(request) = next {
        next = match select(requests.next(), pin!(answer(request, &mut backends))).await {
            Either::Left((newer, _)) => newer,
            Either::Right(((), later)) => later.await,
        };
    }
}

async fn answer(request: Request, backends: &mut Backends) {
    match request {
        Request::Compose { job, brief, backend } => compose(job, &brief, backend, backends).await,
        Request::Cancel => {}
        Request::Measure => {
            let simd = time_a_note(Backend::Simd, backends).await.unwrap_or(f32::INFINITY);
            let webgpu = match backends.host.is_hardware().await {
                Ok(true) => time_a_note(Backend::WebGpu, backends).await,
                Ok(false) => Err("this browser only imitates a GPU in software".into()),
                Err(reason) => Err(reason),
            };
            reply(Reply::Measured { simd, webgpu });
        }
    }
}

async fn compose(job: JobId, brief: &Brief, backend: Backend, backends: &mut Backends) {
    backends.select(backend).await;
    let mut composition = match Composition::start(brief, backends) {
        Ok(composition) => composition,
        Err(error) => return reply(Reply::Failed { job, message: error.to_string() }),
    };
    reply(Reply::Started { job, song: composition.opening.clone(), bars: brief.bars });
    let (mut announced, mut paused) = (None, Date::now());
    loop {
        let backend = composition.predictor.in_use();
        if announced.replace(backend) != Some(backend) {
            reply(Reply::Using {
                job,
                backend,
                fallback_reason: composition.predictor.fallback_reason.clone(),
            });
        }
        let Some(passage) = composition.next_bar().await else { break };
        reply(Reply::Bar { job, passage });
        if Date::now() - paused > MS_BETWEEN_PAUSES {
            JsFuture::from(Promise::new(&mut |resolve, _| set_timeout(&resolve))).await.ok();
            paused = Date::now();
        }
    }
    reply(Reply::Finished { job });
}

/// Milliseconds a note, over real bars. The first is not timed, since a GPU compiles its shaders in it.
async fn time_a_note(backend: Backend, backends: &mut Backends) -> Result<f32, String> {
    const ENOUGH_MS: f64 = 100.0;
    backends.select(backend).await;
    let mut composition =
        Composition::start(&Brief::default(), backends).map_err(|error| error.to_string())?;
    composition.next_bar().await;
    let (started, mut notes) = (Date::now(), 0);
    while Date::now() - started < ENOUGH_MS
        && let Some(bar) = composition.next_bar().await
    {
        notes += bar.tracks.iter().map(|track| track.notes.len()).sum::<usize>();
    }
    let each = (Date::now() - started) as f32 / notes as f32;
    backends.fallback_reason.clone().map_or(Ok(each), Err)
}
