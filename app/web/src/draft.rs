//! The composer's settings as the user has typed them.

use std::str::FromStr;

use cavatina_song::{Brief, BriefError, Key};

use crate::words::sentence;

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    /// Empty for a new song each time.
    pub seed: String,
    pub bars: String,
    pub key: Option<Key>,
    /// Empty to let the seed choose.
    pub tempo: String,
    pub adventurousness: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Seed,
    Bars,
    Tempo,
    Adventurousness,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub field: Field,
    pub message: String,
}

impl Default for Draft {
    fn default() -> Self {
        let Brief { bars, key, adventurousness, .. } = Brief::default();
        Self { seed: String::new(), bars: bars.to_string(), key, tempo: String::new(), adventurousness }
    }
}

impl Draft {
    /// `fresh_seed` is used unless a seed has been typed.
    pub fn brief(&self, fresh_seed: u64) -> Result<Brief, Mistake> {
        let mistake = |field, message: &str| Mistake { field, message: sentence(message) };
        let bars =
            format!("a song has a whole number of bars, {} to {}", Brief::BARS.start(), Brief::BARS.end());
        let brief = Brief {
            seed: optional(&self.seed)
                .map_err(|_| {
                    mistake(Field::Seed, "a seed is a whole number of up to 19 digits, such as 2024")
                })?
                .unwrap_or(fresh_seed),
            bars: self.bars.trim().parse().map_err(|_| mistake(Field::Bars, &bars))?,
            key: self.key,
            tempo: optional(&self.tempo)
                .map_err(|_| mistake(Field::Tempo, "the tempo is a number of beats a minute, such as 96"))?,
            adventurousness: self.adventurousness,
        };
        brief.check().map_err(|error| {
            let field = match error {
                BriefError::Bars(_) => Field::Bars,
                BriefError::Tempo(_) => Field::Tempo,
                BriefError::Adventurousness(_) => Field::Adventurousness,
            };
            mistake(field, &error.to_string())
        })?;
        Ok(brief)
    }
}

fn optional<T: FromStr>(text: &str) -> Result<Option<T>, T::Err> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(seed: &str, bars: &str, tempo: &str) -> Draft {
        Draft { seed: seed.into(), bars: bars.into(), tempo: tempo.into(), ..Draft::default() }
    }

    #[test]
    fn a_typed_seed_wins_over_the_fresh_one() {
        assert_eq!(Draft::default().brief(7), Ok(Brief { seed: 7, ..Brief::default() }));
        let expected = Brief { seed: u64::MAX, bars: 8, tempo: Some(92.5), ..Brief::default() };
        assert_eq!(draft(" 18446744073709551615 ", "8", "92.5").brief(7), Ok(expected));
    }

    #[test]
    fn a_mistake_names_its_field() {
        for (draft, field) in [
            (draft("-1", "8", ""), Field::Seed),
            (draft("", "", ""), Field::Bars),
            (draft("", "2.5", ""), Field::Bars),
            (draft("", "0", ""), Field::Bars),
            (draft("", "8", "fast"), Field::Tempo),
            (draft("", "8", "NaN"), Field::Tempo),
        ] {
            assert_eq!(draft.brief(0).unwrap_err().field, field, "{draft:?}");
        }
    }
}
