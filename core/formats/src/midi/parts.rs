//! Sorts channel messages into parts: one for each instrument that a track plays on a channel.

use std::collections::{BTreeMap, HashMap, VecDeque};

use cavatina_song::{Control, ControlKind, Events, Instrument, Note, Tick, Track};
use midly::MidiMessage;

use super::{DRUM_CHANNEL, Error, MOST_CONTROLS, MOST_PARTS};

const BANK_SELECT: u8 = 0;
const ALL_SOUND_OFF: u8 = 120;
const ALL_NOTES_OFF: u8 = 123;
/// General MIDI 2 and XG ask for drums with these banks.
const DRUM_BANKS: [u8; 2] = [120, 127];

/// A channel of a port, as one of the file's tracks uses it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lane {
    pub chunk: usize,
    pub port: u8,
    pub channel: u8,
}

#[derive(Default)]
struct Channel {
    program: u8,
    drums: bool,
    controls: Vec<Control>,
}

struct Part {
    lane: Lane,
    instrument: Instrument,
    notes: Vec<Note>,
}

#[derive(Default)]
pub struct Parts {
    channels: HashMap<(u8, u8), Channel>,
    /// Some programs put every track on one channel, so a track's own choice comes before its channel's.
    programs: BTreeMap<Lane, u8>,
    parts: Vec<Part>,
    /// The part and note of each key that is down, oldest first.
    held: BTreeMap<(Lane, u8), VecDeque<(usize, usize)>>,
}

impl Parts {
    pub fn set_drums(&mut self, lane: Lane, drums: bool) {
        self.channel(lane).drums = drums;
    }

    /// Messages come in time order.
    pub fn play(&mut self, tick: Tick, lane: Lane, message: MidiMessage) -> Result<(), Error> {
        match message {
            MidiMessage::NoteOn { key, vel } if vel > 0 => {
                let part = self.part(lane)?;
                let notes = &mut self.parts[part].notes;
                self.held.entry((lane, key.as_int())).or_default().push_back((part, notes.len()));
                notes.push(Note { start: tick, pitch: key.as_int(), length: 0, velocity: vel.as_int() });
            }
            MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. } => {
                if let Some(held) = self.held.get_mut(&(lane, key.as_int())).and_then(VecDeque::pop_front) {
                    release(&mut self.parts, held, tick);
                }
            }
            MidiMessage::ProgramChange { program } => {
                self.channel(lane).program = program.as_int();
                self.programs.insert(lane, program.as_int());
            }
            MidiMessage::Controller { controller, value } => {
                self.control(tick, lane, controller.as_int(), value.as_int());
            }
            MidiMessage::PitchBend { bend } => {
                self.channel(lane).controls.push(Control { tick, kind: ControlKind::Bend(bend.as_int()) });
            }
            MidiMessage::Aftertouch { .. } | MidiMessage::ChannelAftertouch { .. } => {}
        }
        Ok(())
    }

    /// Ends the notes that are still down, and counts those that would have hung.
    pub fn release_all(&mut self, tick: Tick) -> usize {
        let mut hanging = 0;
        for held in std::mem::take(&mut self.held).into_values().flatten() {
            // Drum tracks often have no releases, and need none.
            if self.parts[held.0].instrument != Instrument::Drums {
                release(&mut self.parts, held, tick);
                hanging += 1;
            }
        }
        hanging
    }

    /// The parts in the file's order. `names` has an entry, perhaps empty, for each of the file's tracks.
    pub fn into_tracks(mut self, names: &[String]) -> Result<Vec<Track>, Error> {
        self.add_named_silent_parts(names)?;
        self.parts.sort_by_key(|part| part.lane);
        let controls = |lane: Lane| &self.channels[&(lane.port, lane.channel)].controls;
        if self.parts.iter().map(|part| controls(part.lane).len()).sum::<usize>() > MOST_CONTROLS {
            return Err(Error::TooManyControls);
        }
        let chunks: Vec<usize> = self.parts.iter().map(|part| part.lane.chunk).collect();
        let tracks = self.parts.into_iter().map(|Part { lane, instrument, mut notes }| {
            let alone = chunks.iter().filter(|&&chunk| chunk == lane.chunk).count() == 1;
            let name = match names[lane.chunk].as_str() {
                "" => instrument.name().to_owned(),
                name if alone => name.to_owned(),
                name => format!("{name} ({})", instrument.name()),
            };
            notes.sort();
            Track { name, instrument, events: Events { notes, controls: controls(lane).clone() } }
        });
        Ok(tracks.collect())
    }

    /// A named track with its own channel and program is a part even if it rests throughout.
    fn add_named_silent_parts(&mut self, names: &[String]) -> Result<(), Error> {
        for lane in self.programs.keys().copied().collect::<Vec<_>>() {
            let taken = |other: Lane| {
                other.chunk == lane.chunk || (other.port, other.channel) == (lane.port, lane.channel)
            };
            if !names[lane.chunk].is_empty() && !self.parts.iter().any(|part| taken(part.lane)) {
                self.part(lane)?;
            }
        }
        Ok(())
    }

    fn control(&mut self, tick: Tick, lane: Lane, number: u8, value: u8) {
        match number {
            BANK_SELECT if lane.channel != DRUM_CHANNEL => self.set_drums(lane, DRUM_BANKS.contains(&value)),
            BANK_SELECT => {}
            ALL_SOUND_OFF | ALL_NOTES_OFF => {
                for held in self.held.range_mut((lane, 0)..=(lane, 127)).flat_map(|(_, held)| held.drain(..))
                {
                    release(&mut self.parts, held, tick);
                }
            }
            _ => self
                .channel(lane)
                .controls
                .push(Control { tick, kind: ControlKind::Controller { number, value } }),
        }
    }

    fn channel(&mut self, lane: Lane) -> &mut Channel {
        let fresh = || Channel { drums: lane.channel == DRUM_CHANNEL, ..Channel::default() };
        self.channels.entry((lane.port, lane.channel)).or_insert_with(fresh)
    }

    fn part(&mut self, lane: Lane) -> Result<usize, Error> {
        let own_program = self.programs.get(&lane).copied();
        let channel = self.channel(lane);
        let instrument = if channel.drums {
            Instrument::Drums
        } else {
            Instrument::Program(own_program.unwrap_or(channel.program))
        };
        match self.parts.iter().position(|part| part.lane == lane && part.instrument == instrument) {
            Some(index) => Ok(index),
            None if self.parts.len() == MOST_PARTS => Err(Error::TooManyParts),
            None => {
                self.parts.push(Part { lane, instrument, notes: Vec::new() });
                Ok(self.parts.len() - 1)
            }
        }
    }
}

fn release(parts: &mut [Part], (part, note): (usize, usize), tick: Tick) {
    let note = &mut parts[part].notes[note];
    note.length = tick - note.start;
}
