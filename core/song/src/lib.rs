//! The document: a song, its scene, and the edits that change them.

mod brief;
mod edit;
mod form;
mod harmony;
mod instrument_names;
mod progression;
mod scene;
mod song;
mod steering;
mod task;
mod time;

pub use brief::{Brief, BriefError, Length};
pub use edit::{Edit, Passage, Project};
pub use form::{Form, FormError, Role, Section, Theme};
pub use harmony::{Chord, ChordChange, Key, Mode, PitchClass, Quality, UnknownKey};
pub use progression::{ChordError, Progression};
pub use scene::{Decibels, Position, Room, Scene, Source, UnknownRoom};
pub use song::{Control, ControlKind, Events, Instrument, Note, Song, Track};
pub use steering::{Ensemble, Guide, Mood, Part, PitchRange, RangeError, Rule};
/// Lists the variants of the enums here.
pub use strum::VariantArray;
pub use task::{BarRange, Task, UnknownBars};
pub use time::{Meter, MeterChange, TempoChange, TempoMap, Tick};
