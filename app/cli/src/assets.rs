//! The site's files, which the build script has put inside the program.

use std::path::Path;

use anyhow::{Context, Result};
use cavatina_jobs::compose::{DQN_PATH, SONGBOOK_PATH, Songbook, WEIGHTS_PATH, read_dqn, read_weights};
use cavatina_models::{
    kernels::simd::Simd,
    lstm::{Lstm, Shape},
    weights::Weights,
};
use include_dir::{Dir, File, include_dir};

use crate::output;

static SITE: Dir<'_> = include_dir!("$OUT_DIR/site");

pub const MELODY_LSTM_PATH: &str = "models/melody-lstm.cvw";
const RL_TUNER_PATH: &str = "models/rl-tuner.cvw";

/// The file at a path such as `models/pop.cvw`.
pub fn get(path: &str) -> Option<&'static [u8]> {
    SITE.get_file(path).map(File::contents)
}

pub async fn fetch(path: String) -> Result<&'static [u8], String> {
    get(&path).ok_or(format!("this build has no {path}"))
}

/// A model from the user's `file`, or else the built-in one at `path`.
fn model<T, E>(file: Option<&Path>, path: &str, read: fn(&[u8]) -> Result<T, E>) -> Result<T>
where
    E: std::error::Error + Send + Sync + 'static,
{
    match file {
        Some(file) => read(&output::read(file)?).with_context(|| format!("cannot use {}", file.display())),
        None => Ok(read(get(path).with_context(|| format!("this build has no {path}"))?)?),
    }
}

pub fn weights(file: Option<&Path>) -> Result<Weights> {
    model(file, WEIGHTS_PATH, read_weights)
}

pub fn songbook() -> Result<Songbook> {
    model(None, SONGBOOK_PATH, Songbook::from_bytes)
}

pub fn dqn(file: Option<&Path>) -> Result<Lstm<Simd>> {
    model(file, DQN_PATH, read_dqn)
}

pub fn lstm_weights(file: Option<&Path>, path: &str) -> Result<Weights<Shape>> {
    model(file, path, Weights::from_bytes)
}

/// Melody LSTM and RL Tuner.
pub fn baselines() -> Result<[Lstm<Simd>; 2]> {
    let load =
        |path| lstm_weights(None, path).map(|weights| Lstm::new(Simd, weights.config, &weights.matrices));
    Ok([load(MELODY_LSTM_PATH)?, load(RL_TUNER_PATH)?])
}
