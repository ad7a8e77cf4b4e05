//! Loads the samples that a song plays, and no others.

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
};

use cavatina_engine::Library;
use cavatina_formats::{
    instruments::{Decoder, InstrumentFile, Recordings},
    soundfont::SoundFont,
};
use cavatina_patch::{Patch, Sample, SampleId};
use cavatina_song::{Instrument, Song};
use futures_util::{StreamExt, TryStreamExt, stream};
use rayon::prelude::*;

use super::Error;

/// Files that are fetched at once, and samples that are decoded between two reports of progress.
const AT_ONCE: usize = 8;

/// Loads from the site's instrument files. `fetch` gets a file's name; `progress` gets the share that is done.
pub async fn load_instruments<Bytes: AsRef<[u8]>>(
    song: &Song,
    fetch: impl AsyncFn(String) -> Result<Bytes, String>,
    progress: impl Fn(f32),
) -> Result<Library, Error> {
    let mut library = Library::default();
    let mut loaded = BTreeSet::new();
    let played = keys_played(song);
    // An instrument's share of the wait is roughly its share of the keys.
    let all_keys: usize = played.values().map(BTreeSet::len).sum();
    let done = Cell::new(0.0);
    for (instrument, keys) in played {
        let bytes = fetch(InstrumentFile::name(instrument)).await.map_err(blame(instrument))?;
        let mut file = InstrumentFile::parse(bytes.as_ref()).map_err(blame(instrument))?;
        let mut wanted: BTreeSet<SampleId> =
            samples_played(&file.patch, &keys).map(|sample| sample.id).collect();
        wanted.retain(|&id| loaded.insert(id));
        let step = keys.len() as f32 / (all_keys * wanted.len()).max(1) as f32;
        let mut add = |files: &[Recordings]| {
            done.set(done.get() + step * decode(files, &mut library).map_err(blame(instrument))? as f32);
            progress(done.get());
            Ok::<_, Error>(())
        };

        file.recordings.retain(|recording| recording.whole && wanted.remove(&recording.id));
        add(&[file.recordings])?;
        let whole = async |id| {
            Recordings::parse(fetch(Recordings::name(id)).await?.as_ref()).map_err(|cause| cause.to_string())
        };
        let mut batches = stream::iter(wanted).map(whole).buffered(2 * AT_ONCE).try_chunks(AT_ONCE);
        while let Some(batch) = batches.next().await {
            add(&batch.map_err(|stopped| blame(instrument)(stopped.1))?)?;
        }
        library.add_patch(instrument, file.patch);
    }
    Ok(library)
}

/// Loads from a SoundFont. Also returns the instruments that it lacks, for which its first preset stands in.
pub fn load_sound_font(song: &Song, bytes: &[u8]) -> Result<(Library, Vec<Instrument>), Error> {
    let font = SoundFont::parse(bytes)?;
    let mut library = Library::default();
    let mut loaded = BTreeSet::new();
    let played = keys_played(song);
    for (&instrument, keys) in &played {
        let patch = font.patch(instrument)?;
        let recordings =
            font.recordings(samples_played(&patch, keys).filter(|sample| loaded.insert(sample.id)))?;
        decode(&[recordings], &mut library).map_err(blame(instrument))?;
        library.add_patch(instrument, patch);
    }
    Ok((library, played.into_keys().filter(|&instrument| !font.has(instrument)).collect()))
}

/// The pitches and velocities that each instrument plays.
fn keys_played(song: &Song) -> BTreeMap<Instrument, BTreeSet<(u8, u8)>> {
    let mut played: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for track in &song.tracks {
        let keys = track.events.notes.iter().map(|note| (note.pitch, note.velocity));
        played.entry(track.instrument).or_default().extend(keys);
    }
    played
}

fn samples_played<'a>(patch: &'a Patch, keys: &BTreeSet<(u8, u8)>) -> impl Iterator<Item = &'a Sample> {
    let regions = patch.regions.iter();
    regions
        .filter(|region| keys.iter().any(|&(key, velocity)| region.covers(key, velocity)))
        .map(|region| &region.sample)
}

/// Returns the number of samples.
fn decode(files: &[Recordings], library: &mut Library) -> Result<usize, impl Display + use<>> {
    let recordings: Vec<_> =
        files.iter().flat_map(|file| file.list().iter().map(move |recording| (file, recording))).collect();
    let decoded = recordings
        .par_iter()
        .map_init(Decoder::default, |decoder, &(file, recording)| decoder.decode(file, recording));
    decoded.collect::<Result<Vec<_>, _>>().map(|samples| {
        for ((_, recording), frames) in recordings.iter().zip(samples) {
            library.extend_sample(recording.id, frames.len(), frames);
        }
        recordings.len()
    })
}

fn blame<Cause: Display>(instrument: Instrument) -> impl Fn(Cause) -> Error {
    move |cause| Error::Instrument { instrument, cause: cause.to_string() }
}
