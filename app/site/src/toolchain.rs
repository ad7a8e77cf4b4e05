//! Finds or installs a Rust toolchain that can compile for the web.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{cache_folder, process};

pub const WASM: &str = "wasm32-unknown-unknown";
const CONDA_VERSION: &str = "1.96.0";

pub struct Toolchain {
    /// `None` for the toolchain on the PATH.
    bin: Option<PathBuf>,
}

impl Toolchain {
    /// The user's own toolchain if it has the wasm target or rustup can add it, and otherwise conda-forge's.
    pub fn find() -> Result<Self> {
        let own = Self { bin: None };
        if own.has_wasm() {
            return Ok(own);
        }
        let prefix = cache_folder(&format!("rust-{CONDA_VERSION}"))?;
        let conda = Self { bin: Some(prefix.join("bin")) };
        if conda.has_wasm() {
            return Ok(conda);
        }
        eprintln!("Adding Rust's {WASM} target");
        let rustup = Command::new("rustup").args(["target", "add", WASM]).output();
        if rustup.is_ok() && own.has_wasm() {
            return Ok(own);
        }
        eprintln!("rustup could not add it, so a toolchain from conda-forge goes into {}", prefix.display());
        let packages = [format!("rust={CONDA_VERSION}"), format!("rust-std-{WASM}={CONDA_VERSION}")];
        let create = ["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"];
        process::run(Command::new("micromamba").args(create).arg(&prefix).args(packages))
            .with_context(|| format!("the site needs Rust's {WASM} target; add it, or install micromamba"))?;
        Ok(conda)
    }

    fn has_wasm(&self) -> bool {
        let rustc = self.bin.clone().unwrap_or_default().join("rustc");
        let library = Command::new(rustc).args(["--print", "target-libdir", "--target", WASM]).output();
        library.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
    }

    /// Makes `command` find this toolchain, and nothing of the cargo that may be running us.
    pub fn prepare(&self, command: &mut Command) -> Result<()> {
        for (name, _) in env::vars_os().filter(|(name, _)| is_for_the_outer_build(name)) {
            command.env_remove(name);
        }
        let path = env::var_os("PATH").unwrap_or_default();
        command.env("PATH", env::join_paths(self.bin.iter().cloned().chain(env::split_paths(&path)))?);
        Ok(())
    }
}

/// Flags, wrappers and package details are dropped. Where cargo finds crates, and its job slots, are kept.
fn is_for_the_outer_build(name: &OsString) -> bool {
    const KEPT: [&str; 6] =
        ["CARGO_HOME", "CARGO_HTTP", "CARGO_NET", "CARGO_REGISTR", "CARGO_MAKEFLAGS", "CARGO_TERM"];
    const DROPPED: [&str; 6] = ["CARGO", "RUSTC", "RUSTDOC", "RUSTFLAGS", "CLIPPY", "OUT_DIR"];
    let has_prefix = |prefix: &&str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
    DROPPED.iter().any(has_prefix) && !KEPT.iter().any(has_prefix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outer_flags_and_wrappers_are_dropped_and_network_settings_kept() {
        for name in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_TARGET_DIR"] {
            assert!(is_for_the_outer_build(&name.into()), "{name}");
        }
        for name in ["CARGO_HOME", "CARGO_NET_OFFLINE", "CARGO_REGISTRIES_MINE_INDEX", "RUSTUP_HOME", "PATH"]
        {
            assert!(!is_for_the_outer_build(&name.into()), "{name}");
        }
    }
}
