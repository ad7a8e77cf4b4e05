//! The sound of a recording, a MIDI file or a seed.

use std::{collections::BTreeSet, io::Cursor, ops::RangeInclusive};

use cavatina_formats::{
    audio::{AudioReader, ReadError},
    midi,
};
use cavatina_models::{composer::Decoder, kernels::simd::Simd, lstm::Lstm};
use cavatina_song::{Brief, BriefError, Guide, Project, Role, Song, Task, Tick};
use cavatina_survey::{Design, Origin, Setting};

use super::Sound;
use crate::{
    compose::{self, Composition, Knowledge, LoadError, Songbook},
    render::{self, Layout, Settings},
};

/// The FLAC encoder goes no higher.
const SAMPLE_RATES: RangeInclusive<u32> = 8_000..=96_000;

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Audio(#[from] ReadError),
    #[error(transparent)]
    Midi(#[from] midi::Error),
    #[error(transparent)]
    Model(#[from] LoadError),
    #[error(transparent)]
    Brief(#[from] BriefError),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error("it has {0} channels, and listeners wear headphones; mix it to stereo")]
    Channels(usize),
    #[error("its sample rate is {0} Hz; use one from {lowest} to {highest} Hz", lowest = SAMPLE_RATES.start(), highest = SAMPLE_RATES.end())]
    SampleRate(u32),
    #[error(
        "at {0} Hz it holds nothing that the 7 kHz anchor would take away; MUSHRA needs 16000 Hz or more"
    )]
    TooDullForAnchor(u32),
    #[error("it is silent, or shorter than the 0.4 s that it takes to measure loudness")]
    Silent,
    #[error("it lasts more than {} seconds; give a length to cut it to", Design::MOST_SECONDS)]
    TooLong,
    #[error("it is a recording, and only a MIDI file can be played under several settings; name its system")]
    NotASong,
}

struct Composer {
    decoder: Decoder<Simd>,
    songbook: Songbook,
    dqn: Option<Lstm<Simd>>,
}

pub(super) struct Sources<'a, Upload, Fetch> {
    design: &'a Design,
    upload: Upload,
    fetch: Fetch,
    composer: Option<Composer>,
    /// A reference is asked for four times running.
    latest: Option<(Origin, Sound)>,
    pub notices: BTreeSet<String>,
}

