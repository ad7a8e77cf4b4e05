//! The worker's loop. It does one request at a time, and any new request cancels the one under way.

use std::pin::pin;

use cavatina_download::download;
use cavatina_jobs::compose::{
    Composition, DQN_PATH, Knowledge, SONGBOOK_PATH, Songbook, WEIGHTS_PATH, read_dqn,
};
use cavatina_models::{kernels::simd::Simd, lstm::Lstm};
use cavatina_protocol::{
    compute::{Backend, JobId, Order, Reply, Request},
    encode,
};
use cavatina_song::{Brief, BriefError, Guide, Passage, Task};
use futures_channel::mpsc::UnboundedReceiver;
use futures_util::{
    StreamExt,
    future::{Either, join, select},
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

struct Composer {
    backends: Backends,
    songbook: Songbook,
    /// Loaded when a brief first asks for it.
    dqn: Option<Lstm<Simd>>,
}

pub async fn serve(host: GpuHost, mut requests: UnboundedReceiver<Request>) {
    let mut composer = match Composer::load(host).await {
        Ok(composer) => composer,
        Err(cause) => return reply(Reply::LoadFailed(cause)),
    };
    reply(Reply::Ready);
    let mut next = requests.next().await;
    while let Some(request) = next {
        next = match select(requests.next(), pin!(composer.answer(request))).await {
            Either::Left((newer, _)) => newer,
            Either::Right(((), later)) => later.await,
        };
    }
}

async fn fetch(path: &str, progress: impl Fn(f32)) -> Result<Vec<u8>, String> {
    download(&format!("../{path}"), progress).await
}

impl Composer {
    async fn load(host: GpuHost) -> Result<Self, String> {
        let (weights, songbook) =
            join(fetch(WEIGHTS_PATH, |share| reply(Reply::Loading(share))), fetch(SONGBOOK_PATH, |_| ()))
                .await;
        let backends = Backends::new(host, weights?).map_err(|error| error.to_string())?;
        Ok(Self {
            backends,
            songbook: Songbook::from_bytes(&songbook?).map_err(|error| error.to_string())?,
            dqn: None,
        })
    }

    async fn answer(&mut self, request: Request) {
        match request {
            Request::Compose { job, order, backend } => {
                if let Err(cause) = self.load_guide(order.brief.guide).await {
                    return reply(Reply::Failed {
                        job,
                        message: format!("the DQN could not be loaded: {cause}"),
                    });
                }
                self.backends.select(backend).await;
                if let Err(error) = self.compose(job, *order).await {
                    reply(Reply::Refused { job, message: error.to_string() });
                }
            }
            Request::Cancel => {}
            Request::Measure => {
                let simd = self.time_a_note(Backend::Simd).await.unwrap_or(f32::INFINITY);
                let webgpu = match self.backends.host.is_hardware().await {
                    Ok(true) => self.time_a_note(Backend::WebGpu).await,
                    Ok(false) => Err("this browser only imitates a GPU in software".into()),
                    Err(reason) => Err(reason),
                };
                reply(Reply::Measured { simd, webgpu });
            }
        }
    }

    async fn load_guide(&mut self, guide: Guide) -> Result<(), String> {
        if guide == Guide::Dqn && self.dqn.is_none() {
            self.dqn = Some(read_dqn(&fetch(DQN_PATH, |_| ()).await?).map_err(|error| error.to_string())?);
        }
        Ok(())
    }

    fn start(&mut self, brief: &Brief, task: Task) -> Result<Composition<'_, Backends>, BriefError> {
        Composition::start(
            brief,
            task,
            Knowledge { songbook: &self.songbook, dqn: self.dqn.as_ref() },
            &mut self.backends,
        )
    }

    async fn compose(&mut self, job: JobId, Order { brief, task, takes }: Order) -> Result<(), BriefError> {
        let mut composition = self.start(&brief, task.clone())?;
        reply(Reply::Started {
            job,
            song: composition.song.clone(),
            length: composition.length(),
            remarks: composition.remarks().to_vec(),
        });
        write(job, &mut composition, |passage| reply(Reply::Bar { job, passage })).await;
        reply(Reply::Finished { job });
        for seed in (1..takes).map(|take| brief.seed.wrapping_add(take.into())) {
            let mut composition = self.start(&Brief { seed, ..brief.clone() }, task.clone())?;
            write(job, &mut composition, drop).await;
            reply(Reply::Take { job, seed, song: composition.song });
        }
        Ok(())
    }

    /// Milliseconds a note, over real bars. The first is not timed, since a GPU compiles its shaders in it.
    async fn time_a_note(&mut self, backend: Backend) -> Result<f32, String> {
        const ENOUGH_MS: f64 = 100.0;
        self.backends.select(backend).await;
        let mut composition = self.start(&Brief::default(), Task::New).map_err(|error| error.to_string())?;
        composition.next_bar().await;
        let (started, mut notes) = (Date::now(), 0);
        while Date::now() - started < ENOUGH_MS
            && let Some(bar) = composition.next_bar().await
        {
            notes += bar.tracks.iter().map(|track| track.notes.len()).sum::<usize>();
        }
        let each = (Date::now() - started) as f32 / notes as f32;
        self.backends.fallback_reason.clone().map_or(Ok(each), Err)
    }
}

async fn write(job: JobId, composition: &mut Composition<'_, Backends>, on_bar: impl Fn(Passage)) {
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
        let Some(passage) = composition.next_bar().await else { return };
        on_bar(passage);
        if Date::now() - paused > MS_BETWEEN_PAUSES {
            JsFuture::from(Promise::new(&mut |resolve, _| set_timeout(&resolve))).await.ok();
            paused = Date::now();
        }
    }
}
