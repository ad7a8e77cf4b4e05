//! A MIDI file to a song.

use cavatina_song::{ChordChange, Key, Meter, MeterChange, Mode, Section, Song, TempoChange, Theme, Tick};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use midly::{Format, MetaMessage, Timing, TrackEventKind};

use super::{
    CHORD_CUE, Error, Imported, MOST_BYTES, Notice,
    events::{Event, Repairs, read_track},
    parts::{Lane, Parts},
};

/// Reads a standard MIDI file of any format, bare or in an RMID wrapper.
///
/// Each instrument that a track plays on a channel becomes a part. Overlapping notes of one pitch
/// end in the order in which they began.
pub fn read(bytes: &[u8]) -> Result<Imported, Error> {
    if bytes.is_empty() {
        return Err(Error::Empty);
    }
    if bytes.len() > MOST_BYTES {
        return Err(Error::TooLarge);
    }
    let (header, chunks) = midly::parse(bytes).map_err(|_| Error::NotMidi)?;
    let announced = chunks.size_hint().0;
    let mut song = empty_song(header.timing)?;
    let (mut events, mut repairs, mut found) = (Vec::new(), Repairs::default(), 0);
    for chunk in chunks.flatten() {
        let start = if header.format == Format::Sequential { song.length } else { 0 };
        song.length = song.length.max(read_track(chunk.unread(), found, start, &mut events, &mut repairs)?);
        found += 1;
    }
    if found == 0 {
        return Err(Error::NotMidi);
    }
    events.sort_by_key(|event| event.tick);

    let mut names = track_names(&events, found);
    let first_has_notes = events.iter().any(|event| {
        matches!(
            event,
            Event {
                chunk: 0,
                kind: TrackEventKind::Midi { message: midly::MidiMessage::NoteOn { .. }, .. },
                ..
            }
        )
    });
    if found == 1 || !first_has_notes {
        song.title = std::mem::take(&mut names[0]);
    }
    let mut parts = Parts::default();
    let mut ports = vec![0; found];
    for Event { tick, chunk, kind } in events {
        let lane = |channel| Lane { chunk, port: ports[chunk], channel };
        match kind {
            TrackEventKind::Midi { channel, message } => parts.play(tick, lane(channel.as_int()), message)?,
            // Roland GS: "use for rhythm part". Block 0 is channel 10, and blocks 1 to 9 come before it.
            TrackEventKind::SysEx(&[0x41, _, 0x42, 0x12, 0x40, block @ 0x10..=0x1F, 0x15, kit, ..]) => {
                let channel =
                    [9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15][usize::from(block & 0x0F)];
                parts.set_drums(lane(channel), kit > 0);
            }
            TrackEventKind::Meta(MetaMessage::MidiPort(port)) => ports[chunk] = port.as_int(),
            TrackEventKind::Meta(MetaMessage::Tempo(_)) if matches!(header.timing, Timing::Timecode(..)) => {}
            TrackEventKind::Meta(meta) => conduct(&mut song, tick, meta),
            _ => {}
        }
    }
    let unreleased = parts.release_all(song.length);
    song.tracks = parts.into_tracks(&names)?;

    let notices = [
        (repairs.clamped > 0).then_some(Notice::ValuesClamped(repairs.clamped)),
        (repairs.skipped > 0).then_some(Notice::MessagesSkipped(repairs.skipped)),
        (found < announced).then_some(Notice::TracksMissing { announced, found }),
        (unreleased > 0).then_some(Notice::NotesUnreleased(unreleased)),
    ];
    let damage = repairs.damaged_tracks.into_iter().map(Notice::TrackDamaged);
    Ok(Imported { song, notices: notices.into_iter().flatten().chain(damage).collect() })
}

fn empty_song(timing: Timing) -> Result<Song, Error> {
    let (ticks_per_quarter, tempos) = match timing {
        Timing::Metrical(ticks) => (ticks.as_int(), Vec::new()),
        // Time code has no beats, so a second's frames stand for a quarter note.
        Timing::Timecode(rate, ticks_per_frame) => {
            let frames = rate.as_f32().round();
            let tempo = TempoChange::from_bpm(0, 60.0 * rate.as_f32() / frames);
            (frames as u16 * u16::from(ticks_per_frame), vec![tempo])
        }
    };
    if ticks_per_quarter == 0 {
        return Err(Error::NotMidi);
    }
    Ok(Song { ticks_per_quarter, tempos, ..Song::default() })
}

fn conduct(song: &mut Song, tick: Tick, meta: MetaMessage) {
    match meta {
        MetaMessage::Tempo(micros) if micros > 0 => {
            song.tempos.pop_if(|last| last.tick == tick);
            song.tempos.push(TempoChange { tick, micros_per_quarter: micros.as_int() });
        }
        MetaMessage::TimeSignature(beats @ 1.., power @ ..=7, ..) => {
            song.meters.pop_if(|last| last.tick == tick);
            song.meters.push(MeterChange { tick, meter: Meter { beats, unit: 1 << power } });
        }
        MetaMessage::KeySignature(sharps @ -7..=7, minor) => {
            song.key.get_or_insert(Key::from_sharps(sharps, if minor { Mode::Minor } else { Mode::Major }));
        }
        MetaMessage::CuePoint(text) => {
            let name = str::from_utf8(text).ok().and_then(|text| text.strip_prefix(CHORD_CUE));
            song.chords.extend(name.map(|name| ChordChange { tick, chord: name.parse().ok() }));
        }
        MetaMessage::Marker(text) => {
            let theme = str::from_utf8(text).ok().and_then(Theme::named);
            song.sections.extend(theme.map(|theme| Section { tick, theme }));
        }
        _ => {}
    }
}

/// The first name of each track. MIDI declares no encoding, so it is guessed from all the file's text.
fn track_names(events: &[Event], tracks: usize) -> Vec<String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut names: Vec<Option<&[u8]>> = vec![None; tracks];
    for event in events {
        if let TrackEventKind::Meta(
            meta @ (MetaMessage::TrackName(text) | MetaMessage::Text(text) | MetaMessage::Lyric(text)),
        ) = event.kind
        {
            detector.feed(text, false);
            if matches!(meta, MetaMessage::TrackName(_)) {
                names[event.chunk].get_or_insert(text);
            }
        }
    }
    detector.feed(&[], true);
    let encoding: &Encoding = detector.guess(None, Utf8Detection::Allow);
    let decode = |name| encoding.decode(name).0.replace(char::is_control, " ").trim().to_owned();
    names.into_iter().map(|name| decode(name.unwrap_or_default())).collect()
}
