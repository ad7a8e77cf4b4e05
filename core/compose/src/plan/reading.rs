//! Works out what a song from a file does not say: its last bar, its key and its chords.

use std::ops::Range;

use cavatina_song::{
    Brief, BriefError, Chord, ChordChange, Instrument, Key, Mode, Note, PitchClass, Song, Tick, Track,
};

use crate::{grid, harmony::Sounding};

/// A bar gets two chords only if they explain this much more of it than one does.
const GAIN_TO_SPLIT: f32 = 0.12;
/// In quarter notes. Longer bars count as several towards the limit.
const LONGEST_MEAN_BAR: Tick = 8;

pub fn pitched(song: &Song) -> impl Iterator<Item = &Track> + Clone {
    song.tracks.iter().filter(|track| track.instrument != Instrument::Drums)
}

/// The barline after the last note. One that only rings a little past a barline does not add a bar.
pub fn last_barline(song: &Song) -> Result<Tick, BriefError> {
    if pitched(song).all(|track| track.events.notes.is_empty()) {
        return Err(BriefError::NoNotes);
    }
    let reach = |note: &Note| {
        note.end().saturating_sub(song.ticks_per_quarter.into()).max(note.start.saturating_add(1))
    };
    let end = song.tracks.iter().flat_map(|track| &track.events.notes).map(reach).max().unwrap_or(1);
    let last = song.bars(end).take(*Brief::BARS.end() as usize).last().map(|(bar, _)| bar.end);
    let longest = Brief::BARS.end() * LONGEST_MEAN_BAR * Tick::from(song.ticks_per_quarter);
    last.filter(|last| (end..=longest).contains(last)).ok_or(BriefError::SongTooLong)
}

/// Many files claim C major whatever they hold, so the signature only counts when the notes nearly agree.
pub fn key(song: &Song, of_chords: Option<Key>) -> Key {
    let notes = || pitched(song).flat_map(|track| track.events.notes.iter().copied());
    let closing = notes().max_by_key(|note| (note.end(), std::cmp::Reverse(note.pitch)));
    let on_closing =
        |mode| closing.map(|note| (Key { tonic: PitchClass::new(note.pitch.into()), mode }, 0.03));
    let hints = [
        of_chords.map(|key| (key, 0.15)),
        song.key.map(|key| (key, 0.06)),
        on_closing(Mode::Major),
        on_closing(Mode::Minor),
    ];
    Sounding::of(notes(), &(0..Tick::MAX)).key(None, &hints.into_iter().flatten().collect::<Vec<_>>())
}

/// A triad or two for each bar in which something accompanies the melody, and no chord for the others.
pub fn chords(song: &Song, end: Tick) -> Vec<ChordChange> {
    let mut changes = Vec::new();
    for cell in grid::cells(song, end) {
        // Notes are seldom held for longer than two bars.
        let reach = cell.ticks.start.saturating_sub(2 * cell.ticks.len() as Tick)..cell.ticks.end;
        let heard = |skipped: usize, span: &Range<Tick>| {
            let notes =
                pitched(song).skip(skipped).flat_map(|track| Note::starting(&track.events.notes, &reach));
            Sounding::of(notes.copied(), span)
        };
        let best = |span: Range<Tick>| -> Option<(Chord, f32)> {
            let sounding = heard(0, &span);
            sounding.triad().map(|triad| (triad, sounding.explained_by(triad)))
        };
        let Range { start, end } = cell.ticks;
        let middle = start.midpoint(end);
        let whole = best(start..end).filter(|_| !heard(1, &cell.ticks).is_silent());
        let chords = match (whole, best(start..middle), best(middle..end)) {
            (Some((_, one)), Some((first, a)), Some((second, b)))
                if cell.meter.beats == 4 && a.midpoint(b) > one + GAIN_TO_SPLIT =>
            {
                vec![(start, Some(first)), (middle, Some(second))]
            }
            _ => vec![(start, whole.map(|(triad, _)| triad))],
        };
        changes.extend(chords.into_iter().map(|(tick, chord)| ChordChange { tick, chord }));
    }
    changes
}
