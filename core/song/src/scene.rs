//! Where the parts stand around the listener, and how loud they are.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Part, Song};

/// A place seen from the centre of the listener's head.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    azimuth: f32,
    elevation: f32,
    distance: f32,
}

impl Position {
    pub const NEAREST_METRES: f32 = 0.2;
    pub const FARTHEST_METRES: f32 = 100.0;
    pub const FRONT: Self = Self { azimuth: 0.0, elevation: 0.0, distance: 1.5 };

    /// Wraps the azimuth, and clamps the elevation and the distance. NaN and infinity give `None`.
    pub fn new(azimuth: f32, elevation: f32, distance: f32) -> Option<Self> {
        [azimuth, elevation, distance].iter().all(|value| value.is_finite()).then(|| Self {
            azimuth: (azimuth + 180.0).rem_euclid(360.0) - 180.0,
            elevation: elevation.clamp(-90.0, 90.0),
            distance: distance.clamp(Self::NEAREST_METRES, Self::FARTHEST_METRES),
        })
    }

    /// Degrees from straight ahead, positive to the left, in `-180.0..=180.0`.
    pub fn azimuth(self) -> f32 {
        self.azimuth
    }

    /// Degrees above the ears, in `-90.0..=90.0`.
    pub fn elevation(self) -> f32 {
        self.elevation
    }

    /// Metres.
    pub fn distance(self) -> f32 {
        self.distance
    }

    /// The unit vector towards this place: x forward, y left, z up.
    pub fn direction(self) -> [f32; 3] {
        let (left, forward) = self.azimuth.to_radians().sin_cos();
        let (up, level) = self.elevation.to_radians().sin_cos();
        [forward * level, left * level, up]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Decibels(pub f32);

impl Decibels {
    pub fn gain(self) -> f32 {
        10f32.powf(self.0 / 20.0)
    }
}

/// How one track is heard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub position: Position,
    pub level: Decibels,
    pub muted: bool,
    pub solo: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Room {
    /// Direct sound alone.
    None,
    #[default]
    Studio,
}

impl Room {
    pub const ALL: [Self; 2] = [Self::Studio, Self::None];
}

impl fmt::Display for Room {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::None => "none",
            Self::Studio => "studio",
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no room called '{0}'; choose {names}", names = Room::ALL.map(|room| room.to_string()).join(" or "))]
pub struct UnknownRoom(String);

impl FromStr for Room {
    type Err = UnknownRoom;

    fn from_str(name: &str) -> Result<Self, UnknownRoom> {
        let named = |room: &Self| room.to_string().eq_ignore_ascii_case(name.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| UnknownRoom(name.to_owned()))
    }
}

/// Source `i` plays track `i`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub sources: Vec<Source>,
    pub room: Room,
}

impl Scene {
    /// Spread out, except that bass and drums stand near the middle, farther away than the melody.
    pub fn for_song(song: &Song) -> Self {
        let mut scene = Self::spread(song.tracks.len());
        for (part, azimuth) in [(Part::Bass, 22.0), (Part::Drums, -22.0)] {
            if let Some(track) = song.track_of(part) {
                scene.sources[track].position = Position { azimuth, elevation: 0.0, distance: 3.0 };
            }
        }
        scene
    }

    /// The first track in front, and the others to the left and the right in turn.
    pub fn spread(tracks: usize) -> Self {
        let pairs = (tracks / 2) as f32;
        let degrees_apart = 50f32.min(150.0 / pairs);
        let source = |track: usize| {
            let side = if track % 2 == 1 { 1.0 } else { -1.0 };
            let azimuth = if track == 0 { 0.0 } else { side * degrees_apart * track.div_ceil(2) as f32 };
            let position = Position { azimuth, ..Position::FRONT };
            Source { position, level: Decibels(0.0), muted: false, solo: false }
        };
        Self { sources: (0..tracks).map(source).collect(), room: Room::default() }
    }

    /// The linear gain of a source, after mute and solo.
    pub fn gain(&self, index: usize) -> f32 {
        let any_solo = self.sources.iter().any(|source| source.solo);
        let heard = self.sources.get(index).filter(|source| !source.muted && (source.solo || !any_solo));
        heard.map_or(0.0, |source| source.level.gain())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positive_azimuth_is_to_the_left() {
        let [forward, left, up] = Position::new(450.0, 0.0, 1.0).unwrap().direction();
        assert!(forward.abs() < 1e-6 && (left - 1.0).abs() < 1e-6 && up == 0.0);
        assert_eq!(Position::new(f32::NAN, 0.0, 1.0), None);
    }

    #[test]
    fn solo_silences_the_others_and_mute_wins_over_solo() {
        let mut scene = Scene::spread(3);
        scene.sources[0].solo = true;
        scene.sources[1].solo = true;
        scene.sources[1].muted = true;
        assert_eq!([0, 1, 2].map(|index| scene.gain(index)), [1.0, 0.0, 0.0]);
    }
}
