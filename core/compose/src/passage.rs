//! Turns a bar of tokens into a song's notes, and a song's notes into tokens.

use cavatina_song::{ChordChange, Control, Events, Note, Passage, Song, Tick};

use crate::{
    grid::Cell,
    tokens::{Event, Kind, STEPS_PER_QUARTER, Score, ScoreBar, Steps, snap},
};

/// The pedal goes down just after its notes, so that it does not catch the chord before.
const PEDAL_DELAY: Steps = 3;
/// The network is shown no more of one part's notes in a bar.
const MOST_NOTES: usize = 64;

/// One track of the trio. Nothing sounds past `limit`, and a piece's last notes are held to its end.
pub fn events(bar: &ScoreBar, cell: &Cell, track: usize, limit: Tick) -> Events {
    let [notes, pedal] = Kind::TRIO[track];
    let end = |event: Event| {
        let is_last = bar.plan.bars_after == Some(0)
            && bar.of_kind(event.kind()).all(|other| other.onset() <= event.onset());
        if is_last { cell.ticks.end } else { limit.min(cell.tick(event.onset() + event.length())) }
    };
    let note = |event: Event| {
        let (start, release) = (cell.tick(event.onset()), event.onset() + event.length());
        // A token stands for a spread of lengths and velocities, and a player's fall anywhere in it.
        let whim = (7 * event.onset() + 13 * u32::from(event.pitch()) + u32::from(event.velocity())) % 20;
        let is_detached = event.length() % 6 == 3
            && release < bar.plan.steps
            && end(event) == cell.tick(release)
            && bar.of_kind(notes).all(|other| other.onset() != release);
        let step = cell.tick(1) - cell.ticks.start;
        let end = if is_detached { end(event) - step + step * whim / 10 } else { end(event) };
        let velocity = (event.velocity() + whim as u8 % 4 - 2).max(1);
        Note { start, length: (end - start).max(1), pitch: bar.plan.sounding(event), velocity }
    };
    let presses = bar.of_kind(pedal).map(|press| (cell.tick(press.onset() + PEDAL_DELAY), end(press)));
    let presses = presses.filter(|(down, up)| down < up);
    Events {
        notes: bar.of_kind(notes).map(note).collect(),
        controls: presses
            .flat_map(|(down, up)| [Control::pedal(down, true), Control::pedal(up, false)])
            .collect(),
    }
}

pub fn chords<'a>(bar: &'a ScoreBar, cell: &'a Cell) -> impl Iterator<Item = ChordChange> + 'a {
    bar.chords.iter().map(|event| ChordChange {
        tick: cell.tick(event.onset()),
        chord: event.chord().map(|chord| chord.transposed(bar.plan.transposition.unwrap_or(0))),
    })
}

/// The trio and its chords, with a quarter note for each beat.
pub fn song_of(score: &Score) -> Song {
    let mut song = Song::trio();
    for (index, bar) in score.bars.iter().enumerate() {
        let end = song.length + bar.plan.steps * Tick::from(song.ticks_per_quarter) / STEPS_PER_QUARTER;
        let cell = Cell { bar: index, ticks: song.length..end, steps: bar.plan.steps, meter: bar.plan.meter };
        let tracks = (0..Kind::TRIO.len()).map(|track| events(bar, &cell, track, Tick::MAX)).collect();
        song.append(Passage { end, tracks, chords: chords(bar, &cell).collect() });
    }
    song
}

/// What the trio of `song` plays in `cell`, as nearly as tokens can say it. Of the melody, only the top line.
pub fn note_tokens(song: &Song, cell: &Cell, transposition: i32) -> Vec<Event> {
    let reach = cell.ticks.start.saturating_sub(cell.tick(3) - cell.ticks.start)..cell.ticks.end;
    let onset =
        |tick: Tick| Steps::try_from(snap(cell.steps_to(tick))).ok().filter(|&onset| onset < cell.steps);
    let mut tokens = Vec::new();
    for (track, [kind, pedal]) in song.tracks.iter().zip(Kind::TRIO) {
        let Events { notes, controls } = track.events.during(&reach);
        let notes = notes.iter().filter_map(|note| {
            let length = cell.steps_to(note.end()) - cell.steps_to(note.start);
            let event =
                Event::new(kind, onset(note.start)?).with_pitch(i32::from(note.pitch) - transposition);
            Some(event.with_length(length, Steps::MAX).with_velocity(note.velocity))
        });
        tokens.extend(notes.take(MOST_NOTES));
        let presses = controls.iter().filter(|control| control.pedal_down() == Some(true));
        tokens.extend(presses.filter(|press| press.tick >= cell.ticks.start).map(|press| {
            let lift =
                controls.iter().find(|lift| lift.tick > press.tick && lift.pedal_down() == Some(false));
            let eighth = STEPS_PER_QUARTER / 2;
            let down = cell.steps_to(press.tick) as Steps / eighth * eighth;
            let up = cell.steps_to(lift.map_or(cell.ticks.end, |lift| lift.tick));
            Event::new(pedal, down).with_length(up - f64::from(down), Steps::MAX)
        }));
    }
    tokens.sort_by(|a, b| b.cmp(a));
    tokens.dedup_by_key(
        |event| if event.kind() == Kind::Melody { event.with_pitch(0).rank() } else { event.rank() },
    );
    tokens.reverse();
    tokens
}

/// The chord on each beat of `cell`, or nothing if one of them is not known.
pub fn chord_tokens(song: &Song, cell: &Cell, transposition: i32) -> Vec<Event> {
    let on_beat = |onset: Steps| {
        let chord = song.chord_at(cell.tick((cell.steps - 1).min(onset + STEPS_PER_QUARTER / 2)))?;
        Some(Event::new(Kind::Chord, onset).with_chord(Some(chord.transposed(-transposition))))
    };
    let chords: Option<Vec<Event>> =
        (0..cell.steps).step_by(STEPS_PER_QUARTER as usize).map(on_beat).collect();
    let mut chords = chords.unwrap_or_default();
    chords.dedup_by_key(|event| event.chord());
    chords
}
