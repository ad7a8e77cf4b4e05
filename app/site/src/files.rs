//! Folders that are rewritten only where they are out of date.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// Differs whenever the file has been rewritten.
pub fn version_of(file: &Path) -> Result<String> {
    let metadata = fs::metadata(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(format!("{} {:?}", metadata.len(), metadata.modified()?))
}

/// Empties `folder` and has `fill` write it, unless it was last filled, to the end, under the same `version`.
pub fn refresh(folder: &Path, version: &str, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let cannot_write = || format!("cannot write {}", folder.display());
    fs::create_dir_all(folder.parent().with_context(cannot_write)?).with_context(cannot_write)?;
    let lock = File::create(folder.with_added_extension("lock")).with_context(cannot_write)?;
    lock.lock()?;

    let stamp = folder.with_added_extension("stamp");
    if folder.exists() && fs::read_to_string(&stamp).is_ok_and(|last| last == version) {
        return Ok(());
    }
    fs::write(&stamp, "")?;
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(cannot_write)?;
    }
    fs::create_dir(folder).with_context(cannot_write)?;
    fill()?;
    Ok(fs::write(stamp, version)?)
}

/// For each path in the site, the file that it is a copy of.
#[derive(Default)]
pub struct Listing(BTreeMap<PathBuf, PathBuf>);

impl Listing {
    pub fn add_file(&mut self, path: impl Into<PathBuf>, source: PathBuf) {
        self.0.insert(path.into(), source);
    }

    pub fn add_folder(&mut self, path: &str, folder: &Path) -> Result<()> {
        for file in files_in(folder)? {
            self.add_file(Path::new(path).join(file.strip_prefix(folder)?), file);
        }
        Ok(())
    }

    /// Makes `out` hold these files and no others. A server that is reading it never sees half a file.
    pub fn mirror(&self, out: &Path) -> Result<()> {
        for (path, source) in &self.0 {
            let copy = out.join(path);
            if version_of(&copy).ok() != Some(version_of(source)?) {
                replace(&copy, source).with_context(|| format!("cannot write {}", copy.display()))?;
            }
        }
        for file in files_in(out)? {
            if !self.0.contains_key(file.strip_prefix(out)?) {
                fs::remove_file(file)?;
            }
        }
        Ok(())
    }
}

fn replace(copy: &Path, source: &Path) -> Result<()> {
    fs::create_dir_all(copy.parent().context("it has no folder")?)?;
    let partial = copy.with_added_extension("partial");
    fs::write(&partial, fs::read(source)?)?;
    File::options().write(true).open(&partial)?.set_modified(fs::metadata(source)?.modified()?)?;
    Ok(fs::rename(partial, copy)?)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(entries
        .into_iter()
        .filter(|entry| !entry.file_type().is_dir())
        .map(|entry| entry.into_path())
        .collect())
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn a_folder_is_filled_again_only_after_a_change_or_a_failure() {
        let temp = tempfile::tempdir().unwrap();
        let folder = temp.path().join("v1.0");
        let was_filled = |version: &str| {
            let mut filled = false;
            refresh(&folder, version, || {
                filled = true;
                Ok(())
            })
            .unwrap();
            filled
        };

        assert_eq!(["a", "a", "b"].map(was_filled), [true, false, true]);
        assert!(refresh(&folder, "c", || bail!("interrupted")).is_err());
        assert_eq!(["b", "b"].map(was_filled), [true, false]);
    }

    #[test]
    fn a_mirror_follows_changed_and_removed_files() {
        let temp = tempfile::tempdir().unwrap();
        let (source, out) = (temp.path().join("source"), temp.path().join("out"));
        let mirror = || {
            let mut listing = Listing::default();
            listing.add_folder("pkg", &source).unwrap();
            listing.mirror(&out).unwrap();
        };
        fs::create_dir(&source).unwrap();
        fs::write(source.join("kept.js"), "old").unwrap();
        fs::write(source.join("dropped.js"), "old").unwrap();
        mirror();

        fs::write(source.join("kept.js"), "newer").unwrap();
        fs::remove_file(source.join("dropped.js")).unwrap();
        mirror();

        assert_eq!(files_in(&out).unwrap(), [out.join("pkg/kept.js")]);
        assert_eq!(fs::read_to_string(out.join("pkg/kept.js")).unwrap(), "newer");
    }
}
