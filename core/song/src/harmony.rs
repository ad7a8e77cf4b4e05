//! Keys and chords.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

const SHARP_NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
const FLAT_NAMES: [&str; 12] = ["C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B"];

/// Semitones above C, in `0..12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PitchClass(u8);

impl PitchClass {
    pub const fn new(semitones: i32) -> Self {
        Self(semitones.rem_euclid(12) as u8)
    }

    pub fn semitones(self) -> u8 {
        self.0
    }

    pub fn transposed(self, semitones: i32) -> Self {
        Self::new(i32::from(self.0) + semitones)
    }

    /// Reads a leading note name such as `F#`, `bb` or `E♭`, and returns the text after it.
    pub fn parse_prefix(text: &str) -> Option<(Self, &str)> {
        let mut chars = text.chars();
        let natural =
            "C.D.EF.G.A.B".find(chars.next().filter(char::is_ascii_alphabetic)?.to_ascii_uppercase())?;
        let rest = chars.as_str();
        let (accidental, rest) = [("#", 1), ("♯", 1), ("b", -1), ("B", -1), ("♭", -1)]
            .into_iter()
            .find_map(|(sign, step)| Some((step, rest.strip_prefix(sign)?)))
            .unwrap_or((0, rest));
        Some((Self::new(natural as i32 + accidental), rest))
    }

    /// Semitones up from `other` to this, in `0..12`.
    pub fn above(self, other: Self) -> u8 {
        self.transposed(-i32::from(other.0)).0
    }

