//! Draws the piano roll. The work depends on what is in view, not on the length of the song.

use std::ops::Range;

use cavatina_compose::theory;
use cavatina_song::{BarRange, Instrument, Key, Project, Role, Rule, Tick};
use web_sys::CanvasRenderingContext2d;

use crate::{
    browser::views::{PART_COLOURS, canvas::Size},
    viewport::{Extent, Viewport},
    words,
};

pub const KEYS_WIDTH: f64 = 36.0;
pub const SECTIONS: Range<f64> = 0.0..24.0;
const CHORDS: Range<f64> = 24.0..46.0;
const BAR_NUMBERS: Range<f64> = 46.0..62.0;
pub const NOTES_TOP: f64 = 62.0;
/// The overview draws an even sample of a song that has more notes than this.
const OVERVIEW_NOTES: usize = 2500;

#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    ink: String,
    soft: String,
    line: String,
    shade: String,
    white_key: String,
    black_key: String,
    danger: String,
    parts: [String; PART_COLOURS.len()],
}

impl Palette {
    pub fn new(resolve: impl Fn(&str) -> String) -> Self {
        let named = |name| resolve(&format!("var(--{name})"));
        let [ink, soft, line, shade, white_key, black_key, danger] =
            ["ink", "soft", "line", "shade", "white-key", "black-key", "danger"].map(named);
        Self { ink, soft, line, shade, white_key, black_key, danger, parts: PART_COLOURS.map(&resolve) }
    }

    fn part(&self, track: usize) -> &str {
        &self.parts[track % self.parts.len()]
    }
}

pub struct Picture<'a> {
    pub context: &'a CanvasRenderingContext2d,
    pub size: Size,
    pub palette: &'a Palette,
    pub project: &'a Project,
    pub view: Viewport,
    pub extent: Extent,
    /// With those still to be written.
    pub barlines: &'a [Tick],
    pub bar_ticks: f64,
    /// In bars.
    pub playhead: Option<f64>,
    pub selection: Option<BarRange>,
    /// For each [`Rule`], whether the melody notes that break it are marked.
    pub marked_rules: [bool; Rule::COUNT],
}

fn is_black(pitch: u8) -> bool {
    matches!(pitch % 12, 1 | 3 | 6 | 8 | 10)
}

