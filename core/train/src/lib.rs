//! Data sets and training loops.

#[cfg(feature = "composer")]
pub mod comparison;
#[cfg(feature = "composer")]
pub mod composer;
#[cfg(feature = "ears")]
pub mod ears;
#[cfg(feature = "composer")]
pub mod melody;
#[cfg(feature = "composer")]
pub mod pop909;
