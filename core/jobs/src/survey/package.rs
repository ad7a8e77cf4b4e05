//! The study file: a zip archive of `study.json` and the clips. Listeners must not be given it, as it names them.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read, Write},
};

use cavatina_survey::{ClipId, DesignError, Sheet, Study};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

pub const EXTENSION: &str = "study";
const STUDY_PATH: &str = "study.json";
const LISTENERS_PAGE: &str = "listen.html";
/// All that the listeners' page loads besides the study, and its licences.
const PAGE_FILES: [&str; 14] = [
    "pkg/cavatina_listen.js",
    "pkg/cavatina_listen_bg.wasm",
    "start.js",
    "styles/base.css",
    "styles/survey.css",
    "fonts/inter.woff2",
    "fonts/instrument-serif.woff2",
    "favicon.svg",
    "icons.svg",
    "licences/inter.txt",
    "licences/instrument-serif.txt",
    "licences/musescore-general.txt",
    "LICENSE-MIT",
    "LICENSE-APACHE",
];

#[derive(Debug, thiserror::Error)]
pub enum PackageError {
    #[error("this is not a study file, or it is damaged")]
    Damaged,
    #[error("the study comes from a later version of Cavatina")]
    Newer,
    #[error("a study may take up to {} MB, which is over an hour of sound", Package::MOST_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    Design(#[from] DesignError),
}

pub struct Package {
    pub study: Study,
    /// FLAC files.
    pub clips: BTreeMap<ClipId, Vec<u8>>,
}

#[derive(serde::Deserialize)]
struct Versioned {
    sheet: Version,
}

#[derive(serde::Deserialize)]
struct Version {
    format: u32,
}

impl Package {
    pub const MOST_BYTES: usize = 512 << 20;

    pub(super) fn add(&mut self, clip: ClipId, file: Vec<u8>) -> Result<(), PackageError> {
        /// For `study.json` and the archive's own records.
        const SPARE_BYTES: usize = 4 << 20;
        self.clips.insert(clip, file);
        let bytes: usize = self.clips.values().map(Vec::len).sum();
        (bytes + SPARE_BYTES <= Self::MOST_BYTES).then_some(()).ok_or(PackageError::TooLarge)
    }

    pub fn is_one(bytes: &[u8]) -> bool {
        ZipArchive::new(Cursor::new(bytes)).is_ok_and(|zip| zip.index_for_name(STUDY_PATH).is_some())
    }

    pub fn read(bytes: &[u8]) -> Result<Self, PackageError> {
        if bytes.len() > Self::MOST_BYTES {
            return Err(PackageError::TooLarge);
        }
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|_| PackageError::Damaged)?;
        let mut file = |path: &str| {
            let mut file = Vec::new();
            let read = zip
                .by_name(path)
                .ok()
                .and_then(|entry| entry.take(bytes.len() as u64).read_to_end(&mut file).ok());
            read.map(|_| file).ok_or(PackageError::Damaged)
        };
        let json = file(STUDY_PATH)?;
        if serde_json::from_slice(&json).is_ok_and(|Versioned { sheet }| sheet.format > Sheet::FORMAT) {
            return Err(PackageError::Newer);
        }
        let study: Study = serde_json::from_slice(&json).map_err(|_| PackageError::Damaged)?;
        study.check()?;
        let clips: Vec<ClipId> = study.sheet.clips().cloned().collect();
        let mut package = Self { study, clips: BTreeMap::new() };
        for clip in clips {
            let sound = file(&Sheet::clip_path(&clip))?;
            package.add(clip, sound)?;
        }
        Ok(package)
    }

    fn clip_files(self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.clips.into_iter().map(|(clip, file)| (Sheet::clip_path(&clip), file))
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let study = serde_json::to_vec_pretty(&self.study).expect("a study has only text for keys");
        archive([(STUDY_PATH.into(), study)].into_iter().chain(self.clip_files()))
    }

    /// The files of a folder that any web host can serve. None of them names a system.
    pub async fn into_static_site<Bytes: AsRef<[u8]>>(
        self,
        fetch: impl AsyncFn(String) -> Result<Bytes, String>,
    ) -> Result<Vec<(String, Vec<u8>)>, String> {
        let page = String::from_utf8_lossy(fetch(LISTENERS_PAGE.into()).await?.as_ref())
            .replace("<body", "<body data-static");
        let sheet = serde_json::to_vec(&self.study.sheet).expect("a sheet has no maps");
        let mut files = vec![("index.html".into(), page.into_bytes()), (Sheet::PATH.into(), sheet)];
        for path in PAGE_FILES {
            files.push((path.into(), fetch(path.into()).await?.as_ref().to_vec()));
        }
        files.extend(self.clip_files());
        Ok(files)
    }
}

/// Uncompressed, since clips are most of it.
pub fn archive(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(path, options).expect("each path comes once");
        zip.write_all(&bytes).expect("memory can be written");
    }
    zip.finish().expect("memory can be written").into_inner()
}
