//! One region of one note.

use std::sync::Arc;

use cavatina_patch::{Generator, Patch};
use cavatina_song::Note;

use super::{
    channel::Channel,
    envelope::{Envelope, VOLUME_DECADES, hertz},
    library::{Library, Slot},
    mixer::{FASTEST, FRACTION_BITS, Lane, Window},
    settings::{Settings, Values, amplitude},
    tape::Tape,
};
use crate::stage::BLOCK;

/// For a voice that is stopped, stolen, or joined partway through.
const FADE_SECONDS: f32 = 0.02;
/// For a voice that reaches the end of a sample that is still loading.
const RUNNING_OUT_SECONDS: f32 = 0.3;
/// Drum tracks often have notes of no length.
const SHORTEST_NOTE_SECONDS: f32 = 0.01;
/// A quicker attack than this is shaped frame by frame, because a ramp across the block would blunt it.
const SHARP_ATTACK_SECONDS: f32 = 0.008;
/// -90 dB.
const INAUDIBLE: f32 = 3.2e-5;

pub struct Voice {
    pub note: Note,
    /// The filter's memory, which the mixer keeps here between blocks.
    pub filter: [f32; 2],
    patch: Arc<Patch>,
    region: usize,
    slot: Slot,
    tape: Tape,
    settings: Settings,
    volume: Envelope,
    modulation: Envelope,
    exclusive_class: u16,
    sample_rate: f32,
    recording_rate: f32,
    /// Frames since the key went down, at the start of the next block.
    age: i64,
    released_at: Option<f32>,
    fade: f32,
    fading_out: bool,
    running_out: f32,
    /// Where the last block's ramp ended. `None` starts the first block at its full level.
    gain: Option<f32>,
    finished: bool,
}

impl Voice {
    /// `None` if the region's sample is not loaded.
    pub fn new(
        library: &Library,
        patch: &Arc<Patch>,
        index: usize,
        note: Note,
        channel: &Channel,
        sample_rate: f32,
        offset: i64,
    ) -> Option<Self> {
        let region = &patch.regions[index];
        let slot = library.slot(region.sample.id)?;
        let values = Values::new(region, note, channel);
        let settings = Settings::new(region, &values, channel);
        let mut volume = values.volume_envelope();
        let frames_a_second = f64::from(region.sample.rate) * (f64::from(settings.cents) / 1200.0).exp2();
        let frames_a_second = frames_a_second.min(f64::from(FASTEST * sample_rate));
        let seconds_in = -offset as f64 / f64::from(sample_rate) - f64::from(volume.delay);
        let sharp = volume.attack < SHARP_ATTACK_SECONDS;
        let mut onset = 0.0;
        if sharp {
            onset = f64::from(volume.attack) * frames_a_second;
            volume.hold += std::mem::take(&mut volume.delay) + std::mem::take(&mut volume.attack);
        }
        let joined_late = offset < 0;
        Some(Self {
            note,
            filter: [0.0; 2],
            patch: Arc::clone(patch),
            region: index,
            slot,
            tape: Tape::new(&region.sample, &values, seconds_in * frames_a_second, onset),
            settings,
            volume,
            modulation: values.modulation_envelope(),
            exclusive_class: values.get(Generator::ExclusiveClass) as u16,
            sample_rate,
            recording_rate: region.sample.rate as f32,
            age: -offset,
            released_at: None,
            fade: if joined_late { 0.0 } else { 1.0 },
            fading_out: false,
            running_out: 1.0,
            gain: (joined_late || !sharp).then_some(0.0),
            finished: false,
        })
    }

    pub fn follow(&mut self, channel: &Channel) {
        if !self.fading_out {
            let region = &self.patch.regions[self.region];
            self.settings = Settings::new(region, &Values::new(region, self.note, channel), channel);
        }
    }

    pub fn release(&mut self) {
        if self.released_at.is_none() {
            self.released_at = Some(self.seconds().max(SHORTEST_NOTE_SECONDS));
            self.tape.release();
        }
    }

    pub fn fade_out(&mut self) {
        self.fading_out = true;
    }

    pub fn is_fading_out(&self) -> bool {
        self.fading_out
    }

    pub fn is_finished(&self) -> bool {
        self.finished
    }

    pub fn excludes(&self, other: &Self) -> bool {
        self.exclusive_class != 0 && self.exclusive_class == other.exclusive_class && self.note != other.note
    }

    /// How much the voice would be missed. Samples die away by themselves, so age counts against it.
    pub fn prominence(&self) -> f32 {
        let yet_to_peak = self.released_at.is_none() && self.volume.is_rising(self.seconds());
        self.gain.filter(|_| !yet_to_peak).unwrap_or(self.settings.gain) / (1.0 + self.seconds().max(0.0))
    }

    /// Moves on by one block, whose frames it copies into `window`.
    pub fn advance(&mut self, library: &Library, window: &mut Window) -> Lane {
        self.age += BLOCK as i64;
        let (age, settings) = (self.seconds(), &self.settings);
        let (lfo, envelope) = (settings.lfo.value(age), self.modulation.level(age, self.released_at));

        let vibrato = settings.vibrato.value(age) * settings.vibrato_to_pitch;
        let cents =
            settings.cents + vibrato + lfo * settings.lfo_to_pitch + envelope * settings.envelope_to_pitch;
        let speed = ((cents / 1200.0).exp2() * self.recording_rate / self.sample_rate).min(FASTEST);
        let step = (speed * (1 << FRACTION_BITS) as f32 + 0.5) as u32;
        let recording = library.frames(self.slot);
        let fraction = self.tape.read(recording, step, window);

        let cutoff =
            settings.cutoff_cents + lfo * settings.lfo_to_cutoff + envelope * settings.envelope_to_cutoff;
        let cutoff = (hertz(cutoff.clamp(1_500.0, 13_500.0)) / self.sample_rate).min(0.45);

        let fade_step = BLOCK as f32 / (FADE_SECONDS * self.sample_rate);
        self.fade = (self.fade + if self.fading_out { -fade_step } else { fade_step }).clamp(0.0, 1.0);
        if let Some(frames) = self.tape.frames_until_missing(recording.len()) {
            let left = frames as f32 / (RUNNING_OUT_SECONDS * self.recording_rate);
            self.running_out = left.clamp(0.0, self.running_out);
        }
        let level = self.volume.level(age, self.released_at);
        let shape = amplitude(200.0 * VOLUME_DECADES * (level - 1.0) + lfo * settings.lfo_to_centibels);
        let eased = self.fade * self.fade * (3.0 - 2.0 * self.fade);
        let mut gain = shape * settings.gain * eased * self.running_out;

        // A held note outlives a volume controller at zero, which may rise again.
        let died_away = match self.released_at {
            Some(at) => age > at && shape * settings.gain < INAUDIBLE,
            None => !self.volume.is_rising(age) && shape < INAUDIBLE,
        };
        self.finished = died_away || self.fade == 0.0 || self.running_out == 0.0 || self.tape.has_run_out();
        if died_away {
            gain = 0.0;
        }
        let gains = [self.gain.replace(gain).unwrap_or(gain), gain];
        Lane { fraction, step, cutoff, damping: settings.damping, gains, filter: self.filter }
    }

    fn seconds(&self) -> f32 {
        self.age as f32 / self.sample_rate
    }
}
