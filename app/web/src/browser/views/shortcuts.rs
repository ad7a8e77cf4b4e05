//! Keys that work anywhere on the page.

use leptos::{ev, prelude::*};
use web_sys::Element;

use crate::browser::state::Studio;

/// Elements for which the space bar already means something.
const TAKES_SPACE: &str = "button, select, dialog, dialog *, input:not([type=range])";

pub fn listen(studio: Studio) {
    // Someone who clicks Compose and then presses the space bar wants to pause, not to lose the song.
    let focus_came_from_a_click = StoredValue::new(false);
    window_event_listener(ev::click, move |event| {
        let on_button =
            event_target::<Element>(&event).closest("main button").is_ok_and(|found| found.is_some());
        focus_came_from_a_click.set_value(on_button && event.detail() > 0);
    });
    window_event_listener(ev::focusin, move |_| focus_came_from_a_click.set_value(false));

    let space_is_ours = move |event: &ev::KeyboardEvent| {
        let taken = event_target::<Element>(event).matches(TAKES_SPACE).unwrap_or(false);
        event.key() == " " && (!taken || focus_came_from_a_click.get_value())
    };
    window_event_listener(ev::keydown, move |event| {
        if space_is_ours(&event) {
            event.prevent_default();
            if !event.repeat() {
                studio.toggle_playback();
            }
        }
    });
    window_event_listener(ev::keyup, move |event| {
        if space_is_ours(&event) {
            event.prevent_default();
        }
    });
}
