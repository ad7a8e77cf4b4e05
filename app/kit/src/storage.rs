//! What outlasts the page. A browser that forbids storage simply forgets it.

use leptos::prelude::window;

pub fn load(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

/// Returns whether the browser has kept it.
pub fn store(key: &str, value: Option<&str>) -> bool {
    let Ok(Some(storage)) = window().local_storage() else { return false };
    value.map_or_else(|| storage.remove_item(key), |value| storage.set_item(key, value)).is_ok()
}
