//! The answer of the worker that is sent the bytes of a user's file.

use cavatina_song::Song;

/// The song and what had to be repaired in it, or why it cannot be read.
pub type Opened = Result<(Song, Vec<String>), String>;
