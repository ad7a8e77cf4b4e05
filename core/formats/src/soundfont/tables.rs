//! The file's chunks and record lists (SoundFont 2.04, sections 4 to 7).

use std::{collections::HashMap, ops::Range};

use cavatina_patch::{Modulator, Source};

use super::Error;

const IN_ROM: u16 = 0x8000;
const COMPRESSED: u16 = 0x10;

pub struct Tables<'a> {
    pub presets: Vec<Preset>,
    pub instruments: Vec<Vec<Zone>>,
    pub samples: Vec<SampleHeader<'a>>,
}

pub struct Preset {
    pub bank: u16,
    pub program: u16,
    pub zones: Vec<Zone>,
}

#[derive(Clone, Default)]
pub struct Zone {
    pub generators: Vec<(usize, i16)>,
    pub modulators: Vec<Modulator>,
}

pub struct SampleHeader<'a> {
    /// Empty if the sample is not in the file.
    pub bytes: &'a [u8],
    pub compressed: bool,
    pub frames: u32,
    pub repeat: Range<u32>,
    pub rate: u32,
    pub root_key: u8,
    pub correction_cents: i8,
}

impl<'a> Tables<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let [b'R', b'I', b'F', b'F', _, _, _, _, b's', b'f', b'b', b'k', lists @ ..] = bytes else {
            return Err(Error::NotSoundFont);
        };
        let sections =
            Sections(chunks(lists).flat_map(|(_, list)| chunks(list.get(4..).unwrap_or_default())).collect());
        let sample_data = sections.bytes("smpl")?;
        let preset_headers = sections.records::<38>("phdr")?;
        let preset_zones =
            sections.zones(preset_headers.iter().map(|header| word(header, 24)), ["pbag", "pgen", "pmod"])?;
        let presets = preset_headers.iter().zip(preset_zones);
        let instrument_starts = sections.records::<22>("inst")?.iter().map(|header| word(header, 20));
        Ok(Self {
            presets: presets
                .map(|(header, zones)| Preset { program: word(header, 20), bank: word(header, 22), zones })
                .collect(),
            instruments: sections.zones(instrument_starts, ["ibag", "igen", "imod"])?,
            samples: sections
                .records::<46>("shdr")?
                .iter()
                .map(|header| sample(header, sample_data))
                .collect(),
        })
    }
}

struct Sections<'a>(HashMap<&'a [u8], &'a [u8]>);

impl<'a> Sections<'a> {
    fn bytes(&self, name: &'static str) -> Result<&'a [u8], Error> {
        self.0.get(name.as_bytes()).copied().ok_or(Error::Damaged(name))
    }

    fn records<const SIZE: usize>(&self, name: &'static str) -> Result<&'a [[u8; SIZE]], Error> {
        Ok(self.bytes(name)?.as_chunks().0)
    }

    /// The zones of each preset or instrument. Every record's list ends where the next record's starts.
    fn zones(
        &self,
        starts: impl Iterator<Item = u16>,
        [bag_name, generator_name, modulator_name]: [&'static str; 3],
    ) -> Result<Vec<Vec<Zone>>, Error> {
        let (generators, modulators) =
            (self.records::<4>(generator_name)?, self.records::<10>(modulator_name)?);
        let zone = |bags: &[[u8; 4]]| {
            let span = |at| usize::from(word(&bags[0], at))..usize::from(word(&bags[1], at));
            let generator = |record: &[u8; 4]| (usize::from(word(record, 0)), word(record, 2).cast_signed());
            Some(Zone {
                generators: generators.get(span(0))?.iter().map(generator).collect(),
                modulators: modulators.get(span(2))?.iter().map(modulator).collect(),
            })
        };
        let zones: Option<Vec<Zone>> = self.records::<4>(bag_name)?.windows(2).map(zone).collect();
        let zones = zones.ok_or(Error::Damaged(bag_name))?;
        let starts: Vec<usize> = starts.map(usize::from).collect();
        let lists: Option<_> =
            starts.windows(2).map(|pair| Some(zones.get(pair[0]..pair[1])?.to_vec())).collect();
        lists.ok_or(Error::Damaged(bag_name))
    }
}

/// The name and the content of each whole RIFF chunk.
fn chunks(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let (header, rest) = bytes.split_at_checked(8)?;
        let (content, rest) = rest.split_at_checked(double_word(header, 4) as usize)?;
        // RIFF pads odd chunks, but MuseScore's SoundFont 3 files do not.
        bytes = rest.strip_prefix(&[0]).unwrap_or(rest);
        Some((&header[..4], content))
    })
}

fn modulator(record: &[u8; 10]) -> Modulator {
    Modulator {
        source: Source(word(record, 0)),
        target: word(record, 2),
        amount: word(record, 4).cast_signed(),
        scale: Source(word(record, 6)),
        absolute: word(record, 8) == 2,
    }
}

fn sample<'a>(header: &[u8; 46], data: &'a [u8]) -> SampleHeader<'a> {
    let [start, end, loop_start, loop_end, rate] = [20, 24, 28, 32, 36].map(|at| double_word(header, at));
    let kind = word(header, 44);
    let compressed = kind & COMPRESSED != 0;
    // A compressed sample's bounds are in bytes, and its loop counts from its own first frame.
    let (unit, origin) = if compressed { (1, 0) } else { (2, start) };
    let span = (start as usize).saturating_mul(unit)..(end as usize).saturating_mul(unit);
    let bytes = data.get(span).filter(|_| kind & IN_ROM == 0).unwrap_or_default();
    SampleHeader {
        bytes,
        compressed,
        frames: if compressed { ogg_frames(bytes).unwrap_or(0) } else { (bytes.len() / 2) as u32 },
        repeat: loop_start.saturating_sub(origin)..loop_end.saturating_sub(origin),
        rate,
        root_key: if header[40] < 128 { header[40] } else { 60 },
        correction_cents: header[41].cast_signed(),
    }
}

/// The position that the stream's last page states.
fn ogg_frames(stream: &[u8]) -> Option<u32> {
    let page = stream.windows(10).rfind(|page| page.starts_with(b"OggS\0") && page[5] & 4 != 0)?;
    Some(double_word(page, 6))
}

fn word(record: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([record[at], record[at + 1]])
}

fn double_word(record: &[u8], at: usize) -> u32 {
    u32::from(word(record, at)) | u32::from(word(record, at + 2)) << 16
}
