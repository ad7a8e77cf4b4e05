//! What a study may ask, and of how many clips.

use std::collections::HashSet;

use crate::{Design, Method, Questions};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum DesignError {
    #[error("the study needs a title")]
    NoTitle,
    #[error("{what} may have up to {most} characters")]
    TooLong { what: &'static str, most: usize },
    #[error("name 1 to {} scales, each once", Design::MOST_SCALES)]
    Scales,
    #[error("there are no clips; add audio files, or songs from the studio")]
    NoClips,
    #[error("there are {0} clips, and a study takes up to {most}", most = Design::MOST_CLIPS)]
    TooManyClips(usize),
    #[error("an excerpt lasts 1 to {most} seconds, not {0}", most = Design::MOST_SECONDS)]
    Seconds(u32),
    #[error("'{piece}' has {found} version(s), and this method takes {least} to {most}")]
    Versions { piece: String, found: usize, least: usize, most: usize },
    #[error("each listener can get 1 to {pieces} pieces, not {subset}")]
    Subset { subset: usize, pieces: usize },
    #[error("each listener would get {0} trials, and {most} is the most; give each a subset of the pieces", most = Design::MOST_TRIALS)]
    TooManyTrials(usize),
    #[error("{0} needs the name of its piece and of its system")]
    Unnamed(String),
    #[error("two clips are the '{system}' version of '{piece}'; rename one")]
    Twice { piece: String, system: String },
    #[error("'{piece}' has no version from the reference, '{system}'")]
    NoReference { piece: String, system: String },
    #[error("MUSHRA needs a reference; name one of {0} as it")]
    WhichReference(String),
    #[error("the study is damaged")]
    Damaged,
}

pub fn within(what: &'static str, most: usize, text: &str) -> Result<(), DesignError> {
    (text.chars().count() <= most).then_some(()).ok_or(DesignError::TooLong { what, most })
}

impl Questions {
    /// `pieces` holds each one's name and its number of versions.
    pub(crate) fn check(&self, pieces: &[(&str, usize)]) -> Result<(), DesignError> {
        let Self { title, introduction, method, scales, subset, .. } = self;
        if title.trim().is_empty() {
            return Err(DesignError::NoTitle);
        }
        within("the title", 200, title).and(within("the introduction", 20_000, introduction))?;
        scales.iter().try_for_each(|scale| within("a scale's name", 200, scale))?;
        let distinct: HashSet<&str> =
            scales.iter().map(|scale| scale.trim()).filter(|scale| !scale.is_empty()).collect();
        if distinct.len() != scales.len() || !(1..=Design::MOST_SCALES).contains(&scales.len()) {
            return Err(DesignError::Scales);
        }
        match pieces.iter().map(|&(_, versions)| versions).sum() {
            0 => return Err(DesignError::NoClips),
            clips if clips > Design::MOST_CLIPS => return Err(DesignError::TooManyClips(clips)),
            _ => {}
        }
        let (least, most) = match method {
            Method::Rating | Method::Score => (1, Design::MOST_CLIPS),
            Method::Preference | Method::Ranking => (2, Design::MOST_VERSIONS),
            Method::Mushra => (4, Design::MOST_VERSIONS),
        };
        if let Some(&(piece, found)) = pieces.iter().find(|(_, found)| !(least..=most).contains(found)) {
            // MUSHRA's anchors are not the organiser's to count.
            let [found, least, most] = [found, least, most]
                .map(|count| if *method == Method::Mushra { count.saturating_sub(2) } else { count });
            return Err(DesignError::Versions { piece: piece.into(), found, least, most });
        }
        let subset = subset.unwrap_or(pieces.len());
        if !(1..=pieces.len()).contains(&subset) {
            return Err(DesignError::Subset { subset, pieces: pieces.len() });
        }
        let trials = pieces.iter().map(|&(_, versions)| match method {
            Method::Rating | Method::Score => versions,
            Method::Preference => versions * (versions - 1) / 2,
            Method::Ranking => 1,
            Method::Mushra => scales.len(),
        });
        let trials = trials.sum::<usize>() * subset / pieces.len();
        (trials <= Design::MOST_TRIALS).then_some(()).ok_or(DesignError::TooManyTrials(trials))
    }
}
