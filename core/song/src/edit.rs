//! The project, and the edits that are the only way to change it.

use serde::{Deserialize, Serialize};

use crate::{ChordChange, Decibels, Events, Instrument, Position, Room, Scene, Song, Source, Tick};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub song: Song,
    pub scene: Scene,
}

/// Music that follows the end of a song. Its ticks count from the start of the song.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// The song's length with this passage. Notes may ring on past it.
    pub end: Tick,
    /// One entry for each track.
    pub tracks: Vec<Events>,
    pub chords: Vec<ChordChange>,
}

/// An edit that names a missing track does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// Tracks whose names stay the same keep their places and levels.
    ReplaceSong(Song),
    Append(Passage),
    SetInstrument {
        track: usize,
        instrument: Instrument,
    },
    Move {
        track: usize,
        position: Position,
    },
    SetLevel {
        track: usize,
        level: Decibels,
    },
    SetMuted {
        track: usize,
        muted: bool,
    },
    SetSolo {
        track: usize,
        solo: bool,
    },
    SetRoom(Room),
}

impl Song {
    pub fn append(&mut self, passage: Passage) {
        self.length = passage.end;
        self.chords.extend(passage.chords);
        for (track, events) in self.tracks.iter_mut().zip(passage.tracks) {
            track.events.merge(events);
        }
    }
}

impl Project {
    pub fn new(song: Song) -> Self {
        Self { scene: Scene::for_song(&song), song }
    }

    pub fn apply(&mut self, edit: Edit) {
        match edit {
            Edit::ReplaceSong(song) => {
                let old = std::mem::replace(self, Self::new(song));
                self.scene.room = old.scene.room;
                let now = self.song.tracks.iter().zip(&mut self.scene.sources);
                for ((track, source), (old_track, old_source)) in
                    now.zip(old.song.tracks.iter().zip(old.scene.sources))
                {
                    if track.name == old_track.name {
                        *source = old_source;
                    }
                }
            }
            Edit::Append(passage) => self.song.append(passage),
            Edit::SetInstrument { track, instrument } => {
                if let Some(track) = self.song.tracks.get_mut(track) {
                    track.instrument = instrument;
                }
            }
            Edit::Move { track, position } => self.change_source(track, |source| source.position = position),
            Edit::SetLevel { track, level } => self.change_source(track, |source| source.level = level),
            Edit::SetMuted { track, muted } => self.change_source(track, |source| source.muted = muted),
            Edit::SetSolo { track, solo } => self.change_source(track, |source| source.solo = solo),
            Edit::SetRoom(room) => self.scene.room = room,
        }
    }

    fn change_source(&mut self, track: usize, change: impl FnOnce(&mut Source)) {
        if let Some(source) = self.scene.sources.get_mut(track) {
            change(source);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_song_keeps_the_places_of_its_parts() {
        let position = Position::new(120.0, 30.0, 2.0).unwrap();
        let mut project = Project::new(Song::trio());
        project.apply(Edit::Move { track: 1, position });
        project.apply(Edit::Move { track: 9, position });

        project.apply(Edit::ReplaceSong(Song::trio()));

        assert_eq!(project.scene.sources[1].position, position);
    }
}
