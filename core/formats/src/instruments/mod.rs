//! The site's instrument files: a General MIDI SoundFont, cut up so that it loads one instrument at a time.
//!
//! A large instrument's file holds only the beginning of each sample, and the whole samples have a file
//! each. The beginnings are the same frames, so a note that is sounding simply carries on into the rest.

mod recordings;

use std::collections::{BTreeMap, HashSet};

use cavatina_patch::{Patch, Sample, SampleId};
use cavatina_song::Instrument;
pub(crate) use recordings::Channel;
pub use recordings::{Decoder, Recording, Recordings};
use serde::{Deserialize, Serialize};

use crate::soundfont::{self, SoundFont};

/// The most compressed audio in one instrument's file. The piano's must fit the download before the first sound.
const MOST_BYTES: usize = 2_000_000;
/// Most notes lie here, so these samples keep longer beginnings.
const BUSY_KEYS: std::ops::RangeInclusive<u8> = 38..=86;

#[derive(Debug, thiserror::Error)]
#[error("the instrument's data is damaged")]
pub struct Damaged;

#[derive(Serialize, Deserialize)]
pub struct InstrumentFile {
    pub patch: Patch,
    pub recordings: Recordings,
}

impl InstrumentFile {
    pub fn name(instrument: Instrument) -> String {
        match instrument {
            Instrument::Program(program) => format!("{program:03}.cvi"),
            Instrument::Drums => "drums.cvi".to_owned(),
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Damaged> {
        postcard::from_bytes(bytes).map_err(|_| Damaged)
    }
}

impl Recordings {
    /// The file that holds the whole of a sample that is cut short in its instrument's file.
    pub fn name(sample: SampleId) -> String {
        format!("{:08x}.cvs", sample.0)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Damaged> {
        postcard::from_bytes(bytes).map_err(|_| Damaged)
    }
}

/// The name and the bytes of every file for the 128 programs and the drum kit. Nothing is decoded.
pub fn split(sound_font: &[u8]) -> Result<Vec<(String, Vec<u8>)>, soundfont::Error> {
    let font = SoundFont::parse(sound_font)?;
    let mut files = Vec::new();
    let mut written = HashSet::new();
    for instrument in Instrument::all() {
        let patch = font.patch(instrument)?;
        let samples: BTreeMap<SampleId, &Sample> =
            patch.regions.iter().map(|region| (region.sample.id, &region.sample)).collect();
        let mut recordings = font.recordings(samples.values().copied())?;
        if recordings.bytes() > MOST_BYTES {
            for sample in samples.values().filter(|sample| written.insert(sample.id)) {
                files.push((Recordings::name(sample.id), encode(&recordings.only(sample.id))));
            }
            recordings
                .shorten(MOST_BYTES, |id| if BUSY_KEYS.contains(&samples[&id].root_key) { 5 } else { 2 });
        }
        files.push((InstrumentFile::name(instrument), encode(&InstrumentFile { patch, recordings })));
    }
    Ok(files)
}

fn encode(file: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(file).expect("instrument files hold only sized lists and plain values")
}
