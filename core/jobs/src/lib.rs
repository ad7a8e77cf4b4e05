//! One function for each thing a user can ask for.

#[cfg(feature = "binaural")]
pub mod binaural;
pub mod compose;
pub mod render;
#[cfg(feature = "survey")]
pub mod survey;
