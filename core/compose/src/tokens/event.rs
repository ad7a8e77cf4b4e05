//! One step of a piece, and its fields.

use std::ops::{Index, IndexMut};

use cavatina_song::{Chord, Note, PitchClass, Quality};

/// Time on the composer's grid, which holds thirty-seconds and triplets.
pub type Steps = u32;
pub const STEPS_PER_QUARTER: Steps = 24;
/// A longer bar is written as several.
pub const MAX_BAR_STEPS: Steps = 8 * STEPS_PER_QUARTER;
pub const LOWEST_PITCH: u8 = 18;

const PITCHES: usize = 96;
const VELOCITY_STEP: u8 = 4;
const LENGTHS: [Steps; 28] = [
    2, 3, 4, 6, 8, 9, 12, 15, 16, 18, 21, 24, 30, 36, 42, 48, 54, 60, 66, 72, 84, 96, 108, 120, 132, 144,
    168, 192,
];

/// The nearest sixteenth, unless a triplet or a thirty-second is much nearer.
pub fn snap(steps: f64) -> i64 {
    let nearest = |&(grid, handicap): &(f64, f64)| {
        let snapped = (steps / grid).round() * grid;
        (snapped, (snapped - steps).abs() + handicap)
    };
    let grids = [(6.0, 0.0), (8.0, 0.8), (4.0, 1.3), (3.0, 2.0)].iter().map(nearest);
    grids.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(snapped, _)| snapped as i64)
}

/// In the order in which they come within a bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Chord,
    Melody,
    MelodyPedal,
    Bridge,
    BridgePedal,
    Piano,
    PianoPedal,
    Soprano,
    Alto,
    Tenor,
    Bass,
    End,
}

impl Kind {
    pub const ALL: [Self; 12] = [
        Self::Chord,
        Self::Melody,
        Self::MelodyPedal,
        Self::Bridge,
        Self::BridgePedal,
        Self::Piano,
        Self::PianoPedal,
        Self::Soprano,
        Self::Alto,
        Self::Tenor,
        Self::Bass,
        Self::End,
    ];

    /// The notes and the pedal of each track of [`cavatina_song::Song::trio`].
    pub const TRIO: [[Self; 2]; 3] = [
        [Self::Melody, Self::MelodyPedal],
        [Self::Bridge, Self::BridgePedal],
        [Self::Piano, Self::PianoPedal],
    ];

    /// The fields that follow the kind, in the order in which they are predicted.
    pub fn fields(self) -> &'static [Field] {
        match self {
            Self::End => &[],
            Self::Chord => &[Field::Onset, Field::Chord, Field::Inversion],
            Self::MelodyPedal | Self::BridgePedal | Self::PianoPedal => &[Field::Onset, Field::Length],
            _ => &[Field::Onset, Field::Pitch, Field::Length, Field::Velocity, Field::Microtone],
        }
    }

    pub fn is_note(self) -> bool {
        self.fields().contains(&Field::Pitch)
    }

    /// Its track in the trio.
    pub fn track(self) -> Option<usize> {
        Self::TRIO.iter().position(|kinds| kinds.contains(&self))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Kind,
    /// Steps from the barline.
    Onset,
    Pitch,
    Length,
    Velocity,
    /// Eighths of a semitone above the pitch, modulo 8; 4 to 7 stand for -4 to -1.
    Microtone,
    /// 0 for no chord, then each quality on each root.
    Chord,
    /// Semitones from the chord's root up to its bass.
    Inversion,
}

impl Field {
    pub const ALL: [Self; 8] = [
        Self::Kind,
        Self::Onset,
        Self::Pitch,
        Self::Length,
        Self::Velocity,
        Self::Microtone,
        Self::Chord,
        Self::Inversion,
    ];

