//! A song to a MIDI file.

use cavatina_song::{
    Chord, ChordChange, ControlKind, Instrument, Key, Meter, MeterChange, Mode, Song, Tick, Track,
};
use midly::{
    Format, Header, MetaMessage, MidiMessage, PitchBend, Smf, Timing, TrackEvent, TrackEventKind,
    num::{u7, u24, u28},
};

use super::{CHORD_CUE, DRUM_CHANNEL};

const MELODIC_CHANNELS: usize = 15;

type Timed<'a> = Vec<(Tick, TrackEventKind<'a>)>;

/// Writes format 1: a conductor track, then a named track with its own channel for each part.
///
/// Parts beyond the channels of one port go to further ports.
pub fn write(song: &Song) -> Vec<u8> {
    let markers: Vec<String> = song.sections.iter().map(|section| section.theme.name()).collect();
    let name = |chord: Chord| chord.name(song.key.unwrap_or(Key::C_MAJOR));
    let cue = |change: &ChordChange| format!("{CHORD_CUE}{}", change.chord.map_or("none".into(), name));
    let cues: Vec<String> = song.chords.iter().map(cue).collect();
    let mut tracks = vec![conductor(song, &markers, &cues)];
    let (mut melodic, mut drums) = (0.., 0..);
    for track in &song.tracks {
        let (port, channel) = if track.instrument == Instrument::Drums {
            (drums.next().unwrap_or_default(), DRUM_CHANNEL)
        } else {
            let index: usize = melodic.next().unwrap_or_default();
            let channel = (index % MELODIC_CHANNELS) as u8;
            (index / MELODIC_CHANNELS, channel + u8::from(channel >= DRUM_CHANNEL))
        };
        tracks.push(part(track, port as u8, channel));
    }
    let header = Header::new(Format::Parallel, Timing::Metrical(song.ticks_per_quarter.into()));
    let tracks = tracks.into_iter().map(|events| with_deltas(events, song.length)).collect();
    let mut bytes = Vec::new();
    Smf { header, tracks }.write(&mut bytes).expect("a song has fewer than 65,536 tracks of under 4 GB");
    bytes
}

fn conductor<'a>(song: &'a Song, markers: &'a [String], cues: &'a [String]) -> Timed<'a> {
    let mut events = Vec::new();
    if !song.title.is_empty() {
        events.push((0, MetaMessage::TrackName(song.title.as_bytes())));
    }
    let implied = song.meters.first().is_none_or(|change| change.tick > 0);
    let opening = implied.then_some(MeterChange { tick: 0, meter: Meter::FOUR_FOUR });
    for MeterChange { tick, meter } in opening.into_iter().chain(song.meters.iter().copied()) {
        let unit = meter.unit.max(1);
        events
            .push((tick, MetaMessage::TimeSignature(meter.beats, unit.ilog2() as u8, (96 / unit).max(1), 8)));
    }
    events.extend(song.key.map(|key| (0, MetaMessage::KeySignature(key.sharps(), key.mode == Mode::Minor))));
    for change in &song.tempos {
        let micros = u24::try_from(change.micros_per_quarter).unwrap_or(u24::max_value());
        events.push((change.tick, MetaMessage::Tempo(micros)));
    }
    let sections = song.sections.iter().zip(markers);
    events.extend(sections.map(|(section, name)| (section.tick, MetaMessage::Marker(name.as_bytes()))));
    let chords = song.chords.iter().zip(cues);
    events.extend(chords.map(|(change, cue)| (change.tick, MetaMessage::CuePoint(cue.as_bytes()))));
    events.into_iter().map(|(tick, meta)| (tick, TrackEventKind::Meta(meta))).collect()
}

/// Events of one tick stay in the order in which they are listed here: releases, controls, presses.
fn part(track: &Track, port: u8, channel: u8) -> Timed<'_> {
    let seven_bits = |value: u8| u7::new(value.min(127));
    let program = if let Instrument::Program(program) = track.instrument { program } else { 0 };
    let notes = &track.events.notes;
    let releases = notes.iter().map(|note| {
        let end = note.start.saturating_add(note.length.max(1));
        (end, MidiMessage::NoteOff { key: seven_bits(note.pitch), vel: u7::new(64) })
    });
    let controls = track.events.controls.iter().map(|control| match control.kind {
        ControlKind::Controller { number, value } => (
            control.tick,
            MidiMessage::Controller { controller: seven_bits(number), value: seven_bits(value) },
        ),
        ControlKind::Bend(bend) => (control.tick, MidiMessage::PitchBend { bend: PitchBend::from_int(bend) }),
    });
    let presses = notes.iter().map(|note| {
        (
            note.start,
            MidiMessage::NoteOn { key: seven_bits(note.pitch), vel: seven_bits(note.velocity.max(1)) },
        )
    });
    let messages = [(0, MidiMessage::ProgramChange { program: seven_bits(program) })]
        .into_iter()
        .chain(releases)
        .chain(controls)
        .chain(presses);

    let mut events = vec![(0, TrackEventKind::Meta(MetaMessage::TrackName(track.name.as_bytes())))];
    events.extend((port > 0).then_some((0, TrackEventKind::Meta(MetaMessage::MidiPort(seven_bits(port))))));
    events.extend(
        messages.map(|(tick, message)| (tick, TrackEventKind::Midi { channel: channel.into(), message })),
    );
    events
}

fn with_deltas(mut events: Timed<'_>, song_length: Tick) -> Vec<TrackEvent<'_>> {
    events.sort_by_key(|&(tick, _)| tick);
    let end = events.last().map_or(0, |&(tick, _)| tick).max(song_length);
    events.push((end, TrackEventKind::Meta(MetaMessage::EndOfTrack)));
    let mut track = Vec::with_capacity(events.len());
    let mut now = 0;
    for (tick, kind) in events {
        // A delta has 28 bits, so a longer gap is bridged with empty text.
        while tick - now > u28::max_value().as_int() {
            track.push(TrackEvent {
                delta: u28::max_value(),
                kind: TrackEventKind::Meta(MetaMessage::Text(&[])),
            });
            now += u28::max_value().as_int();
        }
        track.push(TrackEvent { delta: (tick - now).into(), kind });
        now = tick;
    }
    track
}
