//! Which track plays which part, and on what instrument.

use cavatina_song::{Control, ControlKind, Ensemble, Instrument, Part, Song, Tick, Track};

/// At equal volumes the one line of the melody is the softest part.
const VOLUMES: [u8; 5] = [127, 96, 100, 96, 108];

/// An empty track for `part`, on its usual instrument.
pub fn empty_track(part: Part) -> Track {
    let ensemble = if Part::TRIO.contains(&part) { Ensemble::Trio } else { Ensemble::Band };
    let mut track = Track::new(part, instruments(ensemble)[part as usize]);
    let kind = ControlKind::Controller { number: Control::VOLUME, value: VOLUMES[part as usize] };
    track.events.controls.push(Control { tick: 0, kind });
    track
}

/// It is added if the song has none.
pub fn track_for(song: &mut Song, part: Part) -> &mut Track {
    let track = song.track_of(part).unwrap_or_else(|| {
        song.tracks.push(empty_track(part));
        song.tracks.len() - 1
    });
    &mut song.tracks[track]
}

/// For each part that the ensemble has, in the order of [`Part`].
pub fn instruments(ensemble: Ensemble) -> Vec<Instrument> {
    use Instrument::{Drums, Program};
    match ensemble {
        Ensemble::Trio => Song::trio().tracks.iter().map(|track| track.instrument).collect(),
        Ensemble::Piano => vec![Instrument::PIANO; 3],
        // Clean guitar and fingered bass.
        Ensemble::Band => vec![Instrument::PIANO, Program(27), Instrument::PIANO, Program(33), Drums],
        // Violin, string section, harp and double bass.
        Ensemble::Strings => vec![Program(40), Program(48), Program(46), Program(43)],
    }
}

/// Puts melody, bridge and piano first, and says which tracks it took for which parts. A track that is named after a
/// part keeps it. One of the three that nobody plays gets an empty track.
pub fn cast(song: &mut Song) -> Vec<String> {
    let mut remarks = Vec::new();
    let is_free = |track: &Track| !track.events.notes.is_empty() && Part::named(&track.name).is_none();
    for part in [Part::Drums, Part::Melody, Part::Bass, Part::Piano] {
        let suits = |track: &Track| match (part, track.instrument) {
            (Part::Drums, instrument) => instrument == Instrument::Drums,
            (Part::Bass, instrument) => matches!(instrument, Instrument::Program(32..=39)),
            (_, instrument) => instrument != Instrument::Drums,
        };
        let free = (0..song.tracks.len())
            .filter(|&track| is_free(&song.tracks[track]) && suits(&song.tracks[track]));
        let best = match part {
            _ if song.track_of(part).is_some() => None,
            // A line under the tune is no melody, even if the tune comes with chords.
            Part::Melody => tune(song).filter(|&track| {
                free.clone().any(|free| free == track) && is_single_line(&song.tracks[track])
            }),
            _ => free.max_by_key(|&track| song.tracks[track].events.notes.len()),
        };
        remarks.extend(best.and_then(|track| assign(&mut song.tracks[track], part)));
    }
    let trio = Part::TRIO
        .map(|part| song.track_of(part).map_or_else(|| empty_track(part), |track| song.tracks.remove(track)));
    song.tracks.splice(0..0, trio);
    for (track, part) in song.tracks.iter_mut().zip(Part::TRIO) {
        track.name = part.to_string();
    }
    remarks
}

/// Returns a remark if the track had another name.
pub fn assign(track: &mut Track, part: Part) -> Option<String> {
    let name = std::mem::replace(&mut track.name, part.to_string());
    (Part::named(&name) != Some(part))
        .then(|| format!("the track \"{name}\" is taken for the {}", track.name.to_lowercase()))
}

/// The track that is named Melody, or else the one whose top line is highest for most of the song.
pub fn tune(song: &Song) -> Option<usize> {
    /// Semitones that a track gains by playing in every bar, and by playing one note at a time.
    const BONUSES: [f32; 2] = [24.0, 4.0];
    let bar = 4 * Tick::from(song.ticks_per_quarter);
    let merit = |track: &Track| {
        let notes = &track.events.notes;
        let tops = notes
            .chunk_by(|one, next| one.start == next.start)
            .filter_map(|chord| chord.iter().map(|note| note.pitch).max());
        let height = tops.clone().map(f32::from).sum::<f32>() / tops.count() as f32;
        let bars_played = notes.chunk_by(|one, next| one.start / bar == next.start / bar).count();
        let presence = bars_played as f32 / song.length.div_ceil(bar).max(1) as f32;
        (height + BONUSES[0] * presence + BONUSES[1] * f32::from(is_single_line(track))).round() as u32
    };
    let is_tuneful = |&track: &usize| {
        song.tracks[track].instrument != Instrument::Drums && !song.tracks[track].events.notes.is_empty()
    };
    let highest =
        || (0..song.tracks.len()).rev().filter(is_tuneful).max_by_key(|&track| merit(&song.tracks[track]));
    song.track_of(Part::Melody).filter(is_tuneful).or_else(highest)
}

fn is_single_line(track: &Track) -> bool {
    let notes = &track.events.notes;
    let overlaps = notes.windows(2).filter(|pair| pair[1].start - pair[0].start < pair[0].length / 2);
    5 * overlaps.count() < notes.len()
}
