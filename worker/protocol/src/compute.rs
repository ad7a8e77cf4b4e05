//! The compute worker's messages. It loads the composer as soon as it starts.

use cavatina_song::{Brief, Passage, Song, Task, Tick};
use serde::{Deserialize, Serialize};

/// Chosen by the page, which ignores replies to jobs that it no longer wants.
pub type JobId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backend {
    Simd,
    WebGpu,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub brief: Brief,
    pub task: Task,
    /// After the first, each take has the next seed and arrives whole.
    pub takes: u32,
}

/// Each cancels any that is still being answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// If WebGPU is asked for and fails, SIMD finishes the song.
    Compose {
        job: JobId,
        order: Box<Order>,
        backend: Backend,
    },
    Cancel,
    /// Times both back ends, which downloads the WebGPU module if there is a hardware adapter.
    Measure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The share of the weights that has arrived, in `0.0..=1.0`.
    Loading(f32),
    Ready,
    /// The composer could not be loaded. The worker is of no further use.
    LoadFailed(String),
    /// `song` has its key, tempo, sections and empty tracks; replies of `Bar` follow until it is `length` long.
    Started {
        job: JobId,
        song: Song,
        length: Tick,
        /// What was assumed about the given song.
        remarks: Vec<String>,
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
    Take {
        job: JobId,
        seed: u64,
        song: Song,
    },
    /// The order cannot be met, however often it is tried.
    Refused {
        job: JobId,
        message: String,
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
