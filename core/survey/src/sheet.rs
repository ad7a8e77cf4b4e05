//! What a listener's browser is told about a study. It names no system and no piece.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// Random, and the stem of the clip's file.
pub type ClipId = String;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Method {
    Rating,
    Preference,
    Ranking,
    Score,
    Mushra,
}

impl Method {
    pub const GRADES: [&str; 5] = ["Bad", "Poor", "Fair", "Good", "Excellent"];

    pub fn title(self) -> &'static str {
        match self {
            Self::Rating => "Five-point ratings",
            Self::Preference => "A/B preference",
            Self::Ranking => "Ranking",
            Self::Score => "Scores from 0 to 100",
            Self::Mushra => "MUSHRA",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Rating => "One clip at a time, from 1 (bad) to 5 (excellent), modelled on ITU-T P.800.",
            Self::Preference => "Two versions at a time. The one that is chosen scores 1 and the other 0.",
            Self::Ranking => {
                "All versions of a piece are put in order. The last scores 1 and each place above it one more."
            }
            Self::Score => "One clip at a time, from 0 to 100.",
            Self::Mushra => {
                "All versions of a piece, a hidden reference and two low-passed anchors are scored from 0 to 100 \
                 against the reference, modelled on ITU-R BS.1534."
            }
        }
    }

    /// Whether a trial holds several versions of one piece.
    pub fn compares(self) -> bool {
        !matches!(self, Self::Rating | Self::Score)
    }
}

/// What listeners are told and asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Questions {
    pub title: String,
    /// Shown with the request for consent.
    pub introduction: String,
    pub method: Method,
    pub scales: Vec<String>,
    /// How many of the pieces each listener gets, if not all.
    pub subset: Option<usize>,
    /// Whether an extra first trial is not counted. MUSHRA always has one.
    pub practice: bool,
    /// Whether listeners who do not pass the headphone check are left out of the results.
    pub needs_headphones: bool,
}

/// The versions of one piece.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub versions: Vec<ClipId>,
    /// MUSHRA's open reference. The hidden one is among the versions, under another name.
    pub reference: Option<ClipId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    pub format: u32,
    /// Random. It ties answers to this build of the study.
    pub id: String,
    pub questions: Questions,
    pub items: Vec<Item>,
    /// Fixes every listener's order.
    pub seed: u32,
}

impl Sheet {
    /// Of the study file, the sheet and the answer file.
    pub const FORMAT: u32 = 1;
    /// Within a study's address, or its static folder.
    pub const PATH: &str = "sheet.json";

    pub fn clip_path(clip: &str) -> String {
        format!("clips/{clip}.flac")
    }

    pub fn clips(&self) -> impl Iterator<Item = &ClipId> {
        self.items.iter().flat_map(|item| item.versions.iter().chain(&item.reference))
    }
}
