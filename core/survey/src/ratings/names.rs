//! The names in one column, in the order in which they first came.

use std::collections::HashMap;

use indexmap::IndexSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names(pub IndexSet<String>, Option<Spellings>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Spellings {
    /// By the name in lower case.
    places: HashMap<String, usize>,
    /// The first name that was taken for another, and the other's place.
    merged: Option<(String, usize)>,
}

impl Names {
    /// People type one name in several letter cases.
    pub(super) fn in_any_case() -> Self {
        Self(IndexSet::new(), Some(Spellings::default()))
    }

    pub(super) fn index(&mut self, name: &str) -> usize {
        let Self(names, spellings) = self;
        if let Some(place) = names.get_index_of(name) {
            return place;
        }
        if let Some(Spellings { places, merged }) = spellings {
            let place = *places.entry(name.to_lowercase()).or_insert(names.len());
            if place < names.len() {
                merged.get_or_insert_with(|| (name.into(), place));
                return place;
            }
        }
        names.insert_full(name.into()).0
    }

    pub(super) fn merged(&self) -> Option<String> {
        let (name, place) = self.1.as_ref()?.merged.as_ref()?;
        Some(format!(
            "names that differ only in letter case, such as '{}' and '{name}', are taken as one",
            self.0[*place]
        ))
    }
}
