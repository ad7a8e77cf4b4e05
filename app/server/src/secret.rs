//! The organiser's secret, which is made on the first start and kept in the data folder.

use std::{
    fs::{self, DirBuilder},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use subtle::ConstantTimeEq;

/// Shorter ones could be guessed.
const FEWEST_CHARACTERS: usize = 16;

pub struct Secret {
    text: String,
    path: PathBuf,
    is_new: bool,
}

impl Secret {
    /// Also makes the folder, for its owner alone.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let path = folder.join("secret");
        let is_new = !path.exists();
        if is_new {
            // Only its owner can read a temporary file.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(file, "{:032x}", rand::random::<u128>())?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
        }
        let text = fs::read_to_string(&path)?.trim().to_owned();
        ensure!(
            text.len() >= FEWEST_CHARACTERS && text.bytes().all(|byte| byte.is_ascii_graphic()),
            "its secret must be {FEWEST_CHARACTERS} or more ASCII characters with no space; delete it to get a new one"
        );
        Ok(Self { text, path, is_new })
    }

    pub fn is(&self, guess: &str) -> bool {
        self.text.as_bytes().ct_eq(guess.as_bytes()).into()
    }

    /// To follow the organiser's address. The secret itself is printed only once, so that it is not in every log.
    pub fn directions(&self) -> String {
        let fragment = if self.is_new { format!("#{}", self.text) } else { String::new() };
        format!("{fragment}\nThe organiser's secret is in {}", self.path.display())
    }
}
