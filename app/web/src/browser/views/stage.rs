//! The listener's head from above, with each part as a marker to drag around it.

use cavatina_song::{Edit, Position};
use leptos::{
    ev::{KeyboardEvent, PointerEvent},
    html::Div,
    prelude::*,
};
use web_sys::Element;

use super::{
    part_colour, parts,
    widgets::{Slider, icon},
};
use crate::{
    browser::state::Studio,
    plan::{self, Point},
    words,
};

const RING_METRES: [f32; 5] = [0.5, 1.0, 2.0, 4.0, plan::EDGE_METRES];

pub fn view(studio: Studio) -> AnyView {
    let disc = NodeRef::<Div>::new();
    let ring = |metres: f32| {
        let size = format!("{}%", 100.0 * plan::radius(metres));
        view! { <div class="ring" style:width=size aria-hidden="true"><span>{format!("{metres} m")}</span></div> }
    };
    let compass = ["Front", "Right", "Back", "Left"].map(|side| view! { <span>{side}</span> });
    view! {
        <section class="stage card" aria-labelledby="stage">
            <header>
                <h2 id="stage">"Stage"</h2>
                <p class="hint">"Drag a part around your head"</p>
                <p class="keys" id="stage-keys">"← → turn · ↑ ↓ distance · Page Up/Down height"</p>
            </header>
            <div class="floor">
                <div class="disc" node_ref=disc>
                    {RING_METRES.map(ring)}
                    <div class="compass" aria-hidden="true">{compass}</div>
                    <div class="head">{icon("head")}</div>
                    {parts(studio, move |track, name| marker(studio, disc, track, name))}
                </div>
            </div>
            {sliders(studio)}
        </section>
    }
    .into_any()
}

fn place(studio: Studio, track: usize, position: Option<Position>) {
    if let Some(position) = position {
        studio.edit(Edit::Move { track, position });
    }
}

fn pointer_on(disc: NodeRef<Div>, event: &PointerEvent) -> Option<Point> {
    let bounds = disc.get()?.get_bounding_client_rect();
    let along = |client: i32, start: f64| (2.0 * (f64::from(client) - start) / bounds.width() - 1.0) as f32;
    Some(Point { x: along(event.client_x(), bounds.left()), y: along(event.client_y(), bounds.top()) })
}

fn marker(studio: Studio, disc: NodeRef<Div>, track: usize, name: String) -> AnyView {
    let source = studio.source(track);
    let position = move || source.get().position;
    // From the pointer to the marker's centre, so that it does not jump when it is picked up.
    let grip = StoredValue::new(None);
    let on_down = move |event: PointerEvent| {
        let Some(pointer) = pointer_on(disc, &event).filter(|_| event.button() == 0) else { return };
        _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
        let centre = plan::point(position());
        grip.set_value(Some(Point { x: centre.x - pointer.x, y: centre.y - pointer.y }));
        studio.selected.set(track);
    };
    let on_move = move |event: PointerEvent| {
        if let Some((grip, pointer)) =
            grip.get_value().and_then(|grip| Some((grip, pointer_on(disc, &event)?)))
        {
            place(
                studio,
                track,
                plan::dragged(position(), Point { x: pointer.x + grip.x, y: pointer.y + grip.y }),
            );
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let nudged = plan::nudged(position(), &event.key(), event.shift_key());
        if nudged.is_some() && !event.alt_key() && !event.meta_key() && !event.ctrl_key() {
            event.prevent_default();
            place(studio, track, nudged);
        }
    };
    let layout = Memo::new(move |_| {
        let (Point { x, y }, rise) = (plan::point(position()), position().elevation() / 90.0);
        format!(
            "--part:{};--x:{x};--y:{y};--rise:{rise};--turn:{}deg",
            part_colour(track),
            -position().azimuth()
        )
    });
    let height = move || (position().elevation().round() != 0.0).then(|| words::elevation(position()));
    view! {
        <div
            class="source"
            class:selected=move || studio.selected.get() == track
            class:silent=move || studio.project(|project| project.scene.gain(track) == 0.0)
            style=layout
        >
            <div class="ray" />
            <div
                class="marker"
                role="slider"
                tabindex="0"
                aria-label=format!("{name} position")
                aria-describedby="stage-keys"
                aria-valuemin="-180"
                aria-valuemax="180"
                aria-valuenow=move || -position().azimuth().round() as i32
                aria-valuetext=move || words::place(position())
                on:pointerdown=on_down
                on:pointermove=on_move
                on:lostpointercapture=move |_| grip.set_value(None)
                on:keydown=on_key
                on:focus=move |_| studio.selected.set(track)
            >
                <i class="pulse" style:scale=move || format!("{:.2}", 1.0 + 1.5 * studio.playback.meter(track).powi(2)) />
                <i class="dot" />
                <span class="label">{name.clone()} <small>{height}</small></span>
            </div>
        </div>
    }
    .into_any()
}

/// The selected part's place as three numbers. Azimuth runs clockwise here, so that right is to the right.
fn sliders(studio: Studio) -> AnyView {
    let position =
        Memo::new(move |_| studio.project(|project| project.scene.sources[studio.selected.get()].position));
    let name = Memo::new(move |_| studio.song(|song| song.tracks[studio.selected.get()].name.clone()));
    let values = |at: Position| [-at.azimuth(), at.elevation(), 100.0 * plan::farness(at.distance())];
    let axes = [
        ("Azimuth", -180.0..=180.0, words::azimuth as fn(Position) -> String),
        ("Elevation", -90.0..=90.0, words::elevation),
        ("Distance", 0.0..=100.0, words::distance),
    ];
    let sliders = axes.into_iter().enumerate().map(|(axis, (title, range, text))| {
        let slider = Slider {
            label: title.into(),
            range,
            step: 1.0,
            home: values(Position::FRONT)[axis],
            value: Signal::derive(move || values(position.get())[axis]),
            text: Signal::derive(move || text(position.get())),
        };
        let set = move |value: f32| {
            let mut values = values(position.get());
            values[axis] = value;
            // A half turn to the left is stored as one to the right, which would throw the slider across.
            let azimuth = (-values[0]).min(179.9);
            place(
                studio,
                studio.selected.get(),
                Position::new(azimuth, values[1], plan::metres(values[2] / 100.0)),
            );
        };
        view! { <div class="field dial"><span aria-hidden="true">{title}</span> {slider.view(set)}</div> }
    });
    view! {
        <fieldset class="place" style=move || format!("--part:{}", part_colour(studio.selected.get()))>
            <legend>{name}</legend>
            {sliders.collect_view()}
        </fieldset>
    }
    .into_any()
}
