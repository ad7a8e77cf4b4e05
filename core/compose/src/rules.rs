//! What the composer may write next, whatever the network thinks of it.
//!
//! The rules keep events in order and playable, bring in every part, and open and close on the tonic.

use std::ops::Range;

use cavatina_song::{Chord, Mode, PitchClass, Quality, Role};

use crate::tokens::{Cursor, Event, Field, Kind, STEPS_PER_QUARTER, Steps};

const PIANO_KEYS: std::ops::RangeInclusive<i32> = 21..=108;

/// For each class of `field`, whether `draft` may take it. At least one may, if the earlier fields obeyed.
pub fn allowed(cursor: &Cursor, draft: Event, field: Field) -> Vec<bool> {
    let drafts = (0..field.classes()).map(|class| draft.with(field, class));
    match field {
        Field::Kind => kinds(cursor),
        Field::Onset => {
            let (free, grid) = (free_onsets(cursor, draft.kind()), grid(draft.kind()));
            drafts.map(|draft| free.contains(&draft.onset()) && draft.onset().is_multiple_of(grid)).collect()
        }
        Field::Pitch => pitches(cursor, draft),
        Field::Chord if cursor.written().is_empty() && rests_on_tonic(cursor) => {
            drafts.map(|draft| draft.chord() == Some(tonic(cursor))).collect()
        }
        Field::Chord => drafts.map(|draft| draft.chord().is_some()).collect(),
        Field::Inversion if cursor.written().is_empty() && rests_on_tonic(cursor) => {
            drafts.map(|draft| draft[field] == 0).collect()
        }
        _ => vec![true; field.classes()],
    }
}

fn grid(kind: Kind) -> Steps {
    if kind == Kind::Chord { STEPS_PER_QUARTER } else { 1 }
}

fn is_closing_bar(cursor: &Cursor) -> bool {
    cursor.plan().bars_after == Some(0) && cursor.block().bar > 0
}

fn rests_on_tonic(cursor: &Cursor) -> bool {
    cursor.block().bar == 0 || is_closing_bar(cursor)
}

fn tonic(cursor: &Cursor) -> Chord {
    let (root, quality) =
        if cursor.plan().mode == Some(Mode::Minor) { (9, Quality::Minor) } else { (0, Quality::Major) };
    Chord { root: PitchClass::new(root), quality, bass: PitchClass::new(root) }
}

fn kinds(cursor: &Cursor) -> Vec<bool> {
    let latest = cursor.written().last().map(|event| event.kind());
    let candidates = if cursor.block().is_chords { &[Kind::Chord] } else { Kind::TRIO.as_flattened() };
    let mut allowed = vec![false; Kind::ALL.len()];
    for &kind in candidates.iter().filter(|&&kind| Some(kind) >= latest) {
        allowed[kind as usize] = free_onsets(cursor, kind).any(|onset| onset.is_multiple_of(grid(kind)));
        if allowed[kind as usize] && Some(kind) != latest && is_due(cursor, kind) {
            return allowed;
        }
    }
    allowed[Kind::End as usize] = true;
    allowed
}

/// Whether this block must have an event of `kind`.
fn is_due(cursor: &Cursor, kind: Kind) -> bool {
    let (plan, silence) = (cursor.plan(), cursor.previous(kind, 0).map(|(_, steps)| steps));
    let Some(phrase) = plan.phrase else { return kind == Kind::Chord };
    match kind {
        Kind::Chord | Kind::Piano => true,
        Kind::Melody => phrase.role.has_melody() && silence.is_none_or(|steps| steps > plan.steps),
        Kind::Bridge => {
            let leads = !phrase.role.has_melody() && !is_closing_bar(cursor);
            let never_heard =
                silence.is_none() && (phrase.role == Role::Intro || phrase.bar + 1 == phrase.bars);
            never_heard || leads && silence.is_some_and(|steps| steps > plan.steps)
        }
        // A pianist who has once used the pedal keeps to it.
        Kind::PianoPedal => silence.is_none() || is_closing_bar(cursor),
        _ => false,
    }
}

fn most_events(cursor: &Cursor, kind: Kind) -> usize {
    match kind {
        // Three times the fullest usual bar of one part. It ends a bar that would otherwise fill every step.
        _ if !is_closing_bar(cursor) => 64,
        // A part that may not play on would pile its notes up on the last chord.
        Kind::Piano => 6,
        Kind::Bridge => 2,
        _ => 1,
    }
}

fn free_onsets(cursor: &Cursor, kind: Kind) -> Range<Steps> {
    let written = || cursor.written().iter().filter(|event| event.kind() == kind);
    let latest = written().next_back();
    let is_opening = cursor.block().bar == 0 && kind == Kind::Piano;
    let end = match kind {
        _ if written().count() >= most_events(cursor, kind) => 0,
        Kind::Chord if latest.is_none() || is_closing_bar(cursor) => 1,
        _ if is_opening && latest.is_none() => 1,
        Kind::Piano | Kind::PianoPedal if is_closing_bar(cursor) && latest.is_none() => 1,
        _ if is_closing_bar(cursor) => cursor.plan().steps / 2 + 1,
        _ => cursor.plan().steps,
    };
    let start = match (kind, latest) {
        (Kind::Chord, _) => latest.map_or(0, |chord| chord.onset() + 1),
        (Kind::Bridge | Kind::Piano, None) => 0,
        (Kind::Bridge | Kind::Piano, Some(&note)) => {
            note.onset() + Steps::from(!pitches(cursor, note).contains(&true))
        }
        // A singer and a pedal do one thing at a time.
        _ => held(cursor, kind).map(|(_, end)| end).max().unwrap_or(0),
    };
    start..end
}

/// The recent events of `kind`, each with its end in steps from this barline, or zero if that is earlier.
fn held(cursor: &Cursor, kind: Kind) -> impl Iterator<Item = (Event, Steps)> {
    let here = cursor.block().bar;
    (here.saturating_sub(2)..=here).flat_map(move |bar| {
        let events = cursor.score().bars[bar].notes.iter().filter(move |event| event.kind() == kind);
        let end = move |event: &Event| cursor.barline(bar) + event.onset() + event.length();
        events.map(move |event| (*event, end(event).saturating_sub(cursor.barline(here))))
    })
}

fn pitches(cursor: &Cursor, draft: Event) -> Vec<bool> {
    let passed = cursor.written().last().map(|event| event.rank());
    let closing = is_closing_bar(cursor).then(|| tonic(cursor));
    let fits = |note: Event| {
        let in_closing_chord = closing.is_none_or(|Chord { root, quality, .. }| {
            let third = if quality == Quality::Minor { 3 } else { 4 };
            [0, third, 7].iter().any(|&above| root.transposed(above) == PitchClass::new(note.pitch().into()))
        });
        let sounding = i32::from(note.pitch()) + cursor.plan().transposition.unwrap_or(0);
        Some(note.rank()) > passed && PIANO_KEYS.contains(&sounding) && in_closing_chord
    };
    let mut allowed: Vec<bool> =
        (0..Field::Pitch.classes()).map(|class| fits(draft.with(Field::Pitch, class))).collect();
    for (note, _) in held(cursor, draft.kind()).filter(|&(_, end)| end > draft.onset()) {
        allowed[note[Field::Pitch]] = false;
    }
    allowed
}
