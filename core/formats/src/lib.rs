//! Files to and from the document.

pub mod midi;
