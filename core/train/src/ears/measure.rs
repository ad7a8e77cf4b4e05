//! Compares the stage with a measured head. The same noise goes through both, from 1.5 m with no room.

use std::f32::consts::TAU;
use std::ops::Range;

use cavatina_engine::stage::{BLOCK, Ears, Stage};
use cavatina_song::Room;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use super::Measurement;

/// Every spectrum has bins this far apart, so those of different sample rates line up.
pub(super) const BIN_HZ: f32 = 10.0;
/// Leaves room in a transform's 100 ms for the latency and the response.
const NOISE_SECONDS: f32 = 0.07;
const ITD_BAND_HZ: Range<f32> = 200.0..1_500.0;
const ILD_OCTAVES_HZ: [f32; 3] = [1_000.0, 2_000.0, 4_000.0];
const DISTORTION_BAND_HZ: Range<f32> = 200.0..16_000.0;

/// Means over directions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    pub itd_microseconds: f32,
    pub ild_decibels: f32,
    /// The root mean square difference in level, over both ears and sixth-octave bands.
    pub spectrum_decibels: f32,
}

pub fn evaluate(ears: &Ears, head: &[Measurement], sample_rate: u32) -> Errors {
    let mut errors = Errors::default();
    let share = 1.0 / head.len() as f32;
    for (rendered, measured) in hear(ears, head, sample_rate) {
        errors.itd_microseconds += (rendered.itd_microseconds() - measured.itd_microseconds()).abs() * share;
        errors.ild_decibels += (rendered.ild_decibels() - measured.ild_decibels()).abs() * share;
        errors.spectrum_decibels += rendered.distortion_decibels(&measured) * share;
    }
    errors
}

/// For each direction, the noise as the stage renders it and as the measured head hears it.
pub(super) fn hear(
    ears: &Ears,
    head: &[Measurement],
    sample_rate: u32,
) -> impl Iterator<Item = (Spectra, Spectra)> {
    let mut stage = Stage::with_ears(ears, sample_rate, 1);
    stage.set_room(Room::None);
    let mut random = Pcg32::seed_from_u64(1);
    let mut noise: Vec<f32> =
        (0..(NOISE_SECONDS * sample_rate as f32) as usize).map(|_| random.random_range(-0.1..0.1)).collect();
    let mut planner = RealFftPlanner::new();
    let noise_spectrum = spectrum(&mut planner, &noise, sample_rate);
    noise.resize(transform_length(sample_rate).next_multiple_of(BLOCK), 0.0);

    head.iter().map(move |measurement| {
        stage.reset();
        stage.set_source(0, measurement.position, 1.0);
        let mut sound = [Vec::new(), Vec::new()];
        let mut out = [[0.0; BLOCK]; 2];
        for block in noise.as_chunks().0 {
            stage.render(&[*block], &mut out);
            sound.iter_mut().zip(&out).for_each(|(ear, block)| ear.extend(block));
        }
        let rendered = sound.map(|ear| spectrum(&mut planner, &ear, sample_rate));
        let measured = Spectra::of(&mut planner, measurement)
            .0
            .map(|response| response.iter().zip(&noise_spectrum).map(|(gain, noise)| gain * noise).collect());
        (Spectra(rendered), Spectra(measured))
    })
}

fn transform_length(sample_rate: u32) -> usize {
    (sample_rate as f32 / BIN_HZ).round() as usize
}

fn spectrum(planner: &mut RealFftPlanner<f32>, samples: &[f32], sample_rate: u32) -> Vec<Complex32> {
    let transform = planner.plan_fft_forward(transform_length(sample_rate));
    let mut padded = samples.to_vec();
    padded.resize(transform.len(), 0.0);
    let mut bins = transform.make_output_vec();
    transform.process(&mut padded, &mut bins).expect("the buffers should fit the transform");
    bins
}

