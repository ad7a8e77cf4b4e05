//! The listening test that a server makes for itself, from the studio's own songs.

use std::{
    sync::{Arc, atomic::Ordering},
    thread,
};

use anyhow::{Result, anyhow};
use cavatina_jobs::survey;
use cavatina_song::Brief;
use cavatina_survey::{AUDITION, Design};

use crate::{Site, studies::Studies};

/// Returns at once. The audition is made in the background, unless there is one.
pub fn prepare(studies: &Arc<Studies>, site: Site) {
    if studies.at(AUDITION).is_ok() {
        return;
    }
    let studies = Arc::clone(studies);
    studies.is_preparing_audition.store(true, Ordering::SeqCst);
    thread::spawn(move || {
        if let Err(error) = pollster::block_on(make(&studies, &site)) {
            eprintln!("error: the audition could not be made: {error:#}");
        }
        studies.is_preparing_audition.store(false, Ordering::SeqCst);
    });
}

async fn make(studies: &Studies, site: &Site) -> Result<()> {
    let design = Design::audition(rand::random_range(0..Brief::FRESH_SEEDS));
    let fetch = async |path: String| site.read(&path).ok_or(format!("the site has no {path}"));
    let no_uploads = async |_| Ok(Vec::new());
    let (package, _) = survey::build(&design, no_uploads, fetch, rand::random(), |_| ()).await?;
    studies.add(AUDITION.into(), package).await.map_err(|_| anyhow!("it could not be saved"))
}
