//! The settings that the next song or rework is made with.

use cavatina_song::Brief;
use leptos::prelude::*;

use crate::draft::{Draft, Field, Mistake};

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub draft: RwSignal<Draft>,
    pub mistake: RwSignal<Option<Mistake>>,
    /// How many more takes than one a new song comes in.
    pub extra_takes: RwSignal<u32>,
    pub marks_faults: RwSignal<bool>,
}

impl Settings {
    pub fn pick(self, change: impl FnOnce(&mut Brief)) {
        self.draft.update(|draft| change(&mut draft.picked));
        self.mistake.set(None);
    }

    pub fn text(self, field: Field) -> String {
        self.draft.read().typed[field as usize].clone()
    }

    pub fn set_text(self, field: Field, text: String) {
        self.draft.update(|draft| draft.typed[field as usize] = text);
        self.mistake.set(None);
    }

    /// With a new seed unless one is typed. `None` shows the user the mistake.
    pub fn brief(self) -> Option<Brief> {
        let brief = self.draft.read().brief((js_sys::Math::random() * Brief::FRESH_SEEDS as f64) as u64);
        self.mistake.set(brief.as_ref().err().cloned());
        brief.ok()
    }
}
