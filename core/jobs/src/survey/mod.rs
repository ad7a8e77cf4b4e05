//! Listening tests: from a design to a study file, from that to a static folder, and from answers to a report.

mod package;
mod results;
mod signal;
mod sources;

use std::collections::BTreeMap;

use cavatina_survey::{Cast, Design, DesignError, Origin, Study};
pub use package::{EXTENSION, Package, PackageError, archive};
use rand::SeedableRng;
use rand_pcg::Pcg64;
pub use results::{ResultsError, ratings_of};
pub use signal::Sound;
pub use sources::SourceError;
use sources::Sources;

/// The level of EBU R 128. It leaves room for the peaks of nearly all music.
pub const LOUDNESS_LUFS: f64 = -23.0;

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Design(#[from] DesignError),
    #[error("cannot use {name}: {cause}")]
    Source { name: String, cause: SourceError },
    #[error(transparent)]
    Package(#[from] PackageError),
}

/// Makes every clip, all equally loud. Also returns what was repaired in the files, in plain words.
///
/// `upload` gets a place in the design's uploads, and `fetch` a path in the site. `entropy` makes the clips' names
/// unguessable. `progress` gets the share that is done.
pub async fn build<Bytes: AsRef<[u8]>>(
    design: &Design,
    upload: impl AsyncFn(usize) -> Result<Vec<u8>, String>,
    fetch: impl AsyncFn(String) -> Result<Bytes, String>,
    entropy: [u8; 32],
    progress: impl Fn(f32),
) -> Result<(Package, Vec<String>), BuildError> {
    let mut random = Pcg64::from_seed(entropy);
    let (study, casts) = design.cast(&mut random)?;
    let mut sources = Sources::new(design, upload, fetch);
    let mut package = Package { study, clips: BTreeMap::new() };
    let (mut level, mut seconds) = (LOUDNESS_LUFS, BTreeMap::new());
    // Clips are too many to hold unencoded. If one has no room for its peaks, all are made again, softer.
    loop {
        let mut highest_for_all = level;
        for (done, Cast { clip, origin, low_pass_hertz }) in casts.iter().enumerate() {
            progress(done as f32 / casts.len() as f32);
            let blame = |cause| BuildError::Source { name: name_of(design, *origin), cause };
            let mut sound = sources.sound(*origin).await.map_err(blame)?;
            if let Some(hertz) = *low_pass_hertz {
                sound = sound.low_passed(hertz).map_err(blame)?;
            }
            sound.fade_ends();
            seconds.insert(clip, sound.samples.len() as f32 / (2 * sound.rate) as f32);
            let (loudness, headroom) = (sound.loudness().map_err(blame)?, sound.headroom_decibels());
            highest_for_all = highest_for_all.min((loudness + headroom).floor());
            if highest_for_all == level {
                package.add(clip.clone(), sound.to_flac(level - loudness, &mut random))?;
            }
        }
        if highest_for_all == level {
            let lowered = (level < LOUDNESS_LUFS)
                .then(|| format!("all clips are at {level} LUFS, so that no peak clips"));
            let notices =
                sources.notices.into_iter().chain(lowered).chain(uneven(&package.study, &seconds)).collect();
            return Ok((package, notices));
        }
        level = highest_for_all;
    }
}

/// A notice for each piece whose versions differ in length, which a listener who switches between them will meet.
fn uneven(study: &Study, seconds: &BTreeMap<&String, f32>) -> impl Iterator<Item = String> {
    const SLACK_SECONDS: f32 = 0.25;
    study.sheet.items.iter().filter(|_| study.sheet.questions.method.compares()).filter_map(|item| {
        let lengths = || item.versions.iter().map(|clip| seconds[clip]);
        let (shortest, longest) = (lengths().reduce(f32::min)?, lengths().reduce(f32::max)?);
        let piece = &study.keys[&item.versions[0]].piece;
        (longest - shortest > SLACK_SECONDS).then(|| {
            format!("the versions of '{piece}' last {shortest:.1} to {longest:.1} s, which tells them apart; cut them to one length")
        })
    })
}

fn name_of(design: &Design, origin: Origin) -> String {
    match origin {
        Origin::Upload(index, _) => design.uploads[index].path.clone(),
        Origin::Seed(seed, _) => format!("song {seed}"),
    }
}
