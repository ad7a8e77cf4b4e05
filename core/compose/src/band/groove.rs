//! What the band hears in a bar: its beats, its accents, and its place in the form.

use std::ops::Range;

use cavatina_song::{Meter, Note, Role, Song, Theme, Tick};

use crate::plan::UNNAMED_PHRASE;

/// Piano notes below this are the left hand's.
const LEFT_HAND: u8 = 55;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Energy {
    Resting,
    Soft,
    Steady,
    Full,
    Peak,
}

pub struct Groove {
    pub bar: Range<Tick>,
    pub beats: Tick,
    /// The slots in a beat: four sixteenths, or three eighths in compound time and where the piano swings.
    pub division: Tick,
    pub beat_seconds: f64,
    /// The slots that bass and bass drum play, in order.
    pub accents: Vec<Tick>,
    pub energy: Energy,
    pub opens_section: bool,
    /// Whether this bar leads into another section.
    pub ends_section: bool,
    pub is_last: bool,
}

impl Groove {
    pub fn of(song: &Song, bar: Range<Tick>, end: Tick) -> Self {
        let (meter, length) = (song.meter_at(bar.start), bar.len() as Tick);
        let pulse =
            if meter.is_compound() { Meter { beats: 3, ..meter } } else { Meter { beats: 1, unit: 4 } };
        let beat = pulse.bar_ticks(song.ticks_per_quarter);
        let beats = (length / beat).max(1);
        let piano = &song.tracks[2].events.notes;
        let recent = Note::starting(piano, &(bar.start.saturating_sub(length.saturating_mul(3))..bar.end));
        let twelfths = recent.iter().map(|note| (12 * (note.start % beat) + beat / 2) / beat);
        let swing: i32 =
            twelfths.map(|at| i32::from(matches!(at, 4 | 8)) - i32::from(matches!(at, 3 | 6 | 9))).sum();
        let tempo_map = song.tempo_map();
        let starts_at = |tick: Tick| match song.sections.is_empty() {
            true => ((tick / length) as usize).is_multiple_of(UNNAMED_PHRASE),
            false => song.sections.iter().any(|section| section.tick == tick),
        };
        let mut groove = Self {
            beats,
            division: if meter.is_compound() || swing > 0 { 3 } else { 4 },
            beat_seconds: (tempo_map.seconds(bar.end) - tempo_map.seconds(bar.start)) / f64::from(beats),
            accents: Vec::new(),
            energy: energy(song, bar.start),
            opens_section: starts_at(bar.start),
            ends_section: bar.end < end && starts_at(bar.end) || bar.end.saturating_add(length) == end,
            is_last: bar.end >= end,
            bar,
        };
        groove.accents = groove.find_accents(song);
        groove
    }

    pub fn slots(&self) -> Tick {
        self.beats * self.division
    }

    pub fn tick(&self, slot: Tick) -> Tick {
        self.bar.start + (u64::from(slot) * self.bar.len() as u64 / u64::from(self.slots())) as Tick
    }

    fn slot(&self, tick: Tick) -> Tick {
        (f64::from(tick - self.bar.start) * f64::from(self.slots()) / self.bar.len() as f64).round() as Tick
    }

    pub fn is_backbeat(&self, slot: Tick) -> bool {
        let beat = slot / self.division;
        slot.is_multiple_of(self.division) && if self.beats == 3 { beat == 2 } else { beat % 2 == 1 }
    }

    pub fn note(&self, slots: Range<Tick>, pitch: u8, velocity: u8) -> Note {
        let start = self.tick(slots.start);
        Note { start, length: self.tick(slots.end) - start, pitch, velocity }
    }

    /// The downbeat, each change of chord, and then the places that the piano strikes hardest and lowest.
    fn find_accents(&self, song: &Song) -> Vec<Tick> {
        let mut weights = vec![0u32; self.slots() as usize + 1];
        for note in Note::starting(&song.tracks[2].events.notes, &self.bar) {
            weights[self.slot(note.start) as usize] +=
                u32::from(note.velocity) * if note.pitch < LEFT_HAND { 3 } else { 1 };
        }
        let changes = song.chords.iter().rev().take_while(|change| change.tick > self.bar.start);
        let mut accents: Vec<Tick> = changes
            .map(|change| self.slot(change.tick))
            .filter(|&slot| slot < self.slots())
            .chain([0])
            .collect();
        let wanted = match self.energy {
            Energy::Resting | Energy::Soft => self.beats / 2,
            _ => (3 * self.beats).div_ceil(4),
        };
        // Under an even accompaniment, the strong beats and the eighths before them win.
        let standing = |slot: Tick| match slot % (2 * self.division) {
            0 => 4,
            within if within == 2 * self.division - self.division / 2 => 3,
            _ => 1,
        };
        let mut slots: Vec<Tick> =
            (1..self.slots()).filter(|&slot| !self.is_backbeat(slot) && weights[slot as usize] > 0).collect();
        slots.sort_by_key(|&slot| std::cmp::Reverse(weights[slot as usize] * standing(slot)));
        for slot in slots {
            if accents.len() < wanted as usize
                && accents.iter().all(|accent| accent.abs_diff(slot) >= self.division / 2)
            {
                accents.push(slot);
            }
        }
        accents.sort();
        accents.dedup();
        accents
    }
}

/// The band waits out the intro, holds back until the first chorus, and grows with each chorus.
fn energy(song: &Song, tick: Tick) -> Energy {
    let so_far = &song.sections[..song.sections.partition_point(|section| section.tick <= tick)];
    let choruses = so_far
        .chunk_by(|one, next| one.theme == next.theme)
        .filter(|run| run[0].theme == Theme::CHORUS)
        .count();
    match so_far.last().map(|section| section.theme.role()) {
        Some(Role::Intro) => Energy::Resting,
        Some(Role::Verse) if choruses == 0 => Energy::Soft,
        Some(Role::Outro) => Energy::Soft,
        Some(Role::Chorus) if choruses > 1 => Energy::Peak,
        Some(Role::Chorus) => Energy::Full,
        _ => Energy::Steady,
    }
}
