//! `cavatina evaluate composer`

use std::path::PathBuf;

use anyhow::Result;
use cavatina_compose::tokens::Field;
use cavatina_train::{
    composer::{Given, Losses, Ngram, decoded_losses, losses_of},
    pop909::{Pop909, Split},
};

use crate::{assets, progress};

#[derive(clap::Args)]
pub struct Args {
    /// POP909's folder of numbered songs, or the folder that holds it
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Weights from `cavatina train composer`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Score the validation songs, as when choosing between models, and leave the test songs unread
    #[arg(long)]
    validation: bool,
}

pub fn run(args: Args) -> Result<()> {
    let weights = assets::weights(args.weights.as_deref())?;
    let data = Pop909::open(&args.data);
    let (split, name) =
        if args.validation { (Split::Validation, "validation") } else { (Split::Test, "test") };
    let songs = data.load(split)?;

    let bar = progress::bar("Evaluating", Field::ALL.len() + 3);
    let ngram = Ngram::fit(&data.load(Split::Training)?, &data.load(Split::Validation)?, || bar.inc(1));
    let counted = |losses: Vec<Losses>| {
        bar.inc(1);
        losses
    };
    let columns = [
        ("n-gram", songs.iter().map(|song| ngram.losses(song)).collect()),
        ("notes only", counted(losses_of(&weights, &songs, Given::Nothing))),
        ("with plan", counted(losses_of(&weights, &songs, Given::Plan))),
        ("cached", counted(decoded_losses(&weights, &songs, Given::Plan))),
    ];
    bar.finish_and_clear();

    let totals = columns.each_ref().map(|(_, songs)| songs.iter().copied().sum::<Losses>());
    println!(
        "Nats an event on {} {name} songs of {} events; lower is better.\n",
        songs.len(),
        totals[0].events
    );
    let row = |label: &str, cells: [String; 4]| {
        println!("{label:<12}{}", cells.map(|cell| format!("{cell:>12}")).concat())
    };
    row("", columns.each_ref().map(|(name, _)| name.to_string()));
    for field in Field::ALL.into_iter().filter(|&field| totals[0].by_field[field as usize] > 0.0) {
        row(
            &field.name(),
            totals.map(|total| format!("{:.4}", total.by_field[field as usize] / total.events as f64)),
        );
    }
    row("all", totals.map(|total| format!("{:.4}", total.per_event())));

    let [(_, baseline), (_, network), ..] = &columns;
    let wins =
        network.iter().zip(baseline).filter(|(ours, theirs)| ours.per_event() < theirs.per_event()).count();
    println!(
        "\nGiven the notes only, the network beats the n-gram model on {wins} of {} songs.",
        songs.len()
    );
    Ok(())
}
