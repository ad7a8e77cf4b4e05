//! Plays a project: the same code in the AudioWorklet and in every export.

use std::sync::Arc;

use cavatina_patch::Patch;
use cavatina_song::{Edit, Events, Instrument, Note, Project, Song, Tick};

use crate::{
    sampler::{Library, Mixer, Sampler},
    sequencer::{Cursor, Playhead},
    stage::{BLOCK, Stage},
};

struct Part {
    sampler: Sampler,
    /// `None` after a jump, until the part has caught up with the playhead.
    cursor: Option<Cursor>,
    gain: f32,
    peak: f32,
}

impl Part {
    fn interrupt(&mut self) {
        self.sampler.reset();
        self.cursor = None;
    }
}

/// [`Self::render`] never allocates, frees or waits. The other methods are called between blocks.
pub struct Engine {
    project: Project,
    /// The song's length, or the end of a note that rings past it.
    end: Tick,
    playhead: Playhead,
    playing: bool,
    growing: bool,
    library: Library,
    mixer: Mixer,
    parts: Vec<Part>,
    dry: Vec<[f32; BLOCK]>,
    stage: Stage,
    scene_changed: bool,
    /// Frames until the room has died away.
    ringing: usize,
}

impl Engine {
    /// A paused engine with an empty song. It plays the first `parts` tracks of a song, and `stage` has as many sources.
    pub fn new(stage: Stage, sample_rate: u32, parts: usize) -> Self {
        let project = Project::new(Song::default());
        let part = |_| Part { sampler: Sampler::new(sample_rate), cursor: None, gain: 0.0, peak: 0.0 };
        Self {
            playhead: Playhead { tempo: project.song.tempo_map(), frame: 0, sample_rate: sample_rate.into() },
            project,
            end: 0,
            playing: false,
            growing: false,
            library: Library::default(),
            mixer: Mixer::new(),
            parts: (0..parts).map(part).collect(),
            dry: vec![[0.0; BLOCK]; parts],
            stage,
            scene_changed: true,
            ringing: 0,
        }
    }

    pub fn open(&mut self, project: Project) {
        self.project = project;
        self.start_song();
    }

    /// A new song starts from its beginning. A new instrument takes over once it is loaded.
    pub fn apply(&mut self, edit: Edit) {
        if let Edit::Append(passage) = &edit {
            self.end = self.end.max(passage.end).max(last_release(&passage.tracks));
        }
        let new_song = matches!(edit, Edit::ReplaceSong(_));
        self.project.apply(edit);
        if new_song {
            self.start_song();
        }
        self.scene_changed = true;
        self.assign_patches();
    }

    pub fn library_mut(&mut self) -> &mut Library {
        &mut self.library
    }

    /// Call it after adding the patch's samples, or their beginnings, to the library.
    pub fn add_patch(&mut self, instrument: Instrument, patch: Patch) {
        self.library.add_patch(instrument, patch);
        self.assign_patches();
    }

    /// While a song grows, playback waits at its end for more.
    pub fn set_growing(&mut self, growing: bool) {
        self.growing = growing;
    }

    pub fn play(&mut self) {
        self.playing = true;
    }

    pub fn pause(&mut self) {
        self.playing = false;
        self.parts.iter_mut().for_each(Part::interrupt);
    }

    /// Held notes, the pedal and the controllers are as if the song had played up to there.
    pub fn seek(&mut self, seconds: f64) {
        self.playhead.frame = (seconds.min(self.duration()) * self.playhead.sample_rate) as u64;
        self.parts.iter_mut().for_each(Part::interrupt);
    }

    pub fn seconds(&self) -> f64 {
        self.playhead.seconds()
    }

    /// Seconds until the last key comes up.
    pub fn duration(&self) -> f64 {
        self.playhead.tempo.seconds(self.end)
    }

    /// At the end of the song the engine pauses and rewinds, and the last notes ring out.
    pub fn is_playing(&self) -> bool {
        self.playing
    }

