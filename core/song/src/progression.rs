//! Chords as a musician types them: `C G Am F`, one a bar, or with barlines, `C G | Am . . F`.

use std::{fmt::Write, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{BriefError, Chord, ChordChange, Key, Meter, PitchClass, Quality, Song, Tick};

/// Other ways to write a quality. Ninths and beyond are left to the arrangement.
const SYNONYMS: [(&str, Quality); 9] = [
    ("maj major add9 add2 2", Quality::Major),
    ("min minor mi - madd9", Quality::Minor),
    ("9 11 13 dom7 7b9 7#9 7#11", Quality::Dominant7),
    ("ma7 maj9 maj13 maj7#11 δ δ7", Quality::Major7),
    ("min7 -7 m9 min9 m11", Quality::Minor7),
    ("sus", Quality::Sus4),
    ("° o", Quality::Diminished),
    ("ø ø7 hdim7 min7b5", Quality::HalfDiminished7),
    ("+ aug7 7#5", Quality::Augmented),
];

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ChordError {
    #[error("\"{0}\" is not a chord; write ones such as C, F#m, Bb7, Dsus4 or G/B")]
    Unknown(String),
    #[error("\"{0}\" could be major or minor; end it in maj or in a small m")]
    Ambiguous(String),
    #[error("the chords must begin with a chord, such as the C of \"C G Am F\"")]
    Empty,
}

impl FromStr for Chord {
    type Err = ChordError;

    fn from_str(text: &str) -> Result<Self, ChordError> {
        let unknown = || ChordError::Unknown(text.to_owned());
        let (root, rest) = PitchClass::parse_prefix(text).ok_or_else(unknown)?;
        let (suffix, bass) = match rest.split_once('/') {
            Some((suffix, bass)) => match PitchClass::parse_prefix(bass) {
                Some((bass, "")) => (suffix, bass),
                _ => return Err(unknown()),
            },
            None => (rest, root),
        };
        let suffix = match suffix.trim_start_matches(':') {
            "M" => return Err(ChordError::Ambiguous(text.to_owned())),
            "M7" | "M9" => "maj7".into(),
            suffix => suffix.to_lowercase().replace(['(', ')'], "").replace('♭', "b").replace('♯', "#"),
        };
        let names = Quality::ALL.into_iter().map(|(quality, name)| (name, quality)).chain(SYNONYMS);
        let mut named =
            names.filter(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(&suffix)));
        Ok(Self { root, quality: named.next().ok_or_else(unknown)?.1, bass })
    }
}

/// For each bar, the chords that share it equally.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progression(Vec<Vec<Chord>>);

impl Progression {
    pub fn bars(&self) -> &[Vec<Chord>] {
        &self.0
    }

    /// Repeats the chords through `bars`. Each falls on a beat, and a spare beat goes to the earlier chord.
    pub fn looped(
        &self,
        bars: impl Iterator<Item = (Range<Tick>, Meter)>,
    ) -> Result<Vec<ChordChange>, BriefError> {
        let mut changes = Vec::new();
        for ((ticks, meter), (chords, bar)) in bars.zip(self.0.iter().zip(1..).cycle()) {
            let beats = usize::from(meter.beats);
            if chords.len() > beats {
                return Err(BriefError::CrowdedBar { bar, chords: chords.len(), meter });
            }
            let tick = |index: usize| {
                ticks.start + (ticks.len() * (index * beats).div_ceil(chords.len()) / beats) as Tick
            };
            changes.extend(
                (0..chords.len()).map(|index| ChordChange { tick: tick(index), chord: Some(chords[index]) }),
            );
        }
        Ok(changes)
    }

