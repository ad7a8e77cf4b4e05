//! Holds the parts to their planned fullness and loudness. Told those alone, the network soon follows its own bars instead.

use crate::tokens::{Cursor, Event, Field, Kind, STEPS_PER_QUARTER};

/// Long enough that a phrase may end on a held note.
const BARS_WATCHED: usize = 4;
/// Nats of pressure for each factor of e by which melody, bridge and piano miss the plan.
const GAINS: [f32; 3] = [1.2, 0.8, 1.5];
/// A smaller miss is let be, so that a pattern can hold.
const SLACK: f32 = 0.25;
const URGENCY: f32 = 1.5;
const MOST_PRESSURE: f32 = 1.5;
/// The miss in velocity that makes each louder class a nat likelier than the one below.
const SOFTNESS_A_NAT: f32 = 30.0;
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
            (GAINS[track] * (miss - miss.clamp(-SLACK, SLACK) + URGENCY * urge))
                .clamp(-MOST_PRESSURE, MOST_PRESSURE)
        }
        None => 0.0,
    }
}

/// How much softer than planned the piano has lately played.
fn softness(cursor: &Cursor) -> Option<f32> {
    let here = cursor.block().bar;
    let notes =
        cursor.score().bars[here.saturating_sub(1)..=here].iter().flat_map(|bar| bar.of_kind(Kind::Piano));
    let (sum, count) =
        notes.fold((0.0, 0.0), |(sum, count), note| (sum + f32::from(note.velocity()), count + 1.0));
    (count > 0.0).then_some(f32::from(cursor.plan().texture.mean_velocity?) - sum / count)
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
        // A singer's next note has to wait for this one's end.
        (Field::Length, Some(0)) => {
            let pressure = pressure(cursor, 0, urge);
            for (class, lean) in leanings.iter_mut().enumerate() {
                *lean -=
                    pressure * (draft.with(field, class).length() as f32 / STEPS_PER_QUARTER as f32).min(1.0);
            }
        }
        (Field::Velocity, Some(_)) => {
            let tilt = softness(cursor).map_or(0.0, |softness| (softness / SOFTNESS_A_NAT).clamp(-0.6, 0.6));
            (0u8..).zip(leanings).for_each(|(class, lean)| *lean += tilt * f32::from(class));
        }
        _ => {}
    }
}
