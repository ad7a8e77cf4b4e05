//! The controls of a deck.

use cavatina_kit::icon;
use cavatina_survey::{ClipId, Sheet};
use futures_util::future::abortable;
use leptos::{prelude::*, task::spawn_local};

use crate::{
    deck::{self, Deck},
    place::persist,
    session::Session,
};

/// Loads `clips` into the deck, and shows how that goes. Those `to_come` then go into the browser's cache.
pub fn load(session: Session, deck: Deck, clips: Vec<ClipId>, to_come: Vec<ClipId>) -> AnyView {
    let words = RwSignal::new("Loading…".to_owned());
    let (loading, handle) = abortable(async move {
        let place = session.place.get_value();
        let waiting = |_: &_| words.set("The sound cannot be fetched. Trying again…".into());
        match persist(async || deck::decode(&place, &clips).await, waiting).await {
            Ok(buffers) => deck.load(buffers),
            Err(failure) => return words.set(format!("{}.", failure.text)),
        }
        for clip in to_come {
            if let Ok(response) = place.get(&Sheet::clip_path(&clip)).await {
                _ = response.binary().await;
            }
        }
    });
    spawn_local(async move { _ = loading.await });
    on_cleanup(move || handle.abort());
    view! {
        <p class="hint" role="status" hidden=move || deck.is_loaded()>{words}</p>
        <p class="trouble" role="alert" hidden=move || !deck.is_blocked.get()>"The browser is holding the sound back. Pause, and press Play again."</p>
    }.into_any()
}

/// `name` is empty where there is only one clip.
pub fn button(deck: Deck, clip: usize, name: &str, is_heard: impl Fn() -> bool + Send + 'static) -> AnyView {
    let name = StoredValue::new(name.to_owned());
    let verb = move || if deck.plays(clip) { "Pause" } else { "Play" };
    let label = move || format!("{} {}", verb(), name.read_value()).trim_end().to_owned();
    view! {
        <button
            type="button"
            class="play"
            class:sounding=move || deck.plays(clip)
            class:heard=is_heard
            aria-label=label
            disabled=move || !deck.is_loaded()
            on:click=move |_| deck.toggle(clip)
        >
            {move || icon(if deck.plays(clip) { "pause" } else { "play" })}
            {move || if name.read_value().is_empty() { label() } else { name.get_value() }}
        </button>
    }
    .into_any()
}

pub fn timeline(deck: Deck) -> AnyView {
    let length = move || deck.seconds(deck.current.get().unwrap_or(0));
    let clock = |seconds: f64| format!("{}:{:02}", seconds as u32 / 60, seconds as u32 % 60);
    let reading = Memo::new(move |_| format!("{} / {}", clock(deck.position.get()), clock(length().round())));
    view! {
        <div class="timeline">
            <input
                type="range"
                aria-label="Position"
                aria-valuetext=reading
                max=length
                step="any"
                prop:value=move || deck.position.get()
                on:input:target=move |event| deck.seek(event.target().value_as_number())
            />
            <span class="reading" aria-hidden="true">{reading}</span>
            <label class="option">
                <input type="checkbox" on:change:target=move |event| deck.set_looping(event.target().checked()) />
                "Loop"
            </label>
        </div>
    }
    .into_any()
}
