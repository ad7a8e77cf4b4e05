//! The messages of the AudioWorklet, and of the workers that load instruments and export sound.

use cavatina_patch::{Patch, SampleId};
use cavatina_song::{Edit, Instrument};
use serde::{Deserialize, Serialize};

/// The worklet plays no more.
pub const MOST_PARTS: usize = 32;
use serde_bytes::ByteBuf;

/// To the worklet, from the page or from the loader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Edit(Edit),
    SetGrowing(bool),
    Play,
    Pause,
    Seek(f64),
    /// The next 16-bit frames of a sample that will be `total` frames long.
    Frames {
        sample: SampleId,
        total: u32,
        little_endian: ByteBuf,
    },
    Patch(Instrument, Patch),
}

/// To the loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Load(Instrument),
    /// Loads the rest of every sample of which only the beginning has been loaded.
    Refine,
}

/// To the page, from the worklet or from the loader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    Status(Status),
    Ended,
    /// `share` is 1 once, when the instrument can be played.
    Loading {
        instrument: Instrument,
        share: f32,
    },
    Refining(f32),
    /// `instrument` is `None` if refining failed.
    Failed {
        instrument: Option<Instrument>,
        message: String,
    },
}

/// To the page, from an export. The finished file follows as a `Blob`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Export {
    Progress(f32),
    Failed(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub seconds: f64,
    pub transport: Transport,
    /// Each part's peak since the last status, after its level, mute and solo. Full scale is 1.
    pub levels: Vec<f32>,
    /// The share of real time that rendering takes.
    pub load: f32,
    /// Times that the sound has broken up since the page opened.
    pub dropouts: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Transport {
    #[default]
    Paused,
    /// For bars or for an instrument.
    Waiting,
    Playing,
}
