//! Everything about a song that is settled before its first note: key, tempo and form.

use cavatina_song::{
    Brief, BriefError, Control, ControlKind, Key, Meter, MeterChange, Mode, PitchClass, Role, Section, Song,
    TempoChange, Tick,
};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{
    form::form,
    tokens::{BarPlan, Texture, phrase_plans},
};

/// Four in five POP909 songs lie between 60 and 116; the slowest of those drag on sampled instruments.
const TEMPOS: [f32; 10] = [68.0, 72.0, 76.0, 80.0, 84.0, 88.0, 92.0, 96.0, 104.0, 112.0];
const MINOR_SHARE: f64 = 0.35;
/// Melody, bridge and piano. At equal volumes the one line of the melody is the softest part.
const VOLUMES: [u8; 3] = [127, 96, 100];

pub struct Outline {
    /// With its tracks still empty.
    pub song: Song,
    pub plans: Vec<BarPlan>,
}

impl Outline {
    pub fn new(brief: &Brief) -> Result<Self, BriefError> {
        brief.check()?;
        // Both are drawn even when given, so that naming the key and tempo of a song writes that song again.
        let mut random = Pcg64Mcg::seed_from_u64(!brief.seed);
        let mode = if random.random_bool(MINOR_SHARE) { Mode::Minor } else { Mode::Major };
        let key = brief.key.unwrap_or(Key { tonic: PitchClass::new(random.random_range(0..12)), mode });
        let tempo = brief.tempo.unwrap_or(TEMPOS[random.random_range(0..TEMPOS.len() as u32) as usize]);

        let (bars, meter) = (brief.bars as usize, Meter::FOUR_FOUR);
        let phrases = phrase_plans(&form(bars, &mut random));
        let plans = phrases.iter().enumerate().map(|(bar, &(phrase, echo))| BarPlan {
            mode: Some(key.mode),
            transposition: Some((i32::from(key.relative_major().semitones()) + 6) % 12 - 6),
            tempo: Some(tempo),
            phrase: Some(phrase),
            echo,
            bars_after: Some(bars - 1 - bar),
            texture: Texture { mean_velocity: Some(touch(phrase.role)), ..Texture::default() },
            ..BarPlan::open(meter)
        });

        let mut trio = Song::trio();
        for (track, value) in trio.tracks.iter_mut().zip(VOLUMES) {
            let kind = ControlKind::Controller { number: Control::VOLUME, value };
            track.events.controls.push(Control { tick: 0, kind });
        }
        let barlines = (0..).map(|bar: Tick| bar * meter.bar_ticks(trio.ticks_per_quarter));
        let mut sections: Vec<Section> =
            barlines.zip(&phrases).map(|(tick, (phrase, _))| Section { tick, role: phrase.role }).collect();
        sections.dedup_by_key(|section| section.role);
        let song = Song {
            title: format!("Cavatina {}", brief.seed),
            tempos: vec![TempoChange::from_bpm(0, tempo)],
            meters: vec![MeterChange { tick: 0, meter }],
            key: Some(key),
            sections,
            ..trio
        };
        Ok(Self { song, plans: plans.collect() })
    }
}

/// The piano's mean velocity. Left open, one song whispers and the next hammers.
fn touch(role: Role) -> u8 {
    match role {
        Role::Intro | Role::Verse | Role::Outro => 64,
        Role::Contrast | Role::Interlude => 72,
        Role::Chorus => 80,
    }
}
