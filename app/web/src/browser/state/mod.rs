//! The page's state. Every type here is a `Copy` bundle of signals.

mod composer;
mod downloads;
mod notices;
mod playback;
mod worker;

use cavatina_song::{Edit, Project, Song, Source, Tick};
pub use composer::{Composer, Loading, Phase};
use leptos::prelude::*;
pub use notices::{Notice, Notices, Trouble};
pub use playback::Playback;

#[derive(Clone, Copy)]
pub struct Studio {
    project: RwSignal<Project>,
    pub composer: Composer,
    pub playback: Playback,
    pub notices: Notices,
    export: RwSignal<Option<downloads::Export>>,
    /// The part whose place the stage's sliders show.
    pub selected: RwSignal<usize>,
}

impl Studio {
    pub fn new() -> Self {
        let notices = Notices::default();
        let studio = Self {
            project: RwSignal::new(Project::new(Song::trio())),
            composer: Composer::new(),
            playback: Playback::new(notices),
            notices,
            export: RwSignal::new(None),
            selected: RwSignal::new(0),
        };
        studio.start_composer();
        studio.measure_when_idle();
        studio
    }

    /// The only way to change the project, so that the player's copy stays the same.
    pub fn edit(self, edit: Edit) {
        self.playback.player().apply(&edit);
        self.project.update(|project| project.apply(edit));
    }

    pub fn project<T>(self, read: impl FnOnce(&Project) -> T) -> T {
        self.project.with(read)
    }

    pub fn song<T>(self, read: impl FnOnce(&Song) -> T) -> T {
        self.project(|project| read(&project.song))
    }

    pub fn source(self, track: usize) -> Memo<Source> {
        Memo::new(move |_| self.project(|project| project.scene.sources[track]))
    }

    pub fn bar_ticks(self) -> Tick {
        self.song(|song| song.meter_at(0).bar_ticks(song.ticks_per_quarter))
    }

    pub fn bars_written(self) -> u32 {
        self.song(|song| song.length).div_ceil(self.bar_ticks())
    }

    /// The song's length, with the bars that are still to come.
    pub fn bars(self) -> u32 {
        match self.composer.phase.get() {
            Phase::Writing { bars } => bars,
            _ => self.bars_written(),
        }
    }

    /// The length of [`Self::bars`].
    pub fn seconds(self) -> f64 {
        self.song(Song::tempo_map).seconds(self.bars() * self.bar_ticks())
    }

    /// The playhead, in bars from the start.
    pub fn playhead(self) -> f64 {
        self.song(Song::tempo_map).ticks(self.playback.seconds.get()) / f64::from(self.bar_ticks())
    }

    pub fn is_playable(self) -> bool {
        self.composer.phase.get() != Phase::Idle || self.bars_written() > 0
    }

    pub fn is_complete(self) -> bool {
        self.composer.phase.get() == Phase::Idle && self.bars_written() > 0
    }

    pub fn toggle_playback(self) {
        if self.playback.is_running() {
            self.playback.player().pause();
        } else if self.is_playable() {
            self.play();
        }
    }

    pub fn play(self) {
        self.notices.clear(Trouble::Sound);
        self.playback.player().play();
    }

    pub fn seek(self, seconds: f64) {
        let seconds = seconds.clamp(0.0, self.song(Song::seconds));
        self.playback.seconds.set(seconds);
        self.playback.player().seek(seconds);
    }

    pub fn retry(self, trouble: Trouble) {
        match trouble {
            Trouble::Composer => self.retry_composer(),
            Trouble::Sound => self.play(),
            Trouble::Export => self.download_wav(),
        }
    }
}
