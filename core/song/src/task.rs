//! What the composer is to do with a song that exists already.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Part, Song, steering::two_ends};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Task {
    #[default]
    New,
    /// Adds bars after the end. No `parts` means all of them.
    Continue { song: Song, parts: Vec<Part> },
    /// Writes some bars again, or all. No `parts` means all that have notes.
    Redo { song: Song, bars: Option<BarRange>, parts: Vec<Part> },
    /// Keeps the melody alone, and writes chords and an accompaniment for it.
    Harmonize(Song),
    /// Changes the ensemble, and nothing that the three main parts play.
    Arrange(Song),
}

impl Task {
    pub fn song(&self) -> Option<&Song> {
        match self {
            Self::New => None,
            Self::Continue { song, .. }
            | Self::Redo { song, .. }
            | Self::Harmonize(song)
            | Self::Arrange(song) => Some(song),
        }
    }
}

/// Bar numbers as a musician counts them: from 1, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BarRange {
    pub first: u32,
    pub last: u32,
}

impl fmt::Display for BarRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.first, self.last)
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("\"{0}\" is not a range of bars; write one such as 9-12, where the first bar of the song is 1")]
pub struct UnknownBars(String);

impl FromStr for BarRange {
    type Err = UnknownBars;

    fn from_str(text: &str) -> Result<Self, UnknownBars> {
        let range = two_ends(text)
            .and_then(|[first, last]| Some(Self { first: first.parse().ok()?, last: last.parse().ok()? }));
        range.filter(|range| (1..=range.last).contains(&range.first)).ok_or_else(|| UnknownBars(text.into()))
    }
}
