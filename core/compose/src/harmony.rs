//! Which chord, and which key, some notes spell.

use std::ops::Range;

use cavatina_song::{Chord, Key, Mode, Note, PitchClass, Quality, Tick};

/// What a triad gains when its root is the lowest note, as a share of all the sounding time.
const BASS_BONUS: f32 = 0.2;

/// How long each pitch class sounds during some span, as shares of the whole.
pub struct Sounding {
    shares: [f32; 12],
    lowest: Option<u8>,
}

impl Sounding {
    pub fn of(notes: impl IntoIterator<Item = Note>, span: &Range<Tick>) -> Self {
        let (mut shares, mut lowest) = ([0.0; 12], None::<u8>);
        for note in notes {
            let time = note.end().min(span.end).saturating_sub(note.start.max(span.start));
            if time > 0 {
                shares[usize::from(note.pitch % 12)] += time as f32;
                lowest = Some(lowest.map_or(note.pitch, |lowest| lowest.min(note.pitch)));
            }
        }
        let total: f32 = shares.iter().sum();
        Self { shares: shares.map(|time| time / total.max(1.0)), lowest }
    }

    pub fn is_silent(&self) -> bool {
        self.lowest.is_none()
    }

    fn total(&self, worth: impl Fn(PitchClass) -> f32) -> f32 {
        (0..).zip(self.shares).map(|(class, share)| share * worth(PitchClass::new(class))).sum()
    }

    /// The share of the sounding time that `triad` explains, with a bonus for its root in the bass.
    pub fn explained_by(&self, triad: Chord) -> f32 {
        let has_bass = self.lowest.is_some_and(|lowest| PitchClass::new(lowest.into()) == triad.root);
        self.total(|class| f32::from(triad.contains(class))) + f32::from(has_bass) * BASS_BONUS
    }

    /// Of the 24 major and minor triads, the one that explains most.
    pub fn triad(&self) -> Option<Chord> {
        triads()
            .max_by(|&a, &b| self.explained_by(a).total_cmp(&self.explained_by(b)))
            .filter(|_| !self.is_silent())
    }

    /// How much more `triad` explains than any other. The notes realise it if this is positive.
    pub fn lead_of(&self, triad: Chord) -> f32 {
        let rivals = triads().filter(|&rival| rival != triad).map(|rival| self.explained_by(rival));
        self.explained_by(triad) - rivals.fold(0.0, f32::max)
    }

    /// Zero if a melody keeps to `chord`, and lower the more it rubs against it.
    pub fn comfort_over(&self, chord: Chord) -> f32 {
        self.total(|class| {
            match chord.quality.intervals().iter().position(|&step| step == class.above(chord.root)) {
                Some(0..3) => 0.0,
                Some(_) => -0.3,
                None if chord.contains(class.transposed(-1)) => -1.6,
                None => -1.0,
            }
        })
    }

    /// The likeliest key. `hints` are tonics, each with a bonus, for choosing between keys that fit alike.
    pub fn key(&self, mode: Option<Mode>, hints: &[(Key, f32)]) -> Key {
        let fit = |key: Key| {
            let worth = |class: PitchClass| match class.above(key.tonic) {
                11 if key.mode == Mode::Minor => 0.6,
                _ => f32::from(key.contains(class)) + 0.1 * f32::from(key.tonic_chord().contains(class)),
            };
            self.total(worth)
                + hints.iter().filter(|(hint, _)| *hint == key).map(|(_, bonus)| bonus).sum::<f32>()
        };
        let keys = Key::all().filter(|key| mode.is_none_or(|mode| mode == key.mode));
        keys.max_by(|&a, &b| fit(a).total_cmp(&fit(b))).unwrap_or(Key::C_MAJOR)
    }
}

fn triads() -> impl Iterator<Item = Chord> {
    let on_each_root = |quality| (0..12).map(move |root| Chord::new(PitchClass::new(root), quality));
    [Quality::Minor, Quality::Major].into_iter().flat_map(on_each_root)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held(pitches: &[u8]) -> Sounding {
        Sounding::of(pitches.iter().map(|&pitch| Note { start: 0, length: 8, pitch, velocity: 80 }), &(0..4))
    }

    #[test]
    fn the_bass_decides_between_triads_that_explain_as_much() {
        let [c, a_minor] = ["C", "Am"].map(|name| name.parse::<Chord>().unwrap());

        assert_eq!(
            (held(&[48, 64, 67, 69]).triad(), held(&[45, 60, 64, 67]).triad()),
            (Some(c), Some(a_minor))
        );
        assert!(held(&[45, 60, 64, 67]).lead_of(c) < 0.0 && held(&[]).triad().is_none());
    }
}
