//! Holds each part to its planned number of notes. Told the number alone, the network soon follows its own bars instead.

use crate::tokens::{Cursor, Event, Field, Kind, STEPS_PER_QUARTER};

/// Long enough that a phrase may end on a held note.
const BARS_WATCHED: usize = 4;
/// Nats of pressure for each factor of e by which melody, bridge and piano miss the plan.
const GAINS: [f32; 3] = [0.8, 0.8, 1.5];
/// A smaller miss is let be, so that a pattern can hold.
const SLACK: f32 = 0.25;
const MOST_PRESSURE: f32 = 1.5;
/// Against a part that the plan leaves out of a phrase.
const RESTING: f32 = -2.0;

/// Positive if `track` should play more. `urge` is the user's own push, which acts before there is anything to count.
fn pressure(cursor: &Cursor, track: usize, urge: f32) -> f32 {
    let (here, [kind, _]) = (cursor.block().bar, Kind::TRIO[track]);
    match cursor.plan().texture.density {
        // A melody that returns has to keep its rhythm.
        Some(_) if kind == Kind::Melody && cursor.plan().echo.is_some() => 0.0,
        Some(density) if density[track] == 0.0 => RESTING,
        Some(_) => {
            let watched = cursor.score().bars[here.saturating_sub(BARS_WATCHED)..here].iter();
            let counts = watched
                .filter_map(|bar| Some((bar.plan.texture.density?[track], bar.of_kind(kind).count() as f32)));
            let (planned, played) =
                counts.fold((4.0, 4.0), |sums, counts| (sums.0 + counts.0, sums.1 + counts.1));
            let miss: f32 = (planned / played).ln();
            (GAINS[track] * (miss - miss.clamp(-SLACK, SLACK) + urge)).clamp(-MOST_PRESSURE, MOST_PRESSURE)
        }
        None => 0.0,
    }
}

/// A part under pressure goes on more readily, and comes to its next note sooner.
pub fn lean(cursor: &Cursor, draft: Event, field: Field, urge: f32, leanings: &mut [f32]) {
    match (field, draft.kind().track().filter(|_| draft.kind().is_note())) {
        (Field::Kind, _) if !cursor.block().is_chords => {
            for (track, [kind, _]) in Kind::TRIO.into_iter().enumerate() {
                leanings[kind as usize] += pressure(cursor, track, urge);
            }
        }
        (Field::Onset, Some(track)) => {
            let latest = cursor
                .written()
                .last()
                .filter(|event| event.kind() == draft.kind())
                .map_or(0, |event| event.onset());
            let pressure = pressure(cursor, track, urge);
            for (onset, lean) in (0u32..).zip(leanings) {
                *lean -= pressure * (onset.saturating_sub(latest) as f32 / STEPS_PER_QUARTER as f32).min(1.0);
            }
        }
        _ => {}
    }
}
