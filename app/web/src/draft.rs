//! The composer's settings as the user has typed them.

use std::{fmt::Display, str::FromStr};

use cavatina_song::{Brief, BriefError, Length};

use crate::words::sentence;

/// A setting that is typed. Empty text leaves it to the composer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Seed,
    Bars,
    Seconds,
    Tempo,
    Form,
    Chords,
    MelodyRange,
    BridgeRange,
    PianoRange,
}

impl Field {
    pub const RANGES: [Self; 3] = [Self::MelodyRange, Self::BridgeRange, Self::PianoRange];
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub typed: [String; Field::PianoRange as usize + 1],
    /// The settings that are picked from a list or a slider.
    pub picked: Brief,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub field: Option<Field>,
    pub message: String,
}

impl Mistake {
    fn new(field: impl Into<Option<Field>>, message: impl Display) -> Self {
        Self { field: field.into(), message: sentence(&message.to_string()) }
    }
}

impl Draft {
    /// `fresh_seed` is used unless a seed has been typed.
    pub fn brief(&self, fresh_seed: u64) -> Result<Brief, Mistake> {
        let whole_bars =
            format!("a song has a whole number of bars, {} to {}", Brief::BARS.start(), Brief::BARS.end());
        let bars = self.number(Field::Bars, &whole_bars)?.map(Length::Bars);
        let seconds =
            self.number(Field::Seconds, "the seconds are a number, such as 180")?.map(Length::Seconds);
        if bars.is_some() && seconds.is_some() {
            return Err(Mistake::new(Field::Seconds, "give the length in bars or in seconds, not both"));
        }
        let [melody, bridge, piano] = Field::RANGES.map(|field| self.read(field));
        let brief = Brief {
            seed: self
                .number(Field::Seed, "a seed is a whole number of up to 19 digits, such as 2024")?
                .unwrap_or(fresh_seed),
            length: bars.or(seconds),
            tempo: self.number(Field::Tempo, "the tempo is a number of beats a minute, such as 96")?,
            form: self.read(Field::Form)?,
            chords: self.read(Field::Chords)?,
            ranges: [melody?, bridge?, piano?],
            ..self.picked.clone()
        };
        brief.check().map_err(|error| {
            let field = match error {
                BriefError::Bars(_) if brief.form.is_none() => Some(Field::Bars),
                BriefError::Bars(_) | BriefError::FormAndLength(_) => Some(Field::Form),
                BriefError::Seconds(_) => Some(Field::Seconds),
                BriefError::Tempo(_) => Some(Field::Tempo),
                _ => None,
            };
            Mistake::new(field, error)
        })?;
        Ok(brief)
    }

    fn read<T: FromStr<Err: Display>>(&self, field: Field) -> Result<Option<T>, Mistake> {
        let text = Some(self.typed[field as usize].trim()).filter(|text| !text.is_empty());
        text.map(str::parse).transpose().map_err(|error| Mistake::new(field, error))
    }

    fn number<T: FromStr<Err: Display>>(&self, field: Field, advice: &str) -> Result<Option<T>, Mistake> {
        self.read(field).map_err(|_| Mistake::new(field, advice))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(texts: &[(Field, &str)]) -> Draft {
        let mut draft = Draft::default();
        texts.iter().for_each(|&(field, text)| draft.typed[field as usize] = text.into());
        draft
    }

    #[test]
    fn a_typed_seed_wins_over_the_fresh_one() {
        assert_eq!(Draft::default().brief(7), Ok(Brief { seed: 7, ..Brief::default() }));
        let typed =
            draft(&[(Field::Seed, " 18446744073709551615 "), (Field::Bars, "8"), (Field::Tempo, "92.5")]);
        let expected =
            Brief { seed: u64::MAX, length: Some(Length::Bars(8)), tempo: Some(92.5), ..Brief::default() };
        assert_eq!(typed.brief(7), Ok(expected));
    }

    #[test]
    fn a_mistake_names_its_field() {
        for (field, text) in [
            (Field::Seed, "-1"),
            (Field::Bars, "2.5"),
            (Field::Bars, "0"),
            (Field::Seconds, "-3"),
            (Field::Tempo, "fast"),
            (Field::Tempo, "NaN"),
            (Field::Form, "A0"),
            (Field::Chords, "C H"),
            (Field::BridgeRange, "C4-D4"),
        ] {
            assert_eq!(draft(&[(field, text)]).brief(0).unwrap_err().field, Some(field), "{text}");
        }
    }
}
