//! Turns a written bar into the song's notes.

use cavatina_song::{ChordChange, Control, Events, Note, Passage, Tick};

use crate::tokens::{Cursor, Event, Kind, STEPS_PER_QUARTER, Steps};

/// The pedal goes down just after its notes, so that it does not catch the chord before.
const PEDAL_DELAY: Steps = 3;

/// `bar` is complete. Nothing sounds past the end of the piece, and the last notes are held until then.
pub fn passage(cursor: &Cursor, bar: usize, ticks_per_quarter: u16) -> Passage {
    let bars = &cursor.score().bars;
    let tick = |steps: Steps| -> Tick { steps * Tick::from(ticks_per_quarter) / STEPS_PER_QUARTER };
    let (barline, end_of_piece) = (cursor.barline(bar), cursor.barline(bars.len()));
    let transposition = bars[bar].plan.transposition.unwrap_or(0);
    let of_kind = |kind: Kind| bars[bar].notes.iter().copied().filter(move |event| event.kind() == kind);
    let span = |event: Event| {
        let start = barline + event.onset();
        let is_last =
            bar + 1 == bars.len() && of_kind(event.kind()).all(|other| other.onset() <= event.onset());
        (start, if is_last { end_of_piece } else { end_of_piece.min(start + event.length()) })
    };
    let note = |event: Event| {
        let (start, end) = span(event);
        let pitch = (i32::from(event.pitch()) + transposition) as u8;
        Note { start: tick(start), length: tick(end) - tick(start), pitch, velocity: event.velocity() }
    };
    let track = |[notes, pedal]: [Kind; 2]| {
        let presses = of_kind(pedal)
            .map(span)
            .map(|(down, up)| (down + PEDAL_DELAY, up))
            .filter(|(down, up)| down < up);
        Events {
            notes: of_kind(notes).map(note).collect(),
            controls: presses
                .flat_map(|(down, up)| [Control::pedal(tick(down), true), Control::pedal(tick(up), false)])
                .collect(),
        }
    };

    let mut sounding = bar.checked_sub(1).and_then(|before| bars[before].chords.last()?.chord());
    let changes = bars[bar]
        .chords
        .iter()
        .filter(|event| std::mem::replace(&mut sounding, event.chord()) != event.chord());
    let chords = changes.map(|event| ChordChange {
        tick: tick(barline + event.onset()),
        chord: event.chord().map(|chord| chord.transposed(transposition)),
    });
    Passage {
        end: tick(cursor.barline(bar + 1)),
        tracks: Kind::TRIO.map(track).into(),
        chords: chords.collect(),
    }
}
