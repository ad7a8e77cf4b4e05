//! The figures of a report. A listener's scores are averaged first, so that the listener is the unit of every test.

mod comparisons;
mod screening;
pub mod statistics;
mod weighting;

use std::collections::BTreeMap;

use cavatina_formats::table;
pub use comparisons::{Choice, GroupGap, MOST_COMPARED, Pair};
pub use screening::Screening;
use statistics::{Estimate, mean};
pub use weighting::Weighting;

use crate::ratings::{Rating, Ratings};

/// One system on one scale.
pub struct Outcome {
    pub system: usize,
    /// Over the listeners' means.
    pub estimate: Estimate,
    /// Every single score, sorted.
    pub scores: Vec<f64>,
    pub quartiles: [f64; 3],
    pub by_group: BTreeMap<usize, Estimate>,
    /// Each listener and their mean, in the order of the listeners.
    means: Vec<(usize, f64)>,
}

pub struct Scale {
    pub scale: usize,
    pub outcomes: Vec<Outcome>,
    pub pairs: Vec<Pair>,
    /// Only where every score is a choice between two systems.
    pub choices: Vec<Choice>,
    pub group_gaps: Vec<GroupGap>,
    pub agreement: Option<f64>,
}

pub struct Analysis<'a> {
    pub ratings: &'a Ratings,
    pub screening: Screening,
    pub scales: Vec<Scale>,
    pub weighting: Option<Weighting>,
}

/// The mean score of each run of `rows` that has one listener.
fn listeners_means(rows: &[Rating]) -> Vec<(usize, f64)> {
    let runs = rows.chunk_by(|a, b| a.listener == b.listener);
    runs.map(|run| (run[0].listener, run.iter().map(|row| row.score).sum::<f64>() / run.len() as f64))
        .collect()
}

fn values(means: &[(usize, f64)]) -> Vec<f64> {
    means.iter().map(|&(_, mean)| mean).collect()
}

impl<'a> Analysis<'a> {
    pub fn of(ratings: &'a Ratings) -> Self {
        let screening = Screening::of(ratings);
        let mut rows = ratings.rows.clone();
        rows.retain(|row| screening.reasons[row.listener].is_none());
        rows.sort_by_key(|row| row.scale);
        let (mut scales, mut marks) = (Vec::new(), Vec::new());
        for rows in rows.chunk_by_mut(|a, b| a.scale == b.scale) {
            rows.sort_by_key(|row| (row.system, row.listener));
            let outcomes: Vec<_> =
                rows.chunk_by(|a, b| a.system == b.system).map(|rows| Outcome::of(ratings, rows)).collect();
            rows.sort_by_key(|row| (row.system, row.clip, row.listener));
            let versions = rows.chunk_by(|a, b| (a.system, a.clip) == (b.system, b.clip));
            let versions: Vec<_> = versions
                .map(|rows| ([rows[0].system, rows[0].clip], values(&listeners_means(rows))))
                .collect();
            marks.push(versions.iter().map(|(version, scores)| (*version, mean(scores))).collect());
            scales.push(Scale {
                scale: rows[0].scale,
                agreement: statistics::agreement(versions.iter().map(|(_, scores)| scores.as_slice())),
                pairs: comparisons::pairs(&outcomes),
                group_gaps: comparisons::group_gaps(&outcomes),
                choices: comparisons::choices(rows),
                outcomes,
            });
        }
        let is_scored = scales.iter().all(|scale| scale.choices.is_empty());
        Self { ratings, screening, weighting: Weighting::of(&marks).filter(|_| is_scored), scales }
    }

    /// One row for each system and scale.
    pub fn summary_csv(&self) -> Vec<u8> {
        let outcomes =
            self.scales.iter().flat_map(|scale| scale.outcomes.iter().map(|outcome| (outcome, scale.scale)));
        let mut outcomes: Vec<_> = outcomes.collect();
        outcomes.sort_by_key(|(outcome, _)| outcome.system);
        let rows = outcomes.into_iter().map(|(Outcome { system, estimate, .. }, scale)| {
            let figure = |value: f64| format!("{value:.6}");
            let [low, high] = estimate.interval().map(|ends| ends.map(figure)).unwrap_or_default();
            let [system, scale] = [&self.ratings.systems.0[*system], &self.ratings.scales.0[scale]]
                .map(|name| table::as_text(name));
            [system, scale, estimate.count.to_string(), figure(estimate.mean), low, high]
        });
        table::write(&["system", "scale", "listeners", "mean", "low", "high"], rows)
    }

    pub fn ratings_csv(&self) -> Vec<u8> {
        self.ratings.to_csv(|listener| self.screening.reasons[listener].as_deref())
    }
}

impl Outcome {
    /// `rows` are in the order of their listeners.
    fn of(ratings: &Ratings, rows: &[Rating]) -> Self {
        let (means, mut scores) =
            (listeners_means(rows), rows.iter().map(|row| row.score).collect::<Vec<_>>());
        let mut groups: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (group, mean) in
            means.iter().filter_map(|&(listener, mean)| Some((ratings.raters[listener].group?, mean)))
        {
            groups.entry(group).or_default().push(mean);
        }
        Self {
            system: rows[0].system,
            estimate: Estimate::of(&values(&means)),
            quartiles: statistics::quartiles(&mut scores),
            scores,
            by_group: groups.into_iter().map(|(group, means)| (group, Estimate::of(&means))).collect(),
            means,
        }
    }
}
