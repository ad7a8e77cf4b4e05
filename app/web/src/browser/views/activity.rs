//! Progress for every wait, and notices of what has gone wrong.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::{brief::COMPOSE_ID, widgets::icon_button};
use crate::browser::state::{Loading, Notice, Phase, Studio, Trouble};

/// What is awaited, and the share that is done.
type Wait = Option<(String, f32)>;
/// A button's text and what it does.
type Stop = Option<(&'static str, fn(Studio))>;

pub fn view(studio: Studio) -> AnyView {
    view! {
        <div class="activity">
            {wait(studio, composing, Some(("Cancel", Studio::cancel)))}
            {wait(studio, writing_takes, None)}
            {wait(studio, |studio| Some((format!("Opening {}", studio.opening.name.get()?), 0.0)), None)}
            {wait(studio, exporting, Some(("Stop", Studio::stop_export)))}
            {wait(studio, loading_composer, None)}
            {wait(studio, loading_instrument, None)}
        </div>
    }
    .into_any()
}

fn composing(studio: Studio) -> Wait {
    match studio.composer.phase.get() {
        Phase::Idle => None,
        Phase::Starting => Some(("Starting the song".into(), 0.0)),
        Phase::Writing { .. } => {
            let (written, bars) = (studio.bars_written(), studio.bars());
            // New text in every frame is unreadable, and costs a layout each time.
            let written = written - written % (bars / 100).max(1);
            Some((format!("Writing bar {} of {bars}", bars.min(written + 1)), written as f32 / bars as f32))
        }
    }
}

fn writing_takes(studio: Studio) -> Wait {
    let (done, awaited) = (studio.takes.list.read().len() as f32, studio.takes.awaited.get());
    (awaited > 0).then(|| ("Writing another take".into(), done / (done + awaited as f32)))
}

fn exporting(studio: Studio) -> Wait {
    studio.export_share().map(|share| ("Rendering the WAV file".into(), share))
}

fn loading_composer(studio: Studio) -> Wait {
    let Loading::Underway(share) = studio.composer.loading.get() else { return None };
    Some(("Loading the composer".into(), share))
}

fn loading_instrument(studio: Studio) -> Wait {
    let loading = studio.playback.loading.read();
    let needed = loading
        .first_key_value()
        .map(|(instrument, share)| (format!("Loading {}", instrument.name()), *share));
    needed.or_else(|| studio.playback.refining.get().map(|share| ("Loading the full piano".into(), share)))
}

fn wait(studio: Studio, read: fn(Studio) -> Wait, stop: Stop) -> AnyView {
    let wait = Memo::new(move |_| read(studio));
    let text = move || wait.get().map(|(text, _)| text);
    let button = stop.map(|(name, stop)| {
        let press = move |_| {
            stop(studio);
            focus_compose();
        };
        view! { <button type="button" class="quiet" on:click=press>{name}</button> }
    });
    view! {
        <div class="wait" hidden=move || wait.read().is_none()>
            <span aria-hidden="true">{text}</span>
            <progress aria-label=text value=move || wait.get().map(|(_, share)| share) />
            {button}
        </div>
    }
    .into_any()
}

/// Keeps a keyboard user's place when the button that they pressed goes away.
fn focus_compose() {
    if let Some(compose) = document().get_element_by_id(COMPOSE_ID).filter(|_| has_keyboard_focus()) {
        _ = compose.unchecked_ref::<HtmlElement>().focus();
    }
}

fn has_keyboard_focus() -> bool {
    document().query_selector(":focus-visible").is_ok_and(|found| found.is_some())
}

pub fn notices(studio: Studio) -> AnyView {
    let notice = move |Notice { trouble, text }| {
        let retry = move |_| {
            focus_compose();
            studio.retry(trouble);
        };
        view! {
            <div class="notice" class:remark=trouble == Trouble::Remark>
                <p>{text}</p>
                <button type="button" hidden=matches!(trouble, Trouble::Request | Trouble::Remark) on:click=retry>"Try again"</button>
                {icon_button("close", "Dismiss", move || studio.notices.clear(trouble))}
            </div>
        }
    };
    let all = Memo::new(move |_| studio.notices.all());
    let announcement = Memo::new(move |_| match studio.composer.phase.get() {
        Phase::Idle if studio.is_complete() => "The song is complete.",
        Phase::Idle => "",
        _ => "Writing the song.",
    });
    view! {
        <div class="notices" role="alert">{move || all.get().into_iter().map(notice).collect_view()}</div>
        <p class="spoken" role="status">{announcement}</p>
    }
    .into_any()
}
