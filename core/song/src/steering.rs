//! The choices that steer the composer.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::{Key, PitchClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
pub enum Mood {
    Calm,
    Happy,
    Sad,
    Energetic,
}

/// The composer writes the first three, and the band follows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
pub enum Part {
    Melody,
    Bridge,
    Piano,
    Bass,
    Drums,
}

impl Part {
    pub const TRIO: [Self; 3] = [Self::Melody, Self::Bridge, Self::Piano];

    /// The part that a track of this name plays.
    pub fn named(name: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|part| part.to_string().eq_ignore_ascii_case(name.trim()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
pub enum Ensemble {
    Trio,
    #[strum(to_string = "Solo piano")]
    Piano,
    Band,
    Strings,
}

/// How the theory rewards steer the melody.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
pub enum Guide {
    None,
    /// Writes each bar's pitches several times and keeps the best.
    #[strum(to_string = "Monte Carlo")]
    Mc,
    /// Asks a trained network what each pitch is worth.
    #[strum(to_string = "DQN")]
    Dqn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
pub enum Rule {
    Repeats,
    Octave,
    Range,
    Interval,
    Direction,
}

impl Rule {
    pub const COUNT: usize = Self::VARIANTS.len();

    /// What a note that breaks the rule does.
    pub fn fault(self) -> &'static str {
        match self {
            Self::Repeats => "a fourth note on one pitch",
            Self::Octave => "a leap of more than an octave",
            Self::Range => "a note outside G3 to D6",
            Self::Interval => "a tritone or a seventh",
            Self::Direction => "a leap that goes on the same way, or a sixth move in one direction",
        }
    }
}

/// MIDI keys, at least an octave apart so that every chord has a note between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PitchRange {
    pub lowest: u8,
    pub highest: u8,
}

impl PitchRange {
    pub const PIANO: Self = Self { lowest: 21, highest: 108 };

    pub fn contains(self, pitch: i32) -> bool {
        (self.lowest.into()..=self.highest.into()).contains(&pitch)
    }
}

impl fmt::Display for PitchRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |pitch: i32| format!("{}{}", PitchClass::new(pitch).name(Key::C_MAJOR), pitch / 12 - 1);
        write!(f, "{}-{}", name(self.lowest.into()), name(self.highest.into()))
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RangeError {
    #[error("\"{0}\" is not a range of notes; write one such as C4-G5 or 60-79")]
    Unknown(String),
    #[error("the range {0} must lie within the piano's A0 to C8")]
    OffThePiano(String),
    #[error("the range {0} must go up by at least an octave")]
    Narrow(String),
}

impl FromStr for PitchRange {
    type Err = RangeError;

    fn from_str(text: &str) -> Result<Self, RangeError> {
        let pitch = |word: &str| -> Option<i32> {
            let Some((class, octave)) = PitchClass::parse_prefix(word) else { return word.parse().ok() };
            // The octave belongs to the letter, so Cb4 lies just under C4.
            let natural = i32::from(PitchClass::parse_prefix(&word[..1])?.0.semitones());
            let accidental = (i32::from(class.semitones()) - natural + 6).rem_euclid(12) - 6;
            Some(12 * (i32::from(octave.parse::<u8>().ok()?) + 1) + natural + accidental)
        };
        let ends = two_ends(text).and_then(|[low, high]| Some([pitch(low)?, pitch(high)?]));
        match ends.ok_or_else(|| RangeError::Unknown(text.into()))? {
            ends if !ends.into_iter().all(|end| Self::PIANO.contains(end)) => {
                Err(RangeError::OffThePiano(text.into()))
            }
            [lowest, highest] if highest < lowest + 12 => Err(RangeError::Narrow(text.into())),
            [lowest, highest] => Ok(Self { lowest: lowest as u8, highest: highest as u8 }),
        }
    }
}

/// The ends of `9-12`, `9 to 12` or `9..12`. A single word is both ends.
pub(crate) fn two_ends(text: &str) -> Option<[&str; 2]> {
    let words = text.split(|sign: char| sign.is_whitespace() || "-–:.,".contains(sign));
    match words.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("to")).collect::<Vec<_>>()[..] {
        [only] if only == text.trim() => Some([only, only]),
        [first, last] => Some([first, last]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_by_name_or_by_number() {
        for text in ["C4-F#5", "c4 to gb5", "60..78", " B#3 – 78 "] {
            assert_eq!(text.parse(), Ok(PitchRange { lowest: 60, highest: 78 }), "{text}");
        }
        assert!(matches!("C4-G4".parse::<PitchRange>(), Err(RangeError::Narrow(_))));
        assert!(matches!("C0-C4".parse::<PitchRange>(), Err(RangeError::OffThePiano(_))));
        assert!(matches!("low".parse::<PitchRange>(), Err(RangeError::Unknown(_))));
    }
}
