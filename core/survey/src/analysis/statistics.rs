//! Textbook statistics. Every test is two-sided, and every interval is of 95%.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

const Z: f64 = 1.959_963_984_540_054;
/// Up to this many differences, Wilcoxon's test counts every assignment of signs.
const MOST_EXACT: usize = 50;
/// Means of equal scores can differ by rounding, and must still tie.
const TIE: f64 = 1e-9;

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn squares(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub count: usize,
    pub mean: f64,
    /// Not a number for a single value.
    pub deviation: f64,
}

impl Estimate {
    pub fn of(values: &[f64]) -> Self {
        let count = values.len();
        Self { count, mean: mean(values), deviation: (squares(values) / (count as f64 - 1.0)).sqrt() }
    }

    fn squared_error(self) -> f64 {
        self.deviation.powi(2) / self.count as f64
    }

    /// Student's, and not clipped to the scale.
    pub fn interval(self) -> Option<[f64; 2]> {
        let quantile = match self.count as f64 - 1.0 {
            // The library's search loses digits up here, where one term of the series is exact to seven.
            freedom @ 10_000.0.. => Z + (Z.powi(3) + Z) / (4.0 * freedom),
            freedom => student(freedom)?.inverse_cdf(0.975),
        };
        let reach = quantile * self.squared_error().sqrt();
        Some([self.mean - reach, self.mean + reach])
    }

    /// The p-value of a t test that the mean is zero. Values that never vary give none.
    pub fn t_test(self) -> Option<f64> {
        t_test(self.mean, self.squared_error(), self.count as f64 - 1.0)
    }

    /// The same for Welch's test that two means are equal.
    pub fn welch_test(self, other: Self) -> Option<f64> {
        let squared_error = self.squared_error() + other.squared_error();
        let part = |side: Self| side.squared_error().powi(2) / (side.count as f64 - 1.0);
        t_test(self.mean - other.mean, squared_error, squared_error.powi(2) / (part(self) + part(other)))
    }

    /// Cohen's d of paired differences.
    pub fn effect(self) -> Option<f64> {
        (self.deviation > TIE).then_some(self.mean / self.deviation)
    }
}

fn student(freedom: f64) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, freedom).ok()
}

fn t_test(difference: f64, squared_error: f64, freedom: f64) -> Option<f64> {
    let error = Some(squared_error.sqrt()).filter(|&error| error > TIE)?;
    Some(2.0 * student(freedom)?.sf(difference.abs() / error))
}

/// The p-value of the signed-rank test. Zeros are dropped, and ties share their mean rank.
pub fn wilcoxon_test(differences: &[f64]) -> Option<f64> {
    let mut differences: Vec<f64> = differences.iter().copied().filter(|value| value.abs() > TIE).collect();
    differences.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    // Doubled, so that a mean rank is whole.
    let mut ranks: Vec<usize> = Vec::new();
    for tied in differences.chunk_by(|a, b| b.abs() - a.abs() <= TIE) {
        ranks.extend(vec![2 * ranks.len() + tied.len() + 1; tied.len()]);
    }
    let total = ranks.iter().copied().reduce(|a, b| a + b)?;
    let positive: usize =
        ranks.iter().zip(&differences).filter(|(_, value)| **value > 0.0).map(|(rank, _)| rank).sum();
    let smaller = positive.min(total - positive);
    let tail = if ranks.len() <= MOST_EXACT {
        let mut chances = vec![0.0; smaller + 1];
        chances[0] = 1.0;
        for rank in ranks {
            for sum in (0..=smaller).rev() {
                chances[sum] = (chances[sum] + sum.checked_sub(rank).map_or(0.0, |rest| chances[rest])) / 2.0;
            }
        }
        chances.iter().sum()
    } else {
        let deviation = ranks.iter().map(|&rank| (rank as f64).powi(2)).sum::<f64>().sqrt() / 2.0;
        Normal::standard().sf((total as f64 / 2.0 - smaller as f64) / deviation)
    };
    Some((2.0 * tail).min(1.0))
}

/// The exact p-value for even chances.
pub fn binomial_test(wins: u64, trials: u64) -> f64 {
    let even = Binomial::new(0.5, trials).expect("a half is a probability");
    (2.0 * even.cdf(wins.min(trials - wins))).min(1.0)
}

pub fn wilson_interval(wins: u64, trials: u64) -> [f64; 2] {
    let (wins, trials) = (wins as f64, trials as f64);
    let reach = Z * (wins * (trials - wins) / trials + Z * Z / 4.0).sqrt();
    [-reach, reach].map(|reach| (wins + Z * Z / 2.0 + reach) / (trials + Z * Z))
}

/// Holm's adjustment of one family of p-values.
pub fn holm<'a>(family: impl Iterator<Item = &'a mut f64>) {
    let mut family: Vec<&mut f64> = family.collect();
    family.sort_by(|a, b| a.total_cmp(b));
    let mut highest: f64 = 0.0;
    for (remaining, p) in (1..=family.len()).rev().zip(family) {
        highest = highest.max(*p * remaining as f64).min(1.0);
        *p = highest;
    }
}

/// The lower quartile, the median and the upper quartile, interpolated linearly. There is at least one value.
pub fn quartiles(values: &mut [f64]) -> [f64; 3] {
    values.sort_unstable_by(f64::total_cmp);
    [0.25, 0.5, 0.75].map(|share| {
        let place = share * (values.len() - 1) as f64;
        let [below, above] = [place.floor(), place.ceil()].map(|index| values[index as usize]);
        below + (above - below) * place.fract()
    })
}

/// Krippendorff's alpha for interval data. Each unit holds what different listeners gave one thing.
pub fn agreement<'a>(units: impl Iterator<Item = &'a [f64]>) -> Option<f64> {
    let units: Vec<&[f64]> = units.filter(|unit| unit.len() >= 2).collect();
    let within: f64 =
        units.iter().map(|unit| squares(unit) * unit.len() as f64 / (unit.len() - 1) as f64).sum();
    let all = units.concat();
    let overall = squares(&all) * all.len() as f64 / (all.len() as f64 - 1.0);
    (units.len() >= 2 && overall > TIE).then(|| 1.0 - within / overall)
}

/// A weight for each column, by the entropy of its values once they are scaled from its least to its greatest.
pub fn entropy_weights(rows: &[Vec<f64>], columns: usize) -> Vec<f64> {
    let information = |column: usize| {
        let least = rows.iter().map(|row| row[column]).fold(f64::INFINITY, f64::min);
        let heights = || rows.iter().map(|row| row[column] - least).filter(|&height| height > TIE);
        let total: f64 = heights().sum();
        let entropy: f64 = heights().map(|height| -height / total * (height / total).ln()).sum();
        if total > 0.0 { 1.0 - entropy / (rows.len() as f64).ln() } else { 0.0 }
    };
    let information: Vec<f64> = (0..columns).map(information).collect();
    let total: f64 = information.iter().sum();
    information.iter().map(|share| if total > 0.0 { share / total } else { 1.0 / columns as f64 }).collect()
}
