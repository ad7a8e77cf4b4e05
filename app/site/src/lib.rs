//! Builds the static site. `cargo xtask` and the command line's build script both call it, and each step is
//! skipped while its inputs are unchanged.

mod files;
#[cfg(feature = "modules")]
mod modules;
mod packages;
pub mod process;
#[cfg(feature = "modules")]
mod toolchain;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use files::Listing;
#[cfg(feature = "modules")]
pub use modules::Group;

/// Files of the checkout that the site holds under the same name.
const PAGES: [&str; 4] = ["index.html", "NOTICE", "LICENSE-APACHE", "LICENSE-MIT"];

pub struct Builder {
    /// The checkout, which is only read.
    pub root: PathBuf,
    /// Where compiled and intermediate files are kept between builds.
    pub target: PathBuf,
}

impl Builder {
    /// Every file and folder of the checkout that the site depends on.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let code = [
            "core",
            "worker",
            "app/kit",
            "app/listen",
            "app/organise",
            "app/player",
            "app/web",
            ".cargo",
            "Cargo.toml",
            "Cargo.lock",
        ];
        let code = code.into_iter().filter(|_| cfg!(feature = "modules"));
        PAGES.into_iter().chain(["public"]).chain(code).map(|path| self.root.join(path)).collect()
    }

    /// Makes `out` hold the site and nothing else, with the modules as they were last compiled.
    pub fn assemble(&self, out: &Path) -> Result<()> {
        fs::create_dir_all(self.parts())
            .with_context(|| format!("cannot create {}", self.parts().display()))?;
        let lock = File::create(self.parts().join("lock"))?;
        lock.lock()?;

        let mut site = Listing::default();
        for page in PAGES {
            site.add_file(page, self.root.join(page));
        }
        site.add_folder("", &self.root.join("public"))?;
        packages::add(&mut site, &self.parts())?;
        #[cfg(feature = "modules")]
        self.add_modules(&mut site)?;
        site.mirror(out)
    }

    fn parts(&self) -> PathBuf {
        self.target.join("site-parts")
    }
}

/// Downloads that outlive a checkout are kept here.
fn cache_folder(name: &str) -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("there is no cache folder; set XDG_CACHE_HOME")?.join("cavatina").join(name))
}
