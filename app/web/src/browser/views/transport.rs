//! Play, pause and seek, over a small picture of the whole song.

use leptos::prelude::*;

use super::{
    roll::Roll,
    widgets::{icon, icon_button, toggle},
};
use crate::{browser::state::Studio, words};

const ZOOM_STEP: f64 = 1.5;

pub fn view(studio: Studio, roll: Roll) -> AnyView {
    let marks = studio.settings.marks_faults;
    let running = Memo::new(move |_| studio.playback.is_running());
    let empty = Memo::new(move |_| !studio.is_playable());
    let now = Memo::new(move |_| studio.playback.seconds.get().floor());
    let length = Memo::new(move |_| studio.seconds());
    let times = move || [now, length].map(|seconds| words::clock(seconds.get()));
    let percent = move |bars: f64| format!("{:.2}%", 100.0 * bars / roll.bars().max(1.0));
    view! {
        <div class="transport">
            <button
                type="button"
                class="play"
                class:running=running
                aria-label=move || if running.get() { "Pause" } else { "Play" }
                disabled=empty
                on:click=move |_| studio.toggle_playback()
            >
                {icon("play")} {icon("pause")}
            </button>
            <p class="time"><b>{move || words::clock(now.get())}</b> " / " {move || words::clock(length.get())}</p>
            <div class="overview" class:empty=empty>
                {roll.overview()}
                <div
                    class="shown"
                    style:left=move || percent(roll.viewport.get().first_bar)
                    style:width=move || percent(roll.viewport.get().bars_shown())
                />
                <div class="playhead" style:left=move || percent(studio.playhead()) />
                <input
                    type="range"
                    aria-label="Position in the song"
                    aria-valuetext=move || times().join(" of ")
                    disabled=empty
                    max=move || length.get().floor()
                    prop:value=now
                    on:input:target=move |event| {
                        studio.seek(event.target().value_as_number());
                        roll.follow.set(true);
                    }
                />
            </div>
            <div class="tools">
                {toggle(icon("flag").into_any(), "Mark notes that break a rule".into(), marks.into(), move |on| marks.set(on))}
                {toggle(icon("follow").into_any(), "Follow the music".into(), roll.follow.into(), move |on| roll.follow.set(on))}
                {icon_button("minus", "Zoom out", move || roll.zoom(1.0 / ZOOM_STEP, 0.0))}
                {icon_button("plus", "Zoom in", move || roll.zoom(ZOOM_STEP, 0.0))}
            </div>
        </div>
    }
    .into_any()
}
