//! SoundFont 2 files, and SoundFont 3, whose samples are Ogg Vorbis.

mod regions;
mod tables;

use std::{collections::BTreeMap, io::Cursor};

use cavatina_patch::{Patch, Sample, SampleId};
use cavatina_song::Instrument;
use serde_bytes::ByteBuf;

use self::tables::{SampleHeader, Tables};
use crate::instruments::{Channel, Recordings};

const DRUM_BANK: u16 = 128;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("this is not a SoundFont (.sf2 or .sf3)")]
    NotSoundFont,
    #[error("the SoundFont is damaged or cut short: its \"{0}\" section cannot be read")]
    Damaged(&'static str),
    #[error("a preset of the SoundFont has more than {} zones", regions::MOST_REGIONS)]
    TooManyZones,
}

pub struct SoundFont<'a> {
    tables: Tables<'a>,
}

impl<'a> SoundFont<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { tables: Tables::parse(bytes)? })
    }

    pub fn has(&self, instrument: Instrument) -> bool {
        self.preset(instrument).is_some()
    }

    /// The instrument's patch. The font's first preset stands in for one that it lacks.
    pub fn patch(&self, instrument: Instrument) -> Result<Patch, Error> {
        let presets = &self.tables.presets;
        let first = || presets.iter().min_by_key(|preset| (preset.bank, preset.program));
        let preset = self.preset(instrument).or_else(first).ok_or(Error::Damaged("phdr"))?;
        regions::flatten(&self.tables, preset)
    }

    /// Copies samples out of the font without decoding them.
    pub fn recordings<'s>(&self, samples: impl IntoIterator<Item = &'s Sample>) -> Result<Recordings, Error> {
        let samples: BTreeMap<SampleId, &Sample> =
            samples.into_iter().map(|sample| (sample.id, sample)).collect();
        let mut recordings = Recordings::default();
        for sample in samples.into_values() {
            let channels = regions::channels(sample.id).map(|index| {
                let header = self.tables.samples.get(index).ok_or(Error::Damaged("shdr"))?;
                copy_channel(header, &mut recordings)
            });
            let channels = channels.collect::<Result<_, _>>()?;
            recordings.push(sample, channels);
        }
        Ok(recordings)
    }

    fn preset(&self, instrument: Instrument) -> Option<&tables::Preset> {
        let wanted = match instrument {
            Instrument::Program(program) => (0, u16::from(program)),
            Instrument::Drums => (DRUM_BANK, 0),
        };
        self.tables.presets.iter().find(|preset| (preset.bank, preset.program) == wanted)
    }
}

fn copy_channel(header: &SampleHeader, recordings: &mut Recordings) -> Result<Channel, Error> {
    if !header.compressed {
        return Ok(Channel::Pcm(ByteBuf::from(header.bytes)));
    }
    let mut reader = ogg::PacketReader::new(Cursor::new(header.bytes));
    let packets = std::iter::from_fn(|| reader.read_packet().transpose());
    let packets = packets.map(|packet| packet.map(|packet| ByteBuf::from(packet.data)));
    let mut packets: Vec<ByteBuf> = packets.collect::<Result<_, _>>().map_err(|_| Error::Damaged("smpl"))?;
    let [identification, _comments, codebooks, ..] = packets.as_slice() else {
        return Err(Error::Damaged("smpl"));
    };
    let setup = recordings.share_setup([identification.as_slice(), codebooks.as_slice()].concat());
    Ok(Channel::Vorbis { setup, packets: packets.split_off(3) })
}
