//! Notes and tracks.

use serde::{Deserialize, Serialize};

use crate::{ChordChange, Key, Meter, MeterChange, TempoChange, TempoMap, Tick};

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

/// What a phrase does in its song.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Intro,
    Verse,
    Chorus,
    /// A sung phrase that is neither verse nor chorus.
    Contrast,
    Interlude,
    Outro,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Intro => "Intro",
            Self::Verse => "Verse",
            Self::Chorus => "Chorus",
            Self::Contrast => "Middle",
            Self::Interlude => "Interlude",
            Self::Outro => "Outro",
        }
    }

    pub fn has_melody(self) -> bool {
        matches!(self, Self::Verse | Self::Chorus | Self::Contrast)
    }
}

/// A section lasts until the next one starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub tick: Tick,
    pub role: Role,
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
        let parts =
            [("Melody", Instrument::PIANO), ("Bridge", Instrument::VIBRAPHONE), ("Piano", Instrument::PIANO)];
        let tracks = parts.map(|(name, instrument)| Track {
            name: name.into(),
            instrument,
            events: Events::default(),
        });
        Self { tracks: tracks.into(), ..Self::default() }
    }

    pub fn tempo_map(&self) -> TempoMap {
        TempoMap::new(&self.tempos, self.ticks_per_quarter)
    }

    pub fn seconds(&self) -> f64 {
        self.tempo_map().seconds(self.length)
    }

    pub fn meter_at(&self, tick: Tick) -> Meter {
        self.meters.iter().rfind(|change| change.tick <= tick).map_or(Meter::FOUR_FOUR, |change| change.meter)
    }
}
