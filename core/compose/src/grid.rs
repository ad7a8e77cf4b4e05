//! Where the network's bars lie in a song.
//!
//! It knows bars of three and of four beats. So a bar of 6/8 is two of its bars, with an eighth for a beat.

use std::ops::Range;

use cavatina_song::{Meter, Song, Tick};

use crate::tokens::{STEPS_PER_QUARTER, Steps};

#[derive(Clone, Debug)]
pub struct Cell {
    /// The song's bar that holds it, from 0.
    pub bar: usize,
    pub ticks: Range<Tick>,
    pub steps: Steps,
    pub meter: Meter,
}

impl Cell {
    /// `steps` may lie past the end of the cell.
    pub fn tick(&self, steps: Steps) -> Tick {
        let ticks = u64::from(steps) * self.ticks.len() as u64 / u64::from(self.steps);
        self.ticks.start.saturating_add(ticks as Tick)
    }

    pub fn steps_to(&self, tick: Tick) -> f64 {
        (f64::from(tick) - f64::from(self.ticks.start)) * f64::from(self.steps) / self.ticks.len() as f64
    }
}

/// The cells of the bars that start before `end`.
pub fn cells(song: &Song, end: Tick) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (bar, (ticks, meter)) in song.bars(end).enumerate() {
        let beats_a_quarter = if meter.is_compound() { f64::from(meter.unit) / 4.0 } else { 1.0 };
        let beats = beats_a_quarter * ticks.len() as f64 / f64::from(song.ticks_per_quarter);
        let steps = ((beats * f64::from(STEPS_PER_QUARTER)).round() as Steps).max(1);
        let beats = if meter.is_compound() || meter.beats.is_multiple_of(3) { 3 } else { 4 };
        let usual = Steps::from(beats) * STEPS_PER_QUARTER;
        // The closing chord falls on the last barline, so that bar is not split.
        let is_held = ticks.end >= end && song.chord_at(ticks.start) == song.chord_at(ticks.end - 1);
        let steps = if meter.is_compound() && is_held { usual } else { steps };
        let whole = Cell { bar, ticks, steps, meter: Meter { beats, unit: 4 } };
        let pieces = (0..steps).step_by(usual as usize).map(|start| {
            let end = steps.min(start + usual);
            Cell { ticks: whole.tick(start)..whole.tick(end), steps: end - start, ..whole }
        });
        cells.extend(pieces.filter(|cell| !cell.ticks.is_empty()));
    }
    cells
}
