//! Builds the site that the program embeds.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use cavatina_site::Builder;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    let root =
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("this package is in app/cli")?;
    // The checkout's cargo settings name the folder that xtask uses. `cargo install --git` does not read them.
    let target = env::var_os("CAVATINA_TARGET_DIR").map_or_else(|| out.clone(), PathBuf::from);
    let builder = Builder { root: root.into(), target };

    for input in builder.inputs() {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    #[cfg(feature = "site")]
    for group in [cavatina_site::Group::Studio, cavatina_site::Group::Gpu] {
        builder.compile(group)?;
    }
    builder.assemble(&out.join("site"))
}
