//! The piano roll: scrolling, zooming, following and seeking.

mod paint;

use cavatina_song::{BarRange, Song, Tick};
use leptos::{
    ev::{PointerEvent, WheelEvent},
    prelude::*,
};
use paint::{KEYS_WIDTH, NOTES_TOP, Palette, Picture, SECTIONS};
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
    pub viewport: RwSignal<Viewport>,
    pub follow: RwSignal<bool>,
}

#[derive(Clone, Copy)]
struct Press {
    x: f64,
    first_bar: f64,
    has_moved: bool,
    y: f64,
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
            viewport: RwSignal::default(),
            follow: RwSignal::new(true),
        };
        Effect::new(move || {
            studio.composer.seed.track();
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

    pub fn bars(self) -> f64 {
        f64::from(self.studio.length()) / f64::from(self.studio.bar_ticks())
    }

    fn tick_at(self, x: f64) -> Tick {
        (self.viewport.get().bar(x) * f64::from(self.studio.bar_ticks())) as Tick
    }

    /// Chooses the bars that hold these two ticks, and those between.
    fn select(self, ticks: [Tick; 2]) {
        let bar = |tick| {
            (self.studio.barlines.read().partition_point(|&start| start <= tick) as u32)
                .min(self.studio.bars())
        };
        let [one, other] = ticks.map(bar);
        if self.studio.is_complete() {
            self.studio.selection.set(BarRange { first: one.min(other), last: one.max(other) }.to_string());
        }
    }

    fn select_section(self, tick: Tick) {
        let ends = self.studio.song(|song| {
            let next = song.sections.partition_point(|section| section.tick <= tick);
            let end = song.sections.get(next).map_or(song.length, |section| section.tick);
            Some([song.sections[..next].last()?.tick, end.saturating_sub(1)])
        });
        self.select(ends.unwrap_or([tick; 2]));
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
        self.studio.seek(self.studio.song(Song::tempo_map).seconds(self.tick_at(x)));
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
            _ = (self.palette.read(), self.extent.get(), self.studio.barlines.read());
        };
        surface.paint_when(watch_all, move |context, size| {
            let (studio, palette) = (self.studio, &self.palette.get());
            let (view, extent, barlines) = (self.viewport.get(), self.extent.get(), &studio.barlines.get());
            let selection = studio.selected_bars().ok().flatten();
            let weights = studio.settings.draft.read().picked.rule_weights;
            let marked_rules = weights.map(|weight| weight > 0.0 && studio.settings.marks_faults.get());
            let (bar_ticks, playhead) =
                (studio.bar_ticks().into(), studio.is_playable().then(|| studio.playhead()));
            studio.project(|project| {
                paint(&Picture {
                    context,
                    size,
                    palette,
                    project,
                    view,
                    extent,
                    barlines,
                    bar_ticks,
                    playhead,
                    selection,
                    marked_rules,
                });
            });
        });
    }

    pub fn view(self) -> AnyView {
        let watch = move || {
            self.viewport.track();
            self.studio.playhead();
            self.studio.selection.track();
            self.studio.settings.marks_faults.track();
            self.studio.settings.draft.track();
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
                    y: event.offset_y().into(),
                }));
            }
        };
        let on_move = move |event: PointerEvent| {
            let Some(start) = press.get_value() else { return };
            let moved = x_of(&event) - start.x;
            if start.has_moved || moved.abs() > DRAG_THRESHOLD {
                press.set_value(Some(Press { has_moved: true, ..start }));
                if start.y < NOTES_TOP {
                    self.select([start.x, x_of(&event)].map(|x| self.tick_at(x)));
                } else {
                    self.scroll_to(start.first_bar - moved / self.viewport.get().bar_width);
                }
            }
        };
        let on_up = move |_| match press.get_value().filter(|press| press.x >= 0.0 && !press.has_moved) {
            Some(Press { x, y, .. }) if SECTIONS.contains(&y) => self.select_section(self.tick_at(x)),
            Some(Press { x, .. }) => self.seek_to(x),
            None => {}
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