    /// A song's chords as text that reads back as the same chords.
    pub fn text_of(song: &Song) -> String {
        let mut text = String::new();
        for (bar, meter) in song.bars(song.length) {
            let beats = usize::from(meter.beats);
            let on_beat = |beat: usize| song.chord_at(bar.start + (bar.len() * beat / beats) as Tick);
            let is_steady = |&step: &usize| {
                beats % step == 0 && (0..beats).all(|beat| on_beat(beat) == on_beat(beat - beat % step))
            };
            let step = (1..=beats).rev().find(is_steady).unwrap_or(1);
            for beat in (0..beats).step_by(step) {
                let changed = on_beat(beat).filter(|_| beat == 0 || on_beat(beat) != on_beat(beat - 1));
                let key = song.key.unwrap_or(Key::C_MAJOR);
                _ = write!(text, "{} ", changed.map_or(".".into(), |chord| chord.name(key)));
            }
            text += "| ";
        }
        text.trim_end().to_owned()
    }
}

impl FromStr for Progression {
    type Err = ChordError;

    fn from_str(text: &str) -> Result<Self, ChordError> {
        let mut bars: Vec<Vec<Chord>> = Vec::new();
        let mut latest = None;
        for bar in text.split(['|', '\n']) {
            // A colon beside a barline is a repeat sign, and the chords repeat anyway.
            let bar = bar.trim_matches(':').replace("6/9", "6");
            if let (Some(before), "%") = (bars.last(), bar.trim()) {
                bars.push(before.clone());
                continue;
            }
            let words = bar.split(|sign: char| sign.is_whitespace() || ",;–—".contains(sign));
            let mut chords = Vec::new();
            for word in words.flat_map(without_hyphens).filter(|word| !matches!(*word, "" | "-")) {
                latest = if matches!(word, "." | "%" | "/") { latest } else { Some(word.parse()?) };
                chords.push(latest.ok_or(ChordError::Empty)?);
            }
            if text.contains('|') {
                bars.extend(Some(chords).filter(|chords| !chords.is_empty()));
            } else {
                bars.extend(chords.into_iter().map(|chord| vec![chord]));
            }
        }
        latest.map(|_| Self(bars)).ok_or(ChordError::Empty)
    }
}

/// A hyphen joins chords in `C-G-Am`, and means minor in `A-7`.
fn without_hyphens(word: &str) -> Vec<&str> {
    if word.parse::<Chord>().is_ok() { vec![word] } else { word.split('-').collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Progression {
        text.parse().unwrap()
    }

    #[test]
    fn chords_are_read_as_people_type_them() {
        for text in [
            "c, g; a#min  f",
            "C-G-Bbm-F",
            "| C | G | B♭- | Fmaj |",
            "C:maj G\r\n\nbbm F\n",
            "C - G – Bbm - F",
        ] {
            assert_eq!(read(text), read("C G A#m F"), "{text}");
        }
        assert_eq!(read("CM7 Bø Dm7(♭5) %"), read("Cmaj7 Bm7b5 Dm7b5 Dm7b5"));
        assert_eq!(read("|: Am F6/9 | % :|"), read("Am F6 | Am F6"));
    }

    #[test]
    fn a_wrong_chord_is_named() {
        assert_eq!("C Hm".parse::<Progression>(), Err(ChordError::Unknown("Hm".into())));
        assert_eq!("C/X".parse::<Progression>(), Err(ChordError::Unknown("C/X".into())));
        assert_eq!("C AM".parse::<Progression>(), Err(ChordError::Ambiguous("AM".into())));
        assert_eq!(" | ".parse::<Progression>(), Err(ChordError::Empty));
    }

    #[test]
    fn a_spare_beat_goes_to_the_earlier_chord_and_a_bar_takes_no_more_chords_than_beats() {
        let waltz = || [(0..300, Meter { beats: 3, unit: 4 })].into_iter();

        assert_eq!(read("C G |").looped(waltz()).unwrap()[1].tick, 200);
        assert!(matches!(read("C D E F |").looped(waltz()), Err(BriefError::CrowdedBar { chords: 4, .. })));
    }

    #[test]
    fn chords_loop_and_are_written_back_as_they_were_typed() {
        let mut song = Song { length: 4 * 1920, ..Song::default() };

        song.chords = read("C G/B | Am . . F | Bb7").looped(song.bars(song.length)).unwrap();

        assert_eq!(Progression::text_of(&song), "C G/B | Am . . F | Bb7 | C G/B |");
    }
}
