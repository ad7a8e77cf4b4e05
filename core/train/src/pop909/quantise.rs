//! Puts a performance on the composer's grid, in C major or A minor.

use cavatina_compose::tokens::{Event, Kind, MAX_BAR_STEPS, STEPS_PER_QUARTER, Score, ScoreBar, Steps, snap};

use super::{bars::Bar, files::Performance, steadiest_path};

const STEPS: f64 = STEPS_PER_QUARTER as f64;

pub fn score(performance: &Performance, bars: &[Bar]) -> Score {
    let bar = |(bar, transposition): (&Bar, i32)| {
        let mut notes = Vec::new();
        for (part, [kind, pedal]) in Kind::TRIO.into_iter().enumerate() {
            notes.extend(note_events(performance, part, kind, bar, transposition));
            notes.extend(pedal_events(performance, part, pedal, bar));
        }
        notes.sort();
        notes.dedup_by_key(|event| event.rank());
        let mut plan = bar.plan;
        plan.transposition = Some(transposition);
        ScoreBar { plan, chords: chord_events(performance, bar, transposition), notes }
    };
    Score { bars: bars.iter().zip(transpositions(performance, bars)).map(bar).collect() }
}

/// Follows the scale that holds the most notes. POP909's own keys are timed against the recordings.
fn transpositions(performance: &Performance, bars: &[Bar]) -> Vec<i32> {
    // The pentatonic degrees weigh more, which settles songs that avoid the fourth or the seventh.
    const FIT: [f64; 12] = [1.1, 0.0, 1.1, 0.0, 1.1, 0.9, 0.0, 1.1, 0.2, 1.1, 0.0, 0.9];
    const NOTES_TO_MODULATE: f64 = 22.0;
    let gains = |bar: &Bar| {
        let notes = || (0..Kind::TRIO.len()).flat_map(|part| performance.notes_in(part, &bar.beats));
        let gain = |shift: i32| {
            notes().map(|note| FIT[(i32::from(note.pitch) - shift).rem_euclid(12) as usize]).sum()
        };
        (-6..6).map(gain).collect()
    };
    let path = steadiest_path(&bars.iter().map(gains).collect::<Vec<_>>(), NOTES_TO_MODULATE);
    path.into_iter().map(|state| state as i32 - 6).collect()
}

fn note_events(
    performance: &Performance,
    part: usize,
    kind: Kind,
    bar: &Bar,
    transposition: i32,
) -> Vec<Event> {
    let reach = bar.beats.start - 0.25..bar.beats.end + f64::from(MAX_BAR_STEPS) / STEPS;
    let nearby = performance.notes_in(part, &reach);
    let onsets: Vec<i64> =
        nearby.iter().map(|note| snap((note.beats.start - bar.beats.start) * STEPS)).collect();
    let notes = || nearby.iter().zip(onsets.iter().copied());
    let in_bar = notes().filter(|(_, onset)| (0..i64::from(bar.plan.steps)).contains(onset));
    let events = in_bar.map(|(note, onset)| {
        // A key is up before it is struck again, and a singer sings one note at a time.
        let next =
            notes().find(|(next, at)| *at > onset && (kind == Kind::Melody || next.pitch == note.pitch));
        Event::new(kind, onset as Steps)
            .with_pitch(i32::from(note.pitch) - transposition)
            .with_length(
                (note.beats.end - note.beats.start) * STEPS,
                next.map_or(Steps::MAX, |(_, at)| (at - onset) as Steps),
            )
            .with_velocity(note.velocity)
    });
    events.collect()
}

/// Pianists press the pedal a little after the notes that it is meant for, so presses round back to an eighth.
fn pedal_events(performance: &Performance, part: usize, kind: Kind, bar: &Bar) -> Vec<Event> {
    const EIGHTH: f64 = STEPS / 2.0;
    let eighths = |beats: f64| 2.0 * (beats - bar.beats.start);
    let events = performance.parts[part].pedals.iter().filter_map(|pedal| {
        let (down, up) =
            ((eighths(pedal.start) + 0.2).floor() * EIGHTH, (eighths(pedal.end) + 0.4).floor() * EIGHTH);
        let is_here = (0.0..f64::from(bar.plan.steps)).contains(&down) && up > down;
        is_here.then(|| Event::new(kind, down as Steps).with_length(up - down, Steps::MAX))
    });
    events.collect()
}

fn chord_events(performance: &Performance, bar: &Bar, transposition: i32) -> Vec<Event> {
    let on_beat = |beat: Steps| {
        let middle = bar.beats.start + f64::from(beat) + 0.5;
        let chord =
            performance.chords.iter().rfind(|(start, _)| *start <= middle).and_then(|(_, chord)| *chord);
        Event::new(Kind::Chord, beat * STEPS_PER_QUARTER)
            .with_chord(chord.map(|chord| chord.transposed(-transposition)))
    };
    let mut chords: Vec<Event> = (0..bar.plan.steps / STEPS_PER_QUARTER).map(on_beat).collect();
    chords.dedup_by_key(|event| event.chord());
    chords
}
