//! The song: its name, its downloads, the piano roll and the transport.

use leptos::prelude::*;

use super::{activity, roll::Roll, theme::Theme, transport, widgets::icon, workbench};
use crate::{browser::state::Studio, words};

pub fn view(studio: Studio, theme: Theme) -> AnyView {
    let roll = Roll::new(studio, theme);
    let key = Memo::new(move |_| studio.song(|song| song.key).filter(|_| studio.is_playable()));
    let title = move || match key.get() {
        Some(key) => format!("Cavatina in {}", words::engraved(&key.to_string())),
        None => "A new song".into(),
    };
    let facts = Memo::new(move |_| key.get().map(|_| facts(studio)));
    let waiting = Memo::new(move |_| !studio.is_complete());
    let empty = Memo::new(move |_| !studio.is_playable());
    view! {
        <section class="song card" aria-label="Song">
            <header>
                <div class="name">
                    <h2>{title}</h2>
                    <p class="facts">{move || facts.get().unwrap_or_else(|| "Melody, bridge and piano".into())}</p>
                </div>
                <button type="button" disabled=waiting on:click=move |_| studio.download_midi()>
                    {icon("download")} "Download MIDI"
                </button>
                <button type="button" disabled=waiting on:click=move |_| studio.download_wav()>
                    {icon("download")} "Download WAV"
                </button>
            </header>
            <div class="roll">
                {roll.view()}
                <p class="invitation" hidden=move || !empty.get()>
                    <strong>"Put on headphones and press Compose."</strong>
                    "The song is written on this device, and plays as it grows."
                </p>
                {activity::view(studio)}
            </div>
            {transport::view(studio, roll)}
            {workbench::view(studio)}
        </section>
    }
    .into_any()
}

fn facts(studio: Studio) -> String {
    let origin = studio.composer.seed.get().map_or("From a file".into(), |seed| format!("Seed {seed}"));
    let (tempo, meter) = studio.song(|song| (song.opening_bpm(), song.meter_at(0)));
    format!("{origin} · {} BPM · {meter} · {}", (tempo * 10.0).round() / 10.0, words::bars(studio.bars()))
}
