//! The document: a song, its scene, and the edits that change them.

mod brief;
mod edit;
mod harmony;
mod instrument_names;
mod scene;
mod song;
mod time;

pub use brief::{Brief, BriefError};
pub use edit::{Edit, Passage, Project};
pub use harmony::{Chord, ChordChange, Key, Mode, PitchClass, Quality, UnknownKey};
pub use scene::{Decibels, Position, Room, Scene, Source, UnknownRoom};
pub use song::{Control, ControlKind, Events, Instrument, Note, Role, Section, Song, Track};
pub use time::{Meter, MeterChange, TempoChange, TempoMap, Tick};
