//! The seven objective metrics of "MetaMGC", section 4.1.2, by MusPy's definitions, on a sixteenth grid.

use std::ops::Range;

use cavatina_song::{Note, Song, Tick};

pub const NAMES: [&str; 7] = [
    "Pitch range",
    "Pitches used",
    "Polyphony",
    "Polyphony rate",
    "Scale consistency",
    "Pitch entropy",
    "Groove consistency",
];

/// The notes of melody, bridge and piano that start during `sixteenths`, timed in sixteenths from its start.
pub fn clip(song: &Song, sixteenths: Range<Tick>) -> [Vec<Note>; 3] {
    let on_grid = |tick: Tick| (4.0 * f64::from(tick) / f64::from(song.ticks_per_quarter)).round() as Tick;
    let clipped = |note: &Note| {
        let start = Some(on_grid(note.start)).filter(|start| sixteenths.contains(start))?;
        let end = on_grid(note.end()).clamp(start + 1, sixteenths.end);
        Some(Note { start: start - sixteenths.start, length: end - start, ..*note })
    };
    [0, 1, 2].map(|track| song.tracks[track].events.notes.iter().filter_map(clipped).collect())
}

/// In the order of [`NAMES`]. `bar` is the steps in a bar. A metric that too few notes leave undefined is NaN.
pub fn seven(notes: &[Note], bar: Tick) -> [f64; 7] {
    let (end, bar) = (notes.iter().map(|note| note.end()).max().unwrap_or(0) as usize, bar as usize);
    let bars = end / bar + 1;
    let (mut counts, mut keys, mut onsets) = ([0.0; 128], vec![0u128; end], vec![false; bars * bar]);
    for note in notes {
        counts[usize::from(note.pitch)] += 1.0 / notes.len() as f64;
        keys[note.start as usize..note.end() as usize].iter_mut().for_each(|keys| *keys |= 1 << note.pitch);
        onsets[note.start as usize] = true;
    }
    let used = || (0..128).filter(|&pitch| counts[pitch] > 0.0);
    let steps_with = |fewest: u32| keys.iter().filter(|keys| keys.count_ones() >= fewest).count() as f64;
    // A natural minor scale has the notes of a major one, so twelve scales are all there are.
    let in_scale = |tonic: usize| {
        used()
            .filter(|pitch| [0, 2, 4, 5, 7, 9, 11].contains(&((pitch + tonic) % 12)))
            .map(|pitch| counts[pitch])
            .sum()
    };
    let changes = onsets.iter().zip(&onsets[bar..]).filter(|(before, after)| before != after).count();
    [
        (used().max().unwrap_or(0) - used().min().unwrap_or(0)) as f64,
        used().count() as f64,
        keys.iter().map(|keys| f64::from(keys.count_ones())).sum::<f64>() / steps_with(1),
        steps_with(3) / end as f64,
        (0..12).map(in_scale).fold(0.0, f64::max),
        used().map(|pitch| -counts[pitch] * counts[pitch].log2()).sum(),
        1.0 - changes as f64 / (bar * (bars - 1)) as f64,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worked_example_gives_the_values_of_the_definitions() {
        let notes = [(0, 8, 60), (0, 8, 64), (0, 4, 67), (8, 4, 66), (16, 4, 60), (20, 2, 65), (28, 4, 72)];
        let notes = notes.map(|(start, length, pitch)| Note { start, length, pitch, velocity: 80 });

        let expected = [12.0, 6.0, 1.545455, 0.125, 0.857143, 2.521641, 0.8125];
        for (value, expected) in seven(&notes, 16).into_iter().zip(expected) {
            assert!((value - expected).abs() < 1e-6, "{value} against {expected}");
        }
    }
}
