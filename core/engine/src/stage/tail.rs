//! The late reverberation: a feedback delay network of sixteen lines behind a diffuser.
//!
//! The diffuser has no feedback, so it cannot ring: it turns a click into 256 echoes, which each trip
//! round the network multiplies by sixteen. The lines are long enough for the resonances to overlap.
//! Nothing is modulated, because a piano's held notes would waver.

use std::array;
use std::f64::consts::TAU;

use super::delay::Delay;
use super::fir::add_scaled;
use super::{BLOCK, Block, SILENCE};

const LINES: usize = 16;
/// Makes the Hadamard matrix keep energy.
const MIXING_GAIN: f32 = 0.25;
/// The time to fall 60 dB in the bass, and at `TREBLE_HZ`.
pub const DECAY_SECONDS: f32 = 1.1;
const TREBLE_DECAY_SECONDS: f32 = 0.8;
const TREBLE_HZ: f32 = 4_000.0;
/// The spans of the two diffusing stages and of the feedback lines. The diffuser spreads a click over
/// about one trip round the network, so the tail is level from its start.
const SCATTER_SECONDS: [f32; 2] = [0.012, 0.036];
const SPREAD_SECONDS: [f32; 2] = [0.0, 0.054];
const LOOP_SECONDS: [f32; 2] = [0.033, 0.083];

pub struct Tail {
    input: Delay,
    lines: [Line; LINES],
    /// The last output of each line's low-pass.
    absorbed: [f32; LINES],
    strands: [Block; LINES],
}

struct Line {
    scatter: Tap,
    spread: Tap,
    spreading: Delay,
    feedback: Tap,
    circling: Delay,
    pole: f32,
}

struct Tap {
    delay: usize,
    gain: f32,
}

/// One delay from each of `LINES` equal parts of a span, at an irregular place in its part.
fn irregular_seconds([from, to]: [f32; 2], part: usize, seed: usize) -> f32 {
    let jitter = (((part + seed).pow(2) as f64) * 0.618_033_988_749_895).fract() as f32;
    from + (to - from) * (part as f32 + 0.1 + 0.8 * jitter) / LINES as f32
}

fn decay_over(seconds: f32, decay_seconds: f32) -> f32 {
    1e-3f32.powf(seconds / decay_seconds)
}

/// The pole of the one-pole low-pass that takes a line's share of the treble's faster decay.
fn absorbing_pole(seconds: f32, rate: f32) -> f32 {
    let hertz = TREBLE_HZ.min(rate / 4.0);
    let at_treble = decay_over(seconds, TREBLE_DECAY_SECONDS) / decay_over(seconds, DECAY_SECONDS);
    let power = f64::from(at_treble.powf((hertz / TREBLE_HZ).powi(2))).powi(2);
    let middle = (1.0 - power * (TAU * f64::from(hertz / rate)).cos()) / (1.0 - power);
    (middle - (middle * middle - 1.0).sqrt()) as f32
}

impl Tail {
    pub fn new(rate: f32) -> Self {
        let tap = |seconds: f32, gain: f32| Tap {
            delay: (seconds * rate) as usize,
            gain: gain * decay_over(seconds, DECAY_SECONDS),
        };
        // Makes up for what the diffuser loses and the loop adds, so that each strand has the input's energy.
        let energy_after = |[from, to]: [f32; 2]| decay_over(from + to, DECAY_SECONDS);
        let diffused = energy_after(SCATTER_SECONDS) * energy_after(SPREAD_SECONDS);
        let input_gain = ((1.0 - energy_after(LOOP_SECONDS)) / diffused).sqrt() * MIXING_GAIN;

        let lines = array::from_fn(|line| {
            let sign = |pattern: u16| if pattern >> line & 1 == 0 { 1.0 } else { -1.0 };
            let spread =
                tap(irregular_seconds(SPREAD_SECONDS, line * 7 % LINES, 17), sign(0x6a3c) * MIXING_GAIN);
            // A line is read before it is written, so it is at least a block long.
            let seconds =
                irregular_seconds(LOOP_SECONDS, line * 5 % LINES, 41).max((BLOCK + 1) as f32 / rate);
            let pole = absorbing_pole(seconds, rate);
            let feedback = tap(seconds, sign(0x1dc9) * MIXING_GAIN * (1.0 - pole));
            Line {
                scatter: tap(irregular_seconds(SCATTER_SECONDS, line, 3), sign(0xb4e1) * input_gain),
                spreading: Delay::new(spread.delay, 0),
                spread,
                circling: Delay::new(feedback.delay, 0),
                feedback,
                pole,
            }
        });
        let input = Delay::new((SCATTER_SECONDS[1] * rate) as usize, 0);
        Self { input, lines, absorbed: [0.0; LINES], strands: [SILENCE; LINES] }
    }

    /// Returns tails that are uncorrelated with one another.
    pub fn process(&mut self, input: &Block) -> &[Block; LINES] {
        self.input.push(input);
        for (strand, line) in self.strands.iter_mut().zip(&self.lines) {
            *strand = SILENCE;
            add_scaled(strand, self.input.read(line.scatter.delay, 0), line.scatter.gain);
        }
        hadamard(&mut self.strands);

        for (strand, line) in self.strands.iter_mut().zip(&mut self.lines) {
            line.spreading.push(strand);
            *strand = SILENCE;
            add_scaled(strand, line.circling.read(line.feedback.delay - BLOCK, 0), line.feedback.gain);
        }
        self.absorb();
        for (strand, line) in self.strands.iter_mut().zip(&self.lines) {
            add_scaled(strand, line.spreading.read(line.spread.delay, 0), line.spread.gain);
        }
        hadamard(&mut self.strands);

        for (strand, line) in self.strands.iter().zip(&mut self.lines) {
            line.circling.push(strand);
        }
        &self.strands
    }

    /// Runs the lines' low-passes side by side, since each alone would wait on its own last result.
    fn absorb(&mut self) {
        let poles = self.lines.each_ref().map(|line| line.pole);
        let mut absorbed = self.absorbed;
        for n in 0..BLOCK {
            for line in 0..LINES {
                absorbed[line] = self.strands[line][n] + poles[line] * absorbed[line];
                self.strands[line][n] = absorbed[line];
            }
        }
        self.absorbed = absorbed;
    }

    pub fn clear(&mut self) {
        self.input.clear();
        self.absorbed = [0.0; LINES];
        for line in &mut self.lines {
            line.spreading.clear();
            line.circling.clear();
        }
    }
}

/// Mixes every strand into every other. The taps hold the `MIXING_GAIN`.
fn hadamard(strands: &mut [Block; LINES]) {
    for half in [1, 2, 4, 8] {
        for group in strands.chunks_exact_mut(2 * half) {
            let (first, second) = group.split_at_mut(half);
            for (a, b) in first.as_flattened_mut().iter_mut().zip(second.as_flattened_mut()) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
}
