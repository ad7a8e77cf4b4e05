//! Scores known songs by the path that composes: a step at a time, from the cache, on the SIMD kernels.

use std::ops::Range;

use cavatina_compose::tokens::{Cursor, Event, Field, Gap, Kind, Score};
use cavatina_models::{
    composer::Decoder,
    kernels::{simd::Simd, softmax},
    weights::Weights,
};
use rayon::prelude::*;

use super::{Given, Losses};

/// Of every so many bars, these are hidden.
const GAP_PERIOD: usize = 12;
const GAP: Range<usize> = 7..9;

/// A melody note's pitch, and the probability that the composer gave each MIDI key there.
#[derive(Clone)]
pub struct Choice {
    pub pitch: u8,
    pub probabilities: [f32; 128],
}

/// Shows `see` the logits of each field that `wants` asks for.
fn decode(
    weights: &Weights,
    song: &Score,
    wants: impl Fn(&Cursor, Event, Field) -> bool,
    mut see: impl FnMut(&Cursor, Event, Field, Vec<f32>),
) {
    let mut decoder = Decoder::new(Simd.load(weights));
    song.walk(|cursor, event| {
        decoder.step(&cursor.step_input());
        for field in [Field::Kind].into_iter().chain(cursor.fields(event.kind())) {
            if wants(cursor, event, field) {
                see(
                    cursor,
                    event,
                    field,
                    decoder.scores(field as usize, &cursor.field_input(event, field)).values,
                );
            }
        }
    });
}

fn losses_where(weights: &Weights, song: &Score, counts: impl Fn(&Cursor) -> bool) -> Losses {
    let mut losses = Losses::default();
    decode(
        weights,
        song,
        |cursor, _, _| counts(cursor),
        |_, event, field, logits| {
            let total: f64 = logits.iter().map(|&logit| f64::from(logit - logits[event[field]]).exp()).sum();
            losses.by_field[field as usize] += total.ln();
            losses.events += usize::from(field == Field::Kind);
        },
    );
    losses
}

pub fn decoded_losses(weights: &Weights, songs: &[Score], given: Given) -> Vec<Losses> {
    songs.par_iter().map(|song| losses_where(weights, &given.apply(song), |_| true)).collect()
}

/// For each song, the losses on its hidden bars with the music before them alone, and with both sides.
pub fn gap_losses(weights: &Weights, songs: &[Score]) -> Vec<[Losses; 2]> {
    let both = |song: &Score| {
        let periods = song.bars.len() / GAP_PERIOD;
        let is_hidden = |bar: usize| bar / GAP_PERIOD < periods && GAP.contains(&(bar % GAP_PERIOD));
        let mut plain = Given::Plan.apply(song);
        // As in a redo, a hidden bar is not shown the bar that it repeats.
        for (index, bar) in plain.bars.iter_mut().enumerate() {
            bar.plan.echo = bar.plan.echo.filter(|_| !is_hidden(index));
        }
        let mut two_way = plain.clone();
        for start in (0..periods).rev().map(|period| period * GAP_PERIOD) {
            two_way.open_gap(start + GAP.start..start + GAP.end);
        }
        [
            losses_where(weights, &plain, |cursor| is_hidden(cursor.block().bar)),
            losses_where(weights, &two_way, |cursor| matches!(cursor.plan().gap, Some(Gap::Inside { .. }))),
        ]
    };
    songs.par_iter().map(both).collect()
}

/// The melody notes in the first `bars` bars of each song.
pub fn melody_choices(weights: &Weights, songs: &[Score], bars: usize) -> Vec<Vec<Choice>> {
    let of_song = |song: &Score| {
        let mut opening = Given::Plan.apply(song);
        opening.bars.truncate(bars);
        let mut choices = Vec::new();
        let is_sung = |_: &Cursor, event: Event, field| field == Field::Pitch && event.kind() == Kind::Melody;
        decode(weights, &opening, is_sung, |cursor, event, field, mut shares| {
            softmax(&mut shares);
            let mut probabilities = [0.0; 128];
            for (class, share) in shares.into_iter().enumerate() {
                probabilities[usize::from(cursor.plan().sounding(event.with(field, class)))] = share;
            }
            choices.push(Choice { pitch: cursor.plan().sounding(event), probabilities });
        });
        choices
    };
    songs.par_iter().map(of_song).collect()
}
