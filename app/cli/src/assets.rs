//! The site's files, which the build script has put inside the program.

use std::path::Path;

use anyhow::{Context, Result};
use cavatina_jobs::compose::{WEIGHTS_PATH, read_weights};
use cavatina_models::weights::Weights;
use include_dir::{Dir, File, include_dir};

use crate::output;

static SITE: Dir<'_> = include_dir!("$OUT_DIR/site");

/// The file at a path such as `models/pop.cvw`.
pub fn get(path: &str) -> Option<&'static [u8]> {
    SITE.get_file(path).map(File::contents)
}

/// The composer's weights from `file`, or else the built-in ones.
pub fn weights(file: Option<&Path>) -> Result<Weights> {
    match file {
        Some(file) => {
            read_weights(&output::read(file)?).with_context(|| format!("cannot use {}", file.display()))
        }
        None => Ok(read_weights(get(WEIGHTS_PATH).context("this build has no composer")?)?),
    }
}
