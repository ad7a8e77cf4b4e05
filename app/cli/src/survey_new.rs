//! `cavatina survey new`

use std::{
    collections::HashSet,
    fmt::Display,
    fs,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Result, ensure};
use cavatina_jobs::survey::{self, EXTENSION};
use cavatina_song::Brief;
use cavatina_survey::{Design, Method, Questions, Setting, Template, Upload, VariantArray};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::{assets, output, progress};

#[derive(clap::Args)]
pub struct Args {
    /// Audio or MIDI files, or a folder for each system, in which files of one name are versions of one piece
    #[arg(value_name = "FILE_OR_FOLDER")]
    inputs: Vec<PathBuf>,
    /// A .study file
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Start from a test of the papers; other options change it
    #[arg(long, ignore_case = true, value_parser = one_of(Template::summary))]
    template: Option<Template>,
    /// [default: rating]
    #[arg(long, ignore_case = true, value_parser = one_of(Method::title))]
    method: Option<Method>,
    /// What listeners judge, such as Clarity,Warmth [default: Quality]
    #[arg(long, alias = "scale", value_name = "NAMES", value_delimiter = ',')]
    scales: Vec<String>,
    /// Listeners see it, so name no system in it
    #[arg(long)]
    title: Option<String>,
    /// Shown with the request for consent
    #[arg(long, value_name = "TEXT")]
    introduction: Option<String>,
    /// How many songs the studio composes as pieces
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=Design::MOST_CLIPS as u64))]
    songs: Option<u64>,
    /// The seed of the first of those songs [default: a fresh one]
    #[arg(long)]
    seed: Option<u64>,
    /// The studio's versions of each song, such as mono,hrtf
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true, value_parser = one_of(Setting::title))]
    settings: Vec<Setting>,
    /// Cut every clip to this length [default: 12 for songs; recordings stay whole]
    #[arg(long)]
    seconds: Option<u32>,
    /// For MUSHRA, the system that is the reference [default: the one called reference, ref or original]
    #[arg(long, value_name = "SYSTEM")]
    reference: Option<String>,
    /// Give each listener only this many of the pieces
    #[arg(long, value_name = "N")]
    subset: Option<usize>,
    /// Start with a trial that is not counted
    #[arg(long)]
    practice: bool,
    /// Leave out listeners who do not pass the headphone check
    #[arg(long)]
    headphones: bool,
}

fn one_of<T>(help: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Display + FromStr<Err: std::error::Error + Send + Sync> + Send + Sync,
{
    let values = T::VARIANTS.iter().map(|&value| PossibleValue::new(value.to_string()).help(help(value)));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<T>())
}

pub fn run(args: Args) -> Result<()> {
    let out = &args.out;
    ensure!(
        output::extension(out) == EXTENSION,
        "{}: the name must end in .{EXTENSION}",
        output::cannot_write(out)
    );
    // Without the file that a static test was made from, its answers cannot be read.
    ensure!(
        !out.exists(),
        "{}: it exists, and answers may depend on it; give another name",
        output::cannot_write(out)
    );
    let design = args.design()?;
    let upload =
        async |index: usize| fs::read(&design.uploads[index].path).map_err(|error| error.to_string());
    let building =
        survey::build(&design, upload, assets::fetch, rand::random(), progress::share_bar("Making clips"));
    let (package, notices) = pollster::block_on(building)?;
    notices.iter().for_each(|notice| eprintln!("note: {notice}"));
    let summary = package.study.summary();
    output::write(out, &package.into_bytes())?;
    println!("{}: {summary}", out.display());
    eprintln!(
        "Publish it on the organiser's page of `cavatina serve`, or make a folder of it with `cavatina survey export`."
    );
    Ok(())
}

impl Args {
    fn design(&self) -> Result<Design> {
        let seed = self.seed.unwrap_or_else(|| rand::random_range(0..Brief::FRESH_SEEDS));
        let start = self.template.map_or_else(Design::default, |template| template.design(seed));
        let songs = self.songs.unwrap_or(if self.inputs.is_empty() { start.seeds.len() as u64 } else { 0 });
        let scales: Vec<String> = self.scales.iter().map(|scale| scale.trim().to_owned()).collect();
        let mut design = Design {
            questions: Questions {
                title: self.title.clone().unwrap_or(start.questions.title),
                introduction: self.introduction.clone().unwrap_or_default(),
                method: self.method.unwrap_or(start.questions.method),
                scales: if scales.is_empty() { start.questions.scales } else { scales },
                subset: self.subset,
                practice: self.practice,
                needs_headphones: self.headphones || start.questions.needs_headphones,
            },
            uploads: Vec::new(),
            seeds: (0..songs).map(|song| seed.wrapping_add(song)).collect(),
            settings: if self.settings.is_empty() { start.settings } else { self.settings.clone() },
            seconds: self.seconds.unwrap_or(start.seconds),
            cuts_recordings: self.seconds.is_some() || start.cuts_recordings,
            reference: self.reference.clone(),
        };
        let stems: HashSet<_> = self.inputs.iter().map(|input| input.file_stem()).collect();
        for input in &self.inputs {
            // Files of one name from several folders are versions, just as if the folders had been given.
            let uploads = match input.parent().filter(|_| input.is_file() && stems.len() < self.inputs.len())
            {
                Some(folder) => vec![Upload::named(text(input), Some(&name_of(folder)?), &design)],
                None => uploads_in(input, true, &design)?,
            };
            ensure!(!uploads.is_empty(), "{} holds no audio or MIDI file", input.display());
            design.uploads.extend(uploads);
        }
        let has_songs = songs > 0 || design.uploads.iter().any(|upload| upload.system.is_empty());
        ensure!(
            self.settings.is_empty() || has_songs,
            "--settings needs --songs, or single MIDI files to render"
        );
        ensure!(
            self.reference.is_none() || design.questions.method == Method::Mushra,
            "--reference needs --method mushra"
        );
        Ok(design)
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn name_of(folder: &Path) -> Result<String> {
    Ok(text(Path::new(".").join(folder).canonicalize()?.file_name().unwrap_or_default().as_ref()))
}

/// A folder of folders counts as those folders.
fn uploads_in(path: &Path, may_descend: bool, design: &Design) -> Result<Vec<Upload>> {
    if !path.is_dir() {
        return Ok(vec![Upload::named(text(path), None, design)]);
    }
    let (folder, mut uploads) = (name_of(path)?, Vec::new());
    for entry in output::entries(path)? {
        if entry.is_dir() && may_descend {
            uploads.extend(uploads_in(&entry, false, design)?);
        } else if Upload::is_sound(&text(&entry)) {
            uploads.push(Upload::named(text(&entry), Some(&folder), design));
        }
    }
    Ok(uploads)
}
