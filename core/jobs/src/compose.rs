//! Composing: the files that it needs, and the song that it writes bar by bar.

pub use cavatina_compose::{Composition, Knowledge, Predictor, songbook::Songbook};
use cavatina_compose::{guide::DQN_SHAPE, songbook::DamagedSongbook, tokens::vocabulary};
use cavatina_models::{
    composer::Decoder,
    kernels::simd::Simd,
    lstm::{Lstm, Shape},
    weights::{Weights, WeightsError},
};

/// Where the files lie in the site.
pub const WEIGHTS_PATH: &str = "models/pop.cvw";
pub const SONGBOOK_PATH: &str = "models/pop.cvs";
pub const DQN_PATH: &str = "models/dqn.cvw";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Weights(#[from] WeightsError),
    #[error(transparent)]
    Songbook(#[from] DamagedSongbook),
    #[error("the weights were trained on the tokens of another version of Cavatina")]
    OtherTokens,
}

pub fn read_weights(bytes: &[u8]) -> Result<Weights, LoadError> {
    let weights = <Weights>::from_bytes(bytes)?;
    (weights.config.vocabulary == vocabulary()).then_some(weights).ok_or(LoadError::OtherTokens)
}

pub fn read_dqn(bytes: &[u8]) -> Result<Lstm<Simd>, LoadError> {
    let Weights { config, matrices } = Weights::<Shape>::from_bytes(bytes)?;
    (config == DQN_SHAPE).then(|| Lstm::new(Simd, config, &matrices)).ok_or(LoadError::OtherTokens)
}

pub fn simd_decoder(weights: &Weights) -> Decoder<Simd> {
    Decoder::new(Simd.load(weights))
}
