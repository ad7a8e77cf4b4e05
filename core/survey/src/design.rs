//! What an organiser asks for, and the clips that it comes to.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use rand::{Rng, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use crate::{DesignError, Item, Key, Method, Questions, Setting, Sheet, Study, limits::within};

const SONGS: [&str; 3] = ["mid", "midi", "kar"];
const RECORDINGS: [&str; 12] =
    ["wav", "wave", "aif", "aiff", "caf", "flac", "mp3", "ogg", "oga", "opus", "m4a", "aac"];

/// An audio or MIDI file of the organiser's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Upload {
    pub path: String,
    pub piece: String,
    /// Empty for a MIDI file that is played under each of the design's renderings.
    pub system: String,
}

impl Upload {
    /// A folder names a system and its files the pieces. Without one, a file is a system: where versions are
    /// compared, a version of the one piece.
    pub fn named(path: String, folder: Option<&str>, design: &Design) -> Self {
        let stem = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut upload = Self { path, piece: String::new(), system: String::new() };
        let (stem, is_song) = (stem.as_str(), upload.is_song());
        [upload.piece, upload.system] = match folder {
            Some(folder) => [stem, folder],
            None if is_song && design.settings.iter().any(|setting| setting.is_rendering()) => [stem, ""],
            None if design.questions.method.compares() => ["piece", stem],
            None => [stem, stem],
        }
        .map(str::to_owned);
        upload
    }

    /// Whether a file in a folder is taken for a clip. One that is named on its own always is.
    pub fn is_sound(path: &str) -> bool {
        let extension = Path::new(path).extension().unwrap_or_default();
        SONGS.iter().chain(&RECORDINGS).any(|known| extension.eq_ignore_ascii_case(known))
    }

    pub fn is_song(&self) -> bool {
        let extension = Path::new(&self.path).extension().unwrap_or_default();
        SONGS.iter().any(|midi| extension.eq_ignore_ascii_case(midi))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub questions: Questions,
    pub uploads: Vec<Upload>,
    /// The songs that the studio composes. Each is a piece, with a version for each setting.
    pub seeds: Vec<u64>,
    pub settings: Vec<Setting>,
    /// The length of a song's excerpt. Recordings are cut to it only if `cuts_recordings`.
    pub seconds: u32,
    pub cuts_recordings: bool,
    /// For MUSHRA, the system that the others are judged against. `None` takes the one called so.
    pub reference: Option<String>,
}

/// Where a clip's sound comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Upload(usize, Setting),
    Seed(u64, Setting),
}

/// How to make one clip.
#[derive(Clone, Debug, PartialEq)]
pub struct Cast {
    pub clip: String,
    pub origin: Origin,
    /// An anchor's cut-off.
    pub low_pass_hertz: Option<f32>,
}

impl Design {
    pub const MOST_SCALES: usize = 20;
    pub const MOST_CLIPS: usize = 1000;
    pub const MOST_SECONDS: u32 = 300;
    pub const MOST_TRIALS: usize = 1000;
    pub const MOST_VERSIONS: usize = 12;
    pub const HIDDEN_REFERENCE: &str = "Hidden reference";
    const ANCHORS: [(&str, f32); 2] = [("Anchor 7 kHz", 7000.0), ("Anchor 3.5 kHz", 3500.0)];

