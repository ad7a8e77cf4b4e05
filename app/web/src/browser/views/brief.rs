//! The Compose button and its settings.

use std::ops::RangeInclusive;

use cavatina_song::{Brief, Key};
use leptos::{ev::SubmitEvent, prelude::*};

use super::widgets::{Slider, icon, toggle};
use crate::{
    browser::state::Studio,
    draft::{Draft, Field, Mistake},
    words,
};

pub const COMPOSE_ID: &str = "compose";

#[derive(Clone, Copy, Default)]
struct Form {
    draft: RwSignal<Draft>,
    mistake: RwSignal<Option<Mistake>>,
}

impl Form {
    fn change(self, change: impl FnOnce(&mut Draft)) {
        self.draft.update(change);
        self.mistake.set(None);
    }

    fn invalid(self, field: Field) -> impl Fn() -> String {
        move || self.mistake.read().as_ref().is_some_and(|mistake| mistake.field == field).to_string()
    }
}

pub fn view(studio: Studio) -> AnyView {
    let form = Form::default();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        match form.draft.get().brief((js_sys::Math::random() * Brief::FRESH_SEEDS as f64) as u64) {
            Ok(brief) => studio.compose(brief),
            Err(mistake) => form.mistake.set(Some(mistake)),
        }
    };
    let bars = *Brief::BARS.start() as f32..=*Brief::BARS.end() as f32;
    view! {
        <form class="brief card" aria-label="New song" novalidate autocomplete="off" on:submit=submit>
            <button id=COMPOSE_ID class="primary">{icon("compose")} "Compose"</button>
            {number(form, Field::Bars, "Bars", "", bars, |draft| &mut draft.bars)}
            {key(form)}
            {number(form, Field::Tempo, "Tempo", "Auto", Brief::TEMPO, |draft| &mut draft.tempo)}
            {adventurousness(form)}
            {seed(form, studio)}
            <p class="mistake" role="alert">{move || form.mistake.get().map(|mistake| mistake.message)}</p>
        </form>
    }
    .into_any()
}

fn number(
    form: Form,
    field: Field,
    label: &'static str,
    placeholder: &'static str,
    range: RangeInclusive<f32>,
    text_of: fn(&mut Draft) -> &mut String,
) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input
                type="number"
                min=*range.start()
                max=*range.end()
                placeholder=placeholder
                value=text_of(&mut Draft::default()).clone()
                aria-invalid=form.invalid(field)
                on:input:target=move |event| {
                    // A number field reports text that it cannot read as empty, which would mean "Auto".
                    let input = event.target();
                    let text = if input.validity().bad_input() { "?".into() } else { input.value() };
                    form.change(|draft| *text_of(draft) = text);
                }
            />
        </label>
    }
    .into_any()
}

fn key(form: Form) -> AnyView {
    let option =
        |key: Key| view! { <option value=key.to_string()>{words::engraved(&key.to_string())}</option> };
    view! {
        <div class="field">
            <label for="key">"Key"</label>
            <select id="key" on:change:target=move |event| form.change(|draft| draft.key = event.target().value().parse().ok())>
                <option value="">"Auto"</option>
                {Key::all().map(option).collect_view()}
            </select>
        </div>
    }
    .into_any()
}

fn adventurousness(form: Form) -> AnyView {
    let percent = Signal::derive(move || (form.draft.read().adventurousness * 100.0).round());
    let slider = Slider {
        label: "Adventurousness".into(),
        range: 0.0..=100.0,
        step: 5.0,
        home: Brief::default().adventurousness * 100.0,
        value: percent,
        text: Signal::derive(move || format!("{}%", percent.get())),
    };
    view! {
        <div class="field dial adventurousness">
            <span aria-hidden="true">"Adventurousness"</span>
            {slider.view(move |percent| form.change(|draft| draft.adventurousness = percent / 100.0))}
        </div>
    }
    .into_any()
}

fn seed(form: Form, studio: Studio) -> AnyView {
    let kept = Signal::derive(move || !form.draft.read().seed.trim().is_empty());
    let keep = move |keep: bool| {
        let seed = studio.composer.brief.get().filter(|_| keep).map(|brief| brief.seed.to_string());
        form.change(|draft| draft.seed = seed.unwrap_or_default());
    };
    view! {
        <div class="field seed">
            <label for="seed">"Seed"</label>
            <input
                id="seed"
                inputmode="numeric"
                placeholder="New each time"
                aria-invalid=form.invalid(Field::Seed)
                prop:value=move || form.draft.read().seed.clone()
                on:input:target=move |event| form.change(|draft| draft.seed = event.target().value())
            />
            {toggle(icon("pin").into_any(), "Keep this seed".into(), kept, keep)
                .attr("disabled", move || !kept.get() && studio.composer.brief.read().is_none())}
        </div>
    }
    .into_any()
}
