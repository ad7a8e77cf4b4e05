//! The bass plays each chord's bass note on the accents, and walks into the next chord.

use cavatina_song::{Chord, Key, Note, Part, PitchClass, Song, Tick};
use rand::Rng;

use super::groove::{Energy, Groove};

/// The open E string.
const LOWEST: u8 = 28;

fn low(class: PitchClass) -> u8 {
    LOWEST + class.above(PitchClass::new(LOWEST.into()))
}

pub fn play(groove: &Groove, song: &Song, coming: Option<Chord>, random: &mut impl Rng) -> Vec<Note> {
    let chord_at = |slot: Tick| song.chord_at(groove.tick(slot));
    let changes_at = |slot: Tick| slot == 0 || chord_at(slot) != chord_at(slot - 1);
    // With no drums to lock to, it holds each chord, as a bowed bass would.
    let holds = song.track_of(Part::Drums).is_none() || groove.is_last;
    let slots: Vec<Tick> = match groove.energy {
        Energy::Resting if !groove.is_last => Vec::new(),
        _ => groove.accents.iter().copied().filter(|&slot| !holds || changes_at(slot)).collect(),
    };
    let velocity = 64 + 9 * groove.energy as u8;
    let ends = slots.iter().skip(1).copied().chain([groove.slots()]);
    let mut notes = Vec::new();
    for (slot, end) in slots.iter().copied().zip(ends) {
        let Some(chord) = chord_at(slot) else { continue };
        let takes_fifth = !changes_at(slot) && groove.energy > Energy::Soft && random.random_bool(0.2);
        let class =
            if takes_fifth { chord.root.transposed(chord.quality.intervals()[2].into()) } else { chord.bass };
        let next = if end == groove.slots() { coming } else { chord_at(end) };
        let eighth = groove.division / 2;
        let walks = !holds
            && end - slot > groove.division
            && random.random_bool(0.15 * f64::from(groove.energy as u8));
        match next.filter(|next| walks && next.bass != chord.bass) {
            Some(next) => {
                let passing = neighbour(low(next.bass), low(class), song.key.unwrap_or(Key::C_MAJOR));
                notes.push(groove.note(slot..end - eighth, low(class), velocity));
                notes.push(groove.note(end - eighth..end, passing, velocity - 12));
            }
            None => {
                notes.push(groove.note(slot..end, low(class), velocity - 8 * u8::from(!changes_at(slot))))
            }
        }
    }
    if !holds {
        let breath = (groove.tick(1) - groove.tick(0)) / 4;
        notes.iter_mut().for_each(|note| note.length -= breath.min(note.length / 2));
    }
    notes
}

/// The note of the scale next to `target`, on the side of `from`.
fn neighbour(target: u8, from: u8, key: Key) -> u8 {
    let [near, far] = [1, 2].map(|step| if from > target { target + step } else { target - step });
    if key.contains(PitchClass::new(near.into())) { near } else { far }
}
