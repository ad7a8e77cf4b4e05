//! Reading files, and writing files that appear whole or not at all.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

pub const BUFFER_BYTES: usize = 1 << 18;

/// In lower case, without the dot.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| cannot_read(path))
}

/// Reads one byte past `limit` at most, which is enough for a reader to refuse the file.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| cannot_read(path))?;
    Ok(bytes)
}

/// Refuses an `out` that is not named as a WAV file, or that would replace `input`.
pub fn check_wav(out: &Path, input: &Path) -> Result<()> {
    ensure!(extension(out) == "wav", "{}: the name must end in .wav", cannot_write(out));
    check_distinct(out, input)
}

pub fn check_distinct(out: &Path, input: &Path) -> Result<()> {
    let is_input = out.canonicalize().is_ok_and(|out| input.canonicalize().is_ok_and(|input| input == out));
    ensure!(!is_input, "{}: it is the input; give --out another name", cannot_write(out));
    Ok(())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes).with_context(|| cannot_write(path)))
}

/// `fill` writes a temporary file, which then takes the place of `path`.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut partial = tempfile::Builder::new()
        .prefix(".cavatina-")
        .make_in(folder, |path| File::create_new(path))
        .with_context(|| cannot_write(path))?;
    let result = fill(partial.as_file_mut())?;
    partial.persist(path).map_err(|failure| failure.error).with_context(|| cannot_write(path))?;
    Ok(result)
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// What a folder holds, in order, without hidden files.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.with_context(|| cannot_read(folder))?;
    paths.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.'));
    paths.sort();
    Ok(paths)
}
