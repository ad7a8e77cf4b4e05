//! Reads a track's events with the tolerance of a hardware player.
//!
//! midly stops silently at the first oddity and wraps values above 127, so each event is read
//! alone and its bytes are looked at again.

use cavatina_song::Tick;
use midly::{EventIter, MidiMessage, TrackEventKind, num::u7};

use super::Error;

#[derive(Default)]
pub struct Repairs {
    pub clamped: usize,
    pub skipped: usize,
    pub damaged_tracks: Vec<usize>,
}

pub struct Event<'a> {
    pub tick: Tick,
    /// The file's track, counted from 0.
    pub chunk: usize,
    pub kind: TrackEventKind<'a>,
}

/// Appends the events of one track, and returns the tick at which it ends.
pub fn read_track<'a>(
    mut bytes: &'a [u8],
    chunk: usize,
    mut tick: Tick,
    events: &mut Vec<Event<'a>>,
    repairs: &mut Repairs,
) -> Result<Tick, Error> {
    let mut status = None;
    while !bytes.is_empty() {
        let mut reader = EventIter::new(bytes);
        *reader.running_status_mut() = status;
        if let Some(Ok(mut event)) = reader.next() {
            // Many files carry running status across meta and system-exclusive events.
            status = reader.running_status().or(status);
            let (read, rest) = bytes.split_at(bytes.len() - reader.unread().len());
            bytes = rest;
            tick = tick.checked_add(event.delta.as_int()).ok_or(Error::TooLong)?;
            match &mut event.kind {
                TrackEventKind::Meta(midly::MetaMessage::EndOfTrack) => break,
                TrackEventKind::Midi { message, .. } => repairs.clamped += usize::from(clamp(message, read)),
                _ => {}
            }
            events.push(Event { tick, chunk, kind: event.kind });
        } else if let Some((delta, rest)) = skip_stray_message(bytes) {
            tick = tick.checked_add(delta).ok_or(Error::TooLong)?;
            bytes = rest;
            repairs.skipped += 1;
        } else {
            repairs.damaged_tracks.push(chunk + 1);
            break;
        }
    }
    Ok(tick)
}

/// Sets the message's value to 127 if its last byte was higher, and says whether it was.
fn clamp(message: &mut MidiMessage, bytes: &[u8]) -> bool {
    let too_high = bytes.last().is_some_and(|&byte| byte > 127);
    if too_high {
        match message {
            MidiMessage::NoteOn { vel: value, .. }
            | MidiMessage::NoteOff { vel: value, .. }
            | MidiMessage::Aftertouch { vel: value, .. }
            | MidiMessage::ChannelAftertouch { vel: value }
            | MidiMessage::Controller { value, .. }
            | MidiMessage::ProgramChange { program: value } => *value = u7::max_value(),
            MidiMessage::PitchBend { bend } => *bend = midly::PitchBend::max_raw_value(),
        }
    }
    too_high
}

/// Steps over a live-only message or a malformed meta event: its delta time, and the bytes after it.
fn skip_stray_message(bytes: &[u8]) -> Option<(Tick, &[u8])> {
    let (delta, bytes) = variable_length_number(bytes)?;
    let rest = match bytes {
        [0xF1 | 0xF3, _, rest @ ..] | [0xF2, _, _, rest @ ..] | [0xF4..=0xF6 | 0xF8..=0xFE, rest @ ..] => {
            rest
        }
        [0xFF, _, rest @ ..] => {
            let (length, rest) = variable_length_number(rest)?;
            rest.get(length as usize..)?
        }
        _ => return None,
    };
    Some((delta, rest))
}

fn variable_length_number(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (digits, rest) = bytes.split_at(bytes.iter().take(4).position(|&byte| byte < 0x80)? + 1);
    Some((digits.iter().fold(0, |number, &digit| number << 7 | u32::from(digit & 0x7F)), rest))
}
