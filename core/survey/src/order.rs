//! Each listener's trials. Listeners with consecutive numbers get orders that balance one another.
//!
//! Stored answers name their clips, so this may change without changing what they mean.

use std::ops::Range;

use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;

use crate::{ClipId, Method, Sheet};

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// In the order in which they are shown.
    pub clips: Vec<ClipId>,
    pub reference: Option<ClipId>,
    pub scales: Range<usize>,
}

/// A row of a Williams square. Over `length` rows each entry takes each place once; over twice as many it also
/// follows each other entry equally often.
fn williams(length: usize, row: u64) -> impl Iterator<Item = usize> {
    let (shift, is_reversed) = ((row % length as u64) as usize, row / length as u64 % 2 == 1);
    (0..length).map(move |place| {
        let place = if is_reversed { length - 1 - place } else { place };
        (shift + if place % 2 == 1 { place.div_ceil(2) } else { length - place / 2 }) % length
    })
}

impl Sheet {
    pub fn trials(&self, listener: u32) -> Vec<Trial> {
        let listener = u64::from(listener);
        let trials = self.items_of(listener).into_iter().flat_map(|item| self.trials_on(item, listener));
        let mut trials: Vec<Trial> = trials.collect();
        let count = trials.len();
        trials.shuffle(&mut self.random(2 * (listener / (2 * count as u64))));
        williams(count, listener).map(|index| trials[index].clone()).collect()
    }

    /// No listener has more trials than this.
    pub fn most_trials(&self) -> usize {
        (0..self.items.len()).map(|item| self.trials_on(item, 0).len()).sum()
    }

    /// Every trial that a listener could get on the piece that `clip` is a version of.
    pub(crate) fn trials_with(&self, clip: &ClipId) -> Vec<Trial> {
        let item = self.items.iter().position(|item| item.versions.contains(clip));
        item.map_or_else(Vec::new, |item| self.trials_on(item, 0))
    }

    /// The last trial's piece, so that as much as possible comes between its two hearings.
    pub fn practice(&self, listener: u32) -> Option<Trial> {
        let has_one = self.questions.practice || self.questions.method == Method::Mushra;
        let mut trial = self.trials(listener).pop().filter(|_| has_one)?;
        trial.clips.shuffle(&mut self.random(listener.into()));
        Some(trial)
    }

    fn random(&self, salt: u64) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(u64::from(self.seed).rotate_left(32) ^ salt)
    }

    /// Subsets are dealt from a shuffled deck, so that every piece is heard about equally often.
    fn items_of(&self, listener: u64) -> Vec<usize> {
        let mut deck: Vec<usize> = (0..self.items.len()).collect();
        let Some(count) = self.questions.subset.filter(|&count| count < deck.len()) else { return deck };
        let hands = deck.len().div_ceil(count) as u64;
        deck.shuffle(&mut self.random(2 * (listener / hands) + 1));
        deck.into_iter().cycle().skip((listener % hands) as usize * count).take(count).collect()
    }

    fn trials_on(&self, index: usize, listener: u64) -> Vec<Trial> {
        let (item, scales) = (&self.items[index], self.questions.scales.len());
        let trial = |clips: &[&ClipId], scales: Range<usize>| {
            let turned = |place| (place + index + scales.start) % clips.len();
            let order = williams(clips.len(), listener).map(turned);
            Trial {
                clips: order.map(|place| clips[place].clone()).collect(),
                reference: item.reference.clone(),
                scales,
            }
        };
        let versions: Vec<&ClipId> = item.versions.iter().collect();
        match self.questions.method {
            Method::Rating | Method::Score => versions.chunks(1).map(|clip| trial(clip, 0..scales)).collect(),
            Method::Preference => {
                let pairs =
                    (0..versions.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
                pairs.map(|pair| trial(&pair.map(|version| versions[version]), 0..scales)).collect()
            }
            Method::Ranking => vec![trial(&versions, 0..scales)],
            Method::Mushra => (0..scales).map(|scale| trial(&versions, scale..scale + 1)).collect(),
        }
    }
}
