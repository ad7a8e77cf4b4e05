//! Envelopes and low-frequency oscillators, as functions of a voice's age, so that a seek can join a note anywhere.

/// The volume envelope spans 96 dB.
pub const VOLUME_DECADES: f32 = 4.8;

/// Times are in seconds. The decay and the release are the times for a fall from 1 to 0.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub delay: f32,
    pub attack: f32,
    pub hold: f32,
    decay: f32,
    sustain: f32,
    release: f32,
    /// The attack rises logarithmically, through this many powers of ten.
    attack_decades: f32,
}

impl Envelope {
    /// Its attack is a straight line once the level is turned into an amplitude.
    pub fn for_volume(generators: &[f32], key: f32) -> Self {
        const SHORTEST_RELEASE: f32 = 0.016;
        let envelope = Self::new(generators, key, VOLUME_DECADES);
        Self { release: envelope.release.max(SHORTEST_RELEASE), ..envelope }
    }

    /// Its attack is the specification's convex curve.
    pub fn for_modulation(generators: &[f32], key: f32) -> Self {
        Self::new(generators, key, VOLUME_DECADES / 2.0)
    }

    fn new(generators: &[f32], key: f32, attack_decades: f32) -> Self {
        let [delay, attack, hold, decay, sustain, release, hold_per_key, decay_per_key] =
            std::array::from_fn(|index| generators[index]);
        Self {
            delay: delay_seconds(delay),
            attack: seconds(attack),
            hold: seconds((hold + hold_per_key * (60.0 - key)).min(5_000.0)),
            decay: seconds(decay + decay_per_key * (60.0 - key)),
            sustain: (1.0 - sustain / 1000.0).clamp(0.0, 1.0),
            release: seconds(release),
            attack_decades,
        }
    }

    pub fn is_rising(&self, age: f32) -> bool {
        age < self.delay + self.attack
    }

    /// In `0.0..=1.0`.
    pub fn level(&self, age: f32, released_at: Option<f32>) -> f32 {
        match released_at {
            Some(at) if age > at => (self.level(at, None) - (age - at) / self.release).max(0.0),
            _ if self.is_rising(age) => {
                (1.0 + ((age - self.delay) / self.attack).max(0.0).log10() / self.attack_decades).max(0.0)
            }
            _ => (1.0 - (age - self.delay - self.attack - self.hold) / self.decay).clamp(self.sustain, 1.0),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Oscillator {
    delay: f32,
    hertz: f32,
}

impl Oscillator {
    pub fn new(delay_timecents: f32, cents: f32) -> Self {
        Self { delay: delay_seconds(delay_timecents), hertz: hertz(cents.clamp(-16_000.0, 4_500.0)) }
    }

    /// A triangle in `-1.0..=1.0` that starts upwards from 0.
    pub fn value(&self, age: f32) -> f32 {
        let turns = (age - self.delay).max(0.0) * self.hertz + 0.25;
        1.0 - 4.0 * (turns - (turns as u32 as f32) - 0.5).abs()
    }
}

pub fn hertz(cents: f32) -> f32 {
    8.176 * (cents / 1200.0).exp2()
}

fn seconds(timecents: f32) -> f32 {
    (timecents.clamp(-12_000.0, 8_000.0) / 1200.0).exp2()
}

/// The shortest delay, which is also the default, stands for none.
fn delay_seconds(timecents: f32) -> f32 {
    if timecents <= -12_000.0 { 0.0 } else { seconds(timecents.min(5_000.0)) }
}
