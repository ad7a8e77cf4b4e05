//! Musical time: ticks, tempo and meter.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A time from the start of the song, in units of [`crate::Song::ticks_per_quarter`].
pub type Tick = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meter {
    pub beats: u8,
    /// The note value of a beat: 4 for quarters, 8 for eighths.
    pub unit: u8,
}

impl Meter {
    pub const FOUR_FOUR: Self = Self { beats: 4, unit: 4 };

    /// Whether its beats come in threes, as in 6/8.
    pub fn is_compound(self) -> bool {
        self.unit >= 8 && self.beats.is_multiple_of(3)
    }

    pub fn bar_ticks(self, ticks_per_quarter: u16) -> Tick {
        (Tick::from(self.beats) * 4 * Tick::from(ticks_per_quarter) / Tick::from(self.unit.max(1))).max(1)
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.beats, self.unit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MeterChange {
    pub tick: Tick,
    pub meter: Meter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TempoChange {
    pub tick: Tick,
    pub micros_per_quarter: u32,
}

impl TempoChange {
    /// What MIDI assumes.
    pub const DEFAULT: Self = Self { tick: 0, micros_per_quarter: 500_000 };

    pub fn from_bpm(tick: Tick, bpm: f32) -> Self {
        Self { tick, micros_per_quarter: (60e6 / f64::from(bpm)).round() as u32 }
    }

    pub fn bpm(self) -> f32 {
        60e6 / self.micros_per_quarter as f32
    }
}

/// Converts between ticks and seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct TempoMap {
    stretches: Vec<Stretch>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Stretch {
    tick: f64,
    seconds: f64,
    seconds_per_tick: f64,
}

impl Stretch {
    fn seconds_at(&self, tick: f64) -> f64 {
        self.seconds + (tick - self.tick) * self.seconds_per_tick
    }
}

impl TempoMap {
    /// `changes` are in time order. The tempo is 120 until the first.
    pub fn new(changes: &[TempoChange], ticks_per_quarter: u16) -> Self {
        let seconds_per_tick =
            |micros: u32| f64::from(micros.max(1)) / 1e6 / f64::from(ticks_per_quarter.max(1));
        let mut last = Stretch {
            tick: 0.0,
            seconds: 0.0,
            seconds_per_tick: seconds_per_tick(TempoChange::DEFAULT.micros_per_quarter),
        };
        let mut stretches = vec![last];
        for change in changes {
            let tick = f64::from(change.tick);
            last = Stretch {
                tick,
                seconds: last.seconds_at(tick),
                seconds_per_tick: seconds_per_tick(change.micros_per_quarter),
            };
            stretches.push(last);
        }
        Self { stretches }
    }

    pub fn seconds(&self, tick: Tick) -> f64 {
        let tick = f64::from(tick);
        self.last_where(|stretch| stretch.tick <= tick).seconds_at(tick)
    }

    /// The inverse of [`Self::seconds`], with the fraction of a tick kept.
    pub fn ticks(&self, seconds: f64) -> f64 {
        let stretch = self.last_where(|stretch| stretch.seconds <= seconds);
        stretch.tick + (seconds - stretch.seconds) / stretch.seconds_per_tick
    }

    fn last_where(&self, has_begun: impl FnMut(&Stretch) -> bool) -> &Stretch {
        &self.stretches[self.stretches.partition_point(has_begun).saturating_sub(1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_and_seconds_agree_across_a_tempo_change() {
        let map = TempoMap::new(&[TempoChange::from_bpm(960, 60.0)], 480);

        assert!((map.seconds(1440) - 2.0).abs() < 1e-9);
        assert!((map.ticks(2.0) - 1440.0).abs() < 1e-6);
        assert!((map.ticks(0.5) - 480.0).abs() < 1e-6);
    }
}
