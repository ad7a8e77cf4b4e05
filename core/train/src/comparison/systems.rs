//! The songs that are compared.

use cavatina_compose::{
    Composition, Knowledge, song_of,
    tokens::{BarPlan, Score},
};
use cavatina_models::{composer::Decoder, kernels::simd::Simd, lstm::Lstm, weights::Weights};
use cavatina_song::{Brief, BriefError, Chord, Key, Meter, Progression, Role, Song, Task};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::{composer::melody_choices, melody::improvise};

/// The composer's probability of its melody is taken over this many opening bars.
const BARS_OF_PROBABILITY: usize = 28;

pub struct System {
    pub name: String,
    pub songs: Vec<Song>,
    /// For each song, the mean probability of a melody pitch under the composer. Baselines have none.
    pub probabilities: Vec<f64>,
}

impl System {
    /// The songs in 4/4.
    pub fn real(weights: &Weights, songs: &[Score]) -> Self {
        let is_even = |song: &&Score| song.bars.iter().all(|bar| bar.plan.meter == Meter::FOUR_FOUR);
        let mut scores: Vec<Score> = songs.iter().filter(is_even).cloned().collect();
        // A cut bar is filled out, so that every barline lies on the grid of the measures.
        scores
            .iter_mut()
            .flat_map(|song| &mut song.bars)
            .for_each(|bar| bar.plan.steps = BarPlan::open(Meter::FOUR_FOUR).steps);
        Self::scored("POP909", weights, scores.iter().map(song_of).collect(), &scores)
    }

    pub fn composed(
        name: &str,
        weights: &Weights,
        knowledge: Knowledge,
        briefs: &[Brief],
        on_song: &(impl Fn() + Sync),
    ) -> Result<Self, BriefError> {
        let compose = |brief: &Brief| {
            let mut decoder = Decoder::new(Simd.load(weights));
            let mut composition = Composition::start(brief, Task::New, knowledge, &mut decoder)?;
            let song = pollster::block_on(composition.finish(|| ()));
            on_song();
            Ok((song, composition.score().clone()))
        };
        let (songs, scores): (Vec<Song>, Vec<Score>) =
            briefs.par_iter().map(compose).collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
        Ok(Self::scored(name, weights, songs, &scores))
    }

    pub fn improvised(name: &str, network: &Lstm<Simd>, clips: usize) -> Self {
        let songs = (0..clips as u64).map(|seed| improvise(network, 16, &mut Pcg64Mcg::seed_from_u64(seed)));
        Self { name: name.into(), songs: songs.collect(), probabilities: Vec::new() }
    }

    fn scored(name: &str, weights: &Weights, songs: Vec<Song>, scores: &[Score]) -> Self {
        let means = melody_choices(weights, scores, BARS_OF_PROBABILITY).into_iter().map(|choices| {
            let total: f32 =
                choices.iter().map(|choice| choice.probabilities[usize::from(choice.pitch)]).sum();
            f64::from(total) / choices.len() as f64
        });
        Self { name: name.into(), songs, probabilities: means.collect() }
    }
}

/// A real song's chords from its first verse on, as they sound at the start and in the middle of each bar.
fn verse_chords(song: &Score) -> impl Iterator<Item = [Chord; 2]> {
    let bars =
        song.bars.iter().skip_while(|bar| bar.plan.phrase.is_none_or(|phrase| phrase.role != Role::Verse));
    bars.filter_map(|bar| {
        let at = |onset| {
            Some(
                bar.chords
                    .iter()
                    .rfind(|event| event.onset() <= onset)?
                    .chord()?
                    .transposed(bar.plan.transposition?),
            )
        };
        Some([at(0)?, at(bar.plan.steps / 2)?])
    })
}

/// Eight bars with one triad in each, as a user might type them.
pub fn loop_of(song: &Score) -> Option<Progression> {
    let triads = verse_chords(song).filter_map(|[first, _]| first.triad());
    triads.take(8).map(|triad| triad.name(Key::C_MAJOR)).collect::<Vec<_>>().join(" ").parse().ok()
}

/// Sixteen bars as a chart would give them.
pub fn chart_of(song: &Score) -> Option<Progression> {
    let bar = |[first, second]: [Chord; 2]| {
        let second = if second == first { ".".into() } else { second.name(Key::C_MAJOR) };
        format!("{} {second}", first.name(Key::C_MAJOR))
    };
    verse_chords(song).take(16).map(bar).collect::<Vec<_>>().join(" | ").parse().ok()
}