    /// The study with random names for its clips, and how to make each of them.
    pub fn cast(&self, random: &mut impl Rng) -> Result<(Study, Vec<Cast>), DesignError> {
        if !(1..=Self::MOST_SECONDS).contains(&self.seconds) {
            return Err(DesignError::Seconds(self.seconds));
        }
        let pieces = self.pieces()?;
        let reference = self.reference_among(&pieces)?;
        let (seed, mut casts, mut keys) = (random.random(), Vec::new(), IndexMap::new());
        let mut name = || format!("{:016x}", random.random::<u64>());
        let mut add = |origin, low_pass_hertz, key: Option<Key>| {
            let clip = name();
            keys.extend(key.map(|key| (clip.clone(), key)));
            casts.push(Cast { clip: clip.clone(), origin, low_pass_hertz });
            clip
        };
        let mut items = Vec::new();
        for (piece, mut versions) in pieces {
            let key = |system: &str| Some(Key { piece: piece.clone(), system: system.to_owned() });
            let mut item = Item { versions: Vec::new(), reference: None };
            if let Some(system) = &reference {
                let missing = || DesignError::NoReference { piece: piece.clone(), system: system.clone() };
                let origin = versions.shift_remove(system).ok_or_else(missing)?;
                let mut added =
                    Self::ANCHORS.iter().map(|&(anchor, _)| anchor).chain([Self::HIDDEN_REFERENCE]);
                if let Some(system) = added.find(|&system| versions.contains_key(system)) {
                    return Err(DesignError::Twice { piece, system: system.into() });
                }
                item.reference = Some(add(origin, None, None));
                item.versions.push(add(origin, None, key(Self::HIDDEN_REFERENCE)));
                item.versions
                    .extend(Self::ANCHORS.map(|(anchor, hertz)| add(origin, Some(hertz), key(anchor))));
            }
            item.versions.extend(versions.iter().map(|(system, &origin)| add(origin, None, key(system))));
            items.push(item);
        }
        let id = name();
        let systems: IndexSet<&String> = keys.values().map(|key| &key.system).collect();
        // One order for every piece keeps listeners' orders balanced, and a secret one keeps them blind.
        let mut disguised = systems.clone().into_iter().collect::<Vec<_>>();
        disguised.shuffle(random);
        let disguised: IndexSet<_> = disguised.into_iter().collect();
        for item in &mut items {
            item.versions.sort_by_key(|clip| disguised.get_index_of(&keys[clip].system));
        }
        let sheet = Sheet { format: Sheet::FORMAT, id, questions: self.questions.clone(), items, seed };
        let study = Study {
            sheet,
            reference,
            systems: systems.into_iter().cloned().collect(),
            keys: keys.into_iter().collect(),
        };
        study.check()?;
        Ok((study, casts))
    }

    /// Empty while a file lacks a name, or two have the same.
    pub fn systems(&self) -> Vec<String> {
        let systems: IndexSet<String> =
            self.pieces().unwrap_or_default().into_values().flat_map(IndexMap::into_keys).collect();
        systems.into_iter().collect()
    }

    /// Each piece's versions, by system.
    fn pieces(&self) -> Result<IndexMap<String, IndexMap<String, Origin>>, DesignError> {
        let clips = self.uploads.len() + self.seeds.len() * self.settings.len().max(1);
        if clips > Self::MOST_CLIPS {
            return Err(DesignError::TooManyClips(clips));
        }
        let mut pieces: IndexMap<String, IndexMap<String, Origin>> = IndexMap::new();
        let mut add = |piece: &str, system: &str, origin| {
            within("a name", 200, piece).and(within("a name", 200, system))?;
            let known = pieces.entry(piece.to_owned()).or_default().insert(system.to_owned(), origin);
            known.map_or(Ok(()), |_| Err(DesignError::Twice { piece: piece.into(), system: system.into() }))
        };
        for (index, Upload { path, piece, system }) in self.uploads.iter().enumerate() {
            let renderings = self.settings.iter().filter(|setting| setting.is_rendering());
            let versions: Vec<(&str, Setting)> = match system.trim() {
                "" => renderings.map(|&setting| (setting.title(), setting)).collect(),
                system => vec![(system, Setting::Hrtf)],
            };
            if versions.is_empty() || piece.trim().is_empty() {
                return Err(DesignError::Unnamed(path.clone()));
            }
            for (system, setting) in versions {
                add(piece.trim(), system, Origin::Upload(index, setting))?;
            }
        }
        for &seed in &self.seeds {
            let piece = format!("Song {seed}");
            if self.settings.is_empty() {
                add(&piece, &piece, Origin::Seed(seed, Setting::Hrtf))?;
            }
            for &setting in &self.settings {
                add(&piece, setting.title(), Origin::Seed(seed, setting))?;
            }
        }
        Ok(pieces)
    }

    fn reference_among(
        &self,
        pieces: &IndexMap<String, IndexMap<String, Origin>>,
    ) -> Result<Option<String>, DesignError> {
        if self.questions.method != Method::Mushra || pieces.is_empty() {
            return Ok(None);
        }
        let called = |name: &str| {
            let title = name.parse().map_or(name, |setting: Setting| setting.title());
            let is_called =
                |system: &&String| [name.trim(), title].iter().any(|name| system.eq_ignore_ascii_case(name));
            pieces.values().flat_map(IndexMap::keys).find(is_called).cloned()
        };
        let found = match &self.reference {
            Some(name) => called(name),
            None => ["reference", "ref", "original"].into_iter().find_map(called),
        };
        found.map(Some).ok_or_else(|| DesignError::WhichReference(self.systems().join(", ")))
    }
}
