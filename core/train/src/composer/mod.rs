//! Training and evaluating the composer.

mod decoding;
mod example;
mod loss;
mod ngram;
mod optimiser;
mod streams;
mod trainer;
mod variation;

pub use decoding::{Choice, decoded_losses, gap_losses, melody_choices};
pub use example::Given;
pub use loss::{Losses, losses_of};
pub use ngram::Ngram;
pub(crate) use optimiser::{Learner, Update};
pub use trainer::{DamagedCheckpoint, Recipe, Trainer};
