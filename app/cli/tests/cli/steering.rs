//! Each control moves the music the way that it says.

use cavatina_compose::{harmony::Sounding, theory};
use cavatina_song::{Meter, Mode, Note, Rule, Tick};

use super::*;

fn songs(options: &str) -> Vec<Song> {
    Desk::new().songs(8, &format!("--form A8B8 {options}"))
}

fn part(songs: &[Song], track: usize) -> impl Iterator<Item = Note> + '_ {
    songs.iter().flat_map(move |song| song.tracks[track].events.notes.iter().copied())
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn a_mode_makes_its_own_tonic_chord_sound_more_than_the_relative_one() {
    for (name, mode, relative) in [("major", Mode::Major, Mode::Minor), ("minor", Mode::Minor, Mode::Major)] {
        let lead =
            mean(songs(&format!("--mode {name}")).iter().map(|song| {
                let key = song.key.unwrap();
                assert_eq!(key.mode, mode);
                let bars = song
                    .bars(song.length)
                    .map(|(bar, _)| Sounding::of(song.tracks[2].events.notes.iter().copied(), &bar).triad());
                let other = cavatina_song::Key::from_sharps(key.sharps(), relative).tonic_chord();
                mean(bars.map(|triad| {
                    f64::from(triad == Some(key.tonic_chord())) - f64::from(triad == Some(other))
                }))
            }));
        assert!(lead > 0.05, "{name}: {lead}");
    }
}

#[test]
fn a_length_in_seconds_is_met_to_half_a_bar_at_any_tempo() {
    for (tempo, seconds) in [(40, 50.0), (97, 31.0), (240, 20.0)] {
        let song = Desk::new().songs(1, &format!("--tempo {tempo} --seconds {seconds}")).remove(0);
        assert!((song.seconds() - seconds).abs() <= 120.0 / f64::from(tempo), "{}", song.seconds());
    }
}

#[test]
fn each_meter_puts_the_low_notes_on_its_own_strong_beats() {
    // By eighths: 3/4 has beats on 0, 2 and 4, and 6/8 on 0 and 3.
    for (name, meter, strong, weak) in
        [("3/4", Meter { beats: 3, unit: 4 }, 2, 3), ("6/8", Meter { beats: 6, unit: 8 }, 3, 2)]
    {
        let songs = songs(&format!("--meter {name}"));
        let on = |eighth: Tick, below: u8| {
            part(&songs, 2).filter(|note| note.start % 1440 == 240 * eighth && note.pitch < below).count()
        };

        assert!(songs.iter().all(|song| song.meter_at(0) == meter && song.length == 16 * 1440));
        assert!(on(strong, 128) > on(weak, 128), "{name}: {} against {}", on(strong, 128), on(weak, 128));
        assert!(on(0, 48) > 2 * on(weak, 48).max(on(4, 48)), "{name}");
    }
}

#[test]
fn density_gives_the_melody_and_the_piano_more_notes() {
    let settings = ["0", "0.5", "1"].map(|density| songs(&format!("--density {density}")));

    for (track, growth) in [(0, 1.1), (2, 1.3)] {
        let counts = settings.each_ref().map(|songs| part(songs, track).count() as f64);
        assert!(counts.is_sorted_by(|fewer, more| fewer * growth < *more), "{counts:?}");
    }
}

#[test]
fn each_part_keeps_to_its_range_and_fills_it() {
    let songs = songs("--melody-range A2-C4 --bridge-range C6-C7 --piano-range C3-C5");

    for (track, lowest, highest) in [(0, 45, 60), (1, 84, 96), (2, 48, 72)] {
        let pitches = || part(&songs, track).map(|note| note.pitch);
        let (low, high) = (pitches().min().unwrap(), pitches().max().unwrap());
        assert!(
            (lowest..lowest + 6).contains(&low) && (highest - 3..=highest).contains(&high),
            "{low} to {high}"
        );
    }
}

#[test]
fn moods_differ_in_mode_pace_and_touch() {
    let [calm, happy, sad, energetic] = ["calm", "happy", "sad", "energetic"]
        .map(|mood| Desk::new().songs(16, &format!("--form A8B8 --mood {mood}")));
    let pace = |songs: &[Song]| part(songs, 2).count() as f64 / songs.iter().map(Song::seconds).sum::<f64>();
    let touch = |songs: &[Song]| mean(part(songs, 2).map(|note| note.velocity.into()));

    for (songs, mode) in [(&calm, Mode::Major), (&happy, Mode::Major), (&sad, Mode::Minor)] {
        assert!(songs.iter().all(|song| song.key.unwrap().mode == mode));
    }
    for (quieter, livelier) in [(&calm, &happy), (&sad, &happy), (&happy, &energetic)] {
        assert!(pace(quieter) * 1.1 < pace(livelier), "{} and {}", pace(quieter), pace(livelier));
        assert!(touch(quieter) + 4.0 < touch(livelier), "{} and {}", touch(quieter), touch(livelier));
    }
}

#[test]
fn weighting_a_rule_makes_either_guide_break_it_less() {
    for guide in ["mc", "dqn"] {
        let [ignored, minded] = [0, 4].map(|weight| {
            let songs =
                Desk::new().songs(12, &format!("--form X8X8X8 --guide {guide} --rules repeats={weight}"));
            let melody: Vec<Note> = part(&songs, 0).collect();
            (0..melody.len())
                .filter(|&note| theory::broken_by(&melody, note).any(|rule| rule == Rule::Repeats))
                .count()
        });
        assert!(2 * minded < ignored, "{guide}: {minded} against {ignored}");
    }
}
