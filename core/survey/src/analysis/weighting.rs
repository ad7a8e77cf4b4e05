//! Several scales as one score.
//!
//! "The role of musical feature extraction model MFE in multicultural music fusion innovation" names the entropy
//! weight method and gives no formulas. This is its usual form, with each scale taken from its least to its greatest.

use std::collections::BTreeMap;

use super::statistics::{entropy_weights, mean};

pub struct Weighting {
    /// One for each scale of the analysis.
    pub weights: Vec<f64>,
    /// The system and the clip of each version that has every scale, with its weighted score; best first.
    pub versions: Vec<([usize; 2], f64)>,
    /// The mean of those for each system; best first.
    pub systems: Vec<(usize, f64)>,
}

impl Weighting {
    /// `marks` holds, for each scale, the mean of each system and clip.
    pub fn of(marks: &[BTreeMap<[usize; 2], f64>]) -> Option<Self> {
        let [first, _, ..] = marks else { return None };
        let row =
            |version| marks.iter().map(|scale| scale.get(version).copied()).collect::<Option<Vec<f64>>>();
        let (names, rows): (Vec<[usize; 2]>, Vec<Vec<f64>>) =
            first.keys().filter_map(|version| Some((*version, row(version)?))).unzip();
        let weights = entropy_weights(&rows, marks.len());
        let scores =
            rows.iter().map(|row| row.iter().zip(&weights).map(|(mark, weight)| mark * weight).sum());
        let mut versions: Vec<([usize; 2], f64)> = names.into_iter().zip(scores).collect();
        let systems = versions.chunk_by(|a, b| a.0[0] == b.0[0]);
        let systems =
            systems.map(|run| (run[0].0[0], mean(&run.iter().map(|version| version.1).collect::<Vec<_>>())));
        let mut systems: Vec<(usize, f64)> = systems.collect();
        versions.sort_by(|a, b| b.1.total_cmp(&a.1));
        systems.sort_by(|a, b| b.1.total_cmp(&a.1));
        (!versions.is_empty()).then_some(Self { weights, versions, systems })
    }
}
