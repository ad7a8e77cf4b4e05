//! A mono signal heard from one direction: its recent past, and a filter for each ear.

use super::bank::{Bank, Blend};
use super::delay::Delay;
use super::fir::{RUN, convolve_into, fractional_delay};
use super::{Block, Stereo};

/// Taps that place a filter between two samples.
const SHIFT_TAPS: usize = 8;
/// Samples that those taps delay every filter by.
pub const LATENCY: usize = SHIFT_TAPS / 2 - 1;

pub struct Emitter {
    past: Delay,
    /// The taps in use in each filter; the rest is padding.
    length: usize,
    filters: [Filter; 2],
    /// A filter from the bank, with silence on both sides to shift it into.
    unshifted: Vec<f32>,
}

#[derive(Clone)]
struct Filter {
    delay: usize,
    taps: Vec<f32>,
}

impl Emitter {
    pub fn new(bank: &Bank) -> Self {
        let length = bank.taps() + SHIFT_TAPS - 1;
        let filter = Filter { delay: 0, taps: vec![0.0; length.next_multiple_of(RUN)] };
        Self {
            past: Delay::new(bank.reach() + SHIFT_TAPS, length),
            length,
            unshifted: vec![0.0; filter.taps.len() + SHIFT_TAPS - 1],
            filters: [filter.clone(), filter],
        }
    }

    /// Sets the direction in degrees, and the gain at each ear.
    pub fn aim(&mut self, bank: &Bank, azimuth: f32, elevation: f32, gains: [f32; 2]) {
        let blend = Blend::at(azimuth, elevation);
        for (ear, (filter, delay)) in self.filters.iter_mut().zip(bank.delays(&blend)).enumerate() {
            bank.write_filter(&blend, ear, gains[ear], &mut self.unshifted[SHIFT_TAPS - 1..self.length]);
            filter.delay = delay as usize;
            filter.taps.fill(0.0);
            convolve_into(&mut filter.taps, &self.unshifted, &fractional_delay::<SHIFT_TAPS>(delay.fract()));
        }
    }

    pub fn push(&mut self, block: &Block) {
        self.past.push(block);
    }

    /// Adds the newest block, as the two ears hear it.
    pub fn add_to(&self, out: &mut Stereo) {
        for (out, filter) in out.iter_mut().zip(&self.filters) {
            convolve_into(out, self.past.read(filter.delay, self.length - 1), &filter.taps[..self.length]);
        }
    }

    /// Silent blocks to push before there is nothing left to hear.
    pub fn ringing_blocks(&self) -> usize {
        self.past.blocks()
    }

    pub fn clear(&mut self) {
        self.past.clear();
    }
}