impl<'a, Upload, Fetch, Bytes> Sources<'a, Upload, Fetch>
where
    Upload: AsyncFn(usize) -> Result<Vec<u8>, String>,
    Fetch: AsyncFn(String) -> Result<Bytes, String>,
    Bytes: AsRef<[u8]>,
{
    pub fn new(design: &'a Design, upload: Upload, fetch: Fetch) -> Self {
        Self { design, upload, fetch, composer: None, latest: None, notices: BTreeSet::new() }
    }

    pub async fn sound(&mut self, origin: Origin) -> Result<Sound, SourceError> {
        let sound = match (self.latest.take(), origin) {
            (Some((latest, sound)), _) if latest == origin => sound,
            (_, Origin::Upload(index, setting)) => self.uploaded(index, setting).await?,
            (_, Origin::Seed(seed, setting)) => {
                let song = self.composed(seed, setting).await?;
                self.played(Project::new(song), setting).await?
            }
        };
        Ok(self.latest.insert((origin, sound)).1.clone())
    }

    async fn uploaded(&mut self, index: usize, setting: Setting) -> Result<Sound, SourceError> {
        let (bytes, file) =
            ((self.upload)(index).await.map_err(SourceError::Unavailable)?, &self.design.uploads[index]);
        let (sound, notices) = if file.is_song() {
            let midi::Imported { song, notices } = midi::read(&bytes)?;
            (
                self.played(render::project_of_import(song), setting).await?,
                notices.iter().map(ToString::to_string).collect(),
            )
        } else if file.system.trim().is_empty() {
            return Err(SourceError::NotASong);
        } else {
            recording(bytes, self.design.cuts_recordings.then_some(self.design.seconds))?
        };
        self.notices.extend(notices.iter().map(|notice| format!("{}: {notice}", file.path)));
        Ok(sound)
    }

    /// As far as the end of its excerpt.
    async fn composed(&mut self, seed: u64, setting: Setting) -> Result<Song, SourceError> {
        let fetch = async |path: &str| (self.fetch)(path.into()).await.map_err(SourceError::Unavailable);
        let composer = match &mut self.composer {
            Some(composer) => composer,
            None => self.composer.insert(Composer {
                decoder: compose::simd_decoder(&compose::read_weights(
                    fetch(compose::WEIGHTS_PATH).await?.as_ref(),
                )?),
                songbook: Songbook::from_bytes(fetch(compose::SONGBOOK_PATH).await?.as_ref())
                    .map_err(LoadError::from)?,
                dqn: None,
            }),
        };
        let guide = setting.guide().unwrap_or(Brief::default().guide);
        if guide == Guide::Dqn && composer.dqn.is_none() {
            composer.dqn = Some(compose::read_dqn(fetch(compose::DQN_PATH).await?.as_ref())?);
        }
        let brief = Brief { seed, guide, ensemble: setting.ensemble(), ..Brief::default() };
        let knowledge = Knowledge { songbook: &composer.songbook, dqn: composer.dqn.as_ref() };
        let mut composition = Composition::start(&brief, Task::New, knowledge, &mut composer.decoder)?;
        let end = excerpt_start(&composition.song) + f64::from(self.design.seconds);
        while composition.song.seconds() < end && composition.next_bar().await.is_some() {}
        Ok(composition.song)
    }

    async fn played(&self, mut project: Project, setting: Setting) -> Result<Sound, SourceError> {
        const RELEASE_SECONDS: f32 = 0.5;
        let start = excerpt_start(&project.song);
        let (seconds, tempo) = (start..start + f64::from(self.design.seconds), project.song.tempo_map());
        // Only the samples that the excerpt plays need be loaded. The pedal may hold notes from before it.
        let [first, last] = [start - 8.0, seconds.end].map(|seconds| tempo.ticks(seconds.max(0.0)) as Tick);
        for track in &mut project.song.tracks {
            track.events.notes.retain(|note| note.end() >= first && note.start <= last);
        }
        let fetch = async |name: String| (self.fetch)(format!("instruments/{name}")).await;
        let library = render::load_instruments(&project.song, fetch, |_| ()).await?;
        project.scene.room = setting.room();
        let layout = if matches!(setting, Setting::Mono | Setting::Stereo) {
            Layout::Stereo
        } else {
            Layout::Binaural
        };
        let settings = Settings { layout, ..Settings::default() };
        let mut samples = render::excerpt(project, library, settings, seconds)?;
        let release = RELEASE_SECONDS * settings.sample_rate as f32;
        for (left, frame) in samples.as_chunks_mut::<2>().0.iter_mut().rev().enumerate() {
            let ears = if setting == Setting::Mono { [frame[0].midpoint(frame[1]); 2] } else { *frame };
            *frame = ears.map(|sample| sample * (left as f32 / release).min(1.0));
        }
        Ok(Sound { samples, rate: settings.sample_rate })
    }
}

/// Seconds to the first chorus, or else to the first note.
fn excerpt_start(song: &Song) -> f64 {
    let chorus = song.sections.iter().find(|section| section.theme.role() == Role::Chorus);
    let first_note = || song.tracks.iter().filter_map(|track| Some(track.events.notes.first()?.start)).min();
    song.tempo_map().seconds(chorus.map(|section| section.tick).or_else(first_note).unwrap_or(0))
}

fn recording(bytes: Vec<u8>, cut_to_seconds: Option<u32>) -> Result<(Sound, Vec<String>), SourceError> {
    let mut reader = AudioReader::new(Cursor::new(bytes))?;
    let (rate, channels) = (reader.sample_rate(), reader.channels());
    if channels > 2 {
        return Err(SourceError::Channels(channels));
    }
    if !SAMPLE_RATES.contains(&rate) {
        return Err(SourceError::SampleRate(rate));
    }
    let (mut samples, most) =
        (Vec::new(), 2 * (rate * cut_to_seconds.unwrap_or(Design::MOST_SECONDS)) as usize);
    while let Some(frames) = reader.read()? {
        let stereo = frames.chunks_exact(channels).flat_map(|frame| [frame[0], frame[channels - 1]]);
        samples.extend(stereo.map(|sample| if sample.is_finite() { sample } else { 0.0 }));
        if samples.len() > most {
            samples.truncate(most);
            return cut_to_seconds.map(|_| (Sound { samples, rate }, Vec::new())).ok_or(SourceError::TooLong);
        }
    }
    Ok((Sound { samples, rate }, reader.notices()))
}
