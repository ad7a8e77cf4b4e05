//! The late reverberation: a feedback delay network of sixteen lines behind a diffuser.
//!
//! The diffuser has no feedback, so it cannot ring: it turns a click into 4,096 echoes, which each trip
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
/// The span of the delays in each stage of the diffuser. Together they spread a click over about one trip
/// round the network, so the tail is level from its start.
const DIFFUSER_SECONDS: [[f32; 2]; 3] = [[0.009, 0.015], [0.0, 0.019], [0.0, 0.051]];
const LOOP_SECONDS: [f32; 2] = [0.033, 0.083];
/// Rows of the matrix whose signs cancel, over all eight and over the four on each side of the head as far
/// as they can, so that no loop is heard as a flutter echo.
const OUTLETS: [usize; 8] = [1, 7, 2, 11, 4, 13, 8, 14];

pub struct Tail {
    diffuser: [[Line; LINES]; DIFFUSER_SECONDS.len()],
    loops: [Line; LINES],
    /// The pole and the last output of each loop's low-pass.
    poles: [f32; LINES],
    absorbed: [f32; LINES],
    strands: [Block; LINES],
    returning: [Block; LINES],
}

struct Line {
    past: Delay,
    delay: usize,
    gain: f32,
}

impl Line {
    /// Loses what sound loses in that time, and takes its share of the next mixing's gain.
    fn new(seconds: f32, gain: f32, rate: f32) -> Self {
        let delay = (seconds * rate) as usize;
        Self {
            past: Delay::new(delay, 0),
            delay,
            gain: gain * MIXING_GAIN * decay_over(seconds, DECAY_SECONDS),
        }
    }

    fn read_into(&self, out: &mut Block, delay: usize) {
        for (out, sample) in out.iter_mut().zip(self.past.read(delay, 0)) {
            *out = sample * self.gain;
        }
    }
}

/// Evenly spread over `0.0..1.0`, with no pattern along `line`.
fn scattered(line: usize, seed: usize) -> f32 {
    (((line + LINES * seed + 3).pow(3) as f64) * 0.618_033_988_749_895).fract() as f32
}

/// One delay from each of `LINES` equal parts of a span, shuffled, and each with a sign.
fn irregular([from, to]: [f32; 2], line: usize, stage: usize) -> (f32, f32) {
    let part = line * (2 * stage + 3) % LINES;
    let place = (part as f32 + 0.1 + 0.8 * scattered(line, 2 * stage)) / LINES as f32;
    (from + (to - from) * place, (scattered(line, 2 * stage + 1) - 0.5).signum())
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
        // Makes up for what the diffuser loses and the loops add, so that each strand has the input's energy.
        let energy_after = |[from, to]: [f32; 2]| decay_over(from + to, DECAY_SECONDS);
        let diffused: f32 = DIFFUSER_SECONDS.map(energy_after).iter().product();
        let make_up = ((1.0 - energy_after(LOOP_SECONDS)) / diffused).sqrt();
        let diffuser = array::from_fn(|stage| {
            array::from_fn(|line| {
                let (seconds, sign) = irregular(DIFFUSER_SECONDS[stage], line, stage);
                Line::new(seconds, if stage == 0 { sign * make_up } else { sign }, rate)
            })
        });

        let mut poles = [0.0; LINES];
        let loops = array::from_fn(|line| {
            let (seconds, sign) = irregular(LOOP_SECONDS, line, DIFFUSER_SECONDS.len() + 1);
            // A loop is read before it is written, so it is at least a block long.
            let seconds = seconds.max((BLOCK + 1) as f32 / rate);
            poles[line] = absorbing_pole(seconds, rate);
            Line::new(seconds, sign * (1.0 - poles[line]), rate)
        });
        let silence = [SILENCE; LINES];
        Self { diffuser, loops, poles, absorbed: [0.0; LINES], strands: silence, returning: silence }
    }

    /// Returns eight tails that are uncorrelated with one another.
    pub fn process(&mut self, input: &Block) -> [&Block; OUTLETS.len()] {
        self.strands.fill(*input);
        for (stage, lines) in self.diffuser.iter_mut().enumerate() {
            if stage > 0 {
                hadamard(&mut self.strands);
            }
            for (strand, line) in self.strands.iter_mut().zip(lines) {
                line.past.push(strand);
                line.read_into(strand, line.delay);
            }
        }

        for (returning, line) in self.returning.iter_mut().zip(&self.loops) {
            line.read_into(returning, line.delay - BLOCK);
        }
        self.absorb();
        add_scaled(self.strands.as_flattened_mut(), self.returning.as_flattened(), 1.0);
        hadamard(&mut self.strands);
        for (strand, line) in self.strands.iter().zip(&mut self.loops) {
            line.past.push(strand);
        }
        OUTLETS.map(|line| &self.strands[line])
    }

    /// Runs the loops' low-passes side by side, since each alone would wait on its own last result.
    fn absorb(&mut self) {
        let mut absorbed = self.absorbed;
        for n in 0..BLOCK {
            for ((returning, absorbed), pole) in self.returning.iter_mut().zip(&mut absorbed).zip(self.poles)
            {
                *absorbed = returning[n] + pole * *absorbed;
                returning[n] = *absorbed;
            }
        }
        self.absorbed = absorbed;
    }

    pub fn clear(&mut self) {
        self.absorbed = [0.0; LINES];
        self.diffuser.iter_mut().flatten().chain(&mut self.loops).for_each(|line| line.past.clear());
    }
}

/// Mixes every strand into every other. The lines hold the `MIXING_GAIN`.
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
