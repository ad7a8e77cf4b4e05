//! Which part of the song the piano roll shows.

use std::ops::{Range, RangeInclusive};

use cavatina_song::{Note, Song, Tick};

const BAR_WIDTHS: RangeInclusive<f64> = 12.0..=480.0;

/// Times are in bars from the start of the song, and widths in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub first_bar: f64,
    pub bar_width: f64,
    pub width: f64,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { first_bar: 0.0, bar_width: 76.0, width: 0.0 }
    }
}

impl Viewport {
    pub fn x(self, bar: f64) -> f64 {
        (bar - self.first_bar) * self.bar_width
    }

    pub fn bar(self, x: f64) -> f64 {
        self.first_bar + x / self.bar_width
    }

    pub fn bars_shown(self) -> f64 {
        self.width / self.bar_width
    }

    /// Kept within a song of `bars` bars.
    pub fn starting_at(self, first_bar: f64, bars: f64) -> Self {
        Self { first_bar: first_bar.min(bars - self.bars_shown() * 0.9).max(0.0), ..self }
    }

    /// The music under `x` stays where it is.
    pub fn zoomed(self, factor: f64, x: f64, bars: f64) -> Self {
        let bar_width = (self.bar_width * factor).clamp(*BAR_WIDTHS.start(), *BAR_WIDTHS.end());
        Self { bar_width, ..self }.starting_at(self.bar(x) - x / bar_width, bars)
    }

    /// Turns the page when the playhead has left it.
    pub fn following(self, playhead: f64, bars: f64) -> Self {
        if (0.0..self.width * 0.95).contains(&self.x(playhead)) {
            return self;
        }
        self.starting_at(playhead.floor().max(playhead - self.bars_shown() / 4.0), bars)
    }
}

/// What the drawing needs to know about all of a song's notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub lowest: u8,
    pub highest: u8,
    pub longest: Tick,
    pub notes: usize,
}

impl Extent {
    /// Never narrower than most songs, so that the rows seldom move while one is written.
    pub fn of(song: &Song) -> Self {
        let usual = Self { lowest: 35, highest: 89, longest: 0, notes: 0 };
        song.tracks.iter().flat_map(|track| &track.events.notes).fold(usual, |extent, note| Self {
            lowest: extent.lowest.min(note.pitch),
            highest: extent.highest.max(note.pitch),
            longest: extent.longest.max(note.length),
            notes: extent.notes + 1,
        })
    }

    pub fn rows(self) -> f64 {
        f64::from(self.highest - self.lowest) + 1.0
    }

    /// A slice that holds every note that sounds during `ticks`, found without reading the others.
    pub fn notes_during(self, notes: &[Note], ticks: Range<Tick>) -> &[Note] {
        let first = notes.partition_point(|note| note.start.saturating_add(self.longest) < ticks.start);
        &notes[first..notes.partition_point(|note| note.start < ticks.end).max(first)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEN_BARS: Viewport = Viewport { first_bar: 20.0, bar_width: 50.0, width: 500.0 };

    #[test]
    fn following_keeps_the_playhead_in_view_and_otherwise_holds_still() {
        assert_eq!(TEN_BARS.following(25.0, 48.0), TEN_BARS);
        for view in [TEN_BARS, Viewport { bar_width: 480.0, width: 300.0, ..TEN_BARS }] {
            for playhead in [0.0, 19.9, 29.9, 47.99] {
                assert!(
                    (0.0..view.width).contains(&view.following(playhead, 48.0).x(playhead)),
                    "{playhead}"
                );
            }
        }
    }

    #[test]
    fn zooming_keeps_the_music_under_the_pointer() {
        assert_eq!(TEN_BARS.zoomed(2.0, 100.0, 48.0).bar(100.0), 22.0);
    }

    #[test]
    fn a_long_note_from_before_the_view_is_drawn_and_far_ones_are_not() {
        let mut song = Song::trio();
        let note =
            |start| Note { start, pitch: 60, length: if start == 4500 { 900 } else { 10 }, velocity: 80 };
        song.tracks[0].events.notes = (0..100_000).step_by(500).map(note).collect();

        let shown = Extent::of(&song).notes_during(&song.tracks[0].events.notes, 5200..6000);

        assert_eq!(shown, [4500, 5000, 5500].map(note));
    }
}
