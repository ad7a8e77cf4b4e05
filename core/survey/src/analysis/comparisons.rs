//! Tests between systems and between groups. Each kind of test on one scale is a family for Holm's correction.

use std::collections::BTreeMap;

use super::{
    Outcome,
    statistics::{self, Estimate, holm},
};
use crate::ratings::Rating;

/// With more systems than this, there are too many pairs to read, or to pass a correction.
pub const MOST_COMPARED: usize = 50;

/// Two systems, the one with the higher mean among the listeners who rated both first.
pub struct Pair {
    pub systems: [usize; 2],
    pub difference: Estimate,
    pub t_test: Option<f64>,
    pub wilcoxon_test: Option<f64>,
}

/// Two systems, the one that was chosen more often first.
pub struct Choice {
    pub systems: [usize; 2],
    pub wins: u64,
    pub trials: u64,
    pub binomial_test: f64,
}

/// Between the two groups, where there are just two.
pub struct GroupGap {
    pub system: usize,
    pub welch_test: f64,
}

pub fn pairs(outcomes: &[Outcome]) -> Vec<Pair> {
    let outcomes = if outcomes.len() <= MOST_COMPARED { outcomes } else { &[] };
    let pair = |first: &Outcome, second: &Outcome| {
        let differences = first.means.iter().filter_map(|&(listener, mean)| {
            let place = second.means.binary_search_by_key(&listener, |&(listener, _)| listener).ok()?;
            Some(mean - second.means[place].1)
        });
        let differences =
            Some(differences.collect::<Vec<f64>>()).filter(|differences| differences.len() >= 2)?;
        let difference = Estimate::of(&differences);
        Some(Pair {
            systems: if difference.mean < 0.0 {
                [second.system, first.system]
            } else {
                [first.system, second.system]
            },
            difference: Estimate { mean: difference.mean.abs(), ..difference },
            t_test: difference.t_test(),
            wilcoxon_test: statistics::wilcoxon_test(&differences),
        })
    };
    let later = |(index, first)| outcomes[index + 1..].iter().filter_map(move |second| pair(first, second));
    let mut pairs: Vec<Pair> = (0usize..).zip(outcomes).flat_map(later).collect();
    holm(pairs.iter_mut().filter_map(|pair| pair.t_test.as_mut()));
    holm(pairs.iter_mut().filter_map(|pair| pair.wilcoxon_test.as_mut()));
    pairs
}

/// Empty unless each listener gave each clip a 1 for one system and a 0 for another.
pub fn choices(rows: &mut [Rating]) -> Vec<Choice> {
    rows.sort_by_key(|row| (row.listener, row.clip, row.system));
    let mut counts: BTreeMap<[usize; 2], [u64; 2]> = BTreeMap::new();
    for trial in rows.chunk_by(|a, b| (a.listener, a.clip) == (b.listener, b.clip)) {
        match trial {
            [a, b] if a.system != b.system && [[1.0, 0.0], [0.0, 1.0]].contains(&[a.score, b.score]) => {
                counts.entry([a.system, b.system]).or_default()[b.score as usize] += 1;
            }
            _ => return Vec::new(),
        }
    }
    let choices = counts.into_iter().map(|([a, b], [for_a, for_b])| Choice {
        systems: if for_a < for_b { [b, a] } else { [a, b] },
        wins: for_a.max(for_b),
        trials: for_a + for_b,
        binomial_test: statistics::binomial_test(for_a, for_a + for_b),
    });
    let mut choices: Vec<Choice> = choices.collect();
    holm(choices.iter_mut().map(|choice| &mut choice.binomial_test));
    choices
}

pub fn group_gaps(outcomes: &[Outcome]) -> Vec<GroupGap> {
    let gaps =
        outcomes.iter().filter_map(|outcome| match outcome.by_group.values().collect::<Vec<_>>()[..] {
            [one, other] => Some(GroupGap { system: outcome.system, welch_test: one.welch_test(*other)? }),
            _ => None,
        });
    let mut gaps: Vec<GroupGap> = gaps.collect();
    holm(gaps.iter_mut().map(|gap| &mut gap.welch_test));
    gaps
}
