//! Versions of the song to audition, until the user keeps one.

use cavatina_song::Song;
use leptos::prelude::*;

use super::Studio;

#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    /// Counted from 1; `None` for the song as it was.
    number: Option<usize>,
    /// `None` for a song from a file.
    pub seed: Option<u64>,
    pub song: Song,
}

impl Take {
    pub fn name(&self) -> String {
        self.number.map_or("Before".to_owned(), |number| format!("Take {number}"))
    }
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
            let number = 1 + list.last().and_then(|take| take.number).unwrap_or(0);
            list.push(Take { number: Some(number), seed, song });
        });
    }

    /// Starts a new set, with the song as it was if that is being reworked.
    pub(super) fn start(self, before: Option<(Option<u64>, Song)>) {
        self.heard.set(before.iter().len());
        self.list.set(before.into_iter().map(|(seed, song)| Take { number: None, seed, song }).collect());
        self.awaited.set(0);
    }
}

impl Studio {
    pub fn audition(self, index: usize) {
        let Some(Take { seed, song, .. }) = self.takes.list.read().get(index).cloned() else { return };
        // Takes differ in their notes. The song as it was may also have had other instruments.
        let are_takes = [index, self.takes.heard.get()]
            .iter()
            .all(|&take| self.takes.list.read().get(take).is_some_and(|take| take.number.is_some()));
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
