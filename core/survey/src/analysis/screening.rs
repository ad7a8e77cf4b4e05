//! Who is left out of the results, and why.

use std::collections::HashMap;

use crate::{
    Headphones, Method,
    ratings::{Rating, Ratings},
};

/// The post-screening of ITU-R BS.1534-3.
const HIGH: f64 = 90.0;
const MOST_PERCENT_MISSED: usize = 15;
const MOST_PERCENT_FOOLED: usize = 25;
/// Names, without their spaces and signs.
const REFERENCES: [&str; 4] = ["hiddenreference", "hiddenref", "reference", "ref"];
const MID_ANCHORS: [&str; 4] = ["anchor7khz", "anchor70", "anchor7k", "midanchor"];
/// A table in which no score is above this is not on MUSHRA's scale, whatever its systems are called.
const TOP_OF_OTHER_SCALES: f64 = 10.0;

pub struct Screening {
    pub has_hidden_reference: bool,
    /// For each listener, the reason if they are left out.
    pub reasons: Vec<Option<String>>,
}

impl Screening {
    pub fn of(ratings: &Ratings) -> Self {
        if ratings.is_screened {
            let reasons = ratings.raters.iter().map(|rater| rater.left_out.clone()).collect();
            return Self { has_hidden_reference: false, reasons };
        }
        let needs_headphones = ratings.questions.as_ref().is_some_and(|questions| questions.needs_headphones);
        let reasons =
            ratings.raters.iter().map(|rater| match rater.headphones.filter(|_| needs_headphones)? {
                Headphones::Passed => None,
                outcome => Some(format!("{outcome} the headphone check")),
            });
        let mut screening = Self { has_hidden_reference: false, reasons: reasons.collect() };

        let mut is_out_of_100 = vec![false; ratings.scales.0.len()];
        for row in &ratings.rows {
            is_out_of_100[row.scale] |= match &ratings.questions {
                Some(questions) => questions.method == Method::Mushra,
                None => row.score > TOP_OF_OTHER_SCALES,
            };
        }
        let rows_of = |names: &[&str]| -> Vec<&Rating> {
            let plain = |system: &String| system.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            let system = names
                .iter()
                .find_map(|name| ratings.systems.0.iter().position(|system| plain(system) == *name));
            ratings.rows.iter().filter(|row| Some(row.system) == system && is_out_of_100[row.scale]).collect()
        };
        let (references, mut anchors) = (rows_of(&REFERENCES), rows_of(&MID_ANCHORS));
        if references.is_empty() {
            return screening;
        }
        screening.has_hidden_reference = true;
        screening.leave_out(&references, |score| score < HIGH, "put the hidden reference below 90");

        let mut fooled: HashMap<[usize; 2], [usize; 2]> = HashMap::new();
        for row in &anchors {
            let [high, all] = fooled.entry([row.clip, row.scale]).or_default();
            (*high, *all) = (*high + usize::from(row.score > HIGH), *all + 1);
        }
        anchors.retain(|row| {
            let [high, all] = fooled[&[row.clip, row.scale]];
            100 * high <= MOST_PERCENT_FOOLED * all
        });
        screening.leave_out(&anchors, |score| score > HIGH, "put the 7 kHz anchor above 90");
        screening
    }

    fn leave_out(&mut self, rows: &[&Rating], is_miss: impl Fn(f64) -> bool, what: &str) {
        let mut counts = vec![[0, 0]; self.reasons.len()];
        for row in rows {
            counts[row.listener][0] += usize::from(is_miss(row.score));
            counts[row.listener][1] += 1;
        }
        for (reason, [missed, all]) in self.reasons.iter_mut().zip(counts) {
            if 100 * missed > MOST_PERCENT_MISSED * all {
                reason.get_or_insert_with(|| format!("{what} in {missed} of {all} trials"));
            }
        }
    }
}
