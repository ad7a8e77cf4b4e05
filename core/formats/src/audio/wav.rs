//! Writes 24-bit WAV.
//!
//! The header is the plain PCM one. hound writes only the extensible header at this depth, which
//! Python's `wave` module and some samplers refuse, and it does not check the 4 GiB limit.

use std::io::{self, Seek, SeekFrom, Write};

const SAMPLE_BYTES: usize = 3;
const HEADER_BYTES: u32 = 44;
const FULL_SCALE: f32 = 8_388_608.0;

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("the sound is longer than the {minutes} minutes that a WAV file holds at this sample rate")]
    TooLong { minutes: u64 },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A mono or stereo file. It buffers nothing, so give it a `BufWriter` for a file on disk.
pub struct WavWriter<W, const CHANNELS: usize = 2> {
    out: W,
    sample_rate: u32,
    frames: u64,
    bytes: Vec<u8>,
}

impl<W: Write + Seek, const CHANNELS: usize> WavWriter<W, CHANNELS> {
    const FRAME_BYTES: usize = CHANNELS * SAMPLE_BYTES;

    pub fn new(out: W, sample_rate: u32) -> Result<Self, WriteError> {
        let mut writer = Self { out, sample_rate, frames: 0, bytes: Vec::new() };
        writer.write_header()?;
        Ok(writer)
    }

    /// Refuses a length that the format cannot hold. Call it first where the length is known.
    pub fn check_length(&self, frames: u64) -> Result<(), WriteError> {
        let most = u64::from(u32::MAX - HEADER_BYTES) / Self::FRAME_BYTES as u64;
        if frames > most {
            return Err(WriteError::TooLong { minutes: most / u64::from(self.sample_rate.max(1)) / 60 });
        }
        Ok(())
    }

    /// Appends one equally long slice for each channel. Samples past full scale are clipped.
    pub fn write(&mut self, channels: [&[f32]; CHANNELS]) -> Result<(), WriteError> {
        let frames = channels[0].len();
        self.check_length(self.frames + frames as u64)?;
        self.bytes.resize(frames * Self::FRAME_BYTES, 0);
        for (n, frame) in self.bytes.chunks_exact_mut(Self::FRAME_BYTES).enumerate() {
            for (bytes, channel) in frame.chunks_exact_mut(SAMPLE_BYTES).zip(channels) {
                let scaled = (channel[n] * FULL_SCALE).clamp(-FULL_SCALE, FULL_SCALE - 1.0);
                let rounded = (f64::from(scaled) + 0.5f64.copysign(scaled.into())) as i32;
                bytes.copy_from_slice(&rounded.to_le_bytes()[..SAMPLE_BYTES]);
            }
        }
        self.out.write_all(&self.bytes)?;
        self.frames += frames as u64;
        Ok(())
    }

    /// Writes the length into the header. Without this the file reads as empty.
    pub fn finish(mut self) -> Result<W, WriteError> {
        if self.data_bytes() % 2 == 1 {
            self.out.write_all(&[0])?;
        }
        self.out.rewind()?;
        self.write_header()?;
        self.out.seek(SeekFrom::End(0))?;
        self.out.flush()?;
        Ok(self.out)
    }

    fn data_bytes(&self) -> u32 {
        (self.frames * Self::FRAME_BYTES as u64) as u32
    }

    fn write_header(&mut self) -> io::Result<()> {
        const PCM: u16 = 1;
        let header: [&[u8]; 12] = [
            b"RIFF",
            &(HEADER_BYTES - 8 + self.data_bytes().next_multiple_of(2)).to_le_bytes(),
            b"WAVEfmt ",
            &16u32.to_le_bytes(),
            &PCM.to_le_bytes(),
            &(CHANNELS as u16).to_le_bytes(),
            &self.sample_rate.to_le_bytes(),
            &self.sample_rate.saturating_mul(Self::FRAME_BYTES as u32).to_le_bytes(),
            &(Self::FRAME_BYTES as u16).to_le_bytes(),
            &(8 * SAMPLE_BYTES as u16).to_le_bytes(),
            b"data",
            &self.data_bytes().to_le_bytes(),
        ];
        self.out.write_all(&header.concat())
    }
}
