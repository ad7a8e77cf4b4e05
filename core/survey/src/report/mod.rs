//! The report as HTML, with no script and nothing to fetch. Every name goes through `maud`, which escapes it.

mod plots;
mod scale;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use strum::{Display, EnumString};

use crate::analysis::{Analysis, Weighting};

const STYLE: &str = include_str!("report.css");
/// Longer tables are cut; the CSV files hold everything.
const MOST_ROWS: usize = 500;
const SIGNIFICANT: f64 = 0.05;

/// The files that results come as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
pub enum Output {
    /// The report without its title, for a page to hold.
    #[strum(to_string = "fragment.html")]
    Fragment,
    #[strum(to_string = "report.html")]
    Report,
    #[strum(to_string = "summary.csv")]
    Summary,
    #[strum(to_string = "ratings.csv")]
    Ratings,
}

impl Output {
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Fragment | Self::Report => "text/html; charset=utf-8",
            Self::Summary | Self::Ratings => "text/csv; charset=utf-8",
        }
    }

    /// `title` serves where the ratings come from no study.
    pub fn of(self, analysis: &Analysis, title: &str) -> Vec<u8> {
        match self {
            Self::Fragment => fragment(analysis).into_bytes(),
            Self::Report => document(analysis, title).into_bytes(),
            Self::Summary => analysis.summary_csv(),
            Self::Ratings => analysis.ratings_csv(),
        }
    }
}

fn document(analysis: &Analysis, title: &str) -> String {
    let title = analysis.ratings.questions.as_ref().map_or(title, |questions| &questions.title);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
            }
            body.alone { h1 { (title) } (PreEscaped(fragment(analysis))) }
        }
    };
    page.into_string()
}

fn fragment(analysis: &Analysis) -> String {
    let ratings = analysis.ratings;
    let report = html! {
        style { (PreEscaped(STYLE)) }
        div.report {
            (overview(analysis))
            @for scale in &analysis.scales { (scale::section(ratings, scale)) }
            @if let Some(weighting) = &analysis.weighting { (combined(analysis, weighting)) }
            @if !ratings.raters.is_empty() { (listeners(analysis)) }
            @if !analysis.scales.is_empty() { (methods(analysis)) }
        }
    };
    report.into_string()
}

fn figure(value: f64) -> String {
    format!("{value:.2}").replace("-0.00", "0.00").replace('-', "−")
}

fn interval(ends: Option<[f64; 2]>) -> String {
    ends.map_or("–".into(), |ends| ends.map(figure).join(" to "))
}

