//! How full and how loud each phrase is to be.

use std::collections::BTreeMap;

use cavatina_song::{Brief, PitchRange, Role, Theme};
use rand::Rng;

use super::character::Character;
use crate::{
    songbook::{Habits, Ranks},
    tokens::{BarPlan, Texture},
};

/// What each return of a theme adds to the piano's rank in density and to its velocity, twice at most.
const GROWTH: (f32, u8) = (0.08, 4);
/// How far in rank a phrase may stray from its song.
const SPREAD: f32 = 0.25;
/// The network plays a little fuller and narrower than it is told to. These ranks make up for it.
const CORRECTIONS: [Ranks; 3] = [[-0.1, -0.1, 0.1], [-0.1, 0.0, 0.05], [-0.1, 0.0, 0.15]];

pub struct Textures<'a> {
    brief: &'a Brief,
    habits: &'a Habits,
    /// Where each part of this song stands among real songs, from sparsest to fullest and from lowest to highest.
    ranks: [Ranks; 3],
    /// Each theme's own ranks, and how many times it has come.
    themes: BTreeMap<Theme, ([Ranks; 3], u8)>,
    latest: Option<Theme>,
}

impl<'a> Textures<'a> {
    pub fn new(brief: &'a Brief, habits: &'a Habits, random: &mut impl Rng) -> Self {
        let ranks = [(); 3].map(|()| {
            let [fullness, height] = [(); 2].map(|()| random.random_range(0.03..0.97));
            [fullness, height, height]
        });
        Self { brief, habits, ranks, themes: BTreeMap::new(), latest: None }
    }

    /// For the next phrase, whose first bar is `plan`.
    pub fn next(&mut self, theme: Theme, plan: &BarPlan, random: &mut impl Rng) -> Texture {
        let own = [0, 1, 2].map(|part| {
            std::array::from_fn(|figure| {
                self.ranks[part][figure] + CORRECTIONS[part][figure] + random.random_range(-SPREAD..SPREAD)
            })
        });
        let (ranks, times) = self.themes.entry(theme).or_insert((own, 0));
        *times = times.saturating_add(u8::from(self.latest.replace(theme) != Some(theme)));
        let returns = (*times - 1).min(2);
        // The melody has to come back as it was. Around it, each statement may lie higher or lower.
        let mut ranks = [ranks[0], own[1], [ranks[2][0], own[2][1], own[2][2]]];
        ranks[2][0] += GROWTH.0 * f32::from(returns);
        let touch = match theme.role() {
            Role::Intro | Role::Verse | Role::Outro => 63,
            Role::Contrast | Role::Interlude => 71,
            Role::Chorus => 78,
        } + GROWTH.1 * returns;
        Texture { mean_velocity: Some(touch), ..self.habits.at(plan, ranks) }
    }

    pub fn urge(&self) -> f32 {
        self.brief.density + Character::of(self.brief.mood).density - 0.5
    }

    /// `texture` as the brief's density, mood and ranges change it.
    pub fn steered(&self, texture: Texture, transposition: i32) -> Texture {
        let character = Character::of(self.brief.mood);
        let fuller = 4f32.powf(self.urge());
        let written = |range: PitchRange| {
            [range.lowest, range.highest].map(|end| (i32::from(end) - transposition) as u8)
        };
        Texture {
            // A singer has less room to speed up or slow down.
            density: texture
                .density
                .map(|[melody, bridge, piano]| [melody * fuller.sqrt(), bridge * fuller, piano * fuller]),
            range: [0, 1, 2].map(|part| self.brief.ranges[part].map(written).or(texture.range[part])),
            mean_velocity: texture.mean_velocity.map(|touch| touch.saturating_add_signed(character.touch)),
            melody_notes: None,
        }
    }
}
