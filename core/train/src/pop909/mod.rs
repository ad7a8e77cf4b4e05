//! POP909 as published, read into the composer's tokens.
//!
//! Its notes are not on the tick grid, so each goes from ticks to seconds and then to annotated beats.

mod bars;
mod files;
mod quantise;
mod summary;

use std::path::{Path, PathBuf};

use cavatina_compose::tokens::Score;
use rayon::prelude::*;

#[derive(Debug, thiserror::Error)]
pub enum DataError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error(
        "{} has no {split} songs; it should hold folders such as {example:03}, each with {example:03}.mid, \
         beat_midi.txt and chord_midi.txt", folder.display()
    )]
    NoSongs { folder: PathBuf, split: &'static str, example: u32 },
}

impl DataError {
    fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Training,
    Validation,
    Test,
}

impl Split {
    /// Songs numbered 7 modulo 20 are kept for outside judges, and are in no split.
    pub fn of(number: u32) -> Option<Self> {
        match number % 20 {
            7 => None,
            3 => Some(Self::Validation),
            13 => Some(Self::Test),
            _ => Some(Self::Training),
        }
    }
}

pub struct Pop909 {
    songs: PathBuf,
    /// The phrase labels of Dai, Zhang and Dannenberg, whose barlines are also better than POP909's own.
    pub structure: Option<PathBuf>,
}

impl Pop909 {
    /// `folder` holds the numbered songs, or a `pop909` or `POP909` folder that does. The labels are
    /// looked for in `pop909_structure` beside the songs' folder.
    pub fn open(folder: &Path) -> Self {
        let nested =
            ["pop909", "POP909"].map(|name| folder.join(name)).into_iter().find(|path| path.is_dir());
        let songs = nested.unwrap_or_else(|| folder.to_owned());
        let structure = Some(songs.join("../pop909_structure")).filter(|path| path.is_dir());
        Self { songs, structure }
    }

    /// The songs of a split in the order of their numbers, with every condition that the data gives.
    pub fn load(&self, split: Split) -> Result<Vec<Score>, DataError> {
        let entries = std::fs::read_dir(&self.songs).map_err(|error| DataError::file(&self.songs, error))?;
        let mut names: Vec<String> =
            entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        names.retain(|name| name.parse().ok().and_then(Split::of) == Some(split));
        names.sort();
        if names.is_empty() {
            let (split, example) = [("training", 1), ("validation", 3), ("test", 13)][split as usize];
            return Err(DataError::NoSongs { folder: self.songs.clone(), split, example });
        }
        names.par_iter().map(|name| self.song(name)).collect()
    }

    fn song(&self, name: &str) -> Result<Score, DataError> {
        let performance = files::Performance::read(&self.songs.join(name), name)?;
        let folder = self.structure.as_ref().map(|folder| folder.join(name)).filter(|folder| folder.is_dir());
        let labels = folder.map(|folder| files::Labels::read(&folder)).transpose()?;
        let bars = bars::find(&performance, labels.as_ref());
        if bars.is_empty() {
            return Err(DataError::file(&self.songs.join(name), "no note lies in an annotated bar"));
        }
        let mut score = quantise::score(&performance, &bars);
        summary::describe(&mut score);
        Ok(score)
    }
}

/// For each step, the state on the path of greatest gain when each change of state costs `penalty`.
fn steadiest_path(gains: &[Vec<f64>], penalty: f64) -> Vec<usize> {
    let best = |totals: &[f64]| {
        (0..totals.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0)
    };
    let mut totals = gains.to_vec();
    for step in 1..totals.len() {
        let after_change = totals[step - 1][best(&totals[step - 1])] - penalty;
        for state in 0..totals[step].len() {
            totals[step][state] += totals[step - 1][state].max(after_change);
        }
    }
    let mut path: Vec<usize> = Vec::new();
    for totals in totals.iter().rev() {
        let leader = best(totals);
        path.push(
            path.last().copied().filter(|&next| totals[next] >= totals[leader] - penalty).unwrap_or(leader),
        );
    }
    path.reverse();
    path
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_steadiest_path_ignores_a_blip_and_follows_a_lasting_change() {
        let gains = [0, 0, 1, 0, 0, 1, 1, 1, 1].map(|state| vec![f64::from(1 - state), f64::from(state)]);
        assert_eq!(super::steadiest_path(&gains, 1.5), [0, 0, 0, 0, 0, 1, 1, 1, 1]);
    }
}
