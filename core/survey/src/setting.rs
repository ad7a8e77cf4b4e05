//! The studio's own systems.

use cavatina_song::{Ensemble, Guide, Room};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// One way in which the studio can make or play a song. What it does not name is as the studio's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Setting {
    TransformerXl,
    MonteCarlo,
    Dqn,
    Piano,
    Band,
    Strings,
    Mono,
    Stereo,
    Hrtf,
    HrtfDry,
}

impl Setting {
    pub fn title(self) -> &'static str {
        match self {
            Self::TransformerXl => "Transformer-XL",
            Self::MonteCarlo => "Monte Carlo",
            Self::Dqn => "DQN",
            Self::Piano => "Solo piano",
            Self::Band => "Band",
            Self::Strings => "Strings",
            Self::Mono => "Mono",
            Self::Stereo => "Stereo",
            Self::Hrtf => "HRTF",
            Self::HrtfDry => "HRTF, no room",
        }
    }

    pub fn guide(self) -> Option<Guide> {
        match self {
            Self::TransformerXl => Some(Guide::None),
            Self::MonteCarlo => Some(Guide::Mc),
            Self::Dqn => Some(Guide::Dqn),
            _ => None,
        }
    }

    pub fn ensemble(self) -> Option<Ensemble> {
        match self {
            Self::Piano => Some(Ensemble::Piano),
            Self::Band => Some(Ensemble::Band),
            Self::Strings => Some(Ensemble::Strings),
            _ => None,
        }
    }

    pub fn room(self) -> Room {
        if self == Self::HrtfDry { Room::None } else { Room::default() }
    }

    /// Whether it only plays a song, and so also applies to a MIDI file.
    pub fn is_rendering(self) -> bool {
        self.guide().is_none() && self.ensemble().is_none()
    }
}
