//! Standard MIDI files.

mod events;
mod parts;
mod read;
mod write;

use cavatina_song::Song;

pub use read::read;
pub use write::write;

const MOST_MEGABYTES: usize = 32;
pub const MOST_BYTES: usize = MOST_MEGABYTES << 20;
const MOST_PARTS: usize = 256;
/// Parts that share a channel each get a copy of its controls, so this can be passed by a small file.
const MOST_CONTROLS: usize = 16_000_000;
/// Starts the text of a cue point that names a chord.
const CHORD_CUE: &str = "Chord: ";
const DRUM_CHANNEL: u8 = 9;

/// A song, and what had to be repaired or left out to read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imported {
    pub song: Song,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Notice {
    #[error("values above 127 were lowered to 127 ({0} in all)")]
    ValuesClamped(usize),
    #[error("messages that do not belong in a MIDI file were skipped ({0} in all)")]
    MessagesSkipped(usize),
    #[error("track {0} is damaged or cut short, and was read as far as possible")]
    TrackDamaged(usize),
    #[error("the file announces {announced} tracks but holds {found}")]
    TracksMissing { announced: usize, found: usize },
    #[error("notes that are never released now end with the song ({0} in all)")]
    NotesUnreleased(usize),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the file is empty")]
    Empty,
    #[error("this is not a MIDI file, or its header is damaged")]
    NotMidi,
    #[error("the file is larger than {MOST_MEGABYTES} MB, the limit for MIDI")]
    TooLarge,
    #[error("the file has more than {MOST_PARTS} parts")]
    TooManyParts,
    #[error("the file's parts hold more than {MOST_CONTROLS} controller changes")]
    TooManyControls,
    #[error("the file is longer than {} ticks", u32::MAX)]
    TooLong,
}
