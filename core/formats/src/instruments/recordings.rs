//! Samples as they are stored, and their decoding to mono.

use std::collections::{HashMap, hash_map::Entry};

use cavatina_patch::{Sample, SampleId};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use symphonia_codec_vorbis::VorbisDecoder;
use symphonia_core::{
    audio::{Audio, GenericAudioBufferRef},
    codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions, well_known::CODEC_ID_VORBIS},
    packet::PacketRef,
    units::{Duration, Timestamp},
};

use super::Damaged;

#[derive(Default, Serialize, Deserialize)]
pub struct Recordings {
    /// Vorbis headers. They weigh as much as a third of a second of sound, and most samples have the same.
    setups: Vec<ByteBuf>,
    list: Vec<Recording>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Recording {
    pub id: SampleId,
    /// The length of the whole sample.
    pub frames: u32,
    /// Whether all of the sample is here, and not only its beginning.
    pub whole: bool,
    channels: Vec<Channel>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Channel {
    Pcm(ByteBuf),
    Vorbis { setup: usize, packets: Vec<ByteBuf> },
}

impl Recordings {
    pub fn list(&self) -> &[Recording] {
        &self.list
    }

    pub fn retain(&mut self, keep: impl FnMut(&Recording) -> bool) {
        self.list.retain(keep);
    }

    pub(crate) fn push(&mut self, sample: &Sample, channels: Vec<Channel>) {
        self.list.push(Recording { id: sample.id, frames: sample.frames, whole: true, channels });
    }

    pub(crate) fn share_setup(&mut self, setup: Vec<u8>) -> usize {
        self.setups.iter().position(|known| **known == setup).unwrap_or_else(|| {
            self.setups.push(ByteBuf::from(setup));
            self.setups.len() - 1
        })
    }

    pub(super) fn only(&self, id: SampleId) -> Self {
        let list = self.list.iter().filter(|recording| recording.id == id).cloned().collect();
        Self { setups: self.setups.clone(), list }
    }

    pub(super) fn bytes(&self) -> usize {
        let bytes = |channel: &Channel| match channel {
            Channel::Pcm(bytes) => bytes.len(),
            Channel::Vorbis { packets, .. } => packets.iter().map(|packet| packet.len()).sum(),
        };
        self.list.iter().flat_map(|recording| &recording.channels).map(bytes).sum()
    }

    /// Keeps the beginning of each compressed sample, with `bytes` shared out by `weight`.
    pub(super) fn shorten(&mut self, bytes: usize, weight: impl Fn(SampleId) -> usize) {
        let total: usize = self.list.iter().map(|recording| weight(recording.id)).sum();
        for recording in &mut self.list {
            let allowance = bytes * weight(recording.id) / total / recording.channels.len();
            for channel in &mut recording.channels {
                if let Channel::Vorbis { packets, .. } = channel {
                    let mut used = 0;
                    packets.retain(|packet| {
                        used += packet.len();
                        used <= allowance
                    });
                    recording.whole &= used <= allowance;
                }
            }
        }
    }
}

/// Keeps its Vorbis codebooks from one sample to the next.
#[derive(Default)]
pub struct Decoder {
    vorbis: HashMap<ByteBuf, VorbisDecoder>,
}

impl Decoder {
    /// The mean of the channels of one of `recordings`.
    pub fn decode(&mut self, recordings: &Recordings, recording: &Recording) -> Result<Vec<i16>, Damaged> {
        let mut sum: Option<Vec<f32>> = None;
        for channel in &recording.channels {
            let mut frames = match channel {
                Channel::Pcm(bytes) => bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&frame| f32::from(i16::from_le_bytes(frame)) / 32_768.0)
                    .collect(),
                Channel::Vorbis { setup, packets } => {
                    self.vorbis(recordings.setups.get(*setup).ok_or(Damaged)?, packets)?
                }
            };
            frames.truncate(sum.as_ref().map_or(recording.frames as usize, Vec::len));
            frames.iter_mut().zip(sum.unwrap_or_default()).for_each(|(frame, other)| *frame += other);
            sum = Some(frames);
        }
        let scale = 32_768.0 / recording.channels.len() as f32;
        let rounded = |frame: &f32| (frame * scale + 0.5f32.copysign(*frame)) as i16;
        Ok(sum.unwrap_or_default().iter().map(rounded).collect())
    }

    fn vorbis(&mut self, setup: &ByteBuf, packets: &[ByteBuf]) -> Result<Vec<f32>, Damaged> {
        let decoder = match self.vorbis.entry(setup.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let mut parameters = AudioCodecParameters::new();
                parameters.for_codec(CODEC_ID_VORBIS).with_extra_data(setup.as_slice().into());
                let options = AudioDecoderOptions::default().gapless(true);
                place.insert(VorbisDecoder::try_new(&parameters, &options).map_err(|_| Damaged)?)
            }
        };
        decoder.reset();
        let mut frames = Vec::new();
        for packet in packets {
            let packet = PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, packet);
            let Ok(GenericAudioBufferRef::F32(decoded)) = decoder.decode_ref(&packet) else {
                return Err(Damaged);
            };
            frames.extend_from_slice(decoded.plane(0).unwrap_or_default());
        }
        Ok(frames)
    }
}
