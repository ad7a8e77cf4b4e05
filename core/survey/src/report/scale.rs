//! A report's section on one scale.

use maud::{Markup, html};

use super::{MOST_ROWS, figure, interval, p_value, plots::Axis, table, unlisted};
use crate::{
    analysis::{Choice, MOST_COMPARED, Pair, Scale, statistics},
    ratings::Ratings,
};

pub fn section(ratings: &Ratings, scale: &Scale) -> Markup {
    let axis = Axis::of(scale);
    html! {
        section {
            h2 { (ratings.scales.0[scale.scale]) }
            (means(ratings, scale, &axis))
            p {
                "Agreement between listeners: "
                @match scale.agreement {
                    Some(alpha) => { "Krippendorff's α is " (figure(alpha)) ", where 1 is full agreement and 0 is chance." }
                    None => "it takes two clips that two listeners each have rated, and scores that differ.",
                }
            }
            @if !scale.choices.is_empty() { h3 { "Choices" } (choices(ratings, &scale.choices)) }
            @if !scale.pairs.is_empty() { h3 { "Paired differences" } (pairs(ratings, &scale.pairs)) }
            @if scale.outcomes.len() > MOST_COMPARED { p { "Pairs are tested for up to " (MOST_COMPARED) " systems." } }
            @if ratings.groups.0.len() > 1 { h3 { "Groups" } (groups(ratings, scale, &axis)) }
        }
    }
}

fn means(ratings: &Ratings, scale: &Scale, axis: &Axis) -> Markup {
    let mut outcomes: Vec<_> = scale.outcomes.iter().collect();
    outcomes.sort_by(|a, b| b.estimate.mean.total_cmp(&a.estimate.mean));
    let head = html! {
        th { "System" } th.plot { (axis.labels()) } th { "Mean" } th { "95% interval" } th { "Listeners" }
        th { "Distribution" } th { "Median (quartiles)" }
    };
    let rows = outcomes.iter().take(MOST_ROWS).map(|outcome| {
        let [lower, median, upper] = outcome.quartiles.map(|value| (value * 100.0).round() / 100.0);
        html! {
            th scope="row" { (ratings.systems.0[outcome.system]) }
            td.plot { (axis.intervals(&[(0, outcome.estimate)])) }
            td { b { (figure(outcome.estimate.mean)) } }
            td { (interval(outcome.estimate.interval())) }
            td { (outcome.estimate.count) }
            td { (axis.histogram(&outcome.scores)) }
            td { (median) " (" (lower) " to " (upper) ")" }
        }
    });
    html! { (table("Means", head, rows)) (unlisted(outcomes.len())) }
}

fn both(ratings: &Ratings, [first, second]: [usize; 2]) -> Markup {
    html! { th scope="row" { (ratings.systems.0[first]) span.soft { " over " } (ratings.systems.0[second]) } }
}

fn pairs(ratings: &Ratings, pairs: &[Pair]) -> Markup {
    const SHOWN_AT_FIRST: usize = 15;
    let mut pairs: Vec<_> = pairs.iter().collect();
    pairs.sort_by(|a, b| a.t_test.unwrap_or(1.0).total_cmp(&b.t_test.unwrap_or(1.0)));
    let head = html! {
        th { "Systems" } th { "Difference" } th { "95% interval" } th { "Listeners" } th { "Effect size" }
        th { "p, t test" } th { "p, Wilcoxon" }
    };
    let rows = pairs.iter().take(MOST_ROWS).map(|pair| {
        html! {
            (both(ratings, pair.systems))
            td { (figure(pair.difference.mean)) }
            td { (interval(pair.difference.interval())) }
            td { (pair.difference.count) }
            td { (pair.difference.effect().map_or("–".into(), figure)) }
            (p_value(pair.t_test))
            (p_value(pair.wilcoxon_test))
        }
    });
    let table = table("Paired differences", head, rows);
    html! { @if pairs.len() > SHOWN_AT_FIRST { details { summary { (pairs.len()) " pairs" } (table) (unlisted(pairs.len())) } } @else { (table) } }
}

fn choices(ratings: &Ratings, choices: &[Choice]) -> Markup {
    let head =
        html! { th { "Systems" } th { "Chosen" } th { "Share" } th { "95% interval" } th { "p, binomial" } };
    let rows = choices.iter().take(MOST_ROWS).map(|&Choice { systems, wins, trials, binomial_test }| {
        html! {
            (both(ratings, systems))
            td { (wins) " of " (trials) }
            td { b { (figure(wins as f64 / trials as f64)) } }
            td { (interval(Some(statistics::wilson_interval(wins, trials)))) }
            (p_value(Some(binomial_test)))
        }
    });
    html! { (table("Choices", head, rows)) (unlisted(choices.len())) }
}

fn groups(ratings: &Ratings, scale: &Scale, axis: &Axis) -> Markup {
    let groups = &ratings.groups.0;
    let head = html! {
        th { "System" } th.plot { (axis.labels()) }
        @for (index, group) in groups.iter().enumerate() { th { span class={ "key series-" (index % 5) } {} (group) } }
        @if groups.len() == 2 { th { "p, Welch" } }
    };
    let rows = scale.outcomes.iter().take(MOST_ROWS).map(|outcome| {
        let estimates: Vec<_> =
            outcome.by_group.iter().map(|(&group, &estimate)| (group, estimate)).collect();
        let gap = scale.group_gaps.iter().find(|gap| gap.system == outcome.system);
        html! {
            th scope="row" { (ratings.systems.0[outcome.system]) }
            td.plot { (axis.intervals(&estimates)) }
            @for group in 0..groups.len() {
                td {
                    @if let Some(estimate) = outcome.by_group.get(&group) {
                        b { (figure(estimate.mean)) }
                        span.soft { " (" (interval(estimate.interval())) "; " (estimate.count) ")" }
                    }
                }
            }
            @if groups.len() == 2 { (p_value(gap.map(|gap| gap.welch_test))) }
        }
    });
    table("Groups", head, rows)
}
