//! How a sampled instrument plays, in the terms of the SoundFont 2.04 specification.
//!
//! A patch is a preset whose two levels of zones have been merged into one list of regions. The file
//! readers make patches and the sampler plays them.

mod generator;
mod modulator;

use std::ops::{Range, RangeInclusive};

pub use generator::Generator;
pub use modulator::{Input, Modulator, Source};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub regions: Vec<Region>,
}

/// One voice of the notes that it covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub keys: RangeInclusive<u8>,
    pub velocities: RangeInclusive<u8>,
    pub sample: Sample,
    /// What the region's pan and its sample's channels amount to in mono.
    pub gain: f32,
    /// [`Generator::COUNT`] values, by generator number.
    pub generators: Vec<i16>,
    pub modulators: Vec<Modulator>,
}

impl Region {
    /// A region for every note, with the specification's defaults.
    pub fn new(sample: Sample) -> Self {
        Self {
            keys: 0..=127,
            velocities: 0..=127,
            sample,
            gain: 1.0,
            generators: Generator::defaults().into(),
            modulators: Modulator::DEFAULTS.into(),
        }
    }

    pub fn covers(&self, key: u8, velocity: u8) -> bool {
        self.keys.contains(&key) && self.velocities.contains(&velocity)
    }
}

/// Names a sample within its SoundFont. Patches that share a sample share its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SampleId(pub u32);

/// What there is to know about a mono recording, apart from its frames.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub id: SampleId,
    pub frames: u32,
    pub rate: u32,
    pub root_key: u8,
    pub correction_cents: i8,
    pub repeat: Range<u32>,
}
