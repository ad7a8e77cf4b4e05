//! Everything about a song that is settled before its first note.

mod casting;
mod character;
mod commission;
mod reading;
mod script;
mod stretch;
mod texture;

pub use commission::Commission;
pub use script::{Landmark, Open, Script, UNNAMED_PHRASE};
