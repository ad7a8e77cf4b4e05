//! webMUSHRA's `mushra.csv`, `bs1116.csv`, `paired_comparison.csv`, `lss.csv` and `lms.csv`.
//!
//! Its rows start with the listener's questionnaire, which may hold a name or an address. Listeners are numbered
//! here, so that neither reaches a report.

use std::collections::HashMap;

use csv::StringRecord;

use super::{
    Names,
    read::{Column, Header, Problem, Reader},
};

const SCALE: &str = "quality";

enum Page {
    /// A stimulus, and a score for each scale.
    Scores(Column, Vec<(String, usize)>),
    /// The reference and the other stimulus, and a score for each.
    Bs1116([Column; 4]),
    /// The same two, and whether the listener picked the reference.
    Paired([Column; 3]),
}

pub(super) struct Sessions {
    page: Page,
    trial: Column,
    uuid: Option<usize>,
    sessions: Names,
    /// How often each questionnaire has come with each trial and stimulus.
    times: HashMap<[String; 3], usize>,
}

impl Sessions {
    pub fn new(header: &Header) -> Result<Self, Problem> {
        let has = |name| header.column(name).is_ok();
        let page = if has("choice_answer") {
            let [a, b, c] =
                ["choice_reference", "choice_non_reference", "choice_answer"].map(|name| header.column(name));
            Page::Paired([a?, b?, c?])
        } else if has("rating_reference") {
            let names = [
                "rating_reference",
                "rating_non_reference",
                "rating_reference_score",
                "rating_non_reference_score",
            ];
            let [a, b, c, d] = names.map(|name| header.column(name));
            Page::Bs1116([a?, b?, c?, d?])
        } else if has("stimuli") {
            let scales = header.0.iter().zip(0..).filter_map(|(heading, place)| {
                match heading.strip_prefix("stimuli_rating")? {
                    "" => Some((SCALE.to_owned(), place)),
                    number => Some((format!("scale {number}"), place)),
                }
            });
            Page::Scores(header.column("stimuli")?, scales.collect())
        } else {
            Page::Scores(
                header.column("rating_stimulus")?,
                vec![(SCALE.into(), header.column("rating_score")?.place)],
            )
        };
        let (trial, uuid) = (header.column("trial_id")?, header.optional("session_uuid")?);
        Ok(Self { page, trial, uuid, sessions: Names::default(), times: HashMap::new() })
    }

    /// Returns the row's listener.
    pub fn add(&mut self, row: &StringRecord, reader: &mut Reader) -> Result<usize, Problem> {
        let clip = self.trial.name_in(row)?;
        let (Page::Scores(stimulus, _) | Page::Bs1116([_, stimulus, ..]) | Page::Paired([_, stimulus, _])) =
            self.page;
        let stimulus = stimulus.name_in(row)?;
        let number = self.session(row, clip, stimulus) + 1;
        let listener = reader.ratings.listener(&format!("L{number}"));
        let pair = |reference: &Column, scores: [Option<&str>; 2], reader: &mut Reader| {
            let clip = format!("{clip}: {stimulus}");
            reader.add(listener, [&clip, reference.name_in(row)?, SCALE], scores[0])?;
            reader.add(listener, [&clip, stimulus, SCALE], scores[1])
        };
        match &self.page {
            Page::Scores(_, scales) => scales.iter().try_for_each(|(scale, place)| {
                reader.add(listener, [clip, stimulus, scale], row.get(*place))
            }),
            Page::Bs1116([reference, _, own, other]) => {
                pair(reference, [row.get(own.place), row.get(other.place)], reader)
            }
            Page::Paired([reference, _, answer]) => match answer.name_in(row)?.to_lowercase().as_str() {
                "correct" => pair(reference, [Some("1"), Some("0")], reader),
                "incorrect" => pair(reference, [Some("0"), Some("1")], reader),
                "undecided" | "unknown" => reader.add(listener, [clip, stimulus, SCALE], Some("")),
                other => Err(Problem::NotAScore(other.into())),
            },
        }?;
        Ok(listener)
    }

    /// Older files name no session. There, each rating of a stimulus under one questionnaire is another listener's.
    fn session(&mut self, row: &StringRecord, trial: &str, stimulus: &str) -> usize {
        if let Some(uuid) = self.uuid.and_then(|place| row.get(place)).filter(|uuid| !uuid.is_empty()) {
            return self.sessions.index(uuid);
        }
        let questionnaire = row.iter().take(self.trial.place).collect::<Vec<_>>().join("\n");
        let times = self.times.entry([&questionnaire, trial, stimulus].map(str::to_owned)).or_default();
        *times += 1;
        self.sessions.index(&format!("{questionnaire}\n{times}"))
    }

    pub fn has_guessed(&self) -> bool {
        !self.times.is_empty()
    }
}
