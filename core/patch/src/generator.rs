//! A region's parameters (section 8.1.2).

/// Times are in timecents, pitches and frequencies in cents, and levels in centibels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    StartOffset = 0,
    EndOffset = 1,
    LoopStartOffset = 2,
    LoopEndOffset = 3,
    StartCoarseOffset = 4,
    ModLfoToPitch = 5,
    VibratoToPitch = 6,
    ModEnvelopeToPitch = 7,
    Cutoff = 8,
    Resonance = 9,
    ModLfoToCutoff = 10,
    ModEnvelopeToCutoff = 11,
    EndCoarseOffset = 12,
    ModLfoToVolume = 13,
    Pan = 17,
    ModLfoDelay = 21,
    ModLfoFrequency = 22,
    VibratoDelay = 23,
    VibratoFrequency = 24,
    /// The first of the eight values of the modulation envelope.
    ModEnvelope = 25,
    /// The first of the eight values of the volume envelope.
    VolumeEnvelope = 33,
    Instrument = 41,
    KeyRange = 43,
    VelocityRange = 44,
    LoopStartCoarseOffset = 45,
    FixedKey = 46,
    FixedVelocity = 47,
    Attenuation = 48,
    LoopEndCoarseOffset = 50,
    CoarseTune = 51,
    FineTune = 52,
    Sample = 53,
    LoopMode = 54,
    ScaleTuning = 56,
    ExclusiveClass = 57,
    RootKey = 58,
}

impl Generator {
    pub const COUNT: usize = 59;

    /// These have no effect in a preset's zones (section 8.5).
    pub const INSTRUMENT_ONLY: [Self; 13] = [
        Self::StartOffset,
        Self::EndOffset,
        Self::LoopStartOffset,
        Self::LoopEndOffset,
        Self::StartCoarseOffset,
        Self::EndCoarseOffset,
        Self::LoopStartCoarseOffset,
        Self::LoopEndCoarseOffset,
        Self::FixedKey,
        Self::FixedVelocity,
        Self::LoopMode,
        Self::ExclusiveClass,
        Self::RootKey,
    ];

    /// Section 8.1.3.
    pub fn defaults() -> [i16; Self::COUNT] {
        const INSTANT: i16 = -12_000;
        let mut values = [0; Self::COUNT];
        for envelope in [Self::ModEnvelope, Self::VolumeEnvelope] {
            // Delay, attack, hold, decay, sustain level, release.
            values[envelope as usize..][..6]
                .copy_from_slice(&[INSTANT, INSTANT, INSTANT, INSTANT, 0, INSTANT]);
        }
        for (generator, value) in [
            (Self::Cutoff, 13_500),
            (Self::ModLfoDelay, INSTANT),
            (Self::VibratoDelay, INSTANT),
            (Self::FixedKey, -1),
            (Self::FixedVelocity, -1),
            (Self::ScaleTuning, 100),
            (Self::RootKey, -1),
        ] {
            values[generator as usize] = value;
        }
        values
    }
}
