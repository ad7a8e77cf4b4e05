//! The wasm modules: each `cdylib` of the workspace, compiled and bound to JavaScript.

use std::{path::PathBuf, process::Command};

use anyhow::{Context, Result};
use serde::Deserialize;
use wasm_bindgen_cli_support::Bindgen;

use crate::{
    Builder,
    files::{Listing, refresh, version_of},
    process,
    toolchain::{Toolchain, WASM},
};

/// Each group is compiled by a cargo call of its own, so that burn's features reach no other module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The page, its workers and its worklet.
    Studio,
    /// The WebGPU back end, which is slow to compile. The studio runs without it.
    Gpu,
}

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    crate_types: Vec<String>,
}

impl Package {
    fn group(&self) -> Group {
        if self.name == "cavatina-gpu" { Group::Gpu } else { Group::Studio }
    }
}

impl Builder {
    pub fn compile(&self, group: Group) -> Result<()> {
        process::run(&mut self.cargo(group, &["cargo", "build"])?)
    }

    /// The command line `start`, such as `cargo clippy`, completed so that it acts on the modules of `group`.
    pub fn cargo(&self, group: Group, start: &[&str]) -> Result<Command> {
        let mut command = Command::new(start[0]);
        Toolchain::find()?.prepare(&mut command)?;
        command.current_dir(&self.root).args(&start[1..]);
        command.args(["--release", "--locked", "--target", WASM, "--target-dir"]).arg(self.target_of(group));
        if group == Group::Gpu {
            // This code only tells the GPU what to do, and is most of a first build.
            command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "s");
        }
        for module in self.modules()?.iter().filter(|module| module.group() == group) {
            command.args(["--package", &module.name]);
        }
        Ok(command)
    }

    pub(crate) fn add_modules(&self, site: &mut Listing) -> Result<()> {
        for module in self.modules()? {
            let name = module.name.replace('-', "_");
            let wasm = self.target_of(module.group()).join(WASM).join(format!("release/{name}.wasm"));
            if module.group() == Group::Gpu && !wasm.exists() {
                continue;
            }
            let bound = self.parts().join(&name);
            refresh(&bound, &version_of(&wasm)?, || {
                let mut bindgen = Bindgen::new();
                bindgen.input_path(&wasm).web(true)?.omit_default_module_path(false);
                bindgen.remove_name_section(true).remove_producers_section(true);
                bindgen.generate(&bound).with_context(|| format!("cannot bind {}", wasm.display()))
            })?;
            site.add_folder("pkg", &bound)?;

            let glue = module.manifest_path.with_file_name("js");
            if glue.exists() {
                site.add_folder("pkg", &glue)?;
            }
        }
        Ok(())
    }

    fn target_of(&self, group: Group) -> PathBuf {
        self.target.join(if group == Group::Gpu { "wasm-gpu" } else { "wasm" })
    }

    fn modules(&self) -> Result<Vec<Package>> {
        let mut metadata = Command::new("cargo");
        metadata.current_dir(&self.root).args(["metadata", "--no-deps", "--format-version=1"]);
        let Workspace { mut packages } = serde_json::from_str(&process::output(&mut metadata)?)?;
        packages.retain(|package| {
            package.targets.iter().any(|target| target.crate_types.contains(&"cdylib".into()))
        });
        Ok(packages)
    }
}
