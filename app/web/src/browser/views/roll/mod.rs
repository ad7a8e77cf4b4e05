//! The piano roll: scrolling, zooming, following and seeking.

mod paint;

use cavatina_song::Song;
use leptos::{
    ev::{PointerEvent, WheelEvent},
    prelude::*,
};
use paint::{KEYS_WIDTH, Palette, Picture};
use web_sys::Element;

use super::{canvas::Surface, theme::Theme};
use crate::{
    browser::state::Studio,
    viewport::{Extent, Viewport},
};

/// A press that moves further than this, in pixels, scrolls and does not seek.
const DRAG_THRESHOLD: f64 = 5.0;

#[derive(Clone, Copy)]
pub struct Roll {
    studio: Studio,
    surface: Surface,
    palette: Memo<Palette>,
    extent: Memo<Extent>,
    bars: Memo<u32>,
    pub viewport: RwSignal<Viewport>,
    pub follow: RwSignal<bool>,
}

#[derive(Clone, Copy)]
struct Press {
    x: f64,
    first_bar: f64,
    has_moved: bool,
}

impl Roll {
    pub fn new(studio: Studio, theme: Theme) -> Self {
        let surface = Surface::default();
        let roll = Self {
            studio,
            surface,
            palette: Memo::new(move |_| {
                theme.is_dark();
                surface.size.track();
                Palette::new(|colour| surface.resolve(colour).unwrap_or_default())
            }),
            extent: Memo::new(move |_| studio.song(Extent::of)),
            bars: Memo::new(move |_| studio.bars()),
            viewport: RwSignal::default(),
            follow: RwSignal::new(true),
        };
        Effect::new(move || {
            studio.composer.brief.track();
            roll.follow.set(true);
        });
        Effect::new(move || {
            let view =
                Viewport { width: surface.size.get().width - KEYS_WIDTH, ..roll.viewport.get_untracked() };
            roll.viewport.set(if roll.follow.get() {
                view.following(studio.playhead(), roll.bars())
            } else {
                view
            });
        });
        roll
    }

    fn bars(self) -> f64 {
        self.bars.get().into()
    }

    pub fn zoom(self, factor: f64, x: f64) {
        let view = self.viewport.get().zoomed(factor, x, self.bars());
        self.viewport.set(if self.follow.get() {
            view.following(self.studio.playhead(), self.bars())
        } else {
            view
        });
    }

    fn scroll_to(self, first_bar: f64) {
        self.follow.set(false);
        self.viewport.set(self.viewport.get().starting_at(first_bar, self.bars()));
    }

    fn seek_to(self, x: f64) {
        let tick = self.viewport.get().bar(x) * f64::from(self.studio.bar_ticks());
        self.studio.seek(self.studio.song(Song::tempo_map).seconds(tick as u32));
    }

    fn on_wheel(self, event: WheelEvent) {
        let sideways = if event.shift_key() { event.delta_x() + event.delta_y() } else { event.delta_x() };
        if event.ctrl_key() {
            self.zoom(
                (-event.delta_y().clamp(-30.0, 30.0) / 100.0).exp(),
                f64::from(event.offset_x()) - KEYS_WIDTH,
            );
        } else if event.shift_key() || sideways.abs() > event.delta_y().abs() {
            self.scroll_to(self.viewport.get().bar(sideways));
        } else {
            return;
        }
        event.prevent_default();
    }

    fn paint_on(self, surface: Surface, watch: impl Fn() + 'static, paint: fn(&Picture)) {
        let watch_all = move || {
            watch();
            // Reading a memo, unlike tracking it, also brings it up to date.
            _ = (self.palette.read(), self.extent.get(), self.bars.get());
        };
        surface.paint_when(watch_all, move |context, size| {
            let (studio, palette) = (self.studio, &self.palette.get());
            let (view, extent, bars) = (self.viewport.get(), self.extent.get(), self.bars.get());
            let (bar_ticks, playhead) =
                (studio.bar_ticks().into(), studio.is_playable().then(|| studio.playhead()));
            studio.project(|project| {
                paint(&Picture { context, size, palette, project, view, extent, bars, bar_ticks, playhead });
            });
        });
    }

    pub fn view(self) -> AnyView {
        let watch = move || {
            self.viewport.track();
            self.studio.playhead();
        };
        self.paint_on(self.surface, watch, |picture| picture.roll());

        let press = StoredValue::new(None);
        let x_of = |event: &PointerEvent| f64::from(event.offset_x()) - KEYS_WIDTH;
        let on_down = move |event: PointerEvent| {
            if event.button() == 0 {
                _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
                press.set_value(Some(Press {
                    x: x_of(&event),
                    first_bar: self.viewport.get().first_bar,
                    has_moved: false,
                }));
            }
        };
        let on_move = move |event: PointerEvent| {
            let Some(start) = press.get_value() else { return };
            let moved = x_of(&event) - start.x;
            if start.has_moved || moved.abs() > DRAG_THRESHOLD {
                press.set_value(Some(Press { has_moved: true, ..start }));
                self.scroll_to(start.first_bar - moved / self.viewport.get().bar_width);
            }
        };
        let on_up = move |_| {
            if let Some(Press { x, has_moved: false, .. }) = press.get_value().filter(|press| press.x >= 0.0)
            {
                self.seek_to(x);
            }
        };
        let notes = move || format!("Piano roll with {} notes", self.extent.get().notes);
        view! {
            <canvas
                node_ref=self.surface.node
                role="img"
                aria-label=notes
                on:pointerdown=on_down
                on:pointermove=on_move
                on:pointerup=on_up
                on:lostpointercapture=move |_| press.set_value(None)
                on:wheel=move |event| self.on_wheel(event)
            />
        }
        .into_any()
    }

    pub fn overview(self) -> AnyView {
        let surface = Surface::default();
        self.paint_on(surface, || (), |picture| picture.overview());
        view! { <canvas node_ref=surface.node aria-hidden="true" /> }.into_any()
    }
}
