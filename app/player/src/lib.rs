//! The page's handle on sound. It only passes messages: the worklet plays, and workers load and export.
//!
//! ```text
//! page --commands--> worklet <--samples-- loader <--requests-- page
//! ```

mod export;
mod link;
mod output;

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    rc::{Rc, Weak},
};

use cavatina_protocol::audio::{Command, Report, Request};
pub use cavatina_protocol::audio::{Status, Transport};
use cavatina_song::{Edit, Instrument, Project, Song};
use gloo_timers::callback::Timeout;
use wasm_bindgen::JsValue;
use web_sys::Blob;

use link::Link;
use output::Output;

/// A device may take this long to wake.
const BLOCKED_AFTER_MILLISECONDS: u32 = 1000;
/// The full piano waits for this many audible statuses, so that it takes no bandwidth from the first sound.
const STATUSES_BEFORE_REFINING: u32 = 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// About 30 a second while anything sounds, and after each change.
    Status(Status),
    /// The song has played to its end, and stands paused at its start.
    Ended,
    /// `share` is 1 once, when the instrument can be played.
    Loading { instrument: Instrument, share: f32 },
    /// The share of the full piano that has arrived, in the background.
    Refining(f32),
    /// The browser holds the sound back until the user presses something.
    Blocked,
    /// A sentence for the user.
    Failed(String),
}

/// It starts paused, with the empty trio. Events never arrive from inside a call.
#[derive(Clone)]
pub struct Player(Rc<Shared>);

struct Shared {
    on_event: Box<dyn Fn(Event)>,
    output: Output,
    worklet: Link,
    loader: Link,
    requested: RefCell<HashSet<Instrument>>,
    failed: RefCell<Vec<Instrument>>,
    statuses_until_refining: Cell<u32>,
    blocked_check: Cell<Option<Timeout>>,
}

impl Player {
    /// Starts loading at once; only the sound itself needs a gesture.
    pub fn new(on_event: impl Fn(Event) + 'static) -> Self {
        let player = Self(Rc::new_cyclic(|shared: &Weak<Shared>| {
            let link = || Link::new(with(shared, Shared::receive));
            let (worklet, loader) = (link(), link());
            let fail = with(shared, |shared, message| (shared.on_event)(Event::Failed(message)));
            Shared {
                on_event: Box::new(on_event),
                output: Output::start(worklet.far_end(), loader.far_end(), Rc::new(fail)),
                worklet,
                loader,
                requested: RefCell::default(),
                failed: RefCell::default(),
                statuses_until_refining: Cell::new(0),
                blocked_check: Cell::new(None),
            }
        }));
        player.apply(&Edit::ReplaceSong(Song::trio()));
        player
    }

    /// Mirrors an edit of the project. A new song rewinds, and plays if the old one was playing.
    pub fn apply(&self, edit: &Edit) {
        match edit {
            Edit::ReplaceSong(song) => song.tracks.iter().for_each(|track| self.0.load(track.instrument)),
            Edit::SetInstrument { instrument, .. } => self.0.load(*instrument),
            _ => {}
        }
        self.0.worklet.send(&Command::Edit(edit.clone()));
    }

    /// While a song grows, playback waits at its end for more bars.
    pub fn set_growing(&self, growing: bool) {
        self.0.worklet.send(&Command::SetGrowing(growing));
    }

    /// Call it within the user's gesture. It also asks again for whatever failed to load.
    pub fn play(&self) {
        let shared = &self.0;
        shared.output.resume();
        shared.failed.take().into_iter().for_each(|instrument| shared.load(instrument));
        shared.statuses_until_refining.set(STATUSES_BEFORE_REFINING);
        shared.worklet.send(&Command::Play);
        let check = with(&Rc::downgrade(shared), |shared, ()| {
            if shared.output.is_blocked() {
                (shared.on_event)(Event::Blocked);
            }
        });
        shared.blocked_check.set(Some(Timeout::new(BLOCKED_AFTER_MILLISECONDS, move || check(()))));
    }

    pub fn pause(&self) {
        self.0.blocked_check.take();
        self.0.worklet.send(&Command::Pause);
    }

    pub fn seek(&self, seconds: f64) {
        self.0.worklet.send(&Command::Seek(seconds));
    }

    /// The whole song as it is heard. Dropping the future cancels it. The error is a sentence for the user.
    pub async fn export_wav(
        &self,
        project: &Project,
        on_progress: impl Fn(f32) + 'static,
    ) -> Result<Blob, String> {
        let project = cavatina_protocol::encode(project);
        let file = async { export::wav(&self.0.output.module().await?, &project, on_progress).await };
        file.await.map_err(|cause| format!("The WAV file could not be made: {cause}."))
    }
}

impl Shared {
    fn load(&self, instrument: Instrument) {
        if self.requested.borrow_mut().insert(instrument) {
            self.loader.send(&Request::Load(instrument));
        }
    }

    fn receive(&self, message: JsValue) {
        let Some(report) = link::decode(&message) else { return };
        let countdown = &self.statuses_until_refining;
        let event = match report {
            Report::Status(status) => {
                let audible = status.levels.iter().any(|&level| level > 0.0);
                if audible && countdown.replace(countdown.get().saturating_sub(1)) == 1 {
                    self.loader.send(&Request::Refine);
                }
                Event::Status(status)
            }
            Report::Ended => Event::Ended,
            Report::Loading { instrument, share } => {
                if share == 1.0 && countdown.get() == 0 {
                    countdown.set(STATUSES_BEFORE_REFINING);
                }
                Event::Loading { instrument, share }
            }
            Report::Refining(share) => Event::Refining(share),
            Report::Failed { instrument, message } => {
                if let Some(instrument) = instrument {
                    self.requested.borrow_mut().remove(&instrument);
                    self.failed.borrow_mut().push(instrument);
                }
                Event::Failed(message)
            }
        };
        (self.on_event)(event);
    }
}

/// A callback that does nothing once the player is gone.
fn with<T, F: Fn(&Shared, T)>(shared: &Weak<Shared>, act: F) -> impl Fn(T) + use<T, F> {
    let shared = shared.clone();
    move |value| {
        if let Some(shared) = shared.upgrade() {
            act(&shared, value);
        }
    }
}
