//! Reads a track's events with the tolerance of a hardware player.
//!
//! midly stops silently at the first oddity, so each event is read alone, and one that it refuses is looked at again.

use cavatina_song::Tick;
use midly::{EventIter, MetaMessage, TrackEventKind, live::LiveEvent};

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
        let (delta, kind, rest) = if let Some(Ok(event)) = reader.next() {
            // Many files carry running status across meta and system-exclusive events.
            status = reader.running_status().or(status);
            (event.delta.as_int(), Some(event.kind), reader.unread())
        } else if let Some((delta, kind, rest)) = read_clamped(bytes, &mut status) {
            repairs.clamped += 1;
            (delta, Some(kind), rest)
        } else if let Some((delta, rest)) = skip_stray_message(bytes) {
            repairs.skipped += 1;
            (delta, None, rest)
        } else {
            repairs.damaged_tracks.push(chunk + 1);
            break;
        };
        bytes = rest;
        tick = tick.checked_add(delta).ok_or(Error::TooLong)?;
        if kind == Some(TrackEventKind::Meta(MetaMessage::EndOfTrack)) {
            break;
        }
        events.extend(kind.map(|kind| Event { tick, chunk, kind }));
    }
    Ok(tick)
}

/// Reads a channel message with its last byte held to 127: its delta time, itself, and the bytes after it.
fn read_clamped<'a>(
    bytes: &'a [u8],
    running: &mut Option<u8>,
) -> Option<(Tick, TrackEventKind<'a>, &'a [u8])> {
    let (delta, bytes) = variable_length_number(bytes)?;
    let (status, data) = match bytes {
        [status @ 0x80..=0xFF, data @ ..] => (*status, data),
        data => ((*running)?, data),
    };
    let (message, rest) = match (status, data) {
        (0xC0..=0xDF, [_, rest @ ..]) => (vec![status, 127], rest),
        (0x80..=0xEF, [first, _, rest @ ..]) => (vec![status, *first, 127], rest),
        _ => return None,
    };
    let LiveEvent::Midi { channel, message } = LiveEvent::parse(&message).ok()? else { return None };
    *running = Some(status);
    Some((delta, TrackEventKind::Midi { channel, message }, rest))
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
