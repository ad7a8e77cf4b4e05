//! What a listener would hear from the stage, measured on its samples.

mod motion;
mod placement;
mod room;
mod safety;

use std::f64::consts::TAU;
use std::ops::Range;

use cavatina_engine::stage::{BLOCK, Stage};
use cavatina_song::{Position, Room};
use realfft::RealFftPlanner;

const RATES: [u32; 4] = [16_000, 44_100, 48_000, 96_000];

fn at(azimuth: f32, elevation: f32, distance: f32) -> Position {
    Position::new(azimuth, elevation, distance).unwrap()
}

/// One source on a stage.
struct Rig {
    stage: Stage,
    rate: u32,
}

impl Rig {
    fn new(rate: u32, room: Room) -> Self {
        let mut stage = Stage::new(rate, 1);
        stage.set_room(room);
        Self { stage, rate }
    }

    /// Plays from a fresh start. `direct` is called with the time before each block.
    fn play(&mut self, dry: &[f32], mut direct: impl FnMut(&mut Stage, f32)) -> [Vec<f32>; 2] {
        self.stage.reset();
        let mut ears = [Vec::new(), Vec::new()];
        let mut out = [[0.0; BLOCK]; 2];
        for (index, block) in dry.as_chunks().0.iter().enumerate() {
            direct(&mut self.stage, (index * BLOCK) as f32 / self.rate as f32);
            self.stage.render(&[*block], &mut out);
            ears.iter_mut().zip(&out).for_each(|(ear, block)| ear.extend(block));
        }
        ears
    }

    fn play_at(&mut self, dry: &[f32], position: Position) -> [Vec<f32>; 2] {
        self.play(dry, |stage, _| stage.set_source(0, position, 1.0))
    }

    /// The response to a click, from the moment of its arrival.
    fn response(&mut self, position: Position, seconds: f32) -> [Vec<f32>; 2] {
        let mut click = vec![0.0; self.samples(seconds) + 8 * BLOCK];
        click[0] = 0.01;
        let (latency, length) = (self.stage.latency(), self.samples(seconds));
        self.play_at(&click, position).map(|ear| ear[latency..][..length].iter().map(|x| x * 100.0).collect())
    }

    fn samples(&self, seconds: f32) -> usize {
        (seconds * self.rate as f32) as usize
    }

    fn tone(&self, hertz: f64, level: f32, seconds: f32) -> Vec<f32> {
        let phase = |n: usize| TAU * hertz * n as f64 / f64::from(self.rate);
        (0..self.samples(seconds)).map(|n| level * phase(n).sin() as f32).collect()
    }

    fn powers(&self, samples: &[f32], hertz: Range<f32>) -> Vec<f64> {
        let transform = RealFftPlanner::new().plan_fft_forward(samples.len());
        let mut bins = transform.make_output_vec();
        transform.process(&mut samples.iter().map(|&x| f64::from(x)).collect::<Vec<_>>(), &mut bins).unwrap();
        let bin = |hertz: f32| (hertz * samples.len() as f32 / self.rate as f32) as usize;
        bins.iter().take(bin(hertz.end)).skip(bin(hertz.start)).map(|bin| bin.norm_sqr()).collect()
    }

    fn decibels(&self, samples: &[f32], hertz: Range<f32>) -> f32 {
        10.0 * self.powers(samples, hertz).iter().sum::<f64>().log10() as f32
    }
}

fn energy(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum()
}

fn decibels(power_ratio: f32) -> f32 {
    10.0 * power_ratio.log10()
}
