//! Feeds a track's notes and controls to its sampler, a block at a time.

use cavatina_song::{Events, Note, TempoMap, Tick};

use crate::{
    sampler::{Library, Sampler},
    stage::BLOCK,
};

/// A pedal that is never lifted holds notes for no longer than this after a seek.
const LONGEST_RING_SECONDS: f64 = 20.0;

/// The place in the song of the next block.
pub struct Playhead {
    pub tempo: TempoMap,
    pub frame: u64,
    pub sample_rate: f64,
}

impl Playhead {
    pub fn seconds(&self) -> f64 {
        self.frame as f64 / self.sample_rate
    }

    /// The block plays the ticks from `ticks_at(0)` up to `ticks_at(BLOCK)`.
    pub fn ticks_at(&self, offset: usize) -> f64 {
        self.tempo.ticks((self.frame + offset as u64) as f64 / self.sample_rate)
    }

    fn offset_of(&self, tick: Tick) -> i64 {
        (self.tempo.seconds(tick) * self.sample_rate).round() as i64 - self.frame as i64
    }
}

/// The next note and the next control of a track.
#[derive(Clone, Copy)]
pub struct Cursor {
    note: usize,
    control: usize,
}

impl Cursor {
    /// Brings a sampler that was reset to where it would be had it played from the start.
    pub fn locate(events: &Events, playhead: &Playhead, sampler: &mut Sampler, library: &Library) -> Self {
        let now = playhead.ticks_at(0);
        let control = events.controls.partition_point(|control| f64::from(control.tick) < now);
        let note = events.notes.partition_point(|note| f64::from(note.start) < now);
        let mut pedal_since = None;
        for control in &events.controls[..control] {
            sampler.control(control.kind);
            pedal_since = sampler.pedal_is_down().then_some(pedal_since.unwrap_or(control.tick));
        }
        let ring_limit = playhead.tempo.ticks(playhead.seconds() - LONGEST_RING_SECONDS);
        let held_after = pedal_since.map_or(now, |since| f64::from(since).max(ring_limit));
        for &note in events.notes[..note].iter().filter(|note| f64::from(note.end()) > held_after) {
            sampler.press(library, note, playhead.offset_of(note.start));
        }
        Self { note, control }
    }

    /// Within one tick, keys come up first, then controls change, then keys go down.
    pub fn play_block(
        &mut self,
        events: &Events,
        playhead: &Playhead,
        sampler: &mut Sampler,
        library: &Library,
    ) {
        let until = playhead.ticks_at(BLOCK);
        loop {
            let note: Option<&Note> =
                events.notes.get(self.note).filter(|note| f64::from(note.start) < until);
            let control = events.controls.get(self.control).filter(|control| f64::from(control.tick) < until);
            if let Some(control) =
                control.filter(|control| note.is_none_or(|note| control.tick <= note.start))
            {
                sampler.lift_keys(control.tick);
                sampler.control(control.kind);
                sampler.lift_keys(control.tick);
                self.control += 1;
            } else if let Some(&note) = note {
                sampler.press(library, note, playhead.offset_of(note.start).max(0));
                self.note += 1;
            } else {
                break;
            }
        }
        sampler.lift_keys((until.ceil() - 1.0) as Tick);
    }
}
