//! Renders a project to a WAV file, with the engine that plays it.

mod library;
mod placing;

use std::{
    io::{Seek, Write},
    ops::{ControlFlow, Range},
};

use cavatina_engine::{
    Engine, Library,
    stage::{BLOCK, Stage},
};
use cavatina_formats::{
    audio::{WavWriter, WriteError},
    soundfont,
};
use cavatina_song::{Instrument, Project};

pub use library::{load_instruments, load_sound_font};
pub use placing::project_of_import;

/// The rate of the page's playback, and of every export unless another is asked for.
pub const SAMPLE_RATE: u32 = 48_000;
/// Notes that still ring this long after the end are faded out.
const LONGEST_RELEASE_SECONDS: u64 = 10;
const BLOCKS_A_REPORT: u64 = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// For headphones.
    #[default]
    Binaural,
    /// For a pair of loudspeakers.
    Stereo,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub layout: Layout,
    /// Within [`Stage::SAMPLE_RATES`].
    pub sample_rate: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { layout: Layout::default(), sample_rate: SAMPLE_RATE }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the {} could not be loaded: {cause}", instrument.name())]
    Instrument { instrument: Instrument, cause: String },
    #[error("an instrument of the song has not been loaded")]
    NotLoaded,
    #[error(transparent)]
    SoundFont(#[from] soundfont::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("cancelled")]
    Cancelled,
}

/// Writes the whole song as it is heard, from its first tick until the room has died away.
///
/// Memory does not grow with the song's length. `progress` gets the share that is done, and can cancel.
pub fn render<W: Write + Seek>(
    project: Project,
    library: Library,
    settings: Settings,
    out: W,
    mut progress: impl FnMut(f32) -> ControlFlow<()>,
) -> Result<W, Error> {
    let (mut engine, sample_rate) = (playing(project, library, settings)?, settings.sample_rate);
    let song_frames = (engine.duration() * f64::from(sample_rate)) as u64;
    let fade_at = song_frames.saturating_add(LONGEST_RELEASE_SECONDS * u64::from(sample_rate));
    let mut wav = WavWriter::new(out, sample_rate)?;
    wav.check_length(fade_at)?;

    let mut block = [[0.0; BLOCK]; 2];
    let latency = engine.latency() as u64;
    for index in 0.. {
        let frame = index * BLOCK as u64;
        if frame >= song_frames + latency && !engine.is_playing() && !engine.is_sounding() {
            break;
        }
        if index % BLOCKS_A_REPORT == 0
            && progress((frame as f32 / song_frames.max(1) as f32).min(1.0)).is_break()
        {
            return Err(Error::Cancelled);
        }
        if frame >= fade_at {
            engine.pause();
        }
        engine.render(&mut block);
        let early = latency.saturating_sub(frame).min(BLOCK as u64) as usize;
        wav.write([&block[0][early..], &block[1][early..]])?;
    }
    Ok(wav.finish()?)
}

/// Interleaved stereo, for `seconds` of the song or until it has died away.
pub fn excerpt(
    project: Project,
    library: Library,
    settings: Settings,
    seconds: Range<f64>,
) -> Result<Vec<f32>, Error> {
    let mut engine = playing(project, library, settings)?;
    engine.seek(seconds.start);
    let (latency, mut samples) = (2 * engine.latency(), Vec::new());
    let length = latency + 2 * ((seconds.end - seconds.start) * f64::from(settings.sample_rate)) as usize;
    let mut block = [[0.0; BLOCK]; 2];
    while samples.len() < length && (engine.is_playing() || engine.is_sounding()) {
        engine.render(&mut block);
        samples.extend((0..BLOCK).flat_map(|frame| block.each_ref().map(|ear| ear[frame])));
    }
    samples.truncate(length);
    Ok(samples.split_off(latency.min(samples.len())))
}

fn playing(
    project: Project,
    library: Library,
    Settings { layout, sample_rate }: Settings,
) -> Result<Engine, Error> {
    let parts = project.song.tracks.len();
    let stage = match layout {
        Layout::Binaural => Stage::new(sample_rate, parts),
        Layout::Stereo => Stage::for_loudspeakers(sample_rate, parts),
    };
    let mut engine = Engine::new(stage, sample_rate, parts);
    *engine.library_mut() = library;
    engine.open(project);
    engine.play();
    if engine.is_waiting() { Err(Error::NotLoaded) } else { Ok(engine) }
}
