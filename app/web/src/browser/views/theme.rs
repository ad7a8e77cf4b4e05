//! Light and dark. The system's choice holds until the user picks the other.

use cavatina_kit::storage;
use gloo_events::EventListener;
use leptos::prelude::*;

use super::widgets::{icon, toggle};

/// `start.js` reads it too.
const THEME: &str = "cavatina.theme";

#[derive(Clone, Copy)]
pub struct Theme {
    system_is_dark: RwSignal<bool>,
    chosen_dark: RwSignal<Option<bool>>,
}

impl Theme {
    pub fn new() -> Self {
        let system_is_dark = RwSignal::new(false);
        if let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") {
            system_is_dark.set(query.matches());
            EventListener::new(&query.clone(), "change", move |_| system_is_dark.set(query.matches()))
                .forget();
        }
        let chosen_dark = RwSignal::new(storage::load(THEME).map(|theme| theme == "dark"));
        Self { system_is_dark, chosen_dark }
    }

    pub fn is_dark(self) -> bool {
        self.chosen_dark.get().unwrap_or(self.system_is_dark.get())
    }

    pub fn switch(self) -> AnyView {
        let is_dark = Signal::derive(move || self.is_dark());
        toggle(icon("theme").into_any(), "Dark theme".into(), is_dark, move |dark| {
            let chosen = (dark != self.system_is_dark.get()).then_some(dark);
            let name = chosen.map(|dark| if dark { "dark" } else { "light" });
            storage::store(THEME, name);
            if let Some(root) = document().document_element() {
                _ = root.set_attribute("data-theme", name.unwrap_or_default());
            }
            self.chosen_dark.set(chosen);
        })
    }
}
