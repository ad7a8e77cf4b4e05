//! Bass and drums. They follow the chords, the form, and the accents of the piano.

mod bass;
mod drums;
mod groove;

use std::ops::Range;

use cavatina_song::{Chord, Events, Note, Part, Song, Tick};
use groove::Groove;
use rand::Rng;
use rand_pcg::Pcg64Mcg;

pub struct Band {
    random: Pcg64Mcg,
}

impl Band {
    pub fn new(random: Pcg64Mcg) -> Self {
        Self { random }
    }

    /// One bar of `part`. `song` holds the trio and the chords up to the end of `bar`; it will end at `end`.
    pub fn play(
        &mut self,
        part: Part,
        song: &Song,
        bar: Range<Tick>,
        coming: Option<Chord>,
        end: Tick,
    ) -> Events {
        let groove = Groove::of(song, bar, end);
        let mut notes: Vec<Note> = match part {
            Part::Drums => drums::play(&groove, &mut self.random),
            _ => bass::play(&groove, song, coming, &mut self.random),
        };
        // No player strikes twice alike.
        for note in &mut notes {
            note.velocity =
                note.velocity.saturating_add_signed(self.random.random_range(-5..=5)).clamp(1, 127);
        }
        notes.retain(|note| note.length > 0);
        notes.sort();
        notes.dedup_by_key(|note| (note.start, note.pitch));
        Events { notes, controls: Vec::new() }
    }
}
