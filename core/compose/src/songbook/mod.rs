//! What is learned from the training songs by counting: their forms, their parts' habits, and their melodies' hashes.

mod copies;
mod forms;
mod habits;

pub use copies::Copies;
pub use forms::{Forms, Wish};
pub use habits::{Habits, Ranks};
use serde::{Deserialize, Serialize};

use crate::tokens::Score;

const MAGIC: &[u8] = b"CVS1";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Songbook {
    pub forms: Forms,
    pub habits: Habits,
    pub copies: Copies,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the songbook file is damaged, or comes from another version of Cavatina")]
pub struct DamagedSongbook;

impl Songbook {
    pub fn learn(songs: &[Score]) -> Self {
        Self { forms: Forms::learn(songs), habits: Habits::learn(songs), copies: Copies::learn(songs) }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, MAGIC.to_vec()).expect("a songbook holds only sized lists and numbers")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DamagedSongbook> {
        bytes.strip_prefix(MAGIC).and_then(|body| postcard::from_bytes(body).ok()).ok_or(DamagedSongbook)
    }
}
