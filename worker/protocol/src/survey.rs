//! The messages of the worker that builds studies and reports. Each travels with a list of `Blob`s.

use cavatina_survey::{Design, report::Output};
use serde::{Deserialize, Serialize};

/// What a report comes as, in this order.
pub const OUTPUTS: [Output; 4] = [Output::Fragment, Output::Report, Output::Summary, Output::Ratings];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// From the design's uploads to a study file.
    Build { design: Box<Design>, entropy: [u8; 32] },
    /// From a study file to a zip archive of its static folder.
    Export,
    /// From the files with these names to [`OUTPUTS`].
    Report(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Progress(f32),
    /// Notices, or the cause of a failure.
    Finished(Result<Vec<String>, String>),
}
