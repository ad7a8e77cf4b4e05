//! Which back end composes, why, and how hard the audio thread is working.

use cavatina_protocol::compute::Backend;
use leptos::prelude::*;

use crate::{
    browser::state::{Composer, Studio},
    choice::{self, Speeds},
    words,
};

pub fn view(studio: Studio) -> AnyView {
    let composer = studio.composer;
    let option = move |preference: Option<Backend>| {
        view! {
            <label>
                <input
                    type="radio"
                    name="back-end"
                    checked=preference.is_none()
                    on:change=move |_| composer.preference.set(preference)
                />
                {preference.map_or("Automatic", choice::name)}
            </label>
        }
    };
    // Refreshed with the clock, since a figure that changes in every frame cannot be read.
    let second = Memo::new(move |_| studio.playback.seconds.get() as u32);
    let audio = move || {
        second.get();
        let (load, dropouts) = untrack(|| studio.playback.status(|status| (status.load, status.dropouts)));
        format!("Audio load {:.0}% · Dropouts {dropouts}", load * 100.0)
    };
    view! {
        <section class="back-end card" aria-labelledby="back-end">
            <header>
                <h2 id="back-end">"Back end"</h2>
                <div class="segments" role="radiogroup" aria-labelledby="back-end">
                    {[None, Some(Backend::Simd), Some(Backend::WebGpu)].map(option)}
                </div>
            </header>
            <p class="in-use" role="status">{move || in_use(composer)}</p>
            <p class="speeds">
                {move || speeds(composer)} " "
                <button
                    type="button"
                    class="link"
                    hidden=move || composer.speeds.read().is_none()
                    aria-disabled=move || (!studio.can_measure()).to_string()
                    on:click=move |_| {
                        if studio.can_measure() {
                            composer.measure();
                        }
                    }
                >
                    "Measure again"
                </button>
            </p>
            <p class="audio">{audio}</p>
        </section>
    }
    .into_any()
}

fn in_use(composer: Composer) -> String {
    let next = composer.next_backend();
    match (composer.in_use.get(), composer.fallback_reason.get()) {
        (Some(used), Some(reason)) => format!("Using {}. {}", choice::name(used), words::sentence(&reason)),
        (Some(used), None) if used != next => {
            format!("Using {}. The next song will use {}.", choice::name(used), choice::name(next))
        }
        _ => format!("Using {}.", choice::name(next)),
    }
}

fn speeds(composer: Composer) -> String {
    match composer.speeds.get() {
        _ if composer.measuring.get() => "Measuring both back ends…".into(),
        None => "Both are timed after the first song.".into(),
        Some(Speeds { simd, webgpu: Ok(webgpu) }) => {
            format!("A note takes {simd:.2} ms on SIMD and {webgpu:.2} ms on WebGPU.")
        }
        Some(Speeds { simd, webgpu: Err(reason) }) => {
            format!("A note takes {simd:.2} ms on SIMD. {}", words::sentence(&reason))
        }
    }
}
