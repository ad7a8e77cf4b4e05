use cavatina_song::{Note, PitchClass};

use super::*;

fn notes(song: &Song) -> impl Iterator<Item = &Note> {
    song.tracks.iter().flat_map(|track| &track.events.notes)
}

/// The share of notes outside the scale of the key signature, over several songs.
fn foreign_share(desk: &Desk, options: &str) -> f64 {
    desk.run(&format!("compose --out songs --count 12 --seed 0 --bars 32 {options}"));
    let songs: Vec<Song> = (0..12).map(|seed| desk.song(&format!("songs/cavatina-{seed}.mid"))).collect();
    let foreign = |song: &Song| {
        let tonic = i32::from(song.key.unwrap().relative_major().semitones());
        let degree = move |note: &Note| PitchClass::new(i32::from(note.pitch) - tonic).semitones();
        notes(song).filter(|note| [1, 3, 6, 8, 10].contains(&degree(note))).count()
    };
    songs.iter().map(foreign).sum::<usize>() as f64 / songs.iter().flat_map(notes).count() as f64
}

#[test]
fn a_song_has_three_named_parts_with_pedal_at_the_asked_length_key_and_tempo() {
    let desk = Desk::new();

    let said = desk.run("compose --out Song.MID --seed 3 --bars 24 --key f#m --tempo 96");

    let song = desk.song("Song.MID");
    assert_eq!(said, "Song.MID: seed 3, F# minor, 96 bpm, 1:00\n");
    assert_eq!(
        song.tracks.iter().map(|track| track.name.as_str()).collect::<Vec<_>>(),
        ["Melody", "Bridge", "Piano"]
    );
    assert!(song.tracks.iter().all(|track| !track.events.notes.is_empty()));
    assert!(song.tracks[2].events.controls.iter().any(|control| control.pedal_down() == Some(true)));
    assert_eq!((song.seconds().round(), song.key.unwrap().sharps()), (60.0, 3));
}

#[test]
fn a_seed_gives_the_same_song_alone_and_in_a_batch_and_no_seed_gives_a_new_one() {
    let desk = Desk::new();
    desk.run("compose --out batch --count 2 --seed 8 --bars 8");
    desk.run("compose --out nine.mid --seed 9 --bars 8");
    let fresh = [(); 3].map(|()| desk.run("compose --out fresh.mid --bars 1"));

    assert_eq!(desk.bytes("nine.mid"), desk.bytes("batch/cavatina-9.mid"));
    assert_ne!(desk.song("nine.mid").tracks, desk.song("batch/cavatina-8.mid").tracks);
    assert!(fresh[0] != fresh[1] || fresh[1] != fresh[2]);
}

#[test]
fn songs_keep_to_their_key_and_leave_it_more_when_adventurous() {
    let desk = Desk::new();

    let [careful, usual, bold] = ["--adventurousness 0", "--key Eb", "--adventurousness 1"]
        .map(|options| foreign_share(&desk, options));

    assert!(usual < 0.04 && bold > 2.0 * careful, "{careful}, {usual}, {bold}");
}

#[test]
fn impossible_requests_are_named_and_write_nothing() {
    let desk = Desk::new();
    fs::write(desk.path("kept.mid"), "mine").unwrap();
    for (options, cause) in [
        ("--out kept.mid --bars 0", "1 to 2000 bars"),
        ("--out kept.mid --tempo -5", "30 to 300"),
        ("--out kept.mid --tempo NaN", "30 to 300"),
        ("--out kept.mid --key H", "'H'"),
        ("--out kept.mid --adventurousness 2", "from 0 to 1"),
        ("--out kept.mid --weights kept.mid", "kept.mid: this is not a Cavatina weights file"),
        ("--out song.mp3", "song.mp3: the name must end in .mid or .wav"),
        ("--out song.mid --count 2", "names a folder"),
        ("--out songs --count 2 --seed 18446744073709551615", "largest seed"),
        ("--out nowhere/song.mid --bars 1", "cannot write nowhere/song.mid"),
    ] {
        desk.refuses(&format!("compose {options}"), cause);
    }
}
