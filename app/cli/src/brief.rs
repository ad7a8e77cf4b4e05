//! The options that say what song is wanted.

use anyhow::{Result, anyhow};
use cavatina_song::{
    Brief, Ensemble, Form, Guide, Key, Length, Meter, Mode, Mood, PitchRange, Progression, Rule, VariantArray,
};
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// The options that only a new song takes.
const SONG_GIVEN: &str = "source";

#[derive(clap::Args)]
#[command(next_help_heading = "The song")]
pub struct Args {
    /// With --continue, the bars to add [default: a song of two to four minutes]
    #[arg(long, conflicts_with_all = ["harmonize", "redo", "arrange"], allow_negative_numbers = true)]
    bars: Option<u32>,
    /// The length, to the nearest bar
    #[arg(long, conflicts_with_all = ["bars", "harmonize", "redo", "arrange"], allow_negative_numbers = true)]
    seconds: Option<f32>,
    /// Such as i4A8B8A8B8o4: intro, verse, chorus and outro, each with its bars
    #[arg(long, conflicts_with_all = ["harmonize", "redo", "arrange"])]
    form: Option<Form>,
    /// Such as "C G Am F", one a bar, or "C G | Am F" with barlines. They loop, and set the key
    #[arg(long, conflicts_with = "arrange")]
    chords: Option<Progression>,
    /// Such as C, F#m or "Bb major" [default: the seed chooses]
    #[arg(long, conflicts_with = SONG_GIVEN)]
    key: Option<Key>,
    #[arg(long, ignore_case = true, value_parser = one_of::<Mode>(), conflicts_with = SONG_GIVEN)]
    mode: Option<Mode>,
    /// Quarter notes a minute [default: the seed chooses]
    #[arg(long, value_name = "BPM", allow_negative_numbers = true, conflicts_with = SONG_GIVEN)]
    tempo: Option<f32>,
    /// [default: 4/4]
    #[arg(long, value_parser = named(&Brief::METERS, Meter::to_string), conflicts_with = SONG_GIVEN)]
    meter: Option<Meter>,
    #[arg(long, ignore_case = true, value_parser = one_of::<Mood>())]
    mood: Option<Mood>,
    /// From 0, sparse, to 1, busy
    #[arg(long, default_value_t = Brief::default().density, allow_negative_numbers = true)]
    density: f32,
    /// Such as C4-G5
    #[arg(long, value_name = "NOTES")]
    melody_range: Option<PitchRange>,
    #[arg(long, value_name = "NOTES")]
    bridge_range: Option<PitchRange>,
    #[arg(long, value_name = "NOTES")]
    piano_range: Option<PitchRange>,
    /// [default: trio, or the given song's own]
    #[arg(long, ignore_case = true, value_parser = one_of::<Ensemble>())]
    ensemble: Option<Ensemble>,
    /// From 0, which keeps to the likeliest notes, to 1, which takes risks
    #[arg(long, default_value_t = Brief::default().adventurousness, allow_negative_numbers = true)]
    adventurousness: f32,
    /// How the theory rules steer the melody: not at all, by Monte Carlo rollouts, or by the DQN
    #[arg(long, ignore_case = true, value_parser = one_of::<Guide>(), default_value = word(&Brief::default().guide))]
    guide: Guide,
    /// Such as repeats=2,range=0, from 0 to 4. The others are octave, interval and direction; each starts at 1
    #[arg(long, value_name = "WEIGHTS", value_delimiter = ',', value_parser = rule_weight)]
    rules: Vec<(Rule, f32)>,
}

fn word(variant: &impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

pub fn one_of<T: VariantArray + std::fmt::Debug + Copy + Send + Sync>() -> impl TypedValueParser<Value = T> {
    named(T::VARIANTS, word)
}

fn named<T: Copy + Send + Sync>(
    values: &'static [T],
    name: fn(&T) -> String,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(name)).try_map(move |text| {
        values.iter().copied().find(|value| name(value).eq_ignore_ascii_case(&text)).ok_or("no such value")
    })
}

fn rule_weight(text: &str) -> Result<(Rule, f32)> {
    let pair = text.split_once('=').and_then(|(name, weight)| {
        Some((
            *Rule::VARIANTS.iter().find(|rule| word(rule).eq_ignore_ascii_case(name.trim()))?,
            weight.trim().parse().ok()?,
        ))
    });
    let rules: Vec<String> = Rule::VARIANTS.iter().map(word).collect();
    pair.ok_or_else(|| {
        anyhow!("write a rule and its weight, such as repeats=2; the rules are {}", rules.join(", "))
    })
}

impl Args {
    pub fn brief(self, seed: u64) -> Brief {
        let mut rule_weights = Brief::default().rule_weights;
        self.rules.iter().for_each(|&(rule, weight)| rule_weights[rule as usize] = weight);
        Brief {
            seed,
            length: self.bars.map(Length::Bars).or(self.seconds.map(Length::Seconds)),
            form: self.form,
            chords: self.chords,
            key: self.key,
            mode: self.mode,
            tempo: self.tempo,
            meter: self.meter.unwrap_or(Meter::FOUR_FOUR),
            mood: self.mood,
            density: self.density,
            ranges: [self.melody_range, self.bridge_range, self.piano_range],
            ensemble: self.ensemble,
            adventurousness: self.adventurousness,
            guide: self.guide,
            rule_weights,
        }
    }
}
