//! The compute worker's messages. It loads the composer as soon as it starts.

use cavatina_song::{Brief, Passage, Song};
use serde::{Deserialize, Serialize};

/// Chosen by the page, which ignores replies to jobs that it no longer wants.
pub type JobId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backend {
    Simd,
    WebGpu,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Cancels any job that is still running. If WebGPU is asked for and fails, SIMD finishes the song.
    Compose {
        job: JobId,
        brief: Brief,
        backend: Backend,
    },
    Cancel,
    /// Times both back ends, which downloads the WebGPU module if there is a hardware adapter.
    /// A `Compose` cancels it.
    Measure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The share of the weights that has arrived, in `0.0..=1.0`.
    Loading(f32),
    Ready,
    /// The composer could not be loaded. The worker is of no further use.
    LoadFailed(String),
    /// `song` has its key, tempo, sections and empty tracks; `bars` replies of `Bar` follow.
    Started {
        job: JobId,
        song: Song,
        bars: u32,
    },
    /// The back end that writes the bars from here on, and why it is not the one asked for.
    Using {
        job: JobId,
        backend: Backend,
        fallback_reason: Option<String>,
    },
    Bar {
        job: JobId,
        passage: Passage,
    },
    Finished {
        job: JobId,
    },
    Failed {
        job: JobId,
        message: String,
    },
    /// Milliseconds for one note on each back end, or why WebGPU is not a candidate.
    Measured {
        simd: f32,
        webgpu: Result<f32, String>,
    },
}
