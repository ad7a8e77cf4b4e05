//! A General MIDI kit: bass drum on the accents, a backbeat, cymbals by the energy, and fills into sections.

use cavatina_song::{Note, Tick};
use rand::Rng;

use super::groove::{Energy, Groove};

const KICK: u8 = 36;
const SIDE_STICK: u8 = 37;
const SNARE: u8 = 38;
const CLOSED_HAT: u8 = 42;
const OPEN_HAT: u8 = 46;
const CRASH: u8 = 49;
const RIDE: u8 = 51;
/// From high to low.
const FILL_DRUMS: [u8; 4] = [SNARE, 48, 45, 43];
/// Above this length of a beat, a full chorus has room for sixteenths on the hi-hat.
const SLOW_BEAT_SECONDS: f64 = 0.72;

pub fn play(groove: &Groove, random: &mut impl Rng) -> Vec<Note> {
    let (energy, loud) = (groove.energy, 9 * groove.energy as u8);
    let hit = |slot: Tick, drum: u8, velocity: u8| groove.note(slot..slot + 1, drum, velocity);
    if groove.is_last {
        return vec![hit(0, KICK, 90), hit(0, CRASH, 84)];
    }
    let fill_beats = match (groove.ends_section, energy) {
        (false, _) => 0,
        (true, Energy::Resting | Energy::Soft) => 1,
        (true, _) => random.random_range(1..=2).min(groove.beats.div_ceil(2)),
    };
    let fill = groove.slots() - fill_beats * groove.division..groove.slots();
    let mut notes = Vec::new();
    for slot in (0..fill.start).filter(|_| energy > Energy::Resting) {
        if groove.accents.contains(&slot) {
            notes.push(hit(slot, KICK, 72 + loud));
        }
        if groove.is_backbeat(slot) {
            notes.push(if energy >= Energy::Full {
                hit(slot, SNARE, 66 + loud)
            } else {
                hit(slot, SIDE_STICK, 66 + loud)
            });
        }
        let within = slot % groove.division;
        let is_eighth = groove.division == 3 || within.is_multiple_of(2);
        let cymbal = match energy {
            _ if slot == 0 && groove.opens_section && energy > Energy::Soft => Some((CRASH, 58)),
            Energy::Peak if is_eighth => Some((RIDE, 38)),
            Energy::Full if slot + groove.division / 2 == groove.slots() && random.random_bool(0.4) => {
                Some((OPEN_HAT, 42))
            }
            Energy::Full if !is_eighth && groove.beat_seconds > SLOW_BEAT_SECONDS => Some((CLOSED_HAT, 20)),
            _ => is_eighth.then_some((CLOSED_HAT, 42)),
        };
        notes.extend(
            cymbal.map(|(drum, velocity)| hit(slot, drum, velocity + loud + 12 * u8::from(within == 0))),
        );
    }
    for slot in fill.clone() {
        let progress = (slot - fill.start) as f32 / fill.len() as f32;
        let is_on_beat = slot.is_multiple_of(groove.division);
        if is_on_beat || slot + 2 >= fill.end || random.random_bool(0.7) {
            let drum = FILL_DRUMS[(progress * FILL_DRUMS.len() as f32) as usize];
            notes.push(hit(slot, drum, 56 + loud + (22.0 * progress) as u8));
        }
        notes.extend(is_on_beat.then(|| hit(slot, KICK, 60 + loud)));
    }
    notes
}
