//! What a user asks the composer for.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Key;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub seed: u64,
    pub bars: u32,
    /// `None` lets the seed choose.
    pub key: Option<Key>,
    /// Quarter notes a minute. `None` lets the seed choose.
    pub tempo: Option<f32>,
    /// 0 keeps to the likeliest notes and 1 takes risks.
    pub adventurousness: f32,
}

impl Default for Brief {
    fn default() -> Self {
        Self { seed: 0, bars: 48, key: None, tempo: None, adventurousness: 0.5 }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BriefError {
    #[error("a song has {min} to {max} bars, not {0}", min = Brief::BARS.start(), max = Brief::BARS.end())]
    Bars(u32),
    #[error("the tempo must be {min} to {max} beats a minute, not {0}", min = Brief::TEMPO.start(), max = Brief::TEMPO.end())]
    Tempo(f32),
    #[error("adventurousness goes from 0 to 1, so {0} is out of range")]
    Adventurousness(f32),
}

impl Brief {
    pub const BARS: RangeInclusive<u32> = 1..=2000;
    pub const TEMPO: RangeInclusive<f32> = 30.0..=300.0;
    /// A seed that the user has not chosen is below this, so that it has few enough digits to write down.
    pub const FRESH_SEEDS: u64 = 1_000_000;

    pub fn check(&self) -> Result<(), BriefError> {
        if !Self::BARS.contains(&self.bars) {
            return Err(BriefError::Bars(self.bars));
        }
        if let Some(tempo) = self.tempo.filter(|tempo| !Self::TEMPO.contains(tempo)) {
            return Err(BriefError::Tempo(tempo));
        }
        if !(0.0..=1.0).contains(&self.adventurousness) {
            return Err(BriefError::Adventurousness(self.adventurousness));
        }
        Ok(())
    }
}
