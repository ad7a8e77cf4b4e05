//! Reads WAV, AIFF, CAF, FLAC, MP3, Ogg Vorbis, and AAC or ALAC in MP4, whatever the file is called.

use std::io;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

/// Headers of compressed files give the length only to within a few packets.
const LENGTH_TOLERANCE_FRAMES: u64 = 8_192;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("this is not audio in a known format; use WAV, AIFF, FLAC, MP3, Ogg Vorbis or AAC")]
    UnknownFormat,
    #[error("its audio is in a codec that cannot be read; convert it to WAV or FLAC")]
    UnknownCodec,
    #[error("the file holds no sound")]
    Empty,
    #[error("the audio is damaged at {seconds:.1} s ({cause})")]
    Damaged { seconds: f64, cause: String },
    #[error("the sample rate or the channels change at {seconds:.1} s; convert it to WAV or FLAC")]
    Changes { seconds: f64 },
    #[error(transparent)]
    Io(io::Error),
}

pub struct AudioReader {
    format: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    stated_frames: Option<u64>,
    /// Sample rate and channels, taken from the first packet because not every container states them.
    shape: Option<(u32, usize)>,
    samples: Vec<f32>,
    first_is_unread: bool,
    frames: u64,
    damaged_packets: usize,
}

impl AudioReader {
    /// Takes a `File`, or a `Cursor` over bytes.
    pub fn new(source: impl MediaSource + 'static) -> Result<Self, ReadError> {
        let stream = MediaSourceStream::new(Box::new(source), Default::default());
        let format = symphonia::default::get_probe()
            .probe(&Default::default(), stream, Default::default(), Default::default())
            .map_err(|error| match error {
                Error::Unsupported(_) => ReadError::UnknownFormat,
                error => explain(error, 0.0),
            })?;
        let track = format.default_track(TrackType::Audio).ok_or(ReadError::Empty)?;
        let decoder = make_decoder(&*format, track.id)?;
        let mut reader = Self {
            track: track.id,
            // A WAV written to a pipe states the largest length, or none.
            stated_frames: track.num_frames.filter(|&frames| frames > 0),
            format,
            decoder,
            shape: None,
            samples: Vec::new(),
            first_is_unread: true,
            frames: 0,
            damaged_packets: 0,
        };
        if reader.decode()? { Ok(reader) } else { Err(ReadError::Empty) }
    }

    pub fn sample_rate(&self) -> u32 {
        self.shape.map_or(0, |(rate, _)| rate)
    }

    pub fn channels(&self) -> usize {
        self.shape.map_or(0, |(_, channels)| channels)
    }

    /// The length that the file claims, if it does.
    pub fn stated_frames(&self) -> Option<u64> {
        self.stated_frames
    }

    /// The next frames, interleaved, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<&[f32]>, ReadError> {
        let more = std::mem::take(&mut self.first_is_unread) || self.decode()?;
        Ok(more.then_some(&self.samples))
    }

    /// What was wrong with the file, in plain words. Ask once `read` has reached the end.
    pub fn notices(&self) -> Vec<String> {
        let damaged = (self.damaged_packets > 0)
            .then(|| format!("silence stands in for {} damaged part(s) of the audio", self.damaged_packets));
        let cut = self.stated_frames.filter(|&stated| stated > self.frames + LENGTH_TOLERANCE_FRAMES).map(
            |stated| {
                let (found, stated) = (self.seconds(self.frames), self.seconds(stated));
                format!("the audio ends after {found:.1} s, though the file says that it lasts {stated:.1} s")
            },
        );
        damaged.into_iter().chain(cut).collect()
    }

    fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.sample_rate().max(1))
    }

    /// Fills `samples` from the next packet that holds any. False at the end.
    fn decode(&mut self) -> Result<bool, ReadError> {
        let seconds = self.seconds(self.frames);
        loop {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => packet,
                Ok(Some(_)) => continue,
                Ok(None) => return Ok(false),
                Err(Error::IoError(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    return Ok(false);
                }
                // The next stream of a chained Ogg file.
                Err(Error::ResetRequired) => {
                    self.track =
                        self.format.default_track(TrackType::Audio).ok_or(ReadError::UnknownCodec)?.id;
                    self.decoder = make_decoder(&*self.format, self.track)?;
                    continue;
                }
                Err(error) => return Err(explain(error, seconds)),
            };
            match self.decoder.decode(&packet) {
                Ok(audio) => {
                    let shape = (audio.spec().rate(), audio.spec().channels().count());
                    if *self.shape.get_or_insert(shape) != shape {
                        return Err(ReadError::Changes { seconds });
                    }
                    audio.copy_to_vec_interleaved(&mut self.samples);
                }
                // Silence as long as the packet before keeps the rest in time.
                Err(Error::DecodeError(_) | Error::IoError(_)) => {
                    self.damaged_packets += 1;
                    self.samples.fill(0.0);
                }
                Err(error) => return Err(explain(error, seconds)),
            }
            if !self.samples.is_empty() {
                self.frames += (self.samples.len() / self.channels()) as u64;
                return Ok(true);
            }
        }
    }
}

fn make_decoder(format: &dyn FormatReader, track: u32) -> Result<Box<dyn AudioDecoder>, ReadError> {
    let track = format.tracks().iter().find(|candidate| candidate.id == track);
    let codec =
        track.and_then(|track| track.codec_params.as_ref()?.audio()).ok_or(ReadError::UnknownCodec)?;
    symphonia::default::get_codecs()
        .make_audio_decoder(codec, &Default::default())
        .map_err(|_| ReadError::UnknownCodec)
}

fn explain(error: Error, seconds: f64) -> ReadError {
    match error {
        Error::IoError(error) if error.kind() != io::ErrorKind::UnexpectedEof => ReadError::Io(error),
        error => ReadError::Damaged { seconds, cause: error.to_string() },
    }
}