    /// Whether playback stands still for want of bars or of an instrument.
    pub fn is_waiting(&self) -> bool {
        let out_of_bars = self.growing && self.playhead.ticks_at(BLOCK) > f64::from(self.project.song.length);
        let mut parts = self.parts.iter().take(self.project.song.tracks.len());
        self.playing && (out_of_bars || parts.any(|part| part.sampler.patch().is_none()))
    }

    /// Whether a note or the room is still to be heard.
    pub fn is_sounding(&self) -> bool {
        self.ringing > 0
    }

    /// Frames from a note's start to its arrival at the ears.
    pub fn latency(&self) -> usize {
        self.stage.latency()
    }

    /// Each track's peak since the last call, after its level, mute and solo.
    pub fn take_peaks(&mut self) -> impl Iterator<Item = f32> {
        self.parts.iter_mut().take(self.project.song.tracks.len()).map(|part| std::mem::take(&mut part.peak))
    }

    pub fn render(&mut self, out: &mut [[f32; BLOCK]; 2]) {
        if self.playing && !self.is_waiting() {
            self.advance();
        }
        let voices_sound = self.parts.iter().any(|part| part.sampler.is_sounding());
        if !voices_sound && !self.is_sounding() {
            return out.as_flattened_mut().fill(0.0);
        }
        if std::mem::take(&mut self.scene_changed) {
            self.set_scene();
        }
        if !self.is_sounding() {
            // Whatever changed during the silence takes effect at once, with no glide.
            self.stage.reset();
        }
        for (part, dry) in self.parts.iter_mut().zip(&mut self.dry) {
            let sounds = part.sampler.is_sounding();
            part.sampler.render(&self.library, &mut self.mixer, dry);
            if sounds {
                part.peak =
                    part.peak.max(part.gain * dry.iter().fold(0.0, |peak, frame| frame.abs().max(peak)));
            }
        }
        self.stage.render(&self.dry, out);
        let tail = (f64::from(self.stage.tail_seconds()) * self.playhead.sample_rate) as usize;
        self.ringing =
            if voices_sound { tail + self.latency() + BLOCK } else { self.ringing.saturating_sub(BLOCK) };
    }

    fn advance(&mut self) {
        for (part, track) in self.parts.iter_mut().zip(&self.project.song.tracks) {
            let Part { sampler, cursor, .. } = part;
            let cursor = cursor.get_or_insert_with(|| {
                sampler.reset();
                Cursor::locate(&track.events, &self.playhead, sampler, &self.library)
            });
            cursor.play_block(&track.events, &self.playhead, sampler, &self.library);
        }
        self.playhead.frame += BLOCK as u64;
        if !self.growing && self.playhead.ticks_at(0) > f64::from(self.end) {
            (self.playing, self.playhead.frame) = (false, 0);
            for part in &mut self.parts {
                part.sampler.release_all();
                part.cursor = None;
            }
        }
    }

    fn start_song(&mut self) {
        let song = &self.project.song;
        self.end = song.length.max(last_release(song.tracks.iter().map(|track| &track.events)));
        self.playhead.tempo = song.tempo_map();
        self.scene_changed = true;
        self.seek(0.0);
        self.parts.iter_mut().for_each(|part| part.sampler.set_patch(None));
        self.assign_patches();
    }

    fn assign_patches(&mut self) {
        for (part, track) in self.parts.iter_mut().zip(&self.project.song.tracks) {
            if let Some(patch) = self.library.patch(track.instrument)
                && !part.sampler.patch().is_some_and(|playing| Arc::ptr_eq(playing, patch))
            {
                part.interrupt();
                part.sampler.set_patch(Some(Arc::clone(patch)));
            }
        }
    }

    fn set_scene(&mut self) {
        let scene = &self.project.scene;
        self.stage.set_room(scene.room);
        for (index, (part, source)) in self.parts.iter_mut().zip(&scene.sources).enumerate() {
            part.gain = scene.gain(index);
            self.stage.set_source(index, source.position, part.gain);
        }
    }
}

fn last_release<'a>(tracks: impl IntoIterator<Item = &'a Events>) -> Tick {
    tracks.into_iter().flat_map(|events| &events.notes).copied().map(Note::end).max().unwrap_or(0)
}
