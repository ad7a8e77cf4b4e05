//! The page's state. Every type here is a `Copy` bundle of signals.

mod composer;
mod downloads;
mod notices;
mod opening;
mod playback;
mod rework;
mod settings;
mod takes;
mod worker;

use cavatina_song::{Decibels, Edit, Position, Project, Song, Source, Tick};
pub use composer::{Composer, Loading, Phase};
use leptos::prelude::*;
pub use notices::{Notice, Notices, Trouble};
pub use playback::Playback;
pub use settings::Settings;

#[derive(Clone, Copy)]
pub struct Studio {
    project: RwSignal<Project>,
    pub composer: Composer,
    pub playback: Playback,
    pub notices: Notices,
    pub settings: Settings,
    pub takes: takes::Takes,
    /// The bars to redo, as typed.
    pub selection: RwSignal<String>,
    /// Where each bar starts, those still to come included, and where the last ends.
    pub barlines: Memo<Vec<Tick>>,
    pub opening: opening::Opening,
    export: RwSignal<Option<downloads::Export>>,
    /// The part whose place the stage's sliders show.
    pub selected: RwSignal<usize>,
}

impl Studio {
    pub fn new() -> Self {
        let notices = Notices::default();
        let (project, composer) = (RwSignal::new(Project::new(Song::trio())), Composer::new());
        let length = Memo::new(move |_| match composer.phase.get() {
            Phase::Writing { length } => length,
            _ => project.read().song.length,
        });
        let meters = Memo::new(move |_| {
            project.with(|Project { song, .. }| (song.meters.clone(), song.ticks_per_quarter))
        });
        let barlines = Memo::new(move |_| {
            let (length, _) = (length.get(), meters.read());
            let song = &project.read_untracked().song;
            [0].into_iter().chain(song.bars(length).map(|(bar, _)| bar.end.min(length))).collect()
        });
        let studio = Self {
            project,
            composer,
            settings: Settings::default(),
            takes: takes::Takes::default(),
            selection: RwSignal::default(),
            barlines,
            opening: opening::Opening::default(),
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

    /// Each part keeps the instrument that the user gave it, if `keeps_instruments`.
    fn replace_song(self, mut song: Song, keeps_instruments: bool) {
        self.song(|old| {
            let pairs = song
                .tracks
                .iter_mut()
                .zip(&old.tracks)
                .filter(|(new, old)| keeps_instruments && new.name == old.name);
            pairs.for_each(|(new, old)| new.instrument = old.instrument);
        });
        self.selected.update(|track| *track = (*track).min(song.tracks.len() - 1));
        self.edit(Edit::ReplaceSong(song));
        self.playback.seconds.set(0.0);
    }

    /// A view may outlive its track for a moment.
    pub fn source(self, track: usize) -> Memo<Source> {
        let gone = Source { position: Position::FRONT, level: Decibels(0.0), muted: true, solo: false };
        Memo::new(move |_| self.project(|project| project.scene.sources.get(track).copied().unwrap_or(gone)))
    }

    /// The piano roll's unit of time: the longest bar.
    pub fn bar_ticks(self) -> Tick {
        self.song(|song| {
            let bars = song.meters.iter().map(|change| change.meter).chain([song.meter_at(0)]);
            bars.map(|meter| meter.bar_ticks(song.ticks_per_quarter)).max().unwrap_or(1)
        })
    }

    pub fn bars_written(self) -> u32 {
        let length = self.song(|song| song.length);
        self.barlines.read().partition_point(|&tick| tick < length) as u32
    }

    /// With the bars that are still to come, as are the next two.
    pub fn bars(self) -> u32 {
        self.barlines.read().len() as u32 - 1
    }

    pub fn length(self) -> Tick {
        self.barlines.read().last().copied().unwrap_or(0)
    }

    pub fn seconds(self) -> f64 {
        self.song(Song::tempo_map).seconds(self.length())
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
            Trouble::Request | Trouble::Remark => {}
        }
    }
}
