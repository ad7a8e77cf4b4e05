//! What a user asks the composer for. `None` leaves a choice to the mood and the seed.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{BarRange, Ensemble, Form, Guide, Key, Meter, Mode, Mood, PitchRange, Progression, Rule};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub seed: u64,
    pub length: Option<Length>,
    pub form: Option<Form>,
    pub chords: Option<Progression>,
    pub key: Option<Key>,
    pub mode: Option<Mode>,
    /// Quarter notes a minute.
    pub tempo: Option<f32>,
    pub meter: Meter,
    pub mood: Option<Mood>,
    /// 0 is sparse, 0.5 usual and 1 busy.
    pub density: f32,
    /// For melody, bridge and piano.
    pub ranges: [Option<PitchRange>; 3],
    /// `None` is the trio in a new song, and otherwise the song's own instruments.
    pub ensemble: Option<Ensemble>,
    /// 0 keeps to the likeliest notes and 1 takes risks.
    pub adventurousness: f32,
    pub guide: Guide,
    /// How much the guide minds each [`Rule`].
    pub rule_weights: [f32; Rule::COUNT],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Length {
    Bars(u32),
    /// To the nearest bar.
    Seconds(f32),
}

impl Default for Brief {
    fn default() -> Self {
        Self {
            seed: 0,
            length: None,
            form: None,
            chords: None,
            key: None,
            mode: None,
            tempo: None,
            meter: Meter::FOUR_FOUR,
            mood: None,
            density: 0.5,
            ranges: [None; 3],
            ensemble: None,
            adventurousness: 0.5,
            guide: Guide::Mc,
            rule_weights: [1.0; Rule::COUNT],
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BriefError {
    #[error("a song has {min} to {max} bars, not {0}", min = Brief::BARS.start(), max = Brief::BARS.end())]
    Bars(u32),
    #[error("a song lasts {min} to {max} seconds, not {0}", min = Brief::SECONDS.start(), max = Brief::SECONDS.end())]
    Seconds(f32),
    #[error("the form has {0} bars and so sets the length; leave out the length or the form")]
    FormAndLength(u32),
    #[error("the tempo must be {min} to {max} beats a minute, not {0}", min = Brief::TEMPO.start(), max = Brief::TEMPO.end())]
    Tempo(f32),
    #[error("the key is {0}, so the mode cannot be another; leave out the key or the mode")]
    KeyAndMode(Key),
    #[error("the composer writes in 4/4, 3/4 and 6/8, not in {0}")]
    Meter(Meter),
    #[error("bar {bar} of the chords has {chords} chords, and {meter} has beats for only {}", meter.beats)]
    CrowdedBar { bar: usize, chords: usize, meter: Meter },
    #[error("density goes from 0 to 1, so {0} is out of range")]
    Density(f32),
    #[error("adventurousness goes from 0 to 1, so {0} is out of range")]
    Adventurousness(f32),
    #[error("a rule's weight goes from 0 to {max}, so {0} is out of range", max = Brief::RULE_WEIGHT.end())]
    RuleWeight(f32),
    #[error("the song has {bars} bars, so bars {range} reach outside it")]
    OutsideSong { range: BarRange, bars: usize },
    #[error("the song has no pitched notes to work from")]
    NoNotes,
    #[error("the song has more than {} bars, which is the most that the composer takes", Brief::BARS.end())]
    SongTooLong,
}

impl Brief {
    pub const BARS: RangeInclusive<u32> = 1..=2000;
    pub const SECONDS: RangeInclusive<f32> = 1.0..=3600.0;
    pub const TEMPO: RangeInclusive<f32> = 30.0..=300.0;
    pub const RULE_WEIGHT: RangeInclusive<f32> = 0.0..=4.0;
    pub const METERS: [Meter; 3] =
        [Meter::FOUR_FOUR, Meter { beats: 3, unit: 4 }, Meter { beats: 6, unit: 8 }];
    /// A seed that the user has not chosen is below this, so that it has few enough digits to write down.
    pub const FRESH_SEEDS: u64 = 1_000_000;

    pub fn check(&self) -> Result<(), BriefError> {
        use BriefError as Error;
        let outside = |value: f32, range: RangeInclusive<f32>| (!range.contains(&value)).then_some(value);
        let bars = |bars: u32| (!Self::BARS.contains(&bars)).then_some(Error::Bars(bars));
        let length = match (self.length, self.form.as_ref().map(Form::bars)) {
            (Some(length), Some(form)) if length != Length::Bars(form) => Some(Error::FormAndLength(form)),
            (Some(Length::Bars(count)), _) | (_, Some(count)) => bars(count),
            (Some(Length::Seconds(seconds)), None) => outside(seconds, Self::SECONDS).map(Error::Seconds),
            (None, None) => None,
        };
        let faults = [
            length,
            self.tempo.and_then(|tempo| outside(tempo, Self::TEMPO)).map(Error::Tempo),
            self.key.filter(|key| self.mode.is_some_and(|mode| mode != key.mode)).map(Error::KeyAndMode),
            (!Self::METERS.contains(&self.meter)).then_some(Error::Meter(self.meter)),
            outside(self.density, 0.0..=1.0).map(Error::Density),
            outside(self.adventurousness, 0.0..=1.0).map(Error::Adventurousness),
            self.rule_weights
                .iter()
                .find_map(|&weight| outside(weight, Self::RULE_WEIGHT))
                .map(Error::RuleWeight),
        ];
        faults.into_iter().flatten().next().map_or(Ok(()), Err)
    }
}
