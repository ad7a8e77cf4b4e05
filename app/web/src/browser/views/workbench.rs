//! Redo, continue, accompany and open, and the takes that they give.

use cavatina_song::{Part, VariantArray};
use leptos::{html::Input, prelude::*};

use super::{brief::or_none, fields::list, widgets::icon};
use crate::browser::state::Studio;

pub fn view(studio: Studio) -> AnyView {
    let part = RwSignal::new(None::<Part>);
    let parts = move || part.get().into_iter().collect();
    let waiting = Memo::new(move |_| !studio.is_complete());
    let chooser = NodeRef::<Input>::new();
    let button = |name: &'static str, hint: &'static str, press: Box<dyn Fn()>| {
        view! { <button type="button" title=hint disabled=waiting on:click=move |_| press()>{name}</button> }
    };
    view! {
        <div class="workbench">
            <div class="field chosen-bars">
                <label for="chosen-bars">"Bars to redo"</label>
                <input
                    id="chosen-bars"
                    placeholder="All"
                    title="Such as 9-12. Or drag along the top of the piano roll"
                    autocomplete="off"
                    prop:value=move || studio.selection.get()
                    on:input:target=move |event| studio.selection.set(event.target().value())
                />
            </div>
            {list("Part", or_none("All", Part::VARIANTS), 0, move |chosen| part.set(chosen))}
            {button("Redo", "Write those bars of that part again", Box::new(move || studio.redo(parts())))}
            {button("Continue", "Add 32 bars, or what the Bars or Form field says", Box::new(move || studio.go_on(parts())))}
            {button("Accompany", "Keep the melody, and write new chords and parts", Box::new(move || studio.accompany()))}
            <button
                type="button"
                class="quiet open-file"
                on:click=move |_| _ = chooser.get().map(|chooser| chooser.click())
            >
                {icon("open")} "Open MIDI"
            </button>
            <input
                type="file"
                hidden
                accept=".mid,.midi,.kar,.rmi,audio/midi"
                node_ref=chooser
                on:change:target=move |event| {
                    let file = event.target().files().and_then(|files| files.get(0));
                    file.into_iter().for_each(|file| studio.open_file(file.into()));
                    // So that the same file can be chosen again.
                    event.target().set_value("");
                }
            />
        </div>
        {takes(studio)}
    }
    .into_any()
}

fn takes(studio: Studio) -> AnyView {
    let takes = studio.takes;
    let names =
        Memo::new(move |_| takes.list.read().iter().map(|take| take.name()).enumerate().collect::<Vec<_>>());
    let option = move |(index, name): (usize, String)| {
        view! {
            <label>
                <input type="radio" name="take" prop:checked=move || takes.heard.get() == index on:click=move |_| studio.audition(index) />
                {name}
            </label>
        }
    };
    let is_offered = move || studio.is_complete() && names.read().len() + takes.awaited.get() as usize > 1;
    view! {
        <div class="takes-offered" hidden=move || !is_offered()>
            <div class="segments" role="radiogroup" aria-label="Takes to audition">
                <For each=move || names.get() key=Clone::clone children=option />
            </div>
            <button type="button" on:click=move |_| studio.keep_take()>"Keep this take"</button>
        </div>
    }
    .into_any()
}
