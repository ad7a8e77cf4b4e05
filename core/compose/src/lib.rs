//! Tokens, form and sampling.

mod form;
mod outline;
mod passage;
mod rules;
mod sampling;
pub mod tokens;

pub use outline::Outline;
pub use passage::passage;
pub use sampling::{Predictor, Writer};
