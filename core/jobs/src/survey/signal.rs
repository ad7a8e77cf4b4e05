//! A clip's sound: its loudness, its anchors and its file.

use std::f32::consts::PI;

use ebur128::{EbuR128, Mode};
use flacenc::{bitsink::ByteSink, component::BitRepr, error::Verify, source::MemSource};
use rand::Rng;

use super::SourceError;

const FADE_SECONDS: f32 = 0.005;
/// Room for the peaks between samples, which a browser's resampler brings out.
const HIGHEST_PEAK_DECIBELS: f64 = -2.0;
/// From an anchor's cut-off to its stop band.
const TRANSITION_HERTZ: f32 = 500.0;

/// Interleaved stereo. A mono recording is in both ears, as it will be heard.
#[derive(Clone)]
pub struct Sound {
    pub samples: Vec<f32>,
    pub rate: u32,
}

impl Sound {
    /// Integrated, by ITU-R BS.1770, in LUFS.
    pub fn loudness(&self) -> Result<f64, SourceError> {
        let mut meter =
            EbuR128::new(2, self.rate, Mode::I).map_err(|_| SourceError::SampleRate(self.rate))?;
        let loudness = meter.add_frames_f32(&self.samples).and_then(|()| meter.loudness_global());
        loudness.ok().filter(|loudness| loudness.is_finite()).ok_or(SourceError::Silent)
    }

    pub(super) fn headroom_decibels(&self) -> f64 {
        let peak = self.samples.iter().fold(0f32, |peak, sample| peak.max(sample.abs()));
        HIGHEST_PEAK_DECIBELS - 20.0 * f64::from(peak).log10()
    }

    /// So that it starts, ends and loops without a click.
    pub(super) fn fade_ends(&mut self) {
        let frames = self.samples.as_chunks_mut::<2>().0;
        let length = ((FADE_SECONDS * self.rate as f32) as usize).min(frames.len());
        for place in 0..length {
            let gain = 0.5 - 0.5 * (PI * place as f32 / length as f32).cos();
            for frame in [place, frames.len() - 1 - place] {
                frames[frame] = frames[frame].map(|sample| sample * gain);
            }
        }
    }

    /// Flat up to `hertz`, and in time with the original: a sinc under a Blackman window, made for this rate.
    pub fn low_passed(&self, hertz: f32) -> Result<Self, SourceError> {
        let rate = self.rate as f32;
        if hertz + TRANSITION_HERTZ > rate / 2.0 {
            return Err(SourceError::TooDullForAnchor(self.rate));
        }
        let (reach, edge) =
            ((2.75 * rate / TRANSITION_HERTZ) as usize, (2.0 * hertz + TRANSITION_HERTZ) / rate);
        let taps = (0..=2 * reach).map(|tap| {
            let offset = tap as f32 - reach as f32;
            let (angle, sinc) = (PI * offset / reach as f32, (PI * edge * offset).sin() / (PI * offset));
            (0.42 + 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos()) * if tap == reach { edge } else { sinc }
        });
        let (taps, silence): (Vec<f32>, _) = (taps.collect(), vec![0.0; 2 * reach]);
        let padded = [&silence[..], &self.samples, &silence].concat();
        let mut samples = vec![0.0; self.samples.len()];
        // In pieces that stay in the cache while every tap is added.
        for (piece, sums) in samples.chunks_mut(2048).enumerate() {
            for (delay, tap) in taps.iter().enumerate() {
                sums.iter_mut()
                    .zip(&padded[2048 * piece + 2 * delay..])
                    .for_each(|(sum, sample)| *sum += tap * sample);
            }
        }
        Ok(Self { samples, rate: self.rate })
    }

    /// Sixteen bits with triangular dither. That also keeps a hidden reference's bytes unlike the open one's.
    pub(super) fn to_flac(&self, gain_decibels: f64, random: &mut impl Rng) -> Vec<u8> {
        let scale = 32_768.0 * 10f64.powf(gain_decibels / 20.0) as f32;
        let dithered = self
            .samples
            .iter()
            .map(|sample| sample * scale + random.random::<f32>() - random.random::<f32>());
        let samples: Vec<i32> = dithered.map(|sample| sample.round() as i32).collect();
        let config = flacenc::config::Encoder::default().into_verified().expect("the defaults are valid");
        let source = MemSource::from_samples(&samples, 2, 16, self.rate as usize);
        let mut stream = flacenc::encode_with_fixed_block_size(&config, source, config.block_size)
            .expect("the rate and the peaks have been checked");
        // The encoder counts the short last block, which makes readers take the size for a varying one.
        stream
            .stream_info_mut()
            .set_block_sizes(config.block_size, config.block_size)
            .expect("the size is valid");
        let mut file = ByteSink::new();
        stream.write(&mut file).expect("memory can be written");
        file.into_inner()
    }
}
