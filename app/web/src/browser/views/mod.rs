//! The views. Each draws the state and sends edits; none keeps any of the project.

mod activity;
mod back_end;
mod brief;
mod canvas;
mod compare;
mod credits;
mod fields;
mod mixer;
mod roll;
mod shortcuts;
mod song;
mod stage;
mod theme;
mod transport;
mod widgets;
mod workbench;

use leptos::prelude::*;

use super::state::Studio;

pub fn page(studio: Studio) -> impl IntoView {
    let theme = theme::Theme::new();
    shortcuts::listen(studio);
    view! {
        <header class="masthead">
            <h1>"Cavatina"</h1>
            <p>"Compose a song. Place it around your head."</p>
            // In another tab, as the song lives only in this one.
            <a class="button quiet" href="listen.html" target="_blank">"Listening test"</a>
            {compare::view(studio)}
            {credits::view()}
            {theme.switch()}
        </header>
        <main>
            {brief::view(studio)}
            {song::view(studio, theme)}
            {stage::view(studio)}
            {mixer::view(studio)}
            {back_end::view(studio)}
        </main>
        {activity::notices(studio)}
    }
}

/// One view for each part, given its index and its name.
fn parts(studio: Studio, part: impl Fn(usize, String) -> AnyView + Send + 'static) -> impl IntoView {
    let names = Memo::new(move |_| {
        studio.song(|song| song.tracks.iter().map(|track| track.name.clone()).collect::<Vec<_>>())
    });
    move || {
        names.get().into_iter().enumerate().map(|(track, name)| untrack(|| part(track, name))).collect_view()
    }
}

const PART_COLOURS: [&str; 5] =
    ["var(--part-1)", "var(--part-2)", "var(--part-3)", "var(--part-4)", "var(--part-5)"];

fn part_colour(track: usize) -> &'static str {
    PART_COLOURS[track % PART_COLOURS.len()]
}
