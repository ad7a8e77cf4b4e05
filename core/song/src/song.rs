//! Notes and tracks.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Chord, ChordChange, Form, Key, Meter, MeterChange, Part, Section, TempoChange, TempoMap, Tick};

/// A key press. The pedal may make it sound for longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    pub start: Tick,
    /// The MIDI key, in `0..=127`; 60 is middle C.
    pub pitch: u8,
    pub length: Tick,
    /// In `1..=127`.
    pub velocity: u8,
}

impl Note {
    /// Those of `notes`, which are in time order, that start during `ticks`.
    pub fn starting<'a>(notes: &'a [Self], ticks: &Range<Tick>) -> &'a [Self] {
        let index = |tick: Tick| notes.partition_point(|note| note.start < tick);
        &notes[index(ticks.start)..index(ticks.end)]
    }

    pub fn end(self) -> Tick {
        self.start.saturating_add(self.length)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    pub tick: Tick,
    pub kind: ControlKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ControlKind {
    /// A MIDI controller; both fields are in `0..=127`.
    Controller { number: u8, value: u8 },
    /// In `-8192..=8191`.
    Bend(i16),
}

impl Control {
    pub const VOLUME: u8 = 7;
    pub const PAN: u8 = 10;
    pub const EXPRESSION: u8 = 11;
    pub const SUSTAIN_PEDAL: u8 = 64;

    pub fn pedal(tick: Tick, down: bool) -> Self {
        let value = if down { 127 } else { 0 };
        Self { tick, kind: ControlKind::Controller { number: Self::SUSTAIN_PEDAL, value } }
    }

    /// Whether the sustain pedal goes down or up; `None` for any other control.
    pub fn pedal_down(self) -> Option<bool> {
        match self.kind {
            ControlKind::Controller { number: Self::SUSTAIN_PEDAL, value } => Some(value >= 64),
            _ => None,
        }
    }
}

/// What one track plays. Both lists are in time order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Events {
    pub notes: Vec<Note>,
    pub controls: Vec<Control>,
}

impl Events {
    /// The notes that start, and the controls that change, during `ticks`.
    pub fn during(&self, ticks: &Range<Tick>) -> Self {
        let index = |tick: Tick| self.controls.partition_point(|control| control.tick < tick);
        let controls = self.controls[index(ticks.start)..index(ticks.end)].to_vec();
        Self { notes: Note::starting(&self.notes, ticks).to_vec(), controls }
    }

    /// Adds the events of `other`, each in its place in time.
    pub fn merge(&mut self, other: Self) {
        let Self { notes, controls } = other;
        let first = notes.iter().map(|note| note.start).min().unwrap_or(Tick::MAX);
        let unsorted = self.notes.partition_point(|note| note.start < first);
        self.notes.extend(notes);
        self.notes[unsorted..].sort_by_key(|note| note.start);

        let first = controls.iter().map(|control| control.tick).min().unwrap_or(Tick::MAX);
        let unsorted = self.controls.partition_point(|control| control.tick < first);
        self.controls.extend(controls);
        self.controls[unsorted..].sort_by_key(|control| control.tick);
    }
}

/// A General MIDI sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Instrument {
    /// A melodic program, in `0..=127`.
    Program(u8),
    Drums,
}

impl Instrument {
    pub const PIANO: Self = Self::Program(0);
    pub const VIBRAPHONE: Self = Self::Program(11);
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Track {
    pub name: String,
    pub instrument: Instrument,
    pub events: Events,
}

impl Track {
    pub fn new(part: Part, instrument: Instrument) -> Self {
        Self { name: part.to_string(), instrument, events: Events::default() }
    }
}

/// Every list is in time order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Song {
    pub title: String,
    pub ticks_per_quarter: u16,
    /// Where the written music ends. It grows while a song is being composed.
    pub length: Tick,
    pub tempos: Vec<TempoChange>,
    /// The meter is 4/4 until the first change.
    pub meters: Vec<MeterChange>,
    pub key: Option<Key>,
    pub sections: Vec<Section>,
    pub chords: Vec<ChordChange>,
    pub tracks: Vec<Track>,
}

impl Default for Song {
    fn default() -> Self {
        Self {
            title: String::new(),
            ticks_per_quarter: 480,
            length: 0,
            tempos: Vec::new(),
            meters: Vec::new(),
            key: None,
            sections: Vec::new(),
            chords: Vec::new(),
            tracks: Vec::new(),
        }
    }
}

impl Song {
    /// The composer's three parts, with no notes yet.
    pub fn trio() -> Self {
        let instruments = [Instrument::PIANO, Instrument::VIBRAPHONE, Instrument::PIANO];
        let tracks =
            Part::TRIO.into_iter().zip(instruments).map(|(part, instrument)| Track::new(part, instrument));
        Self { tracks: tracks.collect(), ..Self::default() }
    }

    /// The first track that is named after `part`.
    pub fn track_of(&self, part: Part) -> Option<usize> {
        self.tracks.iter().position(|track| Part::named(&track.name) == Some(part))
    }

    pub fn tempo_map(&self) -> TempoMap {
        TempoMap::new(&self.tempos, self.ticks_per_quarter)
    }

    pub fn seconds(&self) -> f64 {
        self.tempo_map().seconds(self.length)
    }

    pub fn meter_at(&self, tick: Tick) -> Meter {
        let changes = &self.meters[..self.meters.partition_point(|change| change.tick <= tick)];
        changes.last().map_or(Meter::FOUR_FOUR, |change| change.meter)
    }

    pub fn chord_at(&self, tick: Tick) -> Option<Chord> {
        self.chords[..self.chords.partition_point(|change| change.tick <= tick)].last()?.chord
    }

    /// The bars that start before `until`. A change of meter starts a new bar.
    pub fn bars(&self, until: Tick) -> impl Iterator<Item = (Range<Tick>, Meter)> {
        let bar = |start: Tick| {
            let meter = self.meter_at(start);
            let change = self.meters.get(self.meters.partition_point(|change| change.tick <= start));
            let end = start.saturating_add(meter.bar_ticks(self.ticks_per_quarter));
            (start..change.map_or(end, |change| change.tick.min(end)), meter)
        };
        std::iter::successors(Some(bar(0)), move |(ticks, _)| Some(bar(ticks.end)))
            .take_while(move |(ticks, _)| ticks.start < until)
    }

    pub fn opening_bpm(&self) -> f32 {
        self.tempos.first().unwrap_or(&TempoChange::DEFAULT).bpm()
    }

    /// The sections as a form. It is empty unless one of them opens the song.
    pub fn form(&self) -> Form {
        let mut form = Form::default();
        let mut latest = None;
        for (bar, _) in self.bars(self.length) {
            let Some(section) = self.sections.iter().rfind(|section| section.tick < bar.end) else { break };
            match form.0.last_mut() {
                Some((_, bars)) if latest == Some(section) => *bars += 1,
                _ => form.0.push((section.theme, 1)),
            }
            latest = Some(section);
        }
        form
    }
}