fn p_value(p: Option<f64>) -> Markup {
    let text = p.map_or("–".into(), |p| if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") });
    html! { td { @if p.is_some_and(|p| p <= SIGNIFICANT) { b { (text) } } @else { (text) } } }
}

fn table(label: &str, head: Markup, rows: impl Iterator<Item = Markup>) -> Markup {
    html! {
        div.scrolls tabindex="0" role="group" aria-label=(label) {
            table { thead { tr { (head) } } tbody { @for row in rows { tr { (row) } } } }
        }
    }
}

fn unlisted(rows: usize) -> Markup {
    html! { @if rows > MOST_ROWS { p { (rows - MOST_ROWS) " more are not listed." } } }
}

fn overview(Analysis { ratings, screening, scales, .. }: &Analysis) -> Markup {
    let unfinished =
        ratings.raters.iter().filter(|rater| rater.progress.is_some_and(|[done, all]| done < all));
    let facts = [
        ("Listeners", Some(ratings.raters.len())),
        ("Incomplete", ratings.questions.as_ref().map(|_| unfinished.count())),
        ("Left out", Some(screening.reasons.iter().flatten().count())),
        ("Clips", Some(ratings.clips.0.len())),
        ("Systems", Some(ratings.systems.0.len())),
        ("Ratings", Some(ratings.rows.len())),
    ];
    html! {
        dl { @for (name, count) in facts { @if let Some(count) = count { div { dt { (name) } dd { (count) } } } } }
        @if let Some(questions) = &ratings.questions { p { (questions.method.description()) } }
        @for notice in &ratings.notices { p { "Note: " (notice) "." } }
        @if ratings.rows.is_empty() { p { "Nobody has answered yet." } }
        @else if scales.is_empty() { p { "Everyone who has answered is left out, so there are no results." } }
    }
}

fn combined(Analysis { ratings, scales, .. }: &Analysis, weighting: &Weighting) -> Markup {
    let weights = scales.iter().zip(&weighting.weights).map(|(scale, weight)| {
        html! { th scope="row" { (ratings.scales.0[scale.scale]) } td.plot { (plots::bar(*weight)) } td { (format!("{weight:.4}")) } }
    });
    let systems = weighting.systems.iter().take(MOST_ROWS).map(|&(system, score)| {
        html! { th scope="row" { (ratings.systems.0[system]) } td { b { (figure(score)) } } }
    });
    let versions = weighting.versions.iter().take(MOST_ROWS).map(|&([system, clip], score)| {
        html! { th scope="row" { (ratings.systems.0[system]) span.soft { ", " (ratings.clips.0[clip]) } } td { (figure(score)) } }
    });
    html! {
        section {
            h2 { "Entropy weights" }
            p {
                "A scale weighs more the less evenly it marks the clips. Its means are first scaled from the least "
                "to the greatest (the min-max variant), and the weights then apply to the marks as they were given."
            }
            (table("Weights", html! { th { "Scale" } th.plot {} th { "Weight" } }, weights))
            (table("Weighted scores", html! { th { "System" } th { "Weighted score" } }, systems))
            @if weighting.versions.len() > weighting.systems.len() {
                details {
                    summary { "Each clip" }
                    (table("Each clip", html! { th { "Clip" } th { "Weighted score" } }, versions))
                    (unlisted(weighting.versions.len()))
                }
            }
        }
    }
}

fn listeners(Analysis { ratings, screening, .. }: &Analysis) -> Markup {
    let name = |listener: usize| html! { th scope="row" { (ratings.listeners.0[listener]) } };
    let reasons = screening.reasons.iter().enumerate();
    let left_out: Vec<_> =
        reasons.filter_map(|(listener, reason)| Some((listener, reason.as_ref()?))).collect();
    let reasons = left_out
        .iter()
        .take(MOST_ROWS)
        .map(|&(listener, reason)| html! { (name(listener)) td.words { (reason) } });
    let all = ratings.raters.iter().enumerate().take(MOST_ROWS).map(|(listener, rater)| {
        html! {
            (name(listener))
            td { @if let Some(group) = rater.group { (ratings.groups.0[group]) } }
            td { @if let Some(outcome) = rater.headphones { (outcome) } }
            td { @if let Some([done, all]) = rater.progress { (done) " of " (all) @if done < all { b { ", incomplete" } } } }
        }
    });
    html! {
        section {
            h2 { "Screening" }
            @if left_out.is_empty() { p { "Nobody is left out." } }
            @else { (table("Left out", html! { th { "Left out" } th.words { "Why" } }, reasons)) (unlisted(left_out.len())) }
            @if screening.has_hidden_reference {
                p {
                    "A listener is left out who puts the hidden reference below 90, or the 7 kHz anchor above 90, in "
                    "more than 15% of trials. A trial in which more than 25% of listeners put that anchor above 90 "
                    "does not count. This is modelled on ITU-R BS.1534."
                }
            }
            @if ratings.questions.is_some() {
                h3 { "Listeners" }
                p { "The answers of a listener who has not finished are counted." }
                (table("Listeners", html! { th { "Listener" } th { "Group" } th { "Headphone check" } th { "Trials" } }, all))
                (unlisted(ratings.raters.len()))
            }
        }
    }
}

fn methods(Analysis { scales, .. }: &Analysis) -> Markup {
    html! {
        section {
            h2 { "Method" }
            p {
                "Each listener's scores are averaged first. Intervals are Student's t over those means, and are not "
                "clipped to the scale. Medians, quartiles and distributions are of the single scores. Groups show "
                "their mean, its interval and their number of listeners."
            }
            p {
                "Systems are compared on the listeners who rated both; the effect size is Cohen's d of the "
                "differences. Tests are two-sided. Every p is adjusted by Holm's method within its column, and is "
                "bold at 0.05 or less. A dash means too few listeners, or no variation."
            }
            @if scales.iter().any(|scale| !scale.choices.is_empty()) {
                p {
                    "Choices have Wilson intervals and an exact binomial test, which take every choice as "
                    "independent. Where listeners chose several times each, the paired differences are the safer test."
                }
            }
        }
    }
}
