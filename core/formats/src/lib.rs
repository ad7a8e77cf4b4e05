//! Files to and from the document.

pub mod audio;
pub mod instruments;
pub mod midi;
pub mod path;
pub mod soundfont;
pub mod table;
