//! Plays SoundFont patches, one mono signal for each part.
//!
//! Envelopes, oscillators and modulators follow SoundFont 2.04, and FluidSynth where the two differ,
//! since fonts are voiced on it. They advance once a block; the `mixer` does the work for each frame.

mod channel;
mod envelope;
mod library;
mod mixer;
mod settings;
mod tape;
mod voice;

use std::sync::Arc;

use cavatina_patch::Patch;
use cavatina_song::{ControlKind, Note, Tick};

use channel::Channel;
pub use library::Library;
pub use mixer::Mixer;
use voice::Voice;

use crate::stage::BLOCK;

/// Voices that one part holds before the quietest makes way. A piano note takes two.
const POLYPHONY: usize = 128;
/// Room for voices that are fading out, on top of that.
const FADING: usize = 128;

pub struct Sampler {
    sample_rate: f32,
    patch: Option<Arc<Patch>>,
    channel: Channel,
    controls_changed: bool,
    voices: Vec<Voice>,
}

impl Sampler {
    pub fn new(sample_rate: u32) -> Self {
        Self {
            sample_rate: sample_rate as f32,
            patch: None,
            channel: Channel::default(),
            controls_changed: false,
            voices: Vec::with_capacity(POLYPHONY + FADING),
        }
    }

    pub fn patch(&self) -> Option<&Arc<Patch>> {
        self.patch.as_ref()
    }

    /// Takes effect from the next note.
    pub fn set_patch(&mut self, patch: Option<Arc<Patch>>) {
        self.patch = patch;
    }

    pub fn is_sounding(&self) -> bool {
        !self.voices.is_empty()
    }

    pub fn pedal_is_down(&self) -> bool {
        self.channel.pedal_is_down()
    }

    /// Starts a note `offset` frames into the next block. A negative offset joins it partway through.
    pub fn press(&mut self, library: &Library, note: Note, offset: i64) {
        let Some(patch) = self.patch.clone() else { return };
        // A hammer stops the string that it strikes again.
        for voice in self
            .voices
            .iter_mut()
            .filter(|voice| voice.note.pitch == note.pitch && voice.note.end() <= note.start)
        {
            voice.release();
        }
        for (index, _) in
            patch.regions.iter().enumerate().filter(|(_, region)| region.covers(note.pitch, note.velocity))
        {
            if let Some(voice) =
                Voice::new(library, &patch, index, note, &self.channel, self.sample_rate, offset)
            {
                self.make_room_for(&voice);
                self.voices.push(voice);
            }
        }
    }

    /// Lets go of the notes that end by `tick`, unless the pedal holds them.
    pub fn lift_keys(&mut self, tick: Tick) {
        if !self.channel.pedal_is_down() {
            self.voices.iter_mut().filter(|voice| voice.note.end() <= tick).for_each(Voice::release);
        }
    }

    pub fn control(&mut self, control: ControlKind) {
        self.channel.apply(control);
        self.controls_changed = true;
    }

    pub fn release_all(&mut self) {
        self.voices.iter_mut().for_each(Voice::release);
    }

    /// Fades out whatever sounds, and puts the controllers at rest.
    pub fn reset(&mut self) {
        self.voices.iter_mut().for_each(Voice::fade_out);
        self.channel = Channel::default();
    }

    pub fn render(&mut self, library: &Library, mixer: &mut Mixer, out: &mut [f32; BLOCK]) {
        if std::mem::take(&mut self.controls_changed) {
            self.voices.iter_mut().for_each(|voice| voice.follow(&self.channel));
        }
        mixer.mix(&mut self.voices, library, out);
        self.voices.retain(|voice| !voice.is_finished());
    }

    fn make_room_for(&mut self, new: &Voice) {
        // An open hi-hat is choked by a closed one.
        self.voices.iter_mut().filter(|voice| new.excludes(voice)).for_each(Voice::fade_out);
        if self.voices.iter().filter(|voice| !voice.is_fading_out()).count() >= POLYPHONY
            && let Some(index) = self.quietest(|voice| !voice.is_fading_out())
        {
            self.voices[index].fade_out();
        }
        if self.voices.len() == POLYPHONY + FADING
            && let Some(index) = self.quietest(Voice::is_fading_out)
        {
            self.voices.swap_remove(index);
        }
    }

    fn quietest(&self, among: impl Fn(&Voice) -> bool) -> Option<usize> {
        let candidates = self.voices.iter().enumerate().filter(|(_, voice)| among(voice));
        candidates.min_by(|(_, a), (_, b)| a.prominence().total_cmp(&b.prominence())).map(|(index, _)| index)
    }
}
