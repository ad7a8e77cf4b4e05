//! Ratings from whichever files an organiser brings.

use cavatina_survey::ratings::{self, FileError, Ratings, ReadError};

use super::{Package, PackageError};

#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    #[error("cannot read {0}: {1}")]
    Table(String, ReadError),
    #[error("cannot read {0}: {1}")]
    Study(String, PackageError),
    #[error(transparent)]
    Answers(#[from] FileError),
    #[error("answer files name no systems; add the .study file that the test was made from")]
    NoStudy,
    #[error("give one table of ratings, or one .study file with its answer files")]
    Several,
}

/// `files` are names and contents: one table, or a study file and its listeners' answer files.
pub fn ratings_of(files: &[(&str, &[u8])]) -> Result<Ratings, ResultsError> {
    let is_study = |&(name, bytes): &(&str, &[u8])| {
        Package::is_one(bytes) || name.ends_with(&format!(".{}", super::EXTENSION))
    };
    let (studies, others): (Vec<_>, Vec<_>) = files.iter().copied().partition(is_study);
    match (&studies[..], &others[..]) {
        ([(name, bytes)], answers) => {
            let study =
                Package::read(bytes).map_err(|cause| ResultsError::Study((*name).into(), cause))?.study;
            Ok(Ratings::of_study(&study, &ratings::responses_of(&study.sheet, answers)?))
        }
        ([], others) if others.iter().any(|(_, bytes)| bytes.starts_with(b"{")) => Err(ResultsError::NoStudy),
        ([], [(name, bytes)]) => {
            ratings::read(bytes).map_err(|cause| ResultsError::Table((*name).into(), cause))
        }
        _ => Err(ResultsError::Several),
    }
}
