//! Listeners' blind answers, joined to the study's names.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;

use super::{Rater, Ratings};
use crate::{Answer, AnswerError, AnswerFile, Method, Response, Sheet, Study};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FileError {
    #[error("{0} is not an answer file, or is damaged")]
    Damaged(String),
    #[error("{0} comes from a later version of Cavatina")]
    Newer(String),
    #[error("{0} holds answers to another study, or to another build of this one")]
    OtherStudy(String),
    #[error("{0}: {1}")]
    Answer(String, AnswerError),
}

/// `files` are names and contents. Of several files from one listener, the fullest counts.
pub fn responses_of(sheet: &Sheet, files: &[(&str, &[u8])]) -> Result<Vec<Response>, FileError> {
    let mut responses: IndexMap<String, Response> = IndexMap::new();
    for &(name, bytes) in files {
        let AnswerFile { format, study, token, response } =
            serde_json::from_str(&cavatina_formats::table::text(bytes))
                .map_err(|_| FileError::Damaged(name.into()))?;
        if format > Sheet::FORMAT {
            return Err(FileError::Newer(name.into()));
        }
        if study != sheet.id {
            return Err(FileError::OtherStudy(name.into()));
        }
        for answer in response.answers.values() {
            sheet.check(answer).map_err(|error| FileError::Answer(name.into(), error))?;
        }
        if responses.get(&token).is_none_or(|known| known.answers.len() < response.answers.len()) {
            responses.insert(token, response);
        }
    }
    // Without a server, listeners draw their own numbers. Should two draw the same, they are still two.
    let mut taken = HashSet::new();
    for response in responses.values_mut() {
        while !taken.insert(response.number) {
            response.number = response.number.wrapping_add(1);
        }
    }
    Ok(responses.into_values().collect())
}

impl Ratings {
    /// The answers have passed [`Sheet::check`].
    pub fn of_study(study: &Study, responses: &[Response]) -> Self {
        let questions = &study.sheet.questions;
        let mut ratings = Self { questions: Some(questions.clone()), ..Self::default() };
        ratings.systems.0.extend(study.systems.iter().cloned());
        ratings.scales.0.extend(questions.scales.iter().cloned());
        for Response { number, listener: about, answers } in responses {
            // A trial counts once, whichever places in the order it was sent for.
            let mut answered = HashSet::new();
            let is_first = |answer: &&Answer| {
                answered.insert((answer.first_scale, answer.clips.iter().cloned().collect::<BTreeSet<_>>()))
            };
            let answers: Vec<&Answer> = answers.values().filter(is_first).collect();
            let listener = ratings.listener(&format!("L{}", u64::from(*number) + 1));
            ratings.raters[listener] = Rater {
                group: Some(ratings.groups.index(&about.group.to_string())),
                progress: Some([answers.len(), study.sheet.trials(*number).len()]),
                headphones: Some(about.headphones),
                left_out: None,
            };
            for answer in answers {
                let keys: Vec<_> = answer.clips.iter().map(|clip| &study.keys[clip]).collect();
                // A choice means something only with its alternative, so each pair is a clip of its own.
                let clip = match keys[..] {
                    [a, b] if questions.method == Method::Preference => {
                        format!(
                            "{}: {} or {}",
                            a.piece,
                            (&a.system).min(&b.system),
                            (&a.system).max(&b.system)
                        )
                    }
                    _ => keys[0].piece.clone(),
                };
                for (scale, scores) in questions.scales[answer.first_scale..].iter().zip(&answer.scores) {
                    for (key, &score) in keys.iter().zip(scores) {
                        ratings.add(listener, [&clip, &key.system, scale], score.into());
                    }
                }
            }
        }
        ratings
    }
}