impl Picture<'_> {
    pub fn roll(&self) {
        self.context.set_text_baseline("middle");
        self.grid();
        self.sections();
        self.chords();
        self.selection();
        self.notes();
        self.faults();
        if let Some(playhead) = self.playhead {
            self.colour(&self.palette.ink, 1.0);
            self.context.fill_rect(
                KEYS_WIDTH + self.view.x(playhead),
                BAR_NUMBERS.start,
                1.5,
                self.size.height,
            );
        }
        self.keys();
    }

    pub fn overview(&self) {
        let Size { width, height } = self.size;
        let scale = width / f64::from(self.length().max(1));
        let stride = self.extent.notes.div_ceil(OVERVIEW_NOTES).max(1);
        for (index, track) in self.project.song.tracks.iter().enumerate().rev() {
            self.colour(self.palette.part(index), 0.9);
            for note in track.events.notes.iter().step_by(stride) {
                let y =
                    (height - 4.0) * f64::from(self.extent.highest - note.pitch) / self.extent.rows() + 2.0;
                self.context.fill_rect(
                    f64::from(note.start) * scale,
                    y,
                    (f64::from(note.length) * scale).max(1.0),
                    1.2,
                );
            }
        }
    }

    fn colour(&self, colour: &str, alpha: f64) {
        self.context.set_fill_style_str(colour);
        self.context.set_global_alpha(alpha);
    }

    fn font(&self, weight: u32, pixels: u32) {
        self.context.set_font(&format!("{weight} {pixels}px Inter, system-ui, sans-serif"));
    }

    fn text(&self, text: &str, x: f64, row: Range<f64>) {
        _ = self.context.fill_text(text, x, row.start.midpoint(row.end) + 0.5);
    }

    fn x(&self, tick: Tick) -> f64 {
        KEYS_WIDTH + self.view.x(f64::from(tick) / self.bar_ticks)
    }

    fn length(&self) -> Tick {
        self.barlines.last().copied().unwrap_or(0)
    }

    fn row_height(&self) -> f64 {
        (self.size.height - NOTES_TOP) / self.extent.rows()
    }

    fn y(&self, pitch: u8) -> f64 {
        NOTES_TOP + f64::from(self.extent.highest - pitch) * self.row_height()
    }

    fn ticks_shown(&self) -> Range<Tick> {
        let [start, end] = [0.0, self.view.width].map(|x| (self.view.bar(x) * self.bar_ticks) as Tick);
        start..end + 1
    }

    /// Each item in view, with the pixels from its own tick to the next one's.
    fn spans<'a, T>(
        &self,
        items: &'a [T],
        tick: fn(&T) -> Tick,
        end: Tick,
    ) -> impl Iterator<Item = (&'a T, Range<f64>)> {
        let shown = self.ticks_shown();
        let first = items.partition_point(|item| tick(item) <= shown.start).saturating_sub(1);
        let last = items.partition_point(|item| tick(item) < shown.end.min(end));
        (first..last).map(move |index| {
            let next = items.get(index + 1).map_or(end, tick).min(end);
            (&items[index], self.x(tick(&items[index]))..self.x(next))
        })
    }

    fn grid(&self) {
        let Size { width, height } = self.size;
        self.colour(&self.palette.shade, 1.0);
        for pitch in (self.extent.lowest..=self.extent.highest).filter(|pitch| is_black(*pitch)) {
            self.context.fill_rect(0.0, self.y(pitch), width, self.row_height());
        }
        let numbered_every = if self.view.bar_width < 32.0 { 4 } else { 1 };
        self.font(500, 10);
        let shown = self.ticks_shown();
        for (bar, (ticks, meter)) in
            self.project.song.bars(shown.end).enumerate().skip_while(|(_, bar)| bar.0.end < shown.start)
        {
            let beats = Tick::from(meter.beats);
            let x =
                |beat: Tick| self.x(ticks.start.saturating_add(ticks.len() as Tick / beats * beat)).round();
            self.colour(&self.palette.line, 1.0);
            self.context.fill_rect(x(0), BAR_NUMBERS.start, 1.0, height);
            if self.view.bar_width >= 48.0 {
                self.context.set_global_alpha(0.35);
                (1..beats).for_each(|beat| self.context.fill_rect(x(beat), NOTES_TOP, 1.0, height));
            }
            if bar % numbered_every == 0 && (ticks.start < self.length() || self.length() == 0) {
                self.colour(&self.palette.soft, 1.0);
                self.text(&(bar + 1).to_string(), x(0) + 5.0, BAR_NUMBERS);
            }
        }
        self.colour(&self.palette.line, 1.0);
        self.context.fill_rect(0.0, NOTES_TOP - 1.0, width, 1.0);
    }

    fn sections(&self) {
        self.font(600, 11);
        for (section, span) in self.spans(&self.project.song.sections, |section| section.tick, self.length())
        {
            let left = span.start.max(KEYS_WIDTH);
            self.colour(&self.palette.ink, if section.theme.role() == Role::Chorus { 0.16 } else { 0.07 });
            self.rounded(left, SECTIONS.start + 2.0, span.end - left - 2.0, SECTIONS.end - 4.0, 5.0);
            let name = section.theme.name();
            let fits = span.end - left > 16.0 + 6.0 * name.len() as f64;
            if span.end - left > 20.0 {
                self.colour(&self.palette.ink, 1.0);
                self.text(&if fits { name } else { section.theme.0.into() }, left + 7.0, SECTIONS);
            }
        }
    }

    fn chords(&self) {
        let song = &self.project.song;
        self.font(550, 12);
        self.colour(&self.palette.ink, 1.0);
        let mut free_from = KEYS_WIDTH - 1.0;
        for (change, span) in self.spans(&song.chords, |change| change.tick, song.length) {
            // A name that would run into the one before it is left out until the user zooms in.
            if let Some(chord) = change.chord.filter(|_| span.start >= free_from) {
                let name = words::engraved(&chord.name(song.key.unwrap_or(Key::C_MAJOR)));
                self.text(&name, span.start + 4.0, CHORDS);
                free_from =
                    span.start + 4.0 + self.context.measure_text(&name).map_or(0.0, |text| text.width());
            }
        }
    }

    fn selection(&self) {
        let Some(BarRange { first, last }) = self.selection else { return };
        let [left, right] = [first - 1, last]
            .map(|bar| self.x(self.barlines.get(bar as usize).copied().unwrap_or(self.length())));
        self.colour(self.palette.part(0), 0.12);
        self.context.fill_rect(left, BAR_NUMBERS.start, right - left, self.size.height);
        self.context.set_global_alpha(0.9);
        self.context.fill_rect(left, NOTES_TOP - 2.0, right - left, 2.0);
    }

    fn faults(&self) {
        let (melody, shown) = (&self.project.song.tracks[0].events.notes, self.ticks_shown());
        let index = |tick: Tick| melody.partition_point(|note| note.start < tick);
        self.colour(&self.palette.danger, 1.0);
        self.font(600, 10);
        let mut free_from = 0.0;
        for index in (index(shown.start)..index(shown.end)).filter(|_| self.marked_rules.contains(&true)) {
            let Some(rule) = theory::broken_by(melody, index).find(|&rule| self.marked_rules[rule as usize])
            else {
                continue;
            };
            let (x, y) = (self.x(melody[index].start), self.y(melody[index].pitch));
            self.rounded(x, y - 8.0, 6.0, 6.0, 3.0);
            if x >= free_from {
                self.text(&rule.to_string(), x, y - 22.0..y - 8.0);
                free_from = x + 48.0;
            }
        }
    }

    fn notes(&self) {
        let now = self.playhead.map(|bars| (bars * self.bar_ticks) as Tick).filter(|tick| *tick > 0);
        let height = (self.row_height() - 0.5).max(2.5);
        for (index, track) in self.project.song.tracks.iter().enumerate().rev() {
            let heard = if self.project.scene.gain(index) > 0.0 { 1.0 } else { 0.2 };
            self.colour(self.palette.part(index), 1.0);
            for note in self.extent.notes_during(&track.events.notes, self.ticks_shown()) {
                let (x, y) = (self.x(note.start), self.y(note.pitch));
                let end = if track.instrument == Instrument::Drums { note.start } else { note.end() };
                let width = (self.x(end) - x - 0.5).max(2.5);
                if now.is_some_and(|now| (note.start..note.end()).contains(&now)) {
                    self.context.set_global_alpha(0.35 * heard);
                    self.rounded(x - 3.0, y - 3.0, width + 6.0, height + 6.0, 5.0);
                }
                self.context.set_global_alpha((0.5 + f64::from(note.velocity) / 200.0).min(1.0) * heard);
                self.rounded(x, y, width, height, 2.0);
            }
        }
    }

    fn rounded(&self, x: f64, y: f64, width: f64, height: f64, radius: f64) {
        self.context.begin_path();
        _ = self.context.round_rect_with_f64(x, y, width.max(0.0), height, radius);
        self.context.fill();
    }

    fn keys(&self) {
        let (height, row) = (self.size.height, self.row_height());
        self.context.clear_rect(0.0, 0.0, KEYS_WIDTH, height);
        self.colour(&self.palette.white_key, 1.0);
        self.context.fill_rect(0.0, NOTES_TOP, KEYS_WIDTH, height);
        self.font(500, 9);
        for pitch in self.extent.lowest..=self.extent.highest {
            let y = self.y(pitch);
            if is_black(pitch) {
                self.colour(&self.palette.black_key, 1.0);
                self.context.fill_rect(0.0, y, KEYS_WIDTH * 0.45, row);
            } else if matches!(pitch % 12, 0 | 5) {
                self.colour(&self.palette.line, 1.0);
                self.context.fill_rect(0.0, (y + row).round(), KEYS_WIDTH, 1.0);
            }
            if pitch % 12 == 0 {
                self.colour(&self.palette.soft, 1.0);
                self.text(
                    &format!("C{}", i32::from(pitch / 12) - 1),
                    KEYS_WIDTH - 16.0,
                    y + row - 11.0..y + row,
                );
            }
        }
    }
}
