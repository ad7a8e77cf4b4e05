//! Real-time sound: sequencer, sampler, ears and room.

mod engine;
mod sampler;
mod sequencer;
pub mod stage;

pub use engine::Engine;
pub use sampler::Library;
