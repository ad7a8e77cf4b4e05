//! What a mood means, and the key and the tempo of a song whose brief leaves them open.

use cavatina_song::{Brief, Key, Mode, Mood, Note, PitchClass, Progression, Quality, Tick};
use rand::Rng;

use crate::harmony::Sounding;

pub struct Character {
    /// Beats a minute, in 4/4.
    tempos: [f32; 2],
    minor_share: f64,
    /// Added to the piano's mean velocity.
    pub touch: i8,
    /// Added to the brief's density.
    pub density: f32,
}

impl Character {
    pub fn of(mood: Option<Mood>) -> Self {
        let (tempos, minor_share, touch, density) = match mood {
            None => ([60.0, 120.0], 0.35, 0, 0.0),
            Some(Mood::Calm) => ([60.0, 74.0], 0.0, -12, -0.25),
            Some(Mood::Happy) => ([100.0, 120.0], 0.0, 4, 0.05),
            Some(Mood::Sad) => ([58.0, 72.0], 1.0, -8, -0.1),
            Some(Mood::Energetic) => ([120.0, 140.0], 0.35, 14, 0.25),
        };
        Self { tempos, minor_share, touch, density }
    }

    /// The draws are made whatever the brief says, so that naming what a seed chose gives the same song.
    pub fn key_and_tempo(&self, brief: &Brief, random: &mut impl Rng) -> (Key, f32) {
        let (tonic, minor, pace): (i32, f64, f32) =
            (random.random_range(0..12), random.random(), random.random());
        let mode = brief.mode.unwrap_or(if minor < self.minor_share { Mode::Minor } else { Mode::Major });
        let of_chords = brief.chords.as_ref().map(|chords| key_of(chords, brief.mode));
        let key = brief.key.or(of_chords).unwrap_or(Key { tonic: PitchClass::new(tonic), mode });

        // Most of the training songs are ballads. A waltz's beats pass faster, and 6/8 counts in eighths.
        let [slowest, fastest] = self.tempos;
        let in_four = slowest + (fastest - slowest) * pace.powi(2);
        let tempo = match brief.meter.beats {
            3 => 1.3 * in_four,
            6 => 0.9 * in_four,
            _ => in_four,
        };
        (key, brief.tempo.unwrap_or(tempo.round()))
    }
}

/// Between keys that hold the chords equally well, the first chord decides.
pub fn key_of(progression: &Progression, mode: Option<Mode>) -> Key {
    let chords = progression.bars().concat();
    let notes = chords.iter().flat_map(|chord| {
        let pitches = chord.quality.intervals().iter().map(|step| chord.root.semitones() + step);
        pitches.map(|pitch| Note { start: 0, length: 1, pitch, velocity: 1 })
    });
    let hints = [(chords.first(), 0.06), (chords.last(), 0.02)].into_iter().filter_map(|(chord, bonus)| {
        let triad = chord?.triad()?;
        let mode = if triad.quality == Quality::Minor { Mode::Minor } else { Mode::Major };
        Some((Key { tonic: triad.root, mode }, bonus))
    });
    Sounding::of(notes, &(0..Tick::MAX)).key(mode, &hints.collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_inferred_from_the_chords() {
        for (chords, key) in [
            ("C G Am F", "C major"),
            ("Am F C G", "A minor"),
            ("F#m D A E", "F# minor"),
            ("Eb Bb Cm Ab", "Eb major"),
            ("Dm7 G7 Cmaj7 Cmaj7", "C major"),
            ("Am Dm E7 Am", "A minor"),
            ("G D Em C", "G major"),
            ("D", "D major"),
        ] {
            assert_eq!(key_of(&chords.parse().unwrap(), None).to_string(), key, "{chords}");
        }
    }
}
