//! `cavatina render`

use std::{
    io::BufWriter,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use cavatina_engine::Library;
use cavatina_formats::midi;
use cavatina_jobs::render::{self, Layout, SAMPLE_RATE, Settings};
use cavatina_song::{Project, Room, Song};

use crate::{assets, output, progress};

#[derive(clap::Args)]
pub struct Args {
    /// A MIDI file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .wav file
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, value_enum, default_value = "binaural", ignore_case = true)]
    layout: LayoutName,
    /// studio or none
    #[arg(long, default_value_t)]
    room: Room,
    /// An .sf2 or .sf3 file to play in place of the built-in instruments
    #[arg(long, value_name = "FILE")]
    soundfont: Option<PathBuf>,
    /// Samples a second
    #[arg(long, value_name = "HZ", default_value_t = SAMPLE_RATE, value_parser = clap::value_parser!(u32).range(8_000..=192_000))]
    rate: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LayoutName {
    /// For headphones
    Binaural,
    /// For a pair of loudspeakers
    Stereo,
}

pub fn run(args: Args) -> Result<()> {
    output::check_wav(&args.out, &args.input)?;
    let song = read_song(&args.input)?;
    let library = match &args.soundfont {
        Some(path) => sound_font(&song, path)?,
        None => built_in_instruments(&song)?,
    };
    let mut project = render::project_of_import(song);
    project.scene.room = args.room;
    let layout = match args.layout {
        LayoutName::Binaural => Layout::Binaural,
        LayoutName::Stereo => Layout::Stereo,
    };
    write_wav(project, library, Settings { layout, sample_rate: args.rate }, &args.out)
}

/// Says what had to be repaired, and refuses a song with no notes.
pub fn read_song(path: &Path) -> Result<Song> {
    let bytes = output::read_up_to(path, midi::MOST_BYTES)?;
    let midi::Imported { song, notices } = midi::read(&bytes).with_context(|| output::cannot_read(path))?;
    notices.iter().for_each(|notice| eprintln!("note: {}: {notice}", path.display()));
    ensure!(
        song.tracks.iter().any(|track| !track.events.notes.is_empty()),
        "{} has no notes",
        path.display()
    );
    Ok(song)
}

pub fn built_in_instruments(song: &Song) -> Result<Library> {
    let fetch = async |name| assets::fetch(format!("instruments/{name}")).await;
    let bar = progress::share_bar("Loading instruments");
    Ok(pollster::block_on(render::load_instruments(song, fetch, bar))?)
}

fn sound_font(song: &Song, path: &Path) -> Result<Library> {
    let (library, missing) = render::load_sound_font(song, &output::read(path)?)
        .with_context(|| format!("cannot use {}", path.display()))?;
    for instrument in missing {
        eprintln!(
            "note: {} has no {}, so its first preset plays that part",
            path.display(),
            instrument.name()
        );
    }
    Ok(library)
}

pub fn write_wav(project: Project, library: Library, settings: Settings, out: &Path) -> Result<()> {
    let bar = progress::share_bar("Rendering");
    output::write_with(out, |file| {
        let file = BufWriter::with_capacity(output::BUFFER_BYTES, file);
        let report = |share| {
            bar(share);
            ControlFlow::Continue(())
        };
        render::render(project, library, settings, file, report)
            .with_context(|| output::cannot_write(out))?;
        Ok(())
    })
}
