//! How many notes each part plays and how high, by tempo and by the role of the phrase.

use std::collections::BTreeMap;

use cavatina_song::Role;
use serde::{Deserialize, Serialize};

use crate::tokens::{BarPlan, STEPS_PER_QUARTER, Score, Texture};

const TEMPO_EDGES: [f32; 3] = [70.0, 84.0, 108.0];
const QUANTILES: usize = 11;

/// Notes a beat, the lowest sounding pitch and the highest.
const FIGURES: usize = 3;
/// For each figure of one part, the share of real bars that lie below it.
pub type Ranks = [f32; FIGURES];

/// By tempo class, role, part and figure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Habits(BTreeMap<(usize, Role, usize, usize), [f32; QUANTILES]>);

fn class(plan: &BarPlan) -> Option<(usize, Role)> {
    let tempo = plan.tempo?;
    Some((TEMPO_EDGES.partition_point(|&edge| edge <= tempo), plan.phrase?.role))
}

fn beats(plan: &BarPlan) -> f32 {
    plan.steps as f32 / STEPS_PER_QUARTER as f32
}

impl Habits {
    pub fn learn(songs: &[Score]) -> Self {
        let mut seen: BTreeMap<_, Vec<f32>> = BTreeMap::new();
        for plan in songs.iter().flat_map(|song| &song.bars).map(|bar| &bar.plan) {
            let (Some((tempo, role)), Some(density)) = (class(plan), plan.texture.density) else { continue };
            for (part, range) in plan.texture.range.into_iter().enumerate() {
                let ends = range
                    .into_iter()
                    .flatten()
                    .map(|end| (i32::from(end) + plan.transposition.unwrap_or(0)) as f32);
                for (figure, value) in [density[part] / beats(plan)].into_iter().chain(ends).enumerate() {
                    seen.entry((tempo, role, part, figure)).or_default().push(value);
                }
            }
        }
        let quantiles = |mut values: Vec<f32>| {
            values.sort_by(f32::total_cmp);
            std::array::from_fn(|index| values[(2 * index + 1) * values.len() / (2 * QUANTILES)])
        };
        Self(seen.into_iter().map(|(key, values)| (key, quantiles(values))).collect())
    }

    /// The densities and ranges that have these ranks among bars like `plan`.
    pub fn at(&self, plan: &BarPlan, ranks: [Ranks; 3]) -> Texture {
        let figure = |part: usize, figure: usize| {
            let (tempo, role) = class(plan)?;
            let index = ((ranks[part][figure] * QUANTILES as f32) as usize).min(QUANTILES - 1);
            Some(self.0.get(&(tempo, role, part, figure))?[index])
        };
        let end = |part, end| Some((figure(part, end)? as i32 - plan.transposition.unwrap_or(0)) as u8);
        let density = || Some([figure(0, 0)?, figure(1, 0)?, figure(2, 0)?].map(|notes| notes * beats(plan)));
        Texture {
            density: density(),
            range: [0, 1, 2].map(|part| Some([end(part, 1)?, end(part, 2)?])),
            ..Texture::default()
        }
    }
}
