//! Data sets and training loops.

#[cfg(feature = "ears")]
pub mod ears;
