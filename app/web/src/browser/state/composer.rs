//! Asks the compute worker for songs, and turns its replies into edits.

use cavatina_kit::storage;
use cavatina_protocol::compute::{Backend, JobId, Order, Reply, Request};
use cavatina_song::{Edit, Ensemble, Part, Song, Task, Tick};
use leptos::prelude::*;

use super::{Studio, Trouble, takes::Take, worker::Helper};
use crate::choice::{self, Speeds};

const SPEEDS: &str = "cavatina.speeds";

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
        length: Tick,
    },
}

/// What playback does about an order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cue {
    /// Plays from the start while the song grows.
    Stream,
    /// Plays from these seconds once the song is complete.
    Play(f64),
    Rest(f64),
}

#[derive(Clone, Copy)]
pub struct Composer {
    worker: StoredValue<Option<Helper>, LocalStorage>,
    /// Replies to any other job are ignored.
    job: StoredValue<JobId>,
    order: StoredValue<Option<(Order, Cue)>>,
    /// Whether a failure cut that order short, so that a retry repeats it.
    is_interrupted: StoredValue<bool>,
    /// Whose instruments the parts started with; `None` if they came from a file.
    ensemble: StoredValue<Option<Ensemble>>,
    pub loading: RwSignal<Loading>,
    pub phase: RwSignal<Phase>,
    /// The present song's; `None` if there is none, or it came from a file.
    pub seed: RwSignal<Option<u64>>,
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
            order: StoredValue::new(None),
            is_interrupted: StoredValue::new(false),
            ensemble: StoredValue::new(Some(Ensemble::Trio)),
            loading: RwSignal::new(Loading::Underway(0.0)),
            phase: RwSignal::new(Phase::Idle),
            seed: RwSignal::new(None),
            preference: RwSignal::new(None),
            in_use: RwSignal::new(None),
            fallback_reason: RwSignal::new(None),
            speeds: RwSignal::new(storage::load(SPEEDS).as_deref().and_then(Speeds::from_text)),
            measuring: RwSignal::new(false),
        }
    }

    pub fn next_backend(self) -> Backend {
        choice::choose(self.preference.get(), self.speeds.read().as_ref())
    }

    pub fn measure(self) {
        self.measuring.set(true);
        self.send(&Request::Measure);
    }

    fn set_speeds(self, speeds: Speeds) {
        storage::store(SPEEDS, speeds.to_text().as_deref());
        self.speeds.set(Some(speeds));
    }

    /// A worker that is still loading hears of a waiting song when it is ready.
    fn send(self, request: &Request) {
        if let (Loading::Done, Some(worker)) = (self.loading.get_untracked(), &*self.worker.read_value()) {
            worker.send(&cavatina_protocol::encode(request));
        }
    }

    fn send_waiting_song(self) {
        if let (Phase::Starting, Some((order, _))) = (self.phase.get(), self.order.get_value()) {
            self.send(&Request::Compose {
                job: self.job.get_value(),
                order: order.into(),
                backend: self.next_backend(),
            });
        }
    }

    pub(super) fn stop_worker(self) {
        self.job.update_value(|job| *job += 1);
        self.measuring.set(false);
        self.send(&Request::Cancel);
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
    /// The present song stays until the worker has begun the next.
    pub(super) fn order(self, order: Order, cue: Cue) {
        let composer = self.composer;
        self.cancel();
        self.notices.clear(Trouble::Composer);
        self.notices.clear(Trouble::Request);
        self.notices.clear(Trouble::Remark);
        self.takes.awaited.set(0);
        composer.job.update_value(|job| *job += 1);
        composer.order.set_value(Some((order, cue)));
        composer.is_interrupted.set_value(false);
        composer.phase.set(Phase::Starting);
        composer.measuring.set(false);
        composer.in_use.set(None);
        composer.fallback_reason.set(None);
        composer.send_waiting_song();
        if composer.loading.get() == Loading::Failed {
            self.start_composer();
        }
        // The first sound has to be asked for inside the user's press.
        if self.bars_written() == 0 && cue == Cue::Stream {
            self.playback.player().set_growing(true);
            self.play();
        }
    }

    /// The bars so far become the song. A rework gives way to the song as it was.
    pub fn cancel(self) {
        if self.composer.phase.get() != Phase::Idle {
            self.composer.stop_worker();
            self.stop_early();
        }
    }

    /// Measuring would cancel whatever the worker is doing.
    pub fn can_measure(self) -> bool {
        let composer = self.composer;
        let is_idle = composer.phase.get() == Phase::Idle && self.takes.awaited.get() == 0;
        composer.loading.get() == Loading::Done && is_idle && !composer.measuring.get()
    }

    pub(super) fn start_composer(self) {
        self.composer.loading.set(Loading::Underway(0.0));
        match Helper::start("pkg/compute.js", move |reply| self.receive(reply)) {
            Ok(worker) => self.composer.worker.set_value(Some(worker)),
            Err(_) => self.receive(None),
        }
    }

    pub(super) fn retry_composer(self) {
        self.notices.clear(Trouble::Composer);
        match self.composer.order.get_value().filter(|_| self.composer.is_interrupted.get_value()) {
            Some((order, cue)) => self.order(order, cue),
            None => self.start_composer(),
        }
    }

    /// Measuring may download the WebGPU module, so it waits until the first song is heard and complete.
    pub(super) fn measure_when_idle(self) {
        let composer = self.composer;
        Effect::new(move || {
            if composer.speeds.read().is_none() && self.can_measure() && self.playback.is_sounding() {
                composer.measure();
            }
        });
    }

    fn receive(self, reply: Option<Reply>) {
        let composer = self.composer;
        let wanted = |job| job == composer.job.get_value();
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
            Reply::Started { job, song, length, remarks } if wanted(job) => {
                self.begin(song, length);
                if !remarks.is_empty() {
                    self.notices.show(Trouble::Remark, &remarks.join("; "));
                }
            }
            Reply::Using { job, backend, fallback_reason } if wanted(job) => {
                composer.now_using(backend, fallback_reason);
            }
            Reply::Bar { job, passage } if wanted(job) => self.edit(Edit::Append(passage)),
            Reply::Finished { job } if wanted(job) => self.finish(),
            Reply::Take { job, seed, song } if wanted(job) => {
                self.takes.add(Some(seed), song);
                self.takes.awaited.update(|awaited| *awaited = awaited.saturating_sub(1));
            }
            Reply::Refused { job, message } if wanted(job) => {
                self.stop_early();
                self.notices.show(Trouble::Request, &message);
            }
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
            | Reply::Take { .. }
            | Reply::Refused { .. }
            | Reply::Failed { .. } => {}
        }
    }

    fn begin(self, song: Song, length: Tick) {
        let composer = self.composer;
        let Some((Order { brief, task, .. }, cue)) = &*composer.order.read_value() else { return };
        let (is_new, cue) = (*task == Task::New, *cue);
        self.takes.start((!is_new).then(|| (composer.seed.get(), self.song(Song::clone))));
        let (seed, ensemble) = match task {
            Task::New => (Some(brief.seed), brief.ensemble.or(Some(Ensemble::Trio))),
            Task::Arrange(_) => (composer.seed.get().filter(|_| brief.ensemble.is_some()), brief.ensemble),
            _ => (Some(brief.seed), brief.ensemble.or(composer.ensemble.get_value())),
        };
        if cue != Cue::Stream {
            self.playback.player().pause();
        }
        self.playback.player().set_growing(true);
        self.replace_song(song, is_new && ensemble == composer.ensemble.get_value());
        composer.ensemble.set_value(ensemble);
        composer.seed.set(seed);
        composer.phase.set(Phase::Writing { length });
        if cue == Cue::Stream {
            self.play();
        }
    }

    fn finish(self) {
        self.stop_writing();
        let Some((Order { takes, ref brief, .. }, cue)) = *self.composer.order.read_value() else { return };
        // Another ensemble takes the place of bass and drums, which the user may want back.
        let had_band = |before: &Take| {
            [Part::Bass, Part::Drums].iter().any(|&part| before.song.track_of(part).is_some())
        };
        if takes > 1 || brief.ensemble.is_some() && self.takes.list.read().iter().any(had_band) {
            self.takes.add(self.composer.seed.get(), self.song(Song::clone));
            self.takes.awaited.set(takes - 1);
        } else {
            self.takes.start(None);
        }
        self.takes.from.set_value(0.0);
        if let Cue::Play(seconds) | Cue::Rest(seconds) = cue {
            self.takes.from.set_value(seconds);
            self.seek(seconds);
        }
        if let Cue::Play(_) = cue {
            self.play();
        }
    }

    fn stop_early(self) {
        if let Phase::Writing { .. } = self.composer.phase.get() {
            if let Some(before) = self.takes.list.get().pop() {
                self.composer.seed.set(before.seed);
                self.replace_song(before.song, false);
            }
            self.takes.start(None);
        }
        self.stop_writing();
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
            self.composer.is_interrupted.set_value(true);
            self.stop_early();
        }
        self.takes.awaited.set(0);
        self.notices.show(Trouble::Composer, text);
    }

    fn lose_composer(self, text: &str) {
        self.composer.worker.set_value(None);
        self.composer.loading.set(Loading::Failed);
        self.composer.measuring.set(false);
        self.fail(text);
    }
}
