//! The files of one song, with every time in beats.

use std::{ops::Range, path::Path, str::FromStr};

use cavatina_formats::midi;
use cavatina_song::{Chord, Events, PitchClass, Quality, Song, Tick};

use super::DataError;

pub struct Press {
    pub beats: Range<f64>,
    pub pitch: u8,
    pub velocity: u8,
}

#[derive(Default)]
pub struct Part {
    pub notes: Vec<Press>,
    pub pedals: Vec<Range<f64>>,
}

pub struct Performance {
    /// Melody, bridge and piano.
    pub parts: [Part; 3],
    /// Each chord with the beat on which it starts.
    pub chords: Vec<(f64, Option<Chord>)>,
    pub downbeats: Vec<usize>,
    beat_seconds: Vec<f64>,
}

impl Performance {
    pub fn read(folder: &Path, name: &str) -> Result<Self, DataError> {
        let beats_path = folder.join("beat_midi.txt");
        let beats = rows(&beats_path, "seconds, strong, downbeat", |row| {
            Some((finite(row.first()?)?, finite(row.get(2)?)? > 0.5))
        })?;
        let beat_seconds: Vec<f64> = beats.iter().map(|beat| beat.0).collect();
        if beats.len() < 2 || !beat_seconds.is_sorted_by(|a, b| a < b) {
            return Err(DataError::file(&beats_path, "it needs two or more beats, each later than the last"));
        }
        let chords = rows(&folder.join("chord_midi.txt"), "start, end, chord", |row| {
            Some((beat_at(&beat_seconds, finite(row.first()?)?), chord(row.get(2)?)?))
        })?;

        let midi_path = folder.join(format!("{name}.mid"));
        let bytes = std::fs::read(&midi_path).map_err(|error| DataError::file(&midi_path, error))?;
        let song = midi::read(&bytes).map_err(|error| DataError::file(&midi_path, error))?.song;
        let tempo_map = song.tempo_map();
        let mut parts: [Part; 3] = Default::default();
        for (part, wanted) in parts.iter_mut().zip(Song::trio().tracks) {
            let track = song.tracks.iter().find(|track| track.name.eq_ignore_ascii_case(&wanted.name));
            let missing =
                || DataError::file(&midi_path, format!("no track is named {}", wanted.name.to_uppercase()));
            *part = Part::new(&track.ok_or_else(missing)?.events, |tick| {
                beat_at(&beat_seconds, tempo_map.seconds(tick))
            });
        }
        let downbeats = (0..beats.len()).filter(|&beat| beats[beat].1).collect();
        Ok(Self { parts, chords, downbeats, beat_seconds })
    }

    pub fn median_tempo(&self) -> f32 {
        let mut lengths: Vec<f64> = self.beat_seconds.windows(2).map(|pair| pair[1] - pair[0]).collect();
        lengths.sort_by(f64::total_cmp);
        (60.0 / lengths[lengths.len() / 2]) as f32
    }

    /// The notes that start in `beats`, or so little before as to round into it.
    pub fn notes_in(&self, part: usize, beats: &Range<f64>) -> &[Press] {
        let notes = &self.parts[part].notes;
        let index = |beat: f64| notes.partition_point(|note| note.beats.start < beat - 0.11);
        &notes[index(beats.start)..index(beats.end)]
    }
}

impl Part {
    fn new(events: &Events, beat: impl Fn(Tick) -> f64) -> Self {
        let notes = events.notes.iter().map(|note| Press {
            beats: beat(note.start)..beat(note.end()),
            pitch: note.pitch,
            velocity: note.velocity,
        });
        let mut pedals = Vec::new();
        let mut pressed = None;
        for control in &events.controls {
            match control.pedal_down() {
                Some(true) => pressed = pressed.or(Some(beat(control.tick))),
                Some(false) => pedals.extend(pressed.take().map(|start| start..beat(control.tick))),
                None => {}
            }
        }
        pedals.extend(pressed.map(|start| start..start + 8.0));
        Self { notes: notes.collect(), pedals }
    }
}

/// Interpolates between the beats, and carries the nearest tempo on outside them.
fn beat_at(beat_seconds: &[f64], seconds: f64) -> f64 {
    let beat = beat_seconds.partition_point(|&time| time <= seconds).clamp(1, beat_seconds.len() - 1) - 1;
    beat as f64 + (seconds - beat_seconds[beat]) / (beat_seconds[beat + 1] - beat_seconds[beat])
}

pub struct Labels {
    /// Each phrase's letter and number of bars.
    pub phrases: Vec<(char, usize)>,
    /// Each melody note's sixteenth, counted on the labels' own barlines, and pitch.
    pub melody: Vec<(i64, u8)>,
}

impl Labels {
    pub fn read(folder: &Path) -> Result<Self, DataError> {
        let phrases = rows(&folder.join("human_label1.txt"), "phrases such as i4A8B8", |row| {
            let text = row.concat();
            let mut lengths = text.split(char::is_alphabetic).skip(1);
            let letters = text.chars().filter(|letter| letter.is_alphabetic());
            letters
                .map(|letter| Some((letter, lengths.next()?.parse::<u8>().ok()?.into())))
                .collect::<Option<Vec<_>>>()
        })?;
        let notes = rows(&folder.join("melody.txt"), "pitch, length", |row| {
            Some((u8::from_str(row.first()?).ok()?, u16::from_str(row.get(1)?).ok()?))
        })?;
        let timed = notes.into_iter().scan(0, |time, (pitch, length)| {
            *time += i64::from(length);
            Some((*time - i64::from(length), pitch))
        });
        Ok(Self { phrases: phrases.concat(), melody: timed.filter(|&(_, pitch)| pitch > 0).collect() })
    }
}

fn rows<T>(path: &Path, expected: &str, parse: impl Fn(&[&str]) -> Option<T>) -> Result<Vec<T>, DataError> {
    let text = std::fs::read_to_string(path).map_err(|error| DataError::file(path, error))?;
    let lines =
        text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let row = |(line, number): (&str, usize)| {
        let wrong =
            || DataError::file(path, format!("line {number} should hold {expected}, but is {line:?}"));
        parse(&line.split_whitespace().collect::<Vec<_>>()).ok_or_else(wrong)
    };
    lines.map(row).collect()
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Reads `N`, or a label such as `Bb:min7/b7`.
fn chord(label: &str) -> Option<Option<Chord>> {
    // In the order of `Quality::ALL`.
    const QUALITIES: &str = "maj min sus2 sus4 7 maj7 min7 sus4(b7) maj6 min6 dim dim7 hdim7 aug minmaj7";
    if label.eq_ignore_ascii_case("N") {
        return Some(None);
    }
    let label = label.to_lowercase();
    let (root, rest) = PitchClass::parse_prefix(&label)?;
    let (name, degree) = rest.split_once('/').unwrap_or((rest, "1"));
    let quality =
        Quality::ALL[QUALITIES.split(' ').position(|known| Some(known) == name.strip_prefix(':'))?].0;
    let above_root = "1 b2 2 b3 3 4 b5 5 b6 6 b7 7".split(' ').position(|known| known == degree)?;
    Some(Some(Chord { root, quality, bass: root.transposed(above_root as i32) }))
}
