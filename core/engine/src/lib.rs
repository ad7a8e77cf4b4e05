//! Real-time sound: sequencer, sampler, ears and room.

pub mod stage;
