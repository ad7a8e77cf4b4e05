//! Tells whether a melody repeats four bars of a training melody. Only hashes of those are kept.

use std::{hash::Hasher, ops::Range};

use serde::{Deserialize, Serialize};

use crate::tokens::{Kind, STEPS_PER_QUARTER, Score, Steps};

const FEWEST_NOTES: usize = 16;
const SIXTEENTH: Steps = STEPS_PER_QUARTER / 4;
/// In beats: four bars of 3/4, of 4/4 and of 6/8.
const SPANS: [Steps; 3] = [12, 16, 24];

/// Sorted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Copies(Vec<[u8; 4]>);

/// Each note's time in steps, and its pitch.
pub type Melody = [(Steps, u8)];

impl Copies {
    pub fn learn(songs: &[Score]) -> Self {
        let mut hashes = Vec::new();
        for song in songs {
            let (mut melody, mut windows, mut time) = (Vec::new(), Vec::new(), 0);
            for bar in &song.bars {
                melody.extend(
                    bar.of_kind(Kind::Melody).map(|note| (time + note.onset(), bar.plan.sounding(note))),
                );
                let spans =
                    SPANS.into_iter().filter(|beats| beats.is_multiple_of(3) == (bar.plan.meter.beats == 3));
                windows.extend(spans.map(|beats| time..time + beats * STEPS_PER_QUARTER));
                time += bar.plan.steps;
            }
            hashes.extend(windows.iter().filter_map(|window| hash(during(&melody, window))));
        }
        hashes.sort();
        hashes.dedup();
        Self(hashes)
    }

    /// Whether a copy ends with a note at or after `since`. It may lie anywhere against the barlines.
    pub fn ends_in(&self, melody: &Melody, since: Steps) -> bool {
        let reach = SPANS[SPANS.len() - 1] * STEPS_PER_QUARTER;
        (melody.partition_point(|&(time, _)| time < since)..melody.len()).any(|last| {
            let first = melody.partition_point(|&(time, _)| time + reach <= melody[last].0);
            (first..=last)
                .filter_map(|first| hash(&melody[first..=last]))
                .any(|hash| self.0.binary_search(&hash).is_ok())
        })
    }
}

fn during<'a>(melody: &'a Melody, window: &Range<Steps>) -> &'a Melody {
    let index = |limit: Steps| melody.partition_point(|&(time, _)| time < limit);
    &melody[index(window.start)..index(window.end)]
}

/// Of the intervals and the rhythm, so that neither the key nor the place counts.
fn hash(notes: &Melody) -> Option<[u8; 4]> {
    if notes.len() < FEWEST_NOTES {
        return None;
    }
    let mut hasher = fnv::FnvHasher::default();
    for pair in notes.windows(2) {
        let [from, to] = [0, 1].map(|index| (pair[index].0 + SIXTEENTH / 2) / SIXTEENTH);
        hasher.write(&[(to - from) as u8, pair[1].1.wrapping_sub(pair[0].1)]);
    }
    Some(((hasher.finish() >> 24) as u32).to_le_bytes())
}
