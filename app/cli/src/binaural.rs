//! `cavatina binaural`

use std::{fs::File, io::BufWriter, ops::ControlFlow, path::PathBuf};

use anyhow::{Context, Result};
use cavatina_formats::{
    audio::AudioReader,
    path::{self, Path},
};
use cavatina_jobs::binaural::{BinauralError, binaural};
use cavatina_song::{Position, Room};

use crate::{output, progress};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A WAV, AIFF, FLAC, MP3, Ogg Vorbis or AAC file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .wav file
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// From straight ahead; 90 is left and -90 right
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0)]
    azimuth: f32,
    /// From -90, below, to 90, above
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0)]
    elevation: f32,
    #[arg(long, value_name = "METRES", default_value_t = Position::FRONT.distance())]
    distance: f32,
    /// A CSV file of seconds,azimuth,elevation,distance for a source that moves
    #[arg(long, value_name = "FILE", conflicts_with_all = ["azimuth", "elevation", "distance"])]
    path: Option<PathBuf>,
    /// studio or none
    #[arg(long, default_value_t)]
    room: Room,
}

pub fn run(args: Args) -> Result<()> {
    output::check_wav(&args.out, &args.input)?;
    let path = match &args.path {
        Some(file) => path::read(&output::read_up_to(file, path::MOST_BYTES)?)
            .with_context(|| output::cannot_read(file))?,
        None => Path::still(args.azimuth, args.elevation, args.distance)?,
    };
    path.notices().iter().for_each(|notice| eprintln!("note: {notice}"));
    let cannot_read = || output::cannot_read(&args.input);
    let recording =
        AudioReader::new(File::open(&args.input).with_context(cannot_read)?).with_context(cannot_read)?;

    let (bar, length) = (progress::share_bar("Rendering"), recording.stated_frames());
    let report = |frames: u64| {
        bar(length.map_or(0.0, |length| frames as f32 / length as f32));
        ControlFlow::Continue(())
    };
    let notices = output::write_with(&args.out, |file| {
        let file = BufWriter::with_capacity(output::BUFFER_BYTES, file);
        binaural(recording, &path, args.room, file, report).map_err(|error| {
            let is_writing = matches!(error, BinauralError::Write(_));
            anyhow::Error::new(error).context(if is_writing {
                output::cannot_write(&args.out)
            } else {
                cannot_read()
            })
        })
    })?;
    drop(bar);
    notices.iter().for_each(|notice| eprintln!("note: {}: {notice}", args.input.display()));
    Ok(())
}
