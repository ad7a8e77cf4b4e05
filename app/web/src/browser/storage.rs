//! Preferences that outlast the page. A browser that forbids storage simply forgets them.

use leptos::prelude::window;

pub const THEME: &str = "cavatina.theme";
pub const SPEEDS: &str = "cavatina.speeds";

pub fn load(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

pub fn store(key: &str, value: Option<&str>) {
    if let Ok(Some(storage)) = window().local_storage() {
        _ = value.map_or_else(|| storage.remove_item(key), |value| storage.set_item(key, value));
    }
}
