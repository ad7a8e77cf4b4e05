//! Puts a recording at a place, or on a path, around the listener.

use std::io::{Seek, Write};
use std::ops::ControlFlow;

use cavatina_engine::stage::{BLOCK, Stage};
use cavatina_formats::audio::{AudioReader, ReadError, WavWriter, WriteError};
use cavatina_formats::path::Path;
use cavatina_song::Room;

/// A mix of the channels with less than this share of their power has cancelled itself.
const CANCELLED: f64 = 0.05;

#[derive(Debug, thiserror::Error)]
pub enum BinauralError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(
        "its sample rate is {0} Hz; use one from {lowest} to {highest} Hz",
        lowest = Stage::SAMPLE_RATES.start(),
        highest = Stage::SAMPLE_RATES.end()
    )]
    SampleRate(u32),
    #[error("cancelled")]
    Cancelled,
}

/// Writes a stereo WAV at the recording's rate, in time with it, and longer by the room's tail.
/// `progress` is told the frames read so far, and may cancel. Returns notices about the recording.
pub fn binaural(
    mut recording: AudioReader,
    path: &Path,
    room: Room,
    out: impl Write + Seek,
    mut progress: impl FnMut(u64) -> ControlFlow<()>,
) -> Result<Vec<String>, BinauralError> {
    let (rate, channels) = (recording.sample_rate(), recording.channels());
    if !Stage::SAMPLE_RATES.contains(&rate) {
        return Err(BinauralError::SampleRate(rate));
    }
    let mut stage = Stage::new(rate, 1);
    stage.set_room(room);
    let tail = (stage.tail_seconds() * rate as f32).ceil() as usize;
    let mut renderer = Renderer { writer: WavWriter::new(out, rate)?, stage, path, rate, rendered: 0 };

    let mut mono = Downmix::default();
    while let Some(frames) = recording.read()? {
        mono.add(frames, channels);
        let (blocks, _) = mono.samples.as_chunks();
        blocks.iter().try_for_each(|block| renderer.render(block, BLOCK))?;
        mono.samples.drain(..blocks.len() * BLOCK);
        if progress(renderer.rendered).is_break() {
            return Err(BinauralError::Cancelled);
        }
    }

    let remaining = mono.samples.len() + renderer.stage.latency() + tail;
    mono.samples.resize(remaining.next_multiple_of(BLOCK), 0.0);
    for (index, block) in mono.samples.as_chunks().0.iter().enumerate() {
        renderer.render(block, BLOCK.min(remaining - index * BLOCK))?;
    }
    renderer.writer.finish()?;
    Ok(recording.notices().into_iter().chain(mono.notices(channels)).collect())
}

struct Renderer<'a, W> {
    stage: Stage,
    path: &'a Path,
    writer: WavWriter<W>,
    rate: u32,
    rendered: u64,
}

impl<W: Write + Seek> Renderer<'_, W> {
    /// Writes the first `length` frames of the result, less any that are still the stage's latency.
    fn render(&mut self, dry: &[f32; BLOCK], length: usize) -> Result<(), WriteError> {
        let seconds = self.rendered as f64 / f64::from(self.rate) + f64::from(self.stage.glide_seconds());
        self.stage.set_source(0, self.path.at(seconds), 1.0);
        let mut out = [[0.0; BLOCK]; 2];
        self.stage.render(std::slice::from_ref(dry), &mut out);
        let early = (self.stage.latency() as u64).saturating_sub(self.rendered).min(length as u64) as usize;
        self.rendered += BLOCK as u64;
        self.writer.write(out.each_ref().map(|ear| &ear[early..length]))
    }
}

/// The mean of the channels, and what it takes to tell whether that lost anything.
#[derive(Default)]
struct Downmix {
    samples: Vec<f32>,
    channel_energy: f64,
    mixed_energy: f64,
    invalid_samples: u64,
}

impl Downmix {
    fn add(&mut self, frames: &[f32], channels: usize) {
        let share = 1.0 / channels as f32;
        for frame in frames.chunks_exact(channels) {
            let mut mixed = 0.0;
            for &sample in frame {
                if sample.is_finite() {
                    mixed += sample * share;
                    self.channel_energy += f64::from(sample * sample * share);
                } else {
                    self.invalid_samples += 1;
                }
            }
            self.mixed_energy += f64::from(mixed * mixed);
            self.samples.push(mixed);
        }
    }

    fn notices(&self, channels: usize) -> impl Iterator<Item = String> {
        let cancelled = self.mixed_energy < self.channel_energy * CANCELLED / channels as f64;
        let warning =
            if cancelled { ", and they nearly cancel each other; give one channel alone" } else { "" };
        let mixed =
            (channels > 1).then(|| format!("its {channels} channels are mixed to one source{warning}"));
        let invalid = (self.invalid_samples > 0)
            .then(|| format!("silence stands in for {} samples that are not numbers", self.invalid_samples));
        mixed.into_iter().chain(invalid)
    }
}
