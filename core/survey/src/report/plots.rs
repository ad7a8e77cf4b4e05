//! Plots that sit in a table's cells, so that they share its labels and fit any width.

use maud::{Markup, html};

use crate::analysis::{Scale, statistics::Estimate};

const BINS: usize = 10;

pub struct Axis {
    ends: [f64; 2],
    /// The lowest and the highest score that the scale seems to have.
    scale: [f64; 2],
    /// Whether each whole score gets a bar of its own.
    is_graded: bool,
}

impl Axis {
    pub fn of(scale: &Scale) -> Self {
        let scores = || scale.outcomes.iter().flat_map(|outcome| &outcome.scores).copied();
        let [least, most] = [scores().fold(f64::MAX, f64::min), scores().fold(f64::MIN, f64::max)];
        let usual = [[0.0, 1.0], [1.0, 5.0], [1.0, 7.0], [0.0, 10.0], [0.0, 100.0]];
        let is_ones = |[low, high]: [f64; 2]| high == 1.0 && least == 1.0 && low == 0.0;
        let scale =
            usual.into_iter().find(|&[low, high]| low <= least && most <= high && !is_ones([low, high]));
        let scale = scale.unwrap_or([least.floor(), most.ceil().max(least.floor() + 1.0)]);
        let is_graded = scale[1] - scale[0] <= BINS as f64 && scores().all(|score| score.fract() == 0.0);
        let margin = (scale[1] - scale[0]) * 0.06;
        Self { ends: [scale[0] - margin, scale[1] + margin], scale, is_graded }
    }

    fn x(&self, value: f64) -> String {
        format!("{:.1}%", (100.0 * (value - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 100.0))
    }

    fn ticks(&self) -> Vec<f64> {
        let [low, high] = self.scale;
        let steps = if high - low == 6.0 {
            6
        } else if (high - low) % 5.0 == 0.0 {
            5
        } else {
            4
        };
        (0..=steps).map(|step| low + (high - low) * f64::from(step) / f64::from(steps)).collect()
    }

    pub fn labels(&self) -> Markup {
        html! {
            svg.axis aria-hidden="true" {
                @for tick in self.ticks() { text x=(self.x(tick)) y="12" { (tick) } }
            }
        }
    }

    /// A dot for each mean and a line for its interval. The numbers pick the colours.
    pub fn intervals(&self, estimates: &[(usize, Estimate)]) -> Markup {
        html! {
            svg.intervals height=(14 + 12 * estimates.len()) aria-hidden="true" {
                @for tick in self.ticks() { line.grid x1=(self.x(tick)) x2=(self.x(tick)) y2="100%" {} }
                @for (row, (colour, estimate)) in estimates.iter().enumerate() {
                    @let y = 13 + 12 * row;
                    g class={ "series-" (colour % 5) } {
                        @if let Some([low, high]) = estimate.interval() {
                            line x1=(self.x(low)) x2=(self.x(high)) y1=(y) y2=(y) {}
                        }
                        circle cx=(self.x(estimate.mean)) cy=(y) r="4" {}
                    }
                }
            }
        }
    }

    pub fn histogram(&self, scores: &[f64]) -> Markup {
        let [low, high] = self.scale;
        let bins = if self.is_graded { (high - low) as usize + 1 } else { BINS };
        let width = if self.is_graded { 1.0 } else { (high - low) / BINS as f64 };
        let mut counts = vec![0usize; bins];
        scores.iter().for_each(|score| counts[(((score - low) / width) as usize).min(bins - 1)] += 1);
        let tallest = counts.iter().copied().fold(1, usize::max);
        let label = |bin: usize| {
            let from = low + width * bin as f64;
            let span =
                if self.is_graded { from.to_string() } else { format!("{from:.1} to {:.1}", from + width) };
            format!("{span}: {}", counts[bin])
        };
        html! {
            svg.histogram viewBox={ "0 0 " (10 * bins) " 25" } preserveAspectRatio="none" role="img"
                aria-label=((0..bins).map(label).collect::<Vec<_>>().join(", ")) {
                @for (bin, count) in counts.iter().enumerate() {
                    @let height = 1 + 24 * count / tallest;
                    rect.empty[*count == 0] x=(10 * bin) y=(25 - height) width="9" height=(height) { title { (label(bin)) } }
                }
            }
        }
    }
}

/// `share` is from 0 to 1.
pub fn bar(share: f64) -> Markup {
    html! { svg.bar aria-hidden="true" { rect width=(format!("{:.1}%", 100.0 * share)) height="100%" rx="2" {} } }
}
