//! Each part's instrument, level, mute and solo.

use cavatina_song::{Decibels, Edit, Instrument};
use leptos::prelude::*;

use super::{
    part_colour, parts,
    widgets::{Slider, toggle},
};
use crate::{browser::state::Studio, words};

pub fn view(studio: Studio) -> AnyView {
    view! { <section class="mixer" aria-label="Parts">{parts(studio, move |track, name| strip(studio, track, name))}</section> }
        .into_any()
}

fn strip(studio: Studio, track: usize, name: String) -> AnyView {
    let source = studio.source(track);
    let level = Slider {
        label: format!("{name} level").into(),
        range: -40.0..=12.0,
        step: 1.0,
        home: 0.0,
        value: Signal::derive(move || source.get().level.0),
        text: Signal::derive(move || words::level(source.get().level)),
    };
    let muted = Signal::derive(move || source.get().muted);
    let solo = Signal::derive(move || source.get().solo);
    view! {
        <div class="strip card" style=format!("--part:{}", part_colour(track)) on:pointerdown=move |_| studio.selected.set(track)>
            <h2>{name.clone()}</h2>
            <div class="meter" aria-hidden="true">
                <i style:scale=move || format!("{:.2} 1", studio.playback.meter(track)) />
            </div>
            <div class="tools">
                {toggle("M".into_any(), format!("Mute {name}"), muted, move |muted| studio.edit(Edit::SetMuted { track, muted }))}
                {toggle("S".into_any(), format!("Solo {name}"), solo, move |solo| studio.edit(Edit::SetSolo { track, solo }))}
            </div>
            {instrument(studio, track, &name)}
            <div class="level">{level.view(move |level| studio.edit(Edit::SetLevel { track, level: Decibels(level) }))}</div>
        </div>
    }
    .into_any()
}

fn instrument(studio: Studio, track: usize, part: &str) -> AnyView {
    let chosen = Memo::new(move |_| studio.song(|song| song.tracks.get(track).map(|track| track.instrument)));
    // A drum kit's notes make no sense on another instrument, nor a tune on the kit.
    let is_kit = chosen.get() == Some(Instrument::Drums);
    let all: Vec<_> =
        Instrument::all().filter(|&instrument| (instrument == Instrument::Drums) == is_kit).collect();
    let option = |&instrument: &Instrument| view! { <option prop:selected=move || chosen.get() == Some(instrument)>{instrument.name()}</option> };
    let families = all
        .chunk_by(|one, next| one.family() == next.family())
        .map(|family| view! { <optgroup label=family[0].family()>{family.iter().map(option).collect_view()}</optgroup> })
        .collect_view();
    view! {
        <select
            aria-label=format!("{part} instrument")
            on:change:target=move |event| {
                if let Some(&instrument) = all.get(event.target().selected_index() as usize) {
                    studio.edit(Edit::SetInstrument { track, instrument });
                }
            }
        >
            {families}
        </select>
    }
    .into_any()
}
