//! The composer's token format.
//!
//! A piece is a list of events, one for each step of the network. They come in blocks, each closed by
//! [`Kind::End`]: the chords of bar 0, the chords of bar 1, the notes of bar 0, the chords of bar 2, the notes
//! of bar 1, and so on. Chords run a bar ahead so that every note knows the chord that comes next.
//!
//! Pitches are written in C major or A minor. The key is a transposition applied afterwards.

mod cursor;
mod event;
mod gap;
mod inputs;
mod plan;
mod recall;

pub use cursor::{Block, Cursor, Score, ScoreBar};
pub use event::{Event, Field, Kind, LOWEST_PITCH, MAX_BAR_STEPS, STEPS_PER_QUARTER, Steps, snap};
pub use gap::Gap;
pub use inputs::vocabulary;
pub use plan::{BarPlan, Phrase, Texture};