/// The left ear and the right.
pub(super) struct Spectra(pub [Vec<Complex32>; 2]);

impl Spectra {
    pub fn of(planner: &mut RealFftPlanner<f32>, measurement: &Measurement) -> Self {
        Self(measurement.responses.each_ref().map(|ear| spectrum(planner, ear, measurement.sample_rate)))
    }

    fn band(
        &self,
        ear: usize,
        hertz: &Range<f32>,
    ) -> impl DoubleEndedIterator<Item = &Complex32> + ExactSizeIterator {
        let [from, to] = [hertz.start, hertz.end].map(|edge| (edge / BIN_HZ).round() as usize);
        self.0[ear].iter().take(to).skip(from)
    }

    fn decibels(&self, ear: usize, hertz: Range<f32>) -> f32 {
        10.0 * self.band(ear, &hertz).map(Complex32::norm_sqr).sum::<f32>().log10()
    }

    /// The lag of the peak of the band-passed cross-correlation; positive when the right ear is later.
    pub fn itd_microseconds(&self) -> f32 {
        const STEP_MICROSECONDS: f32 = 20.0;
        const STEPS: i32 = 60;
        let (left, right) = (self.band(0, &ITD_BAND_HZ), self.band(1, &ITD_BAND_HZ));
        let cross: Vec<Complex32> = left.zip(right).map(|(left, right)| left.conj() * right).collect();
        let correlation = |step: i32| {
            let turn = |hertz: f32| Complex32::cis(TAU * hertz * step as f32 * STEP_MICROSECONDS * 1e-6);
            let per_bin = turn(BIN_HZ);
            (cross.iter().rev().fold(Complex32::ZERO, |sum, bin| sum * per_bin + bin)
                * turn(ITD_BAND_HZ.start))
            .re
        };
        let steps = (-STEPS..=STEPS).map(|step| (step, correlation(step)));
        let (step, peak) = steps.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let (before, after) = (correlation(step - 1), correlation(step + 1));
        (step as f32 + 0.5 * (before - after) / (before - 2.0 * peak + after)) * STEP_MICROSECONDS
    }

    fn ild_decibels(&self) -> f32 {
        let octave = |from: f32| self.decibels(0, from..2.0 * from) - self.decibels(1, from..2.0 * from);
        ILD_OCTAVES_HZ.map(octave).iter().sum::<f32>() / ILD_OCTAVES_HZ.len() as f32
    }

    /// Covers the bands that lie wholly under the Nyquist frequency.
    fn distortion_decibels(&self, other: &Self) -> f32 {
        let top = DISTORTION_BAND_HZ.end.min(self.0[0].len().min(other.0[0].len()) as f32 * BIN_HZ);
        let edge = |band: i32| DISTORTION_BAND_HZ.start * (band as f32 / 6.0).exp2();
        let bands = (0..).map(|band| edge(band)..edge(band + 1)).take_while(|band| band.end <= top);
        let squares: Vec<f32> = bands
            .flat_map(|band| {
                [0, 1].map(|ear| self.decibels(ear, band.clone()) - other.decibels(ear, band.clone()))
            })
            .map(|difference| difference * difference)
            .collect();
        (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_delay_and_level_between_the_ears_are_read_back() {
        let ear = |gain: f32, seconds: f32| {
            (0..2_401).map(|bin| Complex32::from_polar(gain, -TAU * bin as f32 * BIN_HZ * seconds)).collect()
        };
        let spectra = Spectra([ear(1.0, 0.001), ear(0.5, 0.001_437)]);
        assert!((spectra.itd_microseconds() - 437.0).abs() < 0.1);
        assert!((spectra.ild_decibels() - 6.02).abs() < 0.01);
        let even = Spectra([ear(1.0, 0.0), ear(1.0, 0.0)]);
        assert!((spectra.distortion_decibels(&even) - 6.02 / 2f32.sqrt()).abs() < 0.01);
    }
}
