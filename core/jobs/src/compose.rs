//! Composes a song, bar by bar. Dropping a [`Composition`] cancels it.

pub use cavatina_compose::Predictor;
use cavatina_compose::{Outline, Writer, passage, tokens::vocabulary};
use cavatina_models::{
    composer::Decoder,
    kernels::simd::Simd,
    weights::{Weights, WeightsError},
};
use cavatina_song::{Brief, BriefError, Passage, Song};

/// Where the default weights lie in the site.
pub const WEIGHTS_PATH: &str = "models/pop.cvw";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    File(#[from] WeightsError),
    #[error("the weights were trained on the tokens of another version of Cavatina")]
    OtherTokens,
}

pub fn read_weights(bytes: &[u8]) -> Result<Weights, LoadError> {
    let weights = Weights::from_bytes(bytes)?;
    (weights.config.vocabulary == vocabulary()).then_some(weights).ok_or(LoadError::OtherTokens)
}

pub fn simd_decoder(weights: &Weights) -> Decoder<Simd> {
    Decoder::new(Simd.load(weights))
}

pub struct Composition<'a, P> {
    /// The key, the tempo, the sections and the empty tracks, to which each bar is to be appended.
    pub opening: Song,
    pub predictor: &'a mut P,
    writer: Writer,
}

impl<'a, P: Predictor> Composition<'a, P> {
    pub fn start(brief: &Brief, predictor: &'a mut P) -> Result<Self, BriefError> {
        let Outline { song, plans } = Outline::new(brief)?;
        predictor.restart();
        Ok(Self { opening: song, predictor, writer: Writer::new(plans, brief.seed, brief.adventurousness) })
    }

    pub async fn next_bar(&mut self) -> Option<Passage> {
        let bar = self.writer.write_bar(self.predictor).await?;
        Some(passage(&self.writer.cursor, bar, self.opening.ticks_per_quarter))
    }

    pub async fn finish(mut self, mut on_bar: impl FnMut()) -> Song {
        let mut song = self.opening.clone();
        while let Some(passage) = self.next_bar().await {
            song.append(passage);
            on_bar();
        }
        song
    }
}
