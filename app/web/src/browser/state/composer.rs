//! Asks the compute worker for songs, and turns its replies into edits.

use cavatina_protocol::compute::{Backend, JobId, Reply, Request};
use cavatina_song::{Brief, Edit, Song};
use leptos::prelude::*;

use super::{Studio, Trouble, worker::ComputeWorker};
use crate::{
    browser::storage,
    choice::{self, Speeds},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loading {
    /// The share of the weights that has arrived.
    Underway(f32),
    Done,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Idle,
    /// A song has been asked for and the worker has not begun it.
    Starting,
    Writing {
        bars: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Composer {
    worker: StoredValue<Option<ComputeWorker>, LocalStorage>,
    /// Replies to any other job are ignored.
    job: StoredValue<JobId>,
    /// The song that a failure cut short, to be written again on a retry.
    interrupted: StoredValue<Option<Brief>>,
    pub loading: RwSignal<Loading>,
    pub phase: RwSignal<Phase>,
    /// What the present song was composed from.
    pub brief: RwSignal<Option<Brief>>,
    /// `None` chooses by speed.
    pub preference: RwSignal<Option<Backend>>,
    pub in_use: RwSignal<Option<Backend>>,
    pub fallback_reason: RwSignal<Option<String>>,
    pub speeds: RwSignal<Option<Speeds>>,
    pub measuring: RwSignal<bool>,
}

impl Composer {
    pub(super) fn new() -> Self {
        Self {
            worker: StoredValue::new_local(None),
            job: StoredValue::new(0),
            interrupted: StoredValue::new(None),
            loading: RwSignal::new(Loading::Underway(0.0)),
            phase: RwSignal::new(Phase::Idle),
            brief: RwSignal::new(None),
            preference: RwSignal::new(None),
            in_use: RwSignal::new(None),
            fallback_reason: RwSignal::new(None),
            speeds: RwSignal::new(storage::load(storage::SPEEDS).as_deref().and_then(Speeds::from_text)),
            measuring: RwSignal::new(false),
        }
    }

    pub fn next_backend(self) -> Backend {
        choice::choose(self.preference.get(), self.speeds.read().as_ref())
    }

    pub fn can_measure(self) -> bool {
        self.loading.get() == Loading::Done && self.phase.get() == Phase::Idle && !self.measuring.get()
    }

    pub fn measure(self) {
        self.measuring.set(true);
        self.send(&Request::Measure);
    }

    fn set_speeds(self, speeds: Speeds) {
        storage::store(storage::SPEEDS, speeds.to_text().as_deref());
        self.speeds.set(Some(speeds));
    }

    /// A worker that is still loading hears of a waiting song when it is ready.
    fn send(self, request: &Request) {
        if let (Loading::Done, Some(worker)) = (self.loading.get_untracked(), &*self.worker.read_value()) {
            worker.send(request);
        }
    }

    fn send_waiting_song(self) {
        if let (Phase::Starting, Some(brief)) = (self.phase.get(), self.brief.get()) {
            self.send(&Request::Compose { job: self.job.get_value(), brief, backend: self.next_backend() });
        }
    }

    fn now_using(self, backend: Backend, fallback_reason: Option<String>) {
        // After a failure, the automatic choice stays with SIMD until WebGPU is measured again.
        if let (Some(reason), Some(speeds)) = (&fallback_reason, self.speeds.get()) {
            self.set_speeds(Speeds { webgpu: Err(reason.clone()), ..speeds });
        }
        self.in_use.set(Some(backend));
        self.fallback_reason.set(fallback_reason);
    }
}

impl Studio {
    /// Call it inside the user's press, which is what lets the sound start.
    pub fn compose(self, brief: Brief) {
        let composer = self.composer;
        self.notices.clear(Trouble::Composer);
        composer.job.update_value(|job| *job += 1);
        composer.interrupted.set_value(None);
        composer.brief.set(Some(brief));
        composer.phase.set(Phase::Starting);
        composer.measuring.set(false);
        composer.in_use.set(None);
        composer.fallback_reason.set(None);
        composer.send_waiting_song();
        if composer.loading.get() == Loading::Failed {
            self.start_composer();
        }
        self.playback.player().set_growing(true);
        self.replace_song(Song::trio());
        self.play();
    }

    /// The bars so far become the song.
    pub fn cancel(self) {
        if self.composer.phase.get() != Phase::Idle {
            self.composer.send(&Request::Cancel);
            self.stop_writing();
        }
    }

    pub(super) fn start_composer(self) {
        self.composer.loading.set(Loading::Underway(0.0));
        match ComputeWorker::start(move |reply| self.receive(reply)) {
            Ok(worker) => self.composer.worker.set_value(Some(worker)),
            Err(_) => self.receive(None),
        }
    }

    pub(super) fn retry_composer(self) {
        self.notices.clear(Trouble::Composer);
        match self.composer.interrupted.get_value() {
            Some(brief) => self.compose(brief),
            None => self.start_composer(),
        }
    }

    /// Measuring may download the WebGPU module, so it waits until the first song is heard and complete.
    pub(super) fn measure_when_idle(self) {
        let composer = self.composer;
        Effect::new(move || {
            if composer.speeds.read().is_none() && composer.can_measure() && self.playback.is_sounding() {
                composer.measure();
            }
        });
    }

    fn receive(self, reply: Option<Reply>) {
        let composer = self.composer;
        let wanted = |job| job == composer.job.get_value() && composer.phase.get() != Phase::Idle;
        let Some(reply) = reply else {
            return self.lose_composer(match composer.loading.get() {
                Loading::Done => "The composer stopped unexpectedly. Any bars that it wrote are kept",
                _ => "The composer could not be loaded. Check your connection",
            });
        };
        match reply {
            Reply::Loading(share) => composer.loading.set(Loading::Underway(share)),
            Reply::Ready => {
                composer.loading.set(Loading::Done);
                composer.send_waiting_song();
            }
            Reply::LoadFailed(cause) => {
                self.lose_composer(&format!("The composer could not be loaded: {cause}"))
            }
            Reply::Started { job, song, bars } if wanted(job) => {
                self.replace_song(song);
                composer.phase.set(Phase::Writing { bars });
            }
            Reply::Using { job, backend, fallback_reason } if wanted(job) => {
                composer.now_using(backend, fallback_reason);
            }
            Reply::Bar { job, passage } if wanted(job) => self.edit(Edit::Append(passage)),
            Reply::Finished { job } if wanted(job) => self.stop_writing(),
            Reply::Failed { job, message } if wanted(job) => {
                self.fail(&format!("The song could not be finished: {message}"));
            }
            Reply::Measured { simd, webgpu } => {
                composer.measuring.set(false);
                composer.set_speeds(Speeds { simd, webgpu });
            }
            Reply::Started { .. }
            | Reply::Using { .. }
            | Reply::Bar { .. }
            | Reply::Finished { .. }
            | Reply::Failed { .. } => {}
        }
    }

    /// Each part keeps the instrument that the user gave it.
    fn replace_song(self, mut song: Song) {
        self.song(|old| {
            song.tracks.iter_mut().zip(&old.tracks).for_each(|(new, old)| new.instrument = old.instrument);
        });
        self.edit(Edit::ReplaceSong(song));
        self.playback.seconds.set(0.0);
    }

    fn stop_writing(self) {
        self.composer.phase.set(Phase::Idle);
        if self.bars_written() == 0 {
            self.playback.player().pause();
        }
        self.playback.player().set_growing(false);
    }

    fn fail(self, text: &str) {
        if self.composer.phase.get() != Phase::Idle {
            self.composer.interrupted.set_value(self.composer.brief.get());
            self.stop_writing();
        }
        self.notices.show(Trouble::Composer, text);
    }

    fn lose_composer(self, text: &str) {
        self.composer.worker.set_value(None);
        self.composer.loading.set(Loading::Failed);
        self.composer.measuring.set(false);
        self.fail(text);
    }
}
