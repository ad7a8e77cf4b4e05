//! Figures of one song, or of a set. The songs are in 4/4.

use std::collections::HashMap;

use cavatina_compose::{harmony::Sounding, metrics, theory};
use cavatina_song::{Note, Rule, Song, Tick};

use super::BAR;

const CLIP_BARS: Tick = 16;
/// Sixteenths of silence that end a phrase.
const BREATH: Tick = 4;

type Bar = Vec<(Tick, u8)>;

pub fn bars_of(song: &Song) -> Tick {
    song.length.div_ceil(4 * Tick::from(song.ticks_per_quarter))
}

pub fn melody(song: &Song) -> Vec<Note> {
    let [melody, ..] = metrics::clip(song, 0..bars_of(song) * BAR);
    melody
}

/// Each bar's onsets and pitches.
pub fn melody_bars(notes: &[Note], bars: Tick) -> Vec<Bar> {
    let bar = |bar: Tick| {
        Note::starting(notes, &(bar * BAR..(bar + 1) * BAR))
            .iter()
            .map(|note| (note.start % BAR, note.pitch))
            .collect()
    };
    (0..bars).map(bar).collect()
}

/// The seven metrics of `count` clips of the first `parts` parts, evenly spread over the song.
pub fn of_clips(song: &Song, count: Tick, parts: usize) -> Vec<[f64; 7]> {
    let room = bars_of(song).saturating_sub(CLIP_BARS);
    let starts = (0..count).map(|clip| room * (2 * clip + 1) / (2 * count) * BAR);
    starts
        .map(|start| {
            metrics::seven(&metrics::clip(song, start..start + CLIP_BARS * BAR)[..parts].concat(), BAR)
        })
        .collect()
}

pub fn of_whole(song: &Song) -> [f64; 7] {
    metrics::seven(&metrics::clip(song, 0..bars_of(song) * BAR).concat(), BAR)
}

/// The share of the bars with a melody whose notes come again, four or more bars away.
pub fn returning(song: &Song) -> f64 {
    let bars = melody_bars(&melody(song), bars_of(song));
    let sung = || bars.iter().enumerate().filter(|(_, bar)| !bar.is_empty());
    let returns =
        sung().filter(|&(here, bar)| sung().any(|(there, other)| here.abs_diff(there) >= 4 && other == bar));
    returns.count() as f64 / sung().count() as f64
}

/// How many bars with at least `fewest` melody notes also stand in another of the songs, and how many there are.
pub fn shared(songs: &[Song], fewest: usize) -> (usize, usize) {
    let mut owners: HashMap<Bar, Vec<usize>> = HashMap::new();
    for (index, song) in songs.iter().enumerate() {
        for bar in melody_bars(&melody(song), bars_of(song)).into_iter().filter(|bar| bar.len() >= fewest) {
            owners.entry(bar).or_default().push(index);
        }
    }
    let shared = owners.values().filter(|owners| owners.first() != owners.last());
    (shared.map(Vec::len).sum(), owners.values().map(Vec::len).sum())
}

/// For each chord that is built on a major or minor triad, whether the first `parts` parts realise it.
pub fn realised(song: &Song, parts: usize) -> Vec<bool> {
    let notes = metrics::clip(song, 0..bars_of(song) * BAR)[..parts].concat();
    let mut changes = song.chords.clone();
    changes.dedup_by_key(|change| change.chord);
    let sixteenth = |tick: Tick| 4 * tick / Tick::from(song.ticks_per_quarter);
    let ends = changes.iter().skip(1).map(|next| next.tick).chain([song.length]);
    let verdicts = changes.iter().zip(ends).filter_map(|(change, end)| {
        let sounding = Sounding::of(notes.iter().copied(), &(sixteenth(change.tick)..sixteenth(end)));
        let triad = change.chord?.triad().filter(|_| !sounding.is_silent())?;
        Some(sounding.lead_of(triad) > 0.0)
    });
    verdicts.collect()
}

/// What each rule gives each melody note.
pub fn rewards(song: &Song) -> Vec<[f32; Rule::COUNT]> {
    let pitches: Vec<u8> = melody(song).iter().map(|note| note.pitch).collect();
    (0..pitches.len()).map(|index| theory::rewards(&pitches[..index], pitches[index])).collect()
}

/// The bars, rounded up, of each stretch of melody between rests of a beat or more.
pub fn phrase_lengths(song: &Song) -> Vec<Tick> {
    let melody = melody(song);
    let phrases = melody.chunk_by(|note, next| next.start < note.end() + BREATH);
    phrases.map(|phrase| (phrase[phrase.len() - 1].end() - phrase[0].start).div_ceil(BAR)).collect()
}
