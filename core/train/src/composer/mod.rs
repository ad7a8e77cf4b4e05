//! Training and evaluating the composer.

mod example;
mod loss;
mod ngram;
mod optimiser;
mod trainer;

pub use example::Given;
pub use loss::{Losses, decoded_losses, losses_of};
pub use ngram::Ngram;
pub use trainer::{DamagedCheckpoint, Recipe, Trainer};
