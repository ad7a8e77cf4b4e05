//! A measured head: `hrirs.flac` holds equally long stereo responses end to end, and `directions.csv`
//! has a row `index,azimuth_deg,elevation_deg` for each.

use std::error::Error;
use std::fs::File;
use std::path::{Path, PathBuf};

use cavatina_engine::stage::Stage;
use cavatina_formats::audio::AudioReader;
use cavatina_song::Position;

/// Fewer directions cannot describe a sphere, with a fifth of them held out.
const FEWEST_DIRECTIONS: usize = 50;
/// A longer response holds a room as well as a head.
const LONGEST_RESPONSE_MS: usize = 15;

#[derive(Clone)]
pub struct Measurement {
    pub position: Position,
    pub sample_rate: u32,
    /// The left ear and the right.
    pub responses: [Vec<f32>; 2],
}

type Cause = Box<dyn Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct HeadError {
    path: PathBuf,
    cause: Cause,
}

pub fn read_head(folder: &Path) -> Result<Vec<Measurement>, HeadError> {
    let path = folder.join("directions.csv");
    let positions = read_directions(&path).map_err(|cause| HeadError { path, cause })?;
    let path = folder.join("hrirs.flac");
    read_responses(&path, &positions).map_err(|cause| HeadError { path, cause })
}

fn read_directions(path: &Path) -> Result<Vec<Position>, Cause> {
    let mut positions = Vec::new();
    for row in csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path)?.deserialize() {
        let (index, azimuth, elevation): (usize, f32, f32) = row?;
        if index != positions.len() {
            return Err(
                format!("direction {index} stands where direction {} belongs", positions.len()).into()
            );
        }
        let position = Position::new(azimuth, elevation, Position::FRONT.distance());
        positions.push(position.ok_or_else(|| format!("direction {index} is not a number"))?);
    }
    if positions.len() < FEWEST_DIRECTIONS {
        return Err(
            format!("{} directions are too few; {FEWEST_DIRECTIONS} are needed", positions.len()).into()
        );
    }
    Ok(positions)
}

fn read_responses(path: &Path, positions: &[Position]) -> Result<Vec<Measurement>, Cause> {
    let mut reader = AudioReader::new(File::open(path)?)?;
    let sample_rate = reader.sample_rate();
    if reader.channels() != 2 || !(44_100..=*Stage::SAMPLE_RATES.end()).contains(&sample_rate) {
        return Err("the responses must be stereo, at 44.1 kHz or more".into());
    }
    let mut samples = Vec::new();
    while let Some(more) = reader.read()? {
        samples.extend_from_slice(more);
        if samples.len() / 2 / positions.len() > LONGEST_RESPONSE_MS * sample_rate as usize / 1000 {
            return Err(format!("the responses are longer than {LONGEST_RESPONSE_MS} ms").into());
        }
    }
    if let Some(notice) = reader.notices().pop() {
        return Err(notice.into());
    }
    if samples.len() % (2 * positions.len()) != 0 {
        return Err(format!("its length does not divide into {} responses", positions.len()).into());
    }
    let stacked = samples.chunks_exact(samples.len() / positions.len()).zip(positions).enumerate();
    let measurement = |(index, (frames, &position)): (usize, (&[f32], _))| {
        let responses: [Vec<f32>; 2] =
            [0, 1].map(|ear| frames.iter().skip(ear).step_by(2).copied().collect());
        if responses.iter().any(|response| response.iter().all(|&sample| sample == 0.0)) {
            return Err(format!("response {index} is silent in one ear").into());
        }
        Ok(Measurement { position, sample_rate, responses })
    };
    stacked.map(measurement).collect()
}
