//! A region's generators and modulators, worked out for one note.

use cavatina_patch::{Generator, Input, Region};
use cavatina_song::Note;

use super::{
    channel::Channel,
    envelope::{Envelope, Oscillator},
};

/// The Sound Blaster applied this share of the attenuation generator, and fonts are made to suit it.
const ATTENUATION_SHARE: f32 = 0.4;

/// Every generator's value, with the modulators added.
pub struct Values {
    generators: [f32; Generator::COUNT],
    key: f32,
}

impl Values {
    pub fn new(region: &Region, note: Note, channel: &Channel) -> Self {
        let mut generators = [0.0; Generator::COUNT];
        generators.iter_mut().zip(&region.generators).for_each(|(value, &set)| *value = set.into());
        generators[Generator::Attenuation as usize] *= ATTENUATION_SHARE;
        let fixed = |generator: Generator, played: u8| match generators[generator as usize] {
            value @ 0.0..=127.0 => value,
            _ => played.into(),
        };
        let (key, velocity) =
            (fixed(Generator::FixedKey, note.pitch), fixed(Generator::FixedVelocity, note.velocity));
        let read = |input| match input {
            Input::Key => key,
            Input::Velocity => velocity,
            Input::Bend => 64.0 * (1.0 + channel.bend()),
            Input::BendRange => channel.bend_range_semitones(),
            Input::Controller(number) => channel.controller(number).into(),
        };
        for modulator in &region.modulators {
            if let Some(value) = generators.get_mut(usize::from(modulator.target)) {
                *value += modulator.value(read);
            }
        }
        Self { generators, key }
    }

    pub fn get(&self, generator: Generator) -> f32 {
        self.generators[generator as usize]
    }

    pub fn volume_envelope(&self) -> Envelope {
        Envelope::for_volume(&self.generators[Generator::VolumeEnvelope as usize..], self.key)
    }

    pub fn modulation_envelope(&self) -> Envelope {
        Envelope::for_modulation(&self.generators[Generator::ModEnvelope as usize..], self.key)
    }
}

/// What a controller can change while a note sounds.
pub struct Settings {
    pub gain: f32,
    /// From the sample's own pitch.
    pub cents: f32,
    pub cutoff_cents: f32,
    /// One over the filter's Q.
    pub damping: f32,
    pub vibrato: Oscillator,
    pub vibrato_to_pitch: f32,
    pub lfo: Oscillator,
    pub lfo_to_pitch: f32,
    pub lfo_to_cutoff: f32,
    pub lfo_to_centibels: f32,
    pub envelope_to_pitch: f32,
    pub envelope_to_cutoff: f32,
}

impl Settings {
    pub fn new(region: &Region, values: &Values, channel: &Channel) -> Self {
        let get = |generator| values.get(generator);
        let root =
            Some(get(Generator::RootKey)).filter(|&key| key >= 0.0).unwrap_or(region.sample.root_key.into());
        let tuning = 100.0 * get(Generator::CoarseTune)
            + get(Generator::FineTune)
            + f32::from(region.sample.correction_cents);
        // No resonance means a flat passband, and half of any peak's height is taken off the level.
        let q = amplitude(get(Generator::Resonance).clamp(0.0, 960.0)) * std::f32::consts::FRAC_1_SQRT_2;
        Self {
            gain: region.gain * amplitude(-get(Generator::Attenuation).clamp(0.0, 1440.0)) / q.sqrt(),
            cents: get(Generator::ScaleTuning) * (values.key - root) + tuning + channel.cents(),
            cutoff_cents: get(Generator::Cutoff),
            damping: 1.0 / q,
            vibrato: Oscillator::new(get(Generator::VibratoDelay), get(Generator::VibratoFrequency)),
            vibrato_to_pitch: get(Generator::VibratoToPitch),
            lfo: Oscillator::new(get(Generator::ModLfoDelay), get(Generator::ModLfoFrequency)),
            lfo_to_pitch: get(Generator::ModLfoToPitch),
            lfo_to_cutoff: get(Generator::ModLfoToCutoff),
            lfo_to_centibels: get(Generator::ModLfoToVolume).clamp(-960.0, 960.0),
            envelope_to_pitch: get(Generator::ModEnvelopeToPitch).clamp(-12_000.0, 12_000.0),
            envelope_to_cutoff: get(Generator::ModEnvelopeToCutoff).clamp(-12_000.0, 12_000.0),
        }
    }
}

pub fn amplitude(centibels: f32) -> f32 {
    (centibels * (std::f32::consts::LOG2_10 / 200.0)).exp2()
}
