//! What the forest is told about eight bars: pitch, rhythm, intervals, harmony and repetition.

use std::collections::HashSet;

use cavatina_compose::{harmony::Sounding, metrics};
use cavatina_song::{Note, PitchClass, Tick};

use super::{BAR, measures::melody_bars};

pub const WINDOW_BARS: Tick = 8;

/// The share of `values` that falls between each pair of `edges`, and outside them.
fn histogram(values: impl Iterator<Item = i32>, edges: &[i32]) -> Vec<f64> {
    let mut counts = vec![0.0; edges.len() + 1];
    values.for_each(|value| counts[edges.partition_point(|&edge| edge <= value)] += 1.0);
    let total = counts.iter().sum::<f64>().max(1.0);
    counts.into_iter().map(|count| count / total).collect()
}

fn share<T>(items: impl Iterator<Item = T>, test: impl Fn(T) -> bool) -> f64 {
    histogram(items.map(|item| test(item).into()), &[1])[1]
}

/// `parts` are melody, bridge and piano, in sixteenths from the start of the window.
pub fn of(parts: &[Vec<Note>; 3]) -> Vec<f64> {
    let all = parts.concat();
    let mut features: Vec<f64> =
        metrics::seven(&all, BAR).into_iter().chain(parts.iter().flat_map(|part| of_part(part))).collect();

    let tonic = Sounding::of(all.iter().copied(), &(0..Tick::MAX)).key(None, &[]).relative_major();
    let degree = |note: &Note| PitchClass::new(note.pitch.into()).above(tonic).into();
    features.extend(histogram(parts[0].iter().map(degree), &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]));
    let halves = (0..2 * WINDOW_BARS)
        .map(|half| Sounding::of(parts[2].iter().copied(), &(half * BAR / 2..(half + 1) * BAR / 2)));
    let (chords, clarity): (Vec<_>, Vec<f64>) = halves
        .map(|half| (half.triad(), half.triad().map_or(0.0, |triad| half.explained_by(triad).into())))
        .unzip();
    let is_consonant = |note: &Note| {
        chords[(2 * note.start / BAR) as usize]
            .is_some_and(|chord| chord.contains(PitchClass::new(note.pitch.into())))
    };
    features.extend([
        clarity.iter().sum(),
        chords.iter().collect::<HashSet<_>>().len() as f64,
        share(chords.windows(2), |pair| pair[0] != pair[1]),
        share(parts[0].iter(), is_consonant),
        share(parts[1].iter(), is_consonant),
    ]);
    features.into_iter().map(|value| if value.is_nan() { 0.0 } else { value }).collect()
}

fn of_part(notes: &[Note]) -> Vec<f64> {
    let pitches = || notes.iter().map(|note| i32::from(note.pitch));
    let mean = f64::from(pitches().sum::<i32>()) / notes.len() as f64;
    let moves = || notes.windows(2).map(|pair| i32::from(pair[1].pitch) - i32::from(pair[0].pitch));
    let bars = melody_bars(notes, WINDOW_BARS);
    let rhythms: Vec<Vec<Tick>> =
        bars.iter().map(|bar| bar.iter().map(|&(onset, _)| onset).collect()).collect();
    let steps: Vec<i32> = moves().collect();
    let patterns: Vec<&[i32]> = steps.windows(3).collect();
    let mut features = vec![
        notes.len() as f64,
        mean,
        (pitches().map(|pitch| (f64::from(pitch) - mean).powi(2)).sum::<f64>() / notes.len() as f64).sqrt(),
        (pitches().max().unwrap_or(0) - pitches().min().unwrap_or(0)).into(),
        pitches().collect::<HashSet<_>>().len() as f64,
        share(moves(), |step| step > 0),
        patterns.iter().collect::<HashSet<_>>().len() as f64 / patterns.len() as f64,
        bars.iter().collect::<HashSet<_>>().len() as f64,
        rhythms.iter().collect::<HashSet<_>>().len() as f64,
    ];
    features.extend([1, 2, 4].map(|lag| share(rhythms.iter().zip(&rhythms[lag..]), |(a, b)| a == b)));
    features.extend(histogram(moves().map(i32::abs), &[1, 3, 5, 8, 13]));
    features.extend(histogram(notes.iter().map(|note| (note.start % 4) as i32), &[1, 2, 3]));
    features.extend(histogram(notes.iter().map(|note| (note.start % BAR) as i32), &[1, 8]));
    features.extend(histogram(notes.iter().map(|note| note.length as i32), &[2, 3, 5, 9]));
    features.extend(histogram(
        notes.windows(2).map(|pair| (pair[1].start - pair[0].start) as i32),
        &[1, 2, 3, 5, 9],
    ));
    features
}
