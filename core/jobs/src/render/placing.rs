//! Places the parts of a song that came from a file.

use cavatina_song::{Control, ControlKind, Position, Project, Song, Track};

const CENTRE: u8 = 64;
/// Where a part that is panned hard to one side stands.
const WIDEST_DEGREES: f32 = 90.0;

/// Parts stand where the file pans them. If it pans none, they are spread around the listener.
pub fn project_of_import(song: Song) -> Project {
    let pans: Vec<u8> = song.tracks.iter().map(opening_pan).collect();
    let mut project = Project::new(song);
    if pans.iter().any(|&pan| pan != CENTRE) {
        for (source, pan) in project.scene.sources.iter_mut().zip(pans) {
            let azimuth = WIDEST_DEGREES * (f32::from(CENTRE) - f32::from(pan.max(1))) / 63.0;
            source.position =
                Position::new(azimuth, 0.0, Position::FRONT.distance()).unwrap_or(Position::FRONT);
        }
    }
    project
}

/// The pan at the part's first note.
fn opening_pan(track: &Track) -> u8 {
    let first_note = track.events.notes.first().map_or(0, |note| note.start);
    let pans = track.events.controls.iter().take_while(|control| control.tick <= first_note);
    pans.fold(CENTRE, |pan, control| match control.kind {
        ControlKind::Controller { number: Control::PAN, value } => value,
        _ => pan,
    })
}
