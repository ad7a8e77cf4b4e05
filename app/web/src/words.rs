//! Values as the page writes them.

use cavatina_song::{Decibels, Position};

/// With a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut letters = text.trim_end().trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// The name of a key or a chord with real sharps and flats.
pub fn engraved(name: &str) -> String {
    name.replace('#', "♯").replace('b', "♭")
}

pub fn clock(seconds: f64) -> String {
    let seconds = seconds as u32;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

pub fn bars(count: u32) -> String {
    format!("{count} {}", if count == 1 { "bar" } else { "bars" })
}

pub fn level(Decibels(level): Decibels) -> String {
    if level == 0.0 { "0 dB".into() } else { format!("{level:+} dB").replace('-', "−") }
}

pub fn azimuth(position: Position) -> String {
    match position.azimuth().round() as i32 {
        0 => "ahead".into(),
        180 | -180 => "behind".into(),
        degrees => format!("{}° {}", degrees.abs(), if degrees > 0 { "left" } else { "right" }),
    }
}

pub fn elevation(position: Position) -> String {
    match position.elevation().round() as i32 {
        0 => "ear level".into(),
        degrees => format!("{}° {}", degrees.abs(), if degrees > 0 { "up" } else { "down" }),
    }
}

pub fn distance(position: Position) -> String {
    format!("{:.*} m", if position.distance() < 1.0 { 2 } else { 1 }, position.distance())
}

pub fn place(position: Position) -> String {
    [azimuth, elevation, distance].map(|part| part(position)).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_said_as_a_listener_would() {
        let said = |azimuth, elevation, distance| place(Position::new(azimuth, elevation, distance).unwrap());
        assert_eq!(said(-0.2, 0.0, 1.5), "ahead, ear level, 1.5 m");
        assert_eq!(said(-50.0, 30.0, 0.25), "50° right, 30° up, 0.25 m");
        assert_eq!(said(180.0, -10.0, 8.0), "behind, 10° down, 8.0 m");
    }
}
