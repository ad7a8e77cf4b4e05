//! What a user can do with the song in the piano roll.

use cavatina_protocol::compute::Order;
use cavatina_song::{BarRange, Brief, Ensemble, Part, Song, Task, Tick, UnknownBars};
use leptos::prelude::*;

use super::{Studio, Trouble, composer::Cue};

const TAKES_OF_A_REWORK: u32 = 3;

impl Studio {
    /// Call it inside the user's press, which is what lets the sound start.
    pub fn compose(self) {
        if let Some(brief) = self.settings.brief() {
            self.selection.set(String::new());
            self.order(
                Order { brief, task: Task::New, takes: 1 + self.settings.extra_takes.get() },
                Cue::Stream,
            );
        }
    }

    /// The bars that are chosen for a redo; `None` for all of them.
    pub fn selected_bars(self) -> Result<Option<BarRange>, UnknownBars> {
        Some(self.selection.read().trim()).filter(|text| !text.is_empty()).map(str::parse).transpose()
    }

    pub fn redo(self, parts: Vec<Part>) {
        match self.selected_bars() {
            Ok(bars) => {
                let lead_in = bars.map_or(0, |bars| bars.first.saturating_sub(2));
                self.rework(lead_in, |song| Task::Redo { song, bars, parts });
            }
            Err(error) => self.notices.show(Trouble::Request, &error.to_string()),
        }
    }

    pub fn go_on(self, parts: Vec<Part>) {
        self.rework(self.bars().saturating_sub(2), |song| Task::Continue { song, parts });
    }

    pub fn accompany(self) {
        self.rework(0, Task::Harmonize);
    }

    /// The takes are heard from `first_bar`, counted from 0.
    fn rework(self, first_bar: u32, task: impl FnOnce(Song) -> Task) {
        let Some(brief) = self.settings.brief() else { return };
        let tick: Tick = self.barlines.read().get(first_bar as usize).copied().unwrap_or(0);
        let (task, seconds) = (task(self.song(Song::clone)), self.song(Song::tempo_map).seconds(tick));
        // A new accompaniment is for the chosen ensemble. Other work keeps the song's instruments.
        let ensemble = brief.ensemble.filter(|_| matches!(task, Task::Harmonize(_)));
        self.order(
            Order { brief: Brief { ensemble, ..brief }, task, takes: TAKES_OF_A_REWORK },
            Cue::Play(seconds),
        );
    }

    /// Also gives the present song to that ensemble.
    pub fn choose_ensemble(self, ensemble: Ensemble) {
        self.settings.pick(|brief| brief.ensemble = Some(ensemble));
        if self.is_complete() {
            let seconds = self.playback.seconds.get();
            let cue = if self.playback.is_running() { Cue::Play(seconds) } else { Cue::Rest(seconds) };
            let seed = self.composer.seed.get().unwrap_or_default();
            let brief = Brief { seed, ensemble: Some(ensemble), ..Brief::default() };
            self.order(Order { brief, task: Task::Arrange(self.song(Song::clone)), takes: 1 }, cue);
        }
    }
}
