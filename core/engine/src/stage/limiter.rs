//! A look-ahead limiter on true peaks. Both ears share one gain, so no source shifts sideways,
//! and below the ceiling that gain is exactly one.

use super::delay::Delay;
use super::fir::{convolve_into, fractional_delay, peak};
use super::glide::ramp;
use super::{BLOCK, SILENCE, Stereo};

/// -1.5 dBFS. Four times oversampling can miss a few tenths of a decibel, and no peak may pass -1 dBTP.
const CEILING: f32 = 0.841;
const LOOK_AHEAD_SECONDS: f32 = 0.005;
/// Longer than half a cycle of the lowest note, so the gain does not follow the waveform and distort it.
const HOLD_SECONDS: f32 = 0.04;
const RELEASE_SECONDS: f32 = 0.15;
/// Peaks within this factor of the ceiling count as still touching it.
const TOUCHING: f32 = 1.02;
const OVERSAMPLING_TAPS: usize = 40;
/// Between samples, the interpolated signal stays under this multiple of their peak.
const MOST_OVERSHOOT: f32 = 3.0;

pub struct Limiter {
    ears: [Delay; 2],
    /// Interpolators for a quarter, a half and three quarters of a sample.
    between_samples: [[f32; OVERSAMPLING_TAPS]; 3],
    /// The highest gain that each block may have, from the one going out to the newest.
    allowed: Vec<f32>,
    gain: f32,
    hold_blocks: usize,
    held_blocks: usize,
    /// The share of the reduction, in decibels, that is left after a block of release.
    release: f32,
}

impl Limiter {
    pub fn new(rate: f32) -> Self {
        let blocks = |seconds: f32| seconds * rate / BLOCK as f32;
        let ahead = blocks(LOOK_AHEAD_SECONDS).ceil() as usize;
        Self {
            ears: [(); 2].map(|()| Delay::new(ahead * BLOCK + OVERSAMPLING_TAPS, OVERSAMPLING_TAPS)),
            between_samples: [0.25, 0.5, 0.75].map(fractional_delay),
            allowed: vec![1.0; ahead + 1],
            gain: 1.0,
            hold_blocks: blocks(HOLD_SECONDS).ceil() as usize,
            held_blocks: 0,
            release: (-blocks(RELEASE_SECONDS).recip()).exp(),
        }
    }

    pub fn latency(&self) -> usize {
        (self.allowed.len() - 1) * BLOCK + OVERSAMPLING_TAPS / 2
    }

    pub fn reset(&mut self) {
        self.ears.iter_mut().for_each(Delay::clear);
        self.allowed.fill(1.0);
        self.gain = 1.0;
    }

    pub fn process(&mut self, block: &mut Stereo) {
        for (ear, block) in self.ears.iter_mut().zip(&*block) {
            ear.push(block);
        }
        let loudest = self.ears.iter().map(|ear| self.true_peak(ear)).fold(CEILING, f32::max);
        self.allowed[0] = CEILING / loudest;
        self.allowed.rotate_left(1);

        let from = self.gain;
        self.gain = self.next_gain();
        let gains = ramp(from, self.gain);
        for (ear, block) in self.ears.iter().zip(block) {
            for ((out, sample), gain) in block.iter_mut().zip(ear.read(self.latency(), 0)).zip(gains) {
                *out = sample * gain;
            }
        }
    }

    /// The peak of the newest block whose neighbours on both sides are known, or less if it is safely quiet.
    fn true_peak(&self, ear: &Delay) -> f32 {
        if peak(ear.read(0, OVERSAMPLING_TAPS)) * MOST_OVERSHOOT < CEILING {
            return 0.0;
        }
        let peaks_between = self.between_samples.iter().map(|taps| {
            let mut between = SILENCE;
            convolve_into(&mut between, ear.read(0, OVERSAMPLING_TAPS - 1), taps);
            peak(&between)
        });
        peaks_between.fold(peak(ear.read(OVERSAMPLING_TAPS / 2, 0)), f32::max)
    }

    /// The gain at the end of the outgoing block: on a straight way to what each coming block allows.
    fn next_gain(&mut self) -> f32 {
        let touching = self.allowed.iter().any(|&allowed| allowed < (self.gain * TOUCHING).min(1.0));
        self.held_blocks = if touching { 0 } else { self.held_blocks.saturating_add(1) };
        let wanted = match self.held_blocks > self.hold_blocks {
            false => self.gain,
            true if self.gain > 0.9999 => 1.0,
            true => self.gain.powf(self.release),
        };
        let on_the_way = |(blocks_away, &allowed): (usize, &f32)| {
            let share_left = 1.0 - 1.0 / blocks_away.max(1) as f32;
            allowed + (self.gain - allowed).max(0.0) * share_left
        };
        self.allowed.iter().enumerate().map(on_the_way).fold(wanted, f32::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_for_quiet_blocks_cannot_miss_a_peak() {
        for taps in Limiter::new(48_000.0).between_samples {
            assert!(taps.iter().map(|tap| tap.abs()).sum::<f32>() < MOST_OVERSHOOT);
        }
    }

    #[test]
    fn sound_under_the_ceiling_passes_unchanged_once_an_overload_is_over() {
        let mut limiter = Limiter::new(48_000.0);
        let tone = |n: usize| (n as f32 * 0.05).sin() * if n < 4_800 { 30.0 } else { 0.8 };
        for start in (0..144_000).step_by(BLOCK) {
            let mut block = [std::array::from_fn(|n| tone(start + n)); 2];
            limiter.process(&mut block);
            assert!(peak(&block[0]) <= CEILING * 1.000_01);
            if start > 96_000 {
                assert_eq!(block[1], std::array::from_fn(|n| tone(start + n - limiter.latency())));
            }
        }
    }
}
