//! `cavatina compose`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cavatina_formats::midi;
use cavatina_jobs::{
    compose::{Composition, simd_decoder},
    render::Settings,
};
use cavatina_models::weights::Weights;
use cavatina_song::{Brief, Key, Project, Song};
use indicatif::ProgressBar;
use rand::{TryRngCore, rngs::OsRng};
use rayon::prelude::*;

use crate::{assets, output, progress, render};

#[derive(clap::Args)]
pub struct Args {
    /// A .mid or .wav file; with --count, a folder
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// The same seed and settings give the same song [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    #[arg(long, default_value_t = Brief::default().bars)]
    bars: u32,
    /// Such as C, F#m or "Bb major" [default: the seed chooses]
    #[arg(long)]
    key: Option<Key>,
    /// Beats a minute [default: the seed chooses]
    #[arg(long, value_name = "BPM", allow_negative_numbers = true)]
    tempo: Option<f32>,
    /// From 0, which keeps to the likeliest notes, to 1, which takes risks
    #[arg(long, default_value_t = Brief::default().adventurousness, allow_negative_numbers = true)]
    adventurousness: f32,
    /// Write this many MIDI files, with seeds that count up from --seed
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: Option<u32>,
    /// Weights from `cavatina train composer`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let Args { out, bars, key, tempo, adventurousness, .. } = args;
    let seed = args.seed.map_or_else(|| OsRng.try_next_u64().map(|bits| bits % Brief::FRESH_SEEDS), Ok)?;
    let brief = Brief { seed, bars, key, tempo, adventurousness };
    brief.check()?;
    let weights = assets::weights(args.weights.as_deref())?;
    match args.count {
        Some(count) => write_folder(&brief, &weights, count, &out),
        None => write_one(&brief, &weights, &out),
    }
}

fn write_one(brief: &Brief, weights: &Weights, out: &Path) -> Result<()> {
    let is_audio = match output::extension(out).as_str() {
        "mid" | "midi" => false,
        "wav" => true,
        _ => bail!("cannot write {}: the name must end in .mid or .wav", out.display()),
    };
    let song = compose(brief, weights, &progress::bar("Composing", brief.bars as usize))?;
    let summary = summary(brief, &song);
    if is_audio {
        let library = render::built_in_instruments(&song)?;
        render::write_wav(Project::new(song), library, Settings::default(), out)?;
    } else {
        output::write(out, &midi::write(&song))?;
    }
    println!("{}: {summary}", out.display());
    Ok(())
}

fn write_folder(first: &Brief, weights: &Weights, count: u32, folder: &Path) -> Result<()> {
    ensure!(
        !["mid", "midi", "wav"].contains(&output::extension(folder).as_str()),
        "with --count, --out names a folder for MIDI files, and {} looks like a file",
        folder.display()
    );
    let last =
        first.seed.checked_add(u64::from(count) - 1).context("the seeds would pass the largest seed")?;
    output::create_folder(folder)?;
    let bar = progress::bar("Composing", count as usize * first.bars as usize);
    (first.seed..=last).into_par_iter().try_for_each(|seed| {
        let song = compose(&Brief { seed, ..first.clone() }, weights, &bar)?;
        output::write(&folder.join(format!("cavatina-{seed}.mid")), &midi::write(&song))
    })?;
    bar.finish_and_clear();
    println!("{}: seeds {} to {last}", folder.display(), first.seed);
    Ok(())
}

fn compose(brief: &Brief, weights: &Weights, bar: &ProgressBar) -> Result<Song> {
    Ok(pollster::block_on(Composition::start(brief, &mut simd_decoder(weights))?.finish(|| bar.inc(1))))
}

fn summary(brief: &Brief, song: &Song) -> String {
    let key = song.key.map(|key| key.to_string()).unwrap_or_default();
    let tempo = song.tempos.first().map_or(0.0, |tempo| (tempo.bpm() * 100.0).round() / 100.0);
    let seconds = song.seconds().round() as u64;
    format!("seed {}, {key}, {tempo} bpm, {}:{:02}", brief.seed, seconds / 60, seconds % 60)
}
