//! `cavatina evaluate composer`

use std::path::PathBuf;

use anyhow::Result;
use cavatina_compose::{Knowledge, tokens::Field};
use cavatina_train::{
    comparison::{Contest, Table, likelihood},
    composer::Ngram,
    pop909::Split,
};

use crate::{assets, data::Data, output, progress};

/// The songs that are reported on are not those that settings were chosen by.
const FIRST_TEST_SEED: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    /// Weights from `cavatina train composer`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Weights from `cavatina train dqn`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    dqn: Option<PathBuf>,
    /// Compare with the validation songs, as when choosing between models, and leave the test songs unread
    #[arg(long)]
    validation: bool,
    /// How many songs each system writes
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u64).range(2..=10_000))]
    songs: u64,
    /// Make only some of the tables
    #[arg(long, value_enum, ignore_case = true)]
    only: Option<Tables>,
    /// Also write the tables to this Markdown file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Tables {
    /// How well the network predicts real songs
    Prediction,
    /// How its own songs compare with real ones and with the baselines'
    Music,
}

pub fn run(args: Args) -> Result<()> {
    let weights = assets::weights(args.weights.as_deref())?;
    let (split, name, first_seed) = if args.validation {
        (Split::Validation, "validation", 0)
    } else {
        (Split::Test, "test", FIRST_TEST_SEED)
    };
    let real = args.data.load(split)?;
    let mut tables: Vec<Table> = Vec::new();
    if args.only != Some(Tables::Prediction) {
        let (songbook, dqn) = (assets::songbook()?, assets::dqn(args.dqn.as_deref())?);
        let knowledge = Knowledge { songbook: &songbook, dqn: Some(&dqn) };
        let seeds = first_seed..first_seed + args.songs;
        let contest =
            Contest { weights: &weights, knowledge, baselines: assets::baselines()?, real: &real, seeds };
        let bar = progress::bar("Composing", contest.songs());
        tables.extend(contest.tables(|| bar.inc(1))?);
    }
    if args.only != Some(Tables::Music) {
        let bar = progress::bar("Predicting", Field::ALL.len() + 2);
        let ngram =
            Ngram::fit(&args.data.load(Split::Training)?, &args.data.load(Split::Validation)?, || bar.inc(1));
        tables.push(likelihood::against_ngram(&weights, &ngram, &real, name));
        bar.inc(1);
        tables.push(likelihood::of_hidden_bars(&weights, &real));
    }
    let tables: Vec<String> = tables.iter().map(Table::to_string).collect();
    let heading =
        format!("# The composer against POP909's {name} songs\n\nWritten by `cavatina evaluate composer`.");
    let report = format!("{heading}\n\n{}", tables.join("\n"));
    print!("{report}");
    args.out.map_or(Ok(()), |out| output::write(&out, report.as_bytes()))
}
