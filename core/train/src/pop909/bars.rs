//! Where a song's bars lie among its beats.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use cavatina_compose::tokens::{BarPlan, Phrase, STEPS_PER_QUARTER, Steps};
use cavatina_song::{Meter, Role};

use super::{
    files::{Labels, Performance},
    steadiest_path,
};

pub struct Bar {
    pub beats: Range<f64>,
    pub plan: BarPlan,
}

/// The labels' bars where their melody can be found in the performance, and otherwise POP909's own.
pub fn find(performance: &Performance, labels: Option<&Labels>) -> Vec<Bar> {
    let lengths = performance.downbeats.windows(2).map(|pair| pair[1] - pair[0]);
    let is_triple = 2 * lengths.filter(|beats| beats % 3 == 0).count() > performance.downbeats.len();
    let labelled = labels.filter(|_| !is_triple).and_then(|labels| from_labels(performance, labels));
    let mut bars = labelled.unwrap_or_else(|| from_downbeats(performance, if is_triple { 3 } else { 4 }));
    while bars.last().is_some_and(|bar| is_silent(performance, bar)) {
        bars.pop();
    }
    let (count, tempo) = (bars.len(), performance.median_tempo());
    for (index, bar) in bars.iter_mut().enumerate() {
        bar.plan.bars_after = Some(count - 1 - index);
        bar.plan.tempo = Some(tempo);
    }
    bars
}

fn is_silent(performance: &Performance, bar: &Bar) -> bool {
    (0..performance.parts.len()).all(|part| performance.notes_in(part, &bar.beats).is_empty())
}

fn from_downbeats(performance: &Performance, beats: u8) -> Vec<Bar> {
    let usual = usize::from(beats);
    let final_barline = performance.downbeats.last().map(|last| last + 2 * usual);
    let barlines: Vec<usize> =
        [0].into_iter().chain(performance.downbeats.iter().copied()).chain(final_barline).collect();
    let spans = barlines
        .windows(2)
        .flat_map(|pair| (pair[0]..pair[1]).step_by(usual).map(|start| start..pair[1].min(start + usual)));
    let bar = |span: Range<usize>| Bar {
        beats: span.start as f64..span.end as f64,
        plan: BarPlan {
            steps: span.len() as Steps * STEPS_PER_QUARTER,
            ..BarPlan::open(Meter { beats, unit: 4 })
        },
    };
    spans.map(bar).skip_while(|bar| is_silent(performance, bar)).collect()
}

/// The labels drop or add beats to keep every bar at four, so their offset from the performance can change.
fn from_labels(performance: &Performance, labels: &Labels) -> Option<Vec<Bar>> {
    const CANDIDATE_OFFSETS: usize = 16;
    const NOTES_TO_CHANGE_OFFSET: f64 = 8.0;
    const LEAST_SHARE_FOUND: f64 = 0.75;

    let notes = performance.parts[0].notes.iter();
    let played: HashSet<(i64, u8)> =
        notes.map(|note| ((note.beats.start * 4.0).round() as i64, note.pitch)).collect();
    let found = |notes: &[(i64, u8)], offset: i64| {
        notes.iter().filter(|(time, pitch)| played.contains(&(time + offset, *pitch))).count()
    };
    let mut offsets: Vec<i64> = (-64..192).collect();
    offsets.sort_by_cached_key(|&offset| std::cmp::Reverse(found(&labels.melody, offset)));
    offsets.truncate(CANDIDATE_OFFSETS);

    let plans: Vec<_> = Phrase::of_each_bar(&form(labels)).zip(echoes(labels)).collect();
    let gains: Vec<Vec<f64>> = (0..plans.len())
        .map(|bar| {
            offsets.iter().map(|&offset| found(melody_in(labels, bar..bar + 1), offset) as f64).collect()
        })
        .collect();
    let path = steadiest_path(&gains, NOTES_TO_CHANGE_OFFSET);
    let total: f64 = gains.iter().zip(&path).map(|(gains, &state)| gains[state]).sum();
    let bars = plans.into_iter().zip(path).enumerate().map(|(index, ((phrase, echo), state))| {
        let start = 4.0 * index as f64 + offsets[state] as f64 / 4.0;
        Bar {
            beats: start..start + 4.0,
            plan: BarPlan { phrase: Some(phrase), echo, ..BarPlan::open(Meter::FOUR_FOUR) },
        }
    });
    (total > LEAST_SHARE_FOUND * labels.melody.len() as f64).then(|| bars.collect())
}

fn melody_in(labels: &Labels, bars: Range<usize>) -> &[(i64, u8)] {
    let index = |bar: usize| labels.melody.partition_point(|&(time, _)| time < 16 * bar as i64);
    &labels.melody[index(bars.start)..index(bars.end)]
}

/// The labels name no verse or chorus. The highest sung phrases count as choruses, and the first as the verse.
fn form(labels: &Labels) -> Vec<(Role, usize)> {
    let is_sung = |letter: char| letter.is_uppercase() && letter != 'X';
    let mut pitches: BTreeMap<char, Vec<f64>> = BTreeMap::new();
    let mut start = 0;
    for &(letter, bars) in &labels.phrases {
        let notes = melody_in(labels, start..start + bars).iter();
        pitches.entry(letter).or_default().extend(notes.map(|&(_, pitch)| f64::from(pitch)));
        start += bars;
    }
    let height = |letter: char| pitches[&letter].iter().sum::<f64>() / pitches[&letter].len().max(1) as f64;
    let sung = || labels.phrases.iter().map(|&(letter, _)| letter).filter(|&letter| is_sung(letter));
    let (lowest, highest) =
        (sung().map(height).fold(128.0, f64::min), sung().map(height).fold(0.0, f64::max));
    let is_chorus = |letter: char| height(letter) > lowest && height(letter) > highest - 0.75;
    let verse = sung().find(|&letter| !is_chorus(letter));
    let role = |letter: char| match letter {
        'i' => Role::Intro,
        'o' => Role::Outro,
        _ if letter.is_lowercase() => Role::Interlude,
        _ if is_sung(letter) && is_chorus(letter) => Role::Chorus,
        _ if Some(letter) == verse => Role::Verse,
        _ => Role::Contrast,
    };
    labels.phrases.iter().map(|&(letter, bars)| (role(letter), bars)).collect()
}

/// For each bar, the same one in the first phrase with its letter. An X never returns.
fn echoes(labels: &Labels) -> Vec<Option<usize>> {
    let (mut firsts, mut echoes) = (BTreeMap::new(), Vec::new());
    for &(letter, bars) in &labels.phrases {
        let start = echoes.len();
        let first = firsts.entry(letter).or_insert(start..start + bars).clone();
        let returns = first.start < start && !letter.eq_ignore_ascii_case(&'x');
        echoes.extend((0..bars).map(|bar| first.clone().nth(bar).filter(|_| returns)));
    }
    echoes
}
