//! A built study, as its organiser holds it.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{ClipId, DesignError, Method, Sheet};

/// The address of the study that a server makes for itself, which is also the default one.
pub const AUDITION: &str = "audition";

/// What a clip really is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub piece: String,
    pub system: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    pub sheet: Sheet,
    pub keys: BTreeMap<ClipId, Key>,
    /// In the order in which they are reported.
    pub systems: Vec<String>,
    /// The system that MUSHRA's references and anchors are made from.
    pub reference: Option<String>,
}

/// A study on a server, for its organiser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub address: String,
    pub title: String,
    pub method: Method,
    pub is_open: bool,
    pub listeners: u32,
    pub answers: u32,
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Study {
    pub fn summary(&self) -> String {
        const MOST_NAMED: usize = 12;
        let systems = match self.systems.len() {
            ..=MOST_NAMED => self.systems.join(", "),
            count => counted(count, "system"),
        };
        let (pieces, trials) =
            (counted(self.sheet.items.len(), "piece"), counted(self.sheet.trials(0).len(), "trial"));
        let against = self.reference.as_ref().map(|system| format!(", against {system}")).unwrap_or_default();
        format!("{pieces} from {systems}{against}; {trials} for each listener")
    }

    /// Holds a study that was read from a file to what a built one is like.
    pub fn check(&self) -> Result<(), DesignError> {
        let Self { sheet, keys, .. } = self;
        let mut seen = HashSet::new();
        let is_name =
            |id: &String| (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_whole = sheet.clips().chain([&sheet.id]).all(|id| is_name(id) && seen.insert(id))
            && sheet.items.iter().flat_map(|item| &item.versions).all(|clip| keys.contains_key(clip));
        if !is_whole {
            return Err(DesignError::Damaged);
        }
        let piece = |versions: &[ClipId]| versions.first().map_or("", |clip| keys[clip].piece.as_str());
        let pieces: Vec<_> =
            sheet.items.iter().map(|item| (piece(&item.versions), item.versions.len())).collect();
        sheet.questions.check(&pieces)
    }
}
