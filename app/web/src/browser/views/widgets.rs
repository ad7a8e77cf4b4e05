//! Controls that several views share.

use std::ops::RangeInclusive;

pub use cavatina_kit::icon;
use leptos::{html::Dialog, prelude::*};

pub fn icon_button(name: &'static str, label: &'static str, press: impl Fn() + 'static) -> AnyView {
    view! {
        <button type="button" class="tool" aria-label=label title=label on:click=move |_| press()>
            {icon(name)}
        </button>
    }
    .into_any()
}

/// A button called `name`, and the dialog that it opens.
pub fn dialog(
    name: &'static str,
    title: &'static str,
    on_open: impl Fn() + 'static,
    body: AnyView,
) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let open = move |_| {
        on_open();
        _ = dialog.get().map(|dialog| dialog.show_modal());
    };
    view! {
        <button type="button" class="quiet" on:click=open>{name}</button>
        <dialog node_ref=dialog aria-label=title closedby="any">
            <header>
                <h2>{title}</h2>
                {icon_button("close", "Close", move || _ = dialog.get().map(|dialog| dialog.close()))}
            </header>
            {body}
        </dialog>
    }
    .into_any()
}

/// A button that stays down. `face` is what it shows, and `label` its name.
pub fn toggle(face: AnyView, label: String, down: Signal<bool>, set: impl Fn(bool) + 'static) -> AnyView {
    view! {
        <button
            type="button"
            class="tool"
            aria-label=label.clone()
            title=label
            aria-pressed=move || down.get().to_string()
            on:click=move |_| set(!down.get())
        >
            {face}
        </button>
    }
    .into_any()
}

pub struct Slider {
    pub label: Signal<String>,
    pub range: RangeInclusive<f32>,
    pub step: f32,
    /// Where a double click puts it.
    pub home: f32,
    pub value: Signal<f32>,
    /// The value in words, shown beside the slider.
    pub text: Signal<String>,
}

impl Slider {
    pub fn view(self, set: impl Fn(f32) + Copy + 'static) -> AnyView {
        let Self { label, range, step, home, value, text } = self;
        view! {
            <input
                type="range"
                aria-label=label
                aria-valuetext=text
                min=*range.start()
                max=*range.end()
                step=step
                prop:value=move || value.get()
                on:input:target=move |event| set(event.target().value_as_number() as f32)
                on:dblclick=move |_| set(home)
            />
            <span class="reading" aria-hidden="true">{text}</span>
        }
        .into_any()
    }
}