    /// The name as it is spelled in `key`.
    pub fn name(self, key: Key) -> &'static str {
        (if key.sharps() > 0 { SHARP_NAMES } else { FLAT_NAMES })[usize::from(self.0)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
pub enum Mode {
    Major,
    Minor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    pub tonic: PitchClass,
    pub mode: Mode,
}

impl Key {
    pub const C_MAJOR: Self = Self { tonic: PitchClass::new(0), mode: Mode::Major };

    /// The 12 major keys, then the 12 minor ones.
    pub fn all() -> impl Iterator<Item = Self> {
        [Mode::Major, Mode::Minor]
            .into_iter()
            .flat_map(|mode| (0..12).map(move |tonic| Self { tonic: PitchClass::new(tonic), mode }))
    }

    /// The key with this many sharps (negative: flats) in its signature.
    pub fn from_sharps(sharps: i8, mode: Mode) -> Self {
        let major = PitchClass::new(7 * i32::from(sharps));
        Self { tonic: major.transposed(if mode == Mode::Minor { -3 } else { 0 }), mode }
    }

    /// The tonic of the major key with the same signature.
    pub fn relative_major(self) -> PitchClass {
        self.tonic.transposed(if self.mode == Mode::Minor { 3 } else { 0 })
    }

    pub fn tonic_chord(self) -> Chord {
        Chord::new(self.tonic, if self.mode == Mode::Minor { Quality::Minor } else { Quality::Major })
    }

    /// Whether `class` is in the scale of the key signature.
    pub fn contains(self, class: PitchClass) -> bool {
        [0, 2, 4, 5, 7, 9, 11].contains(&class.above(self.relative_major()))
    }

    /// Sharps in the key signature, in `-6..=5`; negative for flats.
    pub fn sharps(self) -> i8 {
        ((self.relative_major().semitones() * 7 + 6) % 12) as i8 - 6
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = if self.mode == Mode::Major { "major" } else { "minor" };
        write!(f, "{} {mode}", self.tonic.name(*self))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("\"{0}\" is not a key; write one such as C, F#m, \"Bb major\" or \"A minor\"")]
pub struct UnknownKey(String);

impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        let unknown = || UnknownKey(text.to_owned());
        let (tonic, rest) = PitchClass::parse_prefix(text.trim()).ok_or_else(unknown)?;
        let separators = [' ', ':', '-', '_'];
        let rest = rest.to_lowercase();
        let rest = rest.trim_start_matches(separators);
        let (tonic, rest) = [("sharp", 1), ("flat", -1)]
            .into_iter()
            .find_map(|(word, step)| Some((tonic.transposed(step), rest.strip_prefix(word)?)))
            .unwrap_or((tonic, rest));
        let mode = match rest.trim_start_matches(separators) {
            "" | "maj" | "major" => Mode::Major,
            // "AM" is A major on a chord chart and A minor with caps lock on.
            "m" if text.trim().ends_with('M') => return Err(unknown()),
            "m" | "min" | "minor" => Mode::Minor,
            _ => return Err(unknown()),
        };
        Ok(Self { tonic, mode })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Quality {
    Major,
    Minor,
    Sus2,
    Sus4,
    Dominant7,
    Major7,
    Minor7,
    Dominant7Sus4,
    Major6,
    Minor6,
    Diminished,
    Diminished7,
    HalfDiminished7,
    Augmented,
    MinorMajor7,
}

impl Quality {
    /// Each quality with its suffix on a chord chart, in the order of declaration.
    pub const ALL: [(Self, &'static str); 15] = [
        (Self::Major, ""),
        (Self::Minor, "m"),
        (Self::Sus2, "sus2"),
        (Self::Sus4, "sus4"),
        (Self::Dominant7, "7"),
        (Self::Major7, "maj7"),
        (Self::Minor7, "m7"),
        (Self::Dominant7Sus4, "7sus4"),
        (Self::Major6, "6"),
        (Self::Minor6, "m6"),
        (Self::Diminished, "dim"),
        (Self::Diminished7, "dim7"),
        (Self::HalfDiminished7, "m7b5"),
        (Self::Augmented, "aug"),
        (Self::MinorMajor7, "mMaj7"),
    ];

    /// Semitones above the root: the root, the third or what stands for it, the fifth, and any fourth note.
    pub fn intervals(self) -> &'static [u8] {
        match self {
            Self::Major => &[0, 4, 7],
            Self::Minor => &[0, 3, 7],
            Self::Sus2 => &[0, 2, 7],
            Self::Sus4 => &[0, 5, 7],
            Self::Dominant7 => &[0, 4, 7, 10],
            Self::Major7 => &[0, 4, 7, 11],
            Self::Minor7 => &[0, 3, 7, 10],
            Self::Dominant7Sus4 => &[0, 5, 7, 10],
            Self::Major6 => &[0, 4, 7, 9],
            Self::Minor6 => &[0, 3, 7, 9],
            Self::Diminished => &[0, 3, 6],
            Self::Diminished7 => &[0, 3, 6, 9],
            Self::HalfDiminished7 => &[0, 3, 6, 10],
            Self::Augmented => &[0, 4, 8],
            Self::MinorMajor7 => &[0, 3, 7, 11],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Chord {
    pub root: PitchClass,
    pub quality: Quality,
    pub bass: PitchClass,
}

impl Chord {
    pub fn new(root: PitchClass, quality: Quality) -> Self {
        Self { root, quality, bass: root }
    }

    pub fn contains(self, class: PitchClass) -> bool {
        self.quality.intervals().contains(&class.above(self.root))
    }

    /// The major or minor triad that it is built on, if any.
    pub fn triad(self) -> Option<Self> {
        let is_base = |quality: &Quality| self.quality.intervals().starts_with(quality.intervals());
        [Quality::Major, Quality::Minor]
            .into_iter()
            .find(is_base)
            .map(|quality| Self::new(self.root, quality))
    }

    pub fn transposed(self, semitones: i32) -> Self {
        Self { root: self.root.transposed(semitones), bass: self.bass.transposed(semitones), ..self }
    }

    /// The chart symbol as it is spelled in `key`, such as `F#m7` or `C/E`.
    pub fn name(self, key: Key) -> String {
        let symbol = format!("{}{}", self.root.name(key), Quality::ALL[self.quality as usize].1);
        if self.bass == self.root { symbol } else { format!("{symbol}/{}", self.bass.name(key)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChordChange {
    pub tick: crate::Tick,
    /// `None` where no chord sounds.
    pub chord: Option<Chord>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_survives_its_name_and_its_signature() {
        for key in Key::all() {
            assert_eq!(key.to_string().parse::<Key>().unwrap(), key);
            assert_eq!(Key::from_sharps(key.sharps(), key.mode), key);
        }
    }

    #[test]
    fn keys_are_read_as_people_type_them() {
        for text in ["Bbm", "bbm", "A#m", "B♭ minor", " Bb:min ", "B flat minor", "a-sharp-minor", "BB MINOR"]
        {
            assert_eq!(text.parse::<Key>().unwrap().to_string(), "Bb minor", "{text}");
        }
        for text in ["", "H", ".", "C lydian", "AM", "♭"] {
            assert!(text.parse::<Key>().is_err(), "{text}");
        }
    }
}
