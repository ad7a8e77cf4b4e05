//! How well the composer predicts real songs.

use cavatina_compose::tokens::{Field, Score};
use cavatina_models::weights::Weights;

use super::Table;
use crate::composer::{Given, Losses, Ngram, decoded_losses, gap_losses, losses_of};

/// `name` says which songs these are.
pub fn against_ngram(weights: &Weights, ngram: &Ngram, songs: &[Score], name: &str) -> Table {
    let columns = [
        songs.iter().map(|song| ngram.losses(song)).collect(),
        losses_of(weights, songs, Given::Nothing),
        losses_of(weights, songs, Given::Plan),
        decoded_losses(weights, songs, Given::Plan),
    ];
    let totals = columns.each_ref().map(|songs| songs.iter().copied().sum::<Losses>());
    let wins = columns[1]
        .iter()
        .zip(&columns[0])
        .filter(|(ours, theirs)| ours.per_event() < theirs.per_event())
        .count();
    let method = format!(
        "Nats an event on {count} {name} songs of {} events; lower is better. The plan is the mode, register, tempo \
         and form. Cached is the same, a step at a time on the SIMD kernels. Given the notes only, the network beats \
         the smoothed n-gram model on {wins} of {count} songs.",
        totals[0].events,
        count = songs.len(),
    );
    let mut table = Table::new("Prediction", &method, ["n-gram", "Notes only", "With plan", "Cached"]);
    for field in Field::ALL.into_iter().filter(|&field| totals[0].by_field[field as usize] > 0.0) {
        let cells =
            totals.map(|total| format!("{:.4}", total.by_field[field as usize] / total.events as f64));
        table.add(&format!("{field:?}"), cells);
    }
    table.add("All", totals.map(|total| format!("{:.4}", total.per_event())));
    table
}

pub fn of_hidden_bars(weights: &Weights, songs: &[Score]) -> Table {
    let losses = gap_losses(weights, songs);
    let wins = losses.iter().filter(|[left, both]| both.per_event() < left.per_event()).count();
    let method = format!(
        "Two bars in every twelve are hidden and, as in a redo, not told which bars they repeat. Nats an event on those bars, with the music before them alone, and with \
         the two bars after them too. Two-way context is better on {wins} of {} songs.",
        songs.len()
    );
    let mut table = Table::new("Filling a gap", &method, ["Left only", "Two-way"]);
    let total = |side: usize| losses.iter().map(|sides| sides[side]).sum::<Losses>().per_event();
    table.add("Hidden bars", [0, 1].map(|side| format!("{:.4}", total(side))));
    table
}
