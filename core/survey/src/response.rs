//! What a listener sends, or saves as a file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{ClipId, Method, Sheet, Trial};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Group {
    Lay,
    Professional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Headphones {
    Passed,
    Failed,
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listener {
    pub group: Group,
    pub headphones: Headphones,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub clips: Vec<ClipId>,
    pub first_scale: usize,
    /// For each scale of the trial, a score for each clip. Higher is better.
    pub scores: Vec<Vec<u8>>,
}

/// A sheet as a server gives it. A static folder's has neither of the other fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    #[serde(flatten)]
    pub sheet: Sheet,
    /// Differs when a study has been deleted and published again, so that its old answers are not sent back.
    #[serde(default)]
    pub publication: i64,
    #[serde(default)]
    pub is_closed: bool,
}

/// The server's reply to a listener who joins, or comes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub number: u32,
    pub answered: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    /// Decides the listener's trials.
    pub number: u32,
    pub listener: Listener,
    /// By trial, from 0.
    pub answers: BTreeMap<usize, Answer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnswerFile {
    pub format: u32,
    /// The sheet's id.
    pub study: String,
    /// Random, so that two copies of one file count once.
    pub token: String,
    pub response: Response,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum AnswerError {
    #[error("the answer is not for the clips and the scales of any trial")]
    OtherTrial,
    #[error("the scores do not fit the method, {}", .0.title())]
    Scores(Method),
}

impl Trial {
    pub fn answer(&self, scores: Vec<Vec<u8>>) -> Answer {
        Answer { clips: self.clips.clone(), first_scale: self.scales.start, scores }
    }
}

impl Method {
    /// Whether these are a trial's scores on one scale.
    pub fn allows(self, scores: &[u8]) -> bool {
        let is_each_of =
            |first: usize| (first..first + scores.len()).all(|rank| scores.contains(&(rank as u8)));
        match self {
            Self::Rating => scores.iter().all(|score| (1..=5).contains(score)),
            Self::Preference => is_each_of(0),
            Self::Ranking => is_each_of(1),
            Self::Score | Self::Mushra => scores.iter().all(|&score| score <= 100),
        }
    }
}

impl Sheet {
    /// Any trial of the study will do, so that an answer stays good when a backup has lost its listener's number.
    pub fn check(&self, answer: &Answer) -> Result<(), AnswerError> {
        let Answer { clips, first_scale, scores } = answer;
        let is_answered = |trial: &Trial| {
            trial.clips.len() == clips.len()
                && trial.clips.iter().all(|clip| clips.contains(clip))
                && (trial.scales.start, trial.scales.len()) == (*first_scale, scores.len())
        };
        if !clips.first().is_some_and(|clip| self.trials_with(clip).iter().any(is_answered)) {
            return Err(AnswerError::OtherTrial);
        }
        let method = self.questions.method;
        let fits = scores.iter().all(|scores| scores.len() == clips.len() && method.allows(scores));
        fits.then_some(()).ok_or(AnswerError::Scores(method))
    }
}
