//! How notes and controllers change a region's parameters (sections 8.2 to 8.4).

use serde::{Deserialize, Serialize};

use crate::Generator;

/// Adds `amount * source * scale` to a generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modulator {
    pub source: Source,
    /// A generator's number.
    pub target: u16,
    pub amount: i16,
    pub scale: Source,
    pub absolute: bool,
}

/// An input and its curve, packed as in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Velocity,
    Key,
    Bend,
    BendRange,
    Controller(u8),
}

impl Modulator {
    /// Velocity, volume and expression set the level, and the wheel adds vibrato.
    ///
    /// The sampler bends pitch by itself. Like FluidSynth, it has no default from velocity to cutoff,
    /// on which the specification's versions disagree.
    pub const DEFAULTS: [Self; 4] = [
        Self::new(0x0502, Generator::Attenuation, 960),
        Self::new(0x0587, Generator::Attenuation, 960),
        Self::new(0x058B, Generator::Attenuation, 960),
        Self::new(0x0081, Generator::VibratoToPitch, 50),
    ];

    const fn new(source: u16, target: Generator, amount: i16) -> Self {
        Self { source: Source(source), target: target as u16, amount, scale: Source(0), absolute: false }
    }

    /// Whether one of the two replaces the other within a level of zones.
    pub fn same_route(&self, other: &Self) -> bool {
        (self.source, self.target, self.scale) == (other.source, other.target, other.scale)
    }

    /// `read` gives an input's value, in `0.0..=127.0`.
    pub fn value(&self, read: impl Fn(Input) -> f32) -> f32 {
        let value = f32::from(self.amount) * self.source.value(&read) * self.scale.value(&read);
        if self.absolute { value.abs() } else { value }
    }
}

impl Source {
    fn value(self, read: impl Fn(Input) -> f32) -> f32 {
        let raw = match self.0 as u8 {
            0 => return 1.0,
            2 => read(Input::Velocity),
            3 => read(Input::Key),
            14 => read(Input::Bend),
            16 => read(Input::BendRange),
            controller @ 128.. => read(Input::Controller(controller - 128)),
            _ => 0.0,
        };
        let (falling, bipolar, curve) = (self.0 & 0x100 != 0, self.0 & 0x200 != 0, self.0 >> 10);
        // A bipolar input rests at 64.
        let share = raw / if bipolar { 128.0 } else { 127.0 };
        let share = if falling { 1.0 - share } else { share };
        let concave = |share: f32| (-40.0 / 96.0 * (1.0 - share).max(0.0).log10()).min(1.0);
        let shaped = |share: f32| match curve {
            0 => share,
            1 => concave(share),
            2 => 1.0 - concave(1.0 - share),
            _ => f32::from(bipolar || share >= 0.5),
        };
        if bipolar { shaped((2.0 * share - 1.0).abs()).copysign(share - 0.5) } else { shaped(share) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_the_velocity_is_twelve_decibels_quieter() {
        let centibels = |velocity: f32| Modulator::DEFAULTS[0].value(|_| velocity);
        assert_eq!(centibels(127.0), 0.0);
        assert!((centibels(63.5) - 120.4).abs() < 0.1);
        assert_eq!(centibels(0.0), 960.0);
    }

    #[test]
    fn a_bipolar_source_rests_in_the_middle() {
        let values = [0.0, 64.0, 96.0].map(|key| Source(0x0203).value(|_| key));
        assert_eq!(values, [-1.0, 0.0, 0.5]);
    }
}
