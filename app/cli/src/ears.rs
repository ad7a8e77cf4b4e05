//! `cavatina train ears` and `cavatina evaluate ears`

use std::path::PathBuf;

use anyhow::{Context, Result};
use cavatina_engine::stage::Ears;
use cavatina_jobs::render::SAMPLE_RATE;
use cavatina_train::ears::{self, Errors, Measurement};

use crate::output;

#[derive(clap::Args)]
pub struct TrainArgs {
    /// A folder with hrirs.flac and directions.csv
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    #[arg(long, value_name = "FILE", default_value = "ears.cve")]
    out: PathBuf,
}

#[derive(clap::Args)]
pub struct EvaluateArgs {
    /// A folder with hrirs.flac and directions.csv
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// A model from `cavatina train ears`, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    ears: Option<PathBuf>,
}

pub fn train(args: TrainArgs) -> Result<()> {
    let head = ears::read_head(&args.data)?;
    let (seen, unseen) = ears::hold_out(&head);
    report("held out of a trial fit", &ears::fit(&seen), &unseen);
    let model = ears::fit(&head);
    report("in the final fit", &model, &head);
    output::write(&args.out, &model.to_bytes())
}

pub fn evaluate(args: EvaluateArgs) -> Result<()> {
    let model = match &args.ears {
        Some(file) => Ears::from_bytes(&output::read(file)?).with_context(|| output::cannot_read(file))?,
        None => Ears::built_in(),
    };
    report("measured", &model, &ears::read_head(&args.data)?);
    Ok(())
}

fn report(which: &str, model: &Ears, head: &[Measurement]) {
    let Errors { itd_microseconds, ild_decibels, spectrum_decibels } =
        ears::evaluate(model, head, SAMPLE_RATE);
    println!(
        "{} directions {which}: mean error in ITD {itd_microseconds:.1} µs, in ILD {ild_decibels:.2} dB, \
         in the spectrum {spectrum_decibels:.2} dB",
        head.len()
    );
}
