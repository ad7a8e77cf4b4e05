//! Versions of the song to audition, until the user keeps one.

use cavatina_song::Song;
use leptos::prelude::*;

use super::Studio;

#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    pub name: String,
    /// `None` for a song from a file.
    pub seed: Option<u64>,
    pub song: Song,
}

#[derive(Clone, Copy, Default)]
pub struct Takes {
    pub list: RwSignal<Vec<Take>>,
    /// The one in the piano roll.
    pub heard: RwSignal<usize>,
    /// How many the worker has still to send.
    pub awaited: RwSignal<u32>,
    /// Where an audition starts, in seconds.
    pub from: StoredValue<f64>,
}

impl Takes {
    pub(super) fn add(self, seed: Option<u64>, song: Song) {
        self.list.update(|list| {
            let number = 1 + list.iter().filter(|take| take.name != BEFORE).count();
            list.push(Take { name: format!("Take {number}"), seed, song });
        });
    }

    /// Starts a new set, with the song as it was if that is being reworked.
    pub(super) fn start(self, before: Option<(Option<u64>, Song)>) {
        self.heard.set(before.iter().len());
        self.list
            .set(before.into_iter().map(|(seed, song)| Take { name: BEFORE.into(), seed, song }).collect());
        self.awaited.set(0);
    }
}

const BEFORE: &str = "Before";

impl Studio {
    pub fn audition(self, index: usize) {
        let Some(Take { seed, song, .. }) = self.takes.list.read().get(index).cloned() else { return };
        // Takes differ in their notes. The song as it was may also have had other instruments.
        let are_takes = [index, self.takes.heard.get()]
            .iter()
            .all(|&take| self.takes.list.read().get(take).is_some_and(|take| take.name != BEFORE));
        self.takes.heard.set(index);
        self.composer.seed.set(seed);
        self.replace_song(song, are_takes);
        self.seek(self.takes.from.get_value());
        self.play();
    }

    pub fn keep_take(self) {
        self.composer.stop_worker();
        self.takes.start(None);
    }
}
