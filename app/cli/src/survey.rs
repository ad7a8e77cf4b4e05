//! `cavatina survey export` and `cavatina survey report`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cavatina_jobs::survey::{self, Package};
use cavatina_survey::{analysis::Analysis, report::Output};

use crate::{assets, output};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A file from `cavatina survey new`, or from the organiser's page
    #[arg(value_name = "STUDY")]
    study: PathBuf,
    /// A new or empty folder, or a .zip file
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// A table of listener,group,clip,system,scale,score, or a result file of webMUSHRA; or a .study file with its
    /// answer files, or their folder
    #[arg(value_name = "RATINGS", required = true)]
    inputs: Vec<PathBuf>,
    /// A .html file for the report, or a .csv file for the means and their intervals
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Write every single rating to the .csv file, in place of the means
    #[arg(long)]
    ratings: bool,
    /// Leave nobody out, even if there is a hidden reference
    #[arg(long)]
    no_screening: bool,
}

pub fn export(ExportArgs { study, out }: ExportArgs) -> Result<()> {
    let bytes = output::read_up_to(&study, Package::MOST_BYTES)?;
    let package = Package::read(&bytes).with_context(|| output::cannot_read(&study))?;
    let files =
        pollster::block_on(package.into_static_site(assets::fetch)).map_err(|cause| anyhow!(cause))?;
    if output::extension(&out) == "zip" {
        output::write(&out, &survey::archive(files))?;
    } else {
        write_folder(&out, files).with_context(|| output::cannot_write(&out))?;
    }
    println!(
        "Put {} on any web host. Keep {} to yourself: it reads the answer files.",
        out.display(),
        study.display()
    );
    Ok(())
}

/// It appears whole or not at all.
fn write_folder(out: &Path, files: Vec<(String, Vec<u8>)>) -> Result<()> {
    ensure!(!out.exists() || fs::read_dir(out)?.next().is_none(), "it is not empty");
    let out = std::path::absolute(out)?;
    let parent = out.parent().context("it is the root")?;
    fs::create_dir_all(parent)?;
    let scratch = tempfile::Builder::new().prefix(".cavatina-").tempdir_in(parent)?;
    let partial = scratch.path().join("site");
    for (path, bytes) in files {
        let path = partial.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&partial))?;
        fs::write(path, bytes)?;
    }
    _ = fs::remove_dir(&out);
    Ok(fs::rename(partial, out)?)
}

pub fn report(ReportArgs { inputs, out, ratings, no_screening }: ReportArgs) -> Result<()> {
    let format = match (output::extension(&out).as_str(), ratings) {
        ("csv", true) => Output::Ratings,
        ("csv", false) => Output::Summary,
        ("html" | "htm", false) => Output::Report,
        _ => bail!(
            "{}: the name must end in {}.csv",
            output::cannot_write(&out),
            if ratings { "" } else { ".html or " }
        ),
    };
    let mut files = Vec::new();
    for input in &inputs {
        let mut paths = if input.is_dir() { output::entries(input)? } else { vec![input.clone()] };
        paths.retain(|path| {
            path == input || ["json", survey::EXTENSION].contains(&output::extension(path).as_str())
        });
        ensure!(!paths.is_empty(), "{} holds no answer file", input.display());
        for path in paths {
            output::check_distinct(&out, &path)?;
            files.push((path.display().to_string(), output::read_up_to(&path, Package::MOST_BYTES)?));
        }
    }
    let mut ratings =
        survey::ratings_of(&files.iter().map(|(name, bytes)| (&name[..], &bytes[..])).collect::<Vec<_>>())?;
    if no_screening {
        ratings.keep_everyone();
    }
    let analysis = Analysis::of(&ratings);
    ratings.notices.iter().for_each(|notice| eprintln!("note: {notice}"));
    for (listener, reason) in ratings.listeners.0.iter().zip(&analysis.screening.reasons) {
        if let Some(reason) = reason {
            eprintln!("note: {} is left out: {reason}", listener.escape_debug());
        }
    }
    let is_empty = format == Output::Summary && analysis.scales.is_empty() && !ratings.rows.is_empty();
    ensure!(!is_empty, "every listener is left out, so there are no means; --no-screening keeps them");
    output::write(&out, &format.of(&analysis, &inputs[0].file_stem().unwrap_or_default().to_string_lossy()))
}
