//! A song's form, written as in `i4 A8 B8 A8 B8 o4`: a letter and a number of bars for each phrase.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Tick;

/// What a phrase does in its song.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Intro,
    Verse,
    Chorus,
    /// A sung phrase that is neither verse nor chorus.
    Contrast,
    Interlude,
    Outro,
}

impl Role {
    pub fn has_melody(self) -> bool {
        matches!(self, Self::Verse | Self::Chorus | Self::Contrast)
    }
}

/// A letter of a form. Capitals have a melody, and phrases with the same letter repeat one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Theme(pub char);

impl Theme {
    pub const INTRO: Self = Self('i');
    pub const VERSE: Self = Self('A');
    pub const CHORUS: Self = Self('B');
    pub const OUTRO: Self = Self('o');

    pub fn role(self) -> Role {
        match self {
            Self::INTRO => Role::Intro,
            Self::VERSE => Role::Verse,
            Self::CHORUS => Role::Chorus,
            Self::OUTRO => Role::Outro,
            Self(letter) if letter.is_uppercase() => Role::Contrast,
            _ => Role::Interlude,
        }
    }

    /// `X` and `x` are new music each time.
    pub fn returns(self) -> bool {
        !self.0.eq_ignore_ascii_case(&'x')
    }

    pub fn name(self) -> String {
        match self.role() {
            Role::Contrast => format!("Theme {}", self.0),
            Role::Interlude => format!("Interlude {}", self.0),
            role => format!("{role:?}"),
        }
    }

    /// The theme that a marker such as "Chorus", "Verse 2" or "Theme C" stands for.
    pub fn named(marker: &str) -> Option<Self> {
        let name = marker.trim_start().trim_end_matches(|sign: char| !sign.is_alphabetic());
        let own = ('A'..='Z').chain('a'..='z').map(|letter| (Self(letter).name(), letter));
        let common =
            [("Pre-chorus", 'P'), ("Prechorus", 'P'), ("Bridge", 'C'), ("Interlude", 'b'), ("Solo", 'x')];
        let mut names = own.chain(common.map(|(name, letter)| (name.into(), letter)));
        names.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, letter)| Self(letter))
    }
}

/// A section lasts until the next one starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub tick: Tick,
    pub theme: Theme,
}

/// Each phrase's theme and bars.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form(pub Vec<(Theme, u32)>);

impl Form {
    pub fn bars(&self) -> u32 {
        self.0.iter().fold(0, |sum, &(_, bars)| sum.saturating_add(bars))
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phrases: Vec<String> = self.0.iter().map(|(theme, bars)| format!("{}{bars}", theme.0)).collect();
        f.write_str(&phrases.join(" "))
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FormError {
    #[error("a form is letters with their bars, such as i4 A8 B8 A8 B8 o4, so it cannot hold \"{0}\"")]
    Stray(String),
    #[error("phrase {0} of the form must have 1 to 255 bars")]
    Length(String),
    #[error("the form has no verse (A), chorus (B) or other sung phrase")]
    NoMelody,
}

impl FromStr for Form {
    type Err = FormError;

    fn from_str(text: &str) -> Result<Self, FormError> {
        let text = &in_letters(text)?;
        // With no capital at all, the writer has not used case to mark the sung phrases.
        let is_frame = |letter: char| "io".contains(letter.to_ascii_lowercase());
        let has_case = text.chars().any(|letter| letter.is_ascii_uppercase() && !is_frame(letter));
        let is_separator = |sign: char| sign.is_whitespace() || ",;|-".contains(sign);
        let mut rest = text.trim_matches(is_separator);
        let mut phrases = Vec::new();
        while let Some(letter) = rest.chars().next() {
            if !letter.is_ascii_alphabetic() {
                return Err(FormError::Stray(letter.into()));
            }
            let number = rest[1..].trim_start();
            let after = number.trim_start_matches(|sign: char| sign.is_ascii_digit());
            let digits = &number[..number.len() - after.len()];
            let (letter, usual_bars) = match letter {
                _ if is_frame(letter) => (letter.to_ascii_lowercase(), 4),
                _ if has_case => (letter, if letter.is_uppercase() { 8 } else { 4 }),
                _ => (letter.to_ascii_uppercase(), 8),
            };
            let bars = if digits.is_empty() { Some(usual_bars) } else { digits.parse::<u8>().ok() };
            let wrong_length = || FormError::Length(format!("{letter}{digits}"));
            phrases.push((Theme(letter), bars.filter(|&bars| bars > 0).ok_or_else(wrong_length)?.into()));
            rest = after.trim_start_matches(is_separator);
        }
        let is_sung = phrases.iter().any(|(theme, _)| theme.role().has_melody());
        is_sung.then_some(Self(phrases)).ok_or(FormError::NoMelody)
    }
}

/// Turns words such as "Verse" and "chorus8" into their letters.
fn in_letters(text: &str) -> Result<String, FormError> {
    let words = text.split_inclusive(|sign: char| !sign.is_alphabetic() && sign != '-').map(|piece| {
        let word = piece.trim_end_matches(|sign: char| !sign.is_alphabetic());
        let is_word = word.len() > 3
            && word.starts_with(char::is_uppercase)
            && word.chars().skip(1).all(char::is_lowercase);
        let names: Option<String> = word.split('-').map(|name| Some(Theme::named(name)?.0)).collect();
        match Theme::named(word).map(|theme| theme.0.into()).or(names) {
            Some(letters) => Ok(letters + &piece[word.len()..]),
            None if is_word => Err(FormError::Stray(word.into())),
            None => Ok(piece.into()),
        }
    });
    words.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_is_read_as_people_type_it() {
        for text in [
            "i4A8B8o4",
            " i4, A8 | B8 - o4\n",
            "I4A8B8O4",
            "i4a8b8o4",
            "iABo",
            "i 4 A 8 B o",
            "Intro, verse8 CHORUS 8 Outro",
            "intro-verse-chorus-outro",
        ] {
            assert_eq!(text.parse::<Form>().unwrap().to_string(), "i4 A8 B8 o4", "{text}");
        }
        assert_eq!("A8b2".parse::<Form>().unwrap().0[1].0.role(), Role::Interlude);
    }

    #[test]
    fn a_wrong_form_names_its_fault() {
        assert_eq!("A8 B0".parse::<Form>(), Err(FormError::Length("B0".into())));
        assert_eq!("A99999999999".parse::<Form>(), Err(FormError::Length("A99999999999".into())));
        assert_eq!("A8 é".parse::<Form>(), Err(FormError::Stray("é".into())));
        assert_eq!("Verse Refrain".parse::<Form>(), Err(FormError::Stray("Refrain".into())));
        assert_eq!("8A".parse::<Form>(), Err(FormError::Stray("8".into())));
        assert_eq!("i4 o4".parse::<Form>(), Err(FormError::NoMelody));
    }

    #[test]
    fn every_theme_survives_its_name() {
        for theme in ('A'..='Z').chain('a'..='z').map(Theme) {
            assert_eq!(Theme::named(&theme.name()), Some(theme));
        }
        assert_eq!((Theme::named("VERSE 2:"), Theme::named("Take")), (Some(Theme::VERSE), None));
    }
}