    pub fn classes(self) -> usize {
        match self {
            Self::Kind => Kind::ALL.len(),
            Self::Onset => MAX_BAR_STEPS as usize,
            Self::Pitch => PITCHES,
            Self::Length => LENGTHS.len(),
            Self::Velocity => 128 / usize::from(VELOCITY_STEP),
            Self::Microtone => 8,
            Self::Chord => 1 + 12 * Quality::ALL.len(),
            Self::Inversion => 12,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A class for each field; those that its kind lacks are zero. Events sort in the order of a bar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event([usize; Field::ALL.len()]);

impl Index<Field> for Event {
    type Output = usize;

    fn index(&self, field: Field) -> &usize {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Event {
    fn index_mut(&mut self, field: Field) -> &mut usize {
        &mut self.0[field as usize]
    }
}

impl Event {
    pub fn new(kind: Kind, onset: Steps) -> Self {
        Self::default().with(Field::Kind, kind as usize).with(Field::Onset, onset as usize)
    }

    pub fn with(mut self, field: Field, class: usize) -> Self {
        self[field] = class;
        self
    }

    /// Pitches out of range move by octaves.
    pub fn with_pitch(self, pitch: i32) -> Self {
        let class = pitch - i32::from(LOWEST_PITCH);
        let octave = class.div_euclid(12).clamp(0, PITCHES as i32 / 12 - 1);
        self.with(Field::Pitch, (octave * 12 + class.rem_euclid(12)) as usize)
    }

    /// Takes the nearest length that is at most `limit`, or else the shortest.
    pub fn with_length(self, steps: f64, limit: Steps) -> Self {
        let error = |&class: &usize| ((f64::from(LENGTHS[class]) - steps).abs() * 1e3) as u64;
        let fitting = 0..LENGTHS.partition_point(|&length| length <= limit);
        self.with(Field::Length, fitting.min_by_key(error).unwrap_or(0))
    }

    pub fn with_velocity(self, velocity: u8) -> Self {
        self.with(Field::Velocity, usize::from(velocity.min(127) / VELOCITY_STEP))
    }

    pub fn with_chord(self, chord: Option<Chord>) -> Self {
        let Some(Chord { root, quality, bass }) = chord else { return self.with(Field::Chord, 0) };
        let inversion = bass.transposed(-i32::from(root.semitones())).semitones();
        self.with(Field::Chord, 1 + 12 * quality as usize + usize::from(root.semitones()))
            .with(Field::Inversion, inversion.into())
    }

    pub fn kind(self) -> Kind {
        Kind::ALL[self[Field::Kind]]
    }

    pub fn onset(self) -> Steps {
        self[Field::Onset] as Steps
    }

    pub fn pitch(self) -> u8 {
        LOWEST_PITCH + self[Field::Pitch] as u8
    }

    pub fn length(self) -> Steps {
        LENGTHS[self[Field::Length]]
    }

    pub fn velocity(self) -> u8 {
        self[Field::Velocity] as u8 * VELOCITY_STEP + VELOCITY_STEP / 2
    }

    /// At its written pitch, timed in steps from the barline.
    pub fn note(self) -> Note {
        Note { start: self.onset(), length: self.length(), pitch: self.pitch(), velocity: self.velocity() }
    }

    pub fn chord(self) -> Option<Chord> {
        let class = self[Field::Chord].checked_sub(1)?;
        let root = PitchClass::new(class as i32);
        Some(Chord {
            root,
            quality: Quality::ALL[class / 12].0,
            bass: root.transposed(self[Field::Inversion] as i32),
        })
    }

    /// The class of a field that this kind of event has.
    pub fn get(self, field: Field) -> Option<usize> {
        (field == Field::Kind || self.kind().fields().contains(&field)).then(|| self[field])
    }

    /// What orders the events of a block; no two share it.
    pub fn rank(self) -> [usize; 3] {
        [self[Field::Kind], self[Field::Onset], self[Field::Pitch]]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn loose_sixteenths_snap_back_and_exact_triplets_stay() {
        assert_eq!([-1.0, 6.7, 13.2, 8.0, 20.0, 27.0].map(super::snap), [0, 6, 12, 8, 20, 27]);
    }
}
