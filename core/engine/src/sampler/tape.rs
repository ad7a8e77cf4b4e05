//! A sample laid out straight: silence, the recording with its loop unrolled, then silence.

use std::ops::Range;

use cavatina_patch::{Generator, Sample};

use super::{
    mixer::{FRACTION_BITS, TAPS, Window},
    settings::Values,
};
use crate::stage::BLOCK;

pub struct Tape {
    /// Where the interpolator's first tap is, and how far past that frame.
    at: i64,
    fraction: u32,
    span: Range<i64>,
    repeat: Option<Range<i64>>,
    leaves_loop_on_release: bool,
    /// Frames over which the recording fades in.
    onset: i64,
}

impl Tape {
    /// The tape stands `frames_in` after the start of the recording, or before it.
    pub fn new(sample: &Sample, values: &Values, frames_in: f64, onset: f64) -> Self {
        let place = |frame: u32, fine, coarse| {
            let offset = values.get(fine) as i64 + 32_768 * values.get(coarse) as i64;
            (i64::from(frame) + offset).clamp(0, sample.frames.into())
        };
        let span = place(0, Generator::StartOffset, Generator::StartCoarseOffset)
            ..place(sample.frames, Generator::EndOffset, Generator::EndCoarseOffset);
        let repeat = place(sample.repeat.start, Generator::LoopStartOffset, Generator::LoopStartCoarseOffset)
            ..place(sample.repeat.end, Generator::LoopEndOffset, Generator::LoopEndCoarseOffset);
        let mode = values.get(Generator::LoopMode) as u8 & 3;
        Self {
            at: span.start + frames_in.floor() as i64 - (TAPS as i64 / 2 - 1),
            fraction: ((frames_in - frames_in.floor()) * f64::from(1 << FRACTION_BITS)) as u32,
            span,
            repeat: Some(repeat).filter(|repeat| mode & 1 == 1 && !repeat.is_empty()),
            leaves_loop_on_release: mode == 3,
            onset: onset as i64,
        }
    }

    pub fn release(&mut self) {
        if self.leaves_loop_on_release && self.at >= self.span.start + self.onset {
            (self.at, self.onset) = (self.folded(self.at), 0);
        }
        self.repeat.take_if(|_| self.leaves_loop_on_release);
    }

    pub fn has_run_out(&self) -> bool {
        self.repeat.is_none() && self.at >= self.span.end
    }

    /// Frames until the part of the recording that has not been loaded yet, if there is such a part.
    pub fn frames_until_missing(&self, loaded: usize) -> Option<i64> {
        ((loaded as i64) < self.last()).then(|| loaded as i64 - self.at)
    }

    /// Copies what one block reads into `window`, moves on, and returns the fraction at which the block starts.
    pub fn read(&mut self, recording: &[i16], step: u32, window: &mut Window) -> u32 {
        let travel = self.fraction + step * BLOCK as u32;
        let window = &mut window[..(travel >> FRACTION_BITS) as usize + TAPS];
        let end = self.last().min(recording.len() as i64);
        let mut filled = 0;
        while filled < window.len() {
            let rest = &mut window[filled..];
            let unrolled = self.at + filled as i64;
            let from = self.folded(unrolled);
            let up_to = |frames: i64| frames.min(rest.len() as i64) as usize;
            filled += if unrolled >= self.span.start && from < end {
                let count = up_to(end - from);
                rest[..count].copy_from_slice(&recording[from as usize..][..count]);
                count
            } else {
                let count =
                    if unrolled < self.span.start { up_to(self.span.start - unrolled) } else { rest.len() };
                rest[..count].fill(0);
                count
            };
        }
        for (frame, since_start) in window.iter_mut().zip(self.at - self.span.start..self.onset) {
            *frame = (i64::from(*frame) * since_start / self.onset.max(1)) as i16;
        }
        self.at += i64::from(travel >> FRACTION_BITS);
        std::mem::replace(&mut self.fraction, travel & ((1 << FRACTION_BITS) - 1))
    }

    fn last(&self) -> i64 {
        self.repeat.as_ref().unwrap_or(&self.span).end
    }

    fn folded(&self, at: i64) -> i64 {
        match &self.repeat {
            Some(repeat) if at >= repeat.end => {
                repeat.start + (at - repeat.start) % (repeat.end - repeat.start)
            }
            _ => at,
        }
    }
}
