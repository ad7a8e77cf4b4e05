//! Captioned controls for the composer's settings.

use std::ops::RangeInclusive;

use leptos::prelude::*;

use super::widgets::{Slider, icon, toggle};
use crate::{browser::state::Settings, draft::Field};

fn id(label: &str) -> String {
    label.to_lowercase().replace(' ', "-")
}

fn invalid(settings: Settings, field: Field) -> impl Fn() -> String {
    move || settings.mistake.read().as_ref().is_some_and(|mistake| mistake.field == Some(field)).to_string()
}

fn captioned(label: &str, control: AnyView) -> AnyView {
    view! { <div class=format!("field {}", id(label))><label for=id(label)>{label.to_owned()}</label> {control}</div> }.into_any()
}

/// `chosen` is the option that is selected at first.
pub fn list<T: Copy + 'static>(
    label: &str,
    options: Vec<(T, String)>,
    chosen: usize,
    pick: impl Fn(T) + 'static,
) -> AnyView {
    let (values, names): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    captioned(label, select(id(label), names, chosen, Box::new(move |index| pick(values[index]))))
}

fn select(id: String, names: Vec<String>, chosen: usize, pick: Box<dyn Fn(usize)>) -> AnyView {
    let options = names
        .into_iter()
        .enumerate()
        .map(|(index, name)| view! { <option selected=index == chosen>{name}</option> });
    view! { <select id=id on:change:target=move |event| pick(event.target().selected_index() as usize)>{options.collect_view()}</select> }
        .into_any()
}

pub fn number(settings: Settings, field: Field, label: &str, range: RangeInclusive<f32>) -> AnyView {
    let input = view! {
        <input
            id=id(label)
            type="number"
            min=*range.start()
            max=*range.end()
            placeholder="Auto"
            aria-invalid=invalid(settings, field)
            on:input:target=move |event| {
                // A number field reports text that it cannot read as empty, which would mean "Auto".
                let input = event.target();
                settings.set_text(field, if input.validity().bad_input() { "?".into() } else { input.value() });
            }
        />
    };
    captioned(label, input.into_any())
}

/// A button that fills a field with what the present song has, or empties it.
pub struct Pin {
    pub label: &'static str,
    pub is_possible: Signal<bool>,
    pub text: Box<dyn Fn() -> String>,
}

pub fn text(
    settings: Settings,
    field: Field,
    label: &str,
    placeholder: &'static str,
    pin: Option<Pin>,
) -> AnyView {
    let kept = Signal::derive(move || !settings.text(field).trim().is_empty());
    let pin = pin.map(|Pin { label, is_possible, text }| {
        let keep = move |keep: bool| settings.set_text(field, if keep { text() } else { String::new() });
        toggle(icon("pin").into_any(), label.into(), kept, keep)
            .attr("disabled", move || !kept.get() && !is_possible.get())
    });
    let input = view! {
        <input
            id=id(label)
            inputmode=(field == Field::Seed).then_some("numeric")
            autocapitalize="off"
            spellcheck="false"
            placeholder=placeholder
            aria-invalid=invalid(settings, field)
            prop:value=move || settings.text(field)
            on:input:target=move |event| settings.set_text(field, event.target().value())
        />
        {pin}
    };
    captioned(label, input.into_any())
}

/// A slider in percent for a setting in which 1 is 100%.
pub fn dial(label: &str, hint: &str, most: f32, home: f32, set: impl Fn(f32) + Copy + 'static) -> AnyView {
    let percent = RwSignal::new(home * 100.0);
    let slider = Slider {
        label: label.to_owned().into(),
        range: 0.0..=most * 100.0,
        step: 5.0 * most,
        home: home * 100.0,
        value: percent.into(),
        text: Signal::derive(move || format!("{}%", percent.get())),
    };
    let slide = move |value: f32| {
        percent.set(value);
        set(value / 100.0);
    };
    view! {
        <div class=format!("field dial {}", id(label)) title=hint.to_owned()>
            <span aria-hidden="true">{label.to_owned()}</span>
            {slider.view(slide)}
        </div>
    }
    .into_any()
}
