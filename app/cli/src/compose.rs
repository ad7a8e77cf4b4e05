//! `cavatina compose`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cavatina_formats::midi;
use cavatina_jobs::{
    compose::{Composition, Knowledge, simd_decoder},
    render::{self as rendering, Settings},
};
use cavatina_models::weights::Weights;
use cavatina_song::{BarRange, Brief, Guide, Part, Song, Task};
use indicatif::ProgressBar;
use rand::{TryRngCore, rngs::OsRng};
use rayon::prelude::*;

use crate::{assets, brief, output, progress, render};

#[derive(clap::Args)]
pub struct Args {
    /// A .mid or .wav file; with --count, a folder
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// The same seed and settings give the same song [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    /// Write this many songs or takes as MIDI files, with seeds that count up from --seed
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: Option<u32>,
    /// Weights from `cavatina train composer`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    brief: brief::Args,
    #[command(flatten)]
    source: Source,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Working with a MIDI file")]
#[group(skip)]
struct Source {
    /// Add bars after its end
    #[arg(long = "continue", id = "continue", value_name = "FILE", groups = ["source", "has_parts"])]
    to_continue: Option<PathBuf>,
    /// Keep its melody, and write chords and an accompaniment
    #[arg(long, value_name = "FILE", group = "source")]
    harmonize: Option<PathBuf>,
    /// Write some of it again, and keep the rest
    #[arg(long, value_name = "FILE", groups = ["source", "has_parts"])]
    redo: Option<PathBuf>,
    /// Give it to the --ensemble
    #[arg(long, value_name = "FILE", group = "source", requires = "ensemble")]
    arrange: Option<PathBuf>,
    /// The bars to redo, such as 9-12 [default: all]
    #[arg(long, value_name = "BARS", requires = "redo", allow_hyphen_values = true)]
    range: Option<BarRange>,
    /// The parts to redo or continue [default: all]
    #[arg(long, requires = "has_parts", value_delimiter = ',', ignore_case = true, value_parser = brief::one_of::<Part>())]
    part: Vec<Part>,
}

impl Source {
    fn file(&self) -> Option<&PathBuf> {
        [&self.to_continue, &self.harmonize, &self.redo, &self.arrange].into_iter().flatten().next()
    }

    fn task(&self) -> Result<Task> {
        let Some(file) = self.file() else { return Ok(Task::New) };
        let (song, parts) = (render::read_song(file)?, self.part.clone());
        Ok(match self {
            Self { to_continue: Some(_), .. } => Task::Continue { song, parts },
            Self { harmonize: Some(_), .. } => Task::Harmonize(song),
            Self { redo: Some(_), .. } => Task::Redo { song, bars: self.range, parts },
            _ => Task::Arrange(song),
        })
    }
}

struct Job<'a> {
    brief: Brief,
    task: Task,
    file: Option<&'a PathBuf>,
    weights: Weights,
    knowledge: Knowledge<'a>,
}

pub fn run(args: Args) -> Result<()> {
    let seed = args.seed.map_or_else(|| OsRng.try_next_u64().map(|bits| bits % Brief::FRESH_SEEDS), Ok)?;
    let (brief, file) = (args.brief.brief(seed), args.source.file());
    brief.check()?;
    file.map(|file| output::check_distinct(&args.out, file)).transpose()?;
    let (songbook, dqn) =
        (assets::songbook()?, (brief.guide == Guide::Dqn).then(|| assets::dqn(None)).transpose()?);
    let knowledge = Knowledge { songbook: &songbook, dqn: dqn.as_ref() };
    let job = Job {
        brief,
        task: args.source.task()?,
        file,
        weights: assets::weights(args.weights.as_deref())?,
        knowledge,
    };
    match args.count {
        Some(count) => job.write_folder(count, &args.out),
        None => job.write_one(&args.out),
    }
}

impl Job<'_> {
    fn write_one(&self, out: &Path) -> Result<()> {
        let is_audio = match output::extension(out).as_str() {
            "mid" | "midi" => false,
            "wav" => true,
            _ => bail!("cannot write {}: the name must end in .mid or .wav", out.display()),
        };
        let song = self.compose(self.brief.seed, &progress::bar("Composing", 0))?;
        let summary = summary(self.brief.seed, &song);
        if is_audio {
            let library = render::built_in_instruments(&song)?;
            render::write_wav(rendering::project_of_import(song), library, Settings::default(), out)?;
        } else {
            output::write(out, &midi::write(&song))?;
        }
        println!("{}: {summary}", out.display());
        Ok(())
    }

    fn write_folder(&self, count: u32, folder: &Path) -> Result<()> {
        ensure!(
            !["mid", "midi", "wav"].contains(&output::extension(folder).as_str()),
            "with --count, --out names a folder for MIDI files, and {} looks like a file",
            folder.display()
        );
        let first = self.brief.seed;
        let last =
            first.checked_add(u64::from(count) - 1).context("the seeds would pass the largest seed")?;
        let path = |seed: u64| folder.join(format!("cavatina-{seed}.mid"));
        if let Some(file) = self.file {
            (first..=last).try_for_each(|seed| output::check_distinct(&path(seed), file))?;
        }
        let bar = progress::bar("Composing", count as usize);
        (first..=last).into_par_iter().try_for_each(|seed| {
            let song = self.compose(seed, &ProgressBar::hidden())?;
            output::create_folder(folder)?;
            bar.inc(1);
            output::write(&path(seed), &midi::write(&song))
        })?;
        bar.finish_and_clear();
        println!("{}: seeds {first} to {last}", folder.display());
        Ok(())
    }

    fn compose(&self, seed: u64, bar: &ProgressBar) -> Result<Song> {
        let (brief, mut decoder) = (Brief { seed, ..self.brief.clone() }, simd_decoder(&self.weights));
        let mut composition =
            match (Composition::start(&brief, self.task.clone(), self.knowledge, &mut decoder), self.file) {
                (started, Some(file)) => {
                    started.with_context(|| format!("cannot work on {}", file.display()))?
                }
                (started, None) => started?,
            };
        if let Some(file) = self.file.filter(|_| seed == self.brief.seed) {
            composition.remarks().iter().for_each(|remark| eprintln!("note: {}: {remark}", file.display()));
        }
        bar.set_length(composition.bars() as u64);
        Ok(pollster::block_on(composition.finish(|| bar.inc(1))))
    }
}

fn summary(seed: u64, song: &Song) -> String {
    let key = song.key.map(|key| key.to_string()).unwrap_or_default();
    let tempo = (song.opening_bpm() * 100.0).round() / 100.0;
    let seconds = song.seconds().round() as u64;
    let form = Some(song.form()).filter(|form| (1..=40).contains(&form.0.len()));
    let form = form.map(|form| format!(", {form}")).unwrap_or_default();
    format!("seed {seed}, {key}, {tempo} bpm, {}:{:02}{form}", seconds / 60, seconds % 60)
}
