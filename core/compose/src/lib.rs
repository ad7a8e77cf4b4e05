//! The composer: it plans a song from the top, writes it bar by bar, and adds a band.

mod band;
mod composition;
mod fullness;
mod grid;
pub mod guide;
pub mod harmony;
pub mod metrics;
mod passage;
mod plan;
mod rules;
mod sampling;
pub mod songbook;
pub mod theory;
pub mod tokens;
mod writer;

pub use composition::{Composition, Knowledge};
pub use passage::song_of;
pub use sampling::Predictor;
