//! The networks, and the kernels that run them.

pub mod composer;
pub mod kernels;
pub mod lstm;
pub mod weights;
