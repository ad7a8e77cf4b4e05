use cavatina_song::{Instrument, Note, PitchClass, Progression, Theme};

use super::*;

fn notes(song: &Song) -> impl Iterator<Item = &Note> {
    song.tracks.iter().flat_map(|track| &track.events.notes)
}

/// The share of notes outside the scale of the key signature, over several songs.
fn foreign_share(desk: &Desk, options: &str) -> f64 {
    let songs = desk.songs(12, &format!("--bars 32 {options}"));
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
    assert_eq!(said, format!("Song.MID: seed 3, F# minor, 96 bpm, 1:00, {}\n", song.form()));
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
        ("--out kept.mid --seconds 0", "1 to 3600 seconds"),
        ("--out kept.mid --chords C,Hm", "\"Hm\" is not a chord"),
        ("--out kept.mid --form A8B0", "phrase B0"),
        ("--out kept.mid --form A8B8 --bars 12", "the form has 16 bars"),
        ("--out kept.mid --key C --mode minor", "the key is C major"),
        ("--out kept.mid --meter 5/4", "4/4, 3/4, 6/8"),
        ("--out kept.mid --mood grumpy", "calm, happy, sad, energetic"),
        ("--out kept.mid --melody-range C4-E4", "at least an octave"),
        ("--out kept.mid --rules leaps=2", "the rules are repeats, octave"),
        ("--out kept.mid --rules range=9", "from 0 to 4"),
        ("--out kept.mid --range 1-2", "--redo"),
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

#[test]
fn a_default_song_lasts_two_to_four_minutes_and_its_chorus_returns_with_more_energy() {
    let songs = Desk::new().songs(10, "");

    let mut velocities = [0.0; 3];
    for song in &songs {
        let themes: Vec<Theme> = song.sections.iter().map(|section| section.theme).collect();
        assert!((120.0..=240.0).contains(&song.seconds()), "{}", song.seconds());
        assert_eq!(
            (themes[0], themes[1], themes[themes.len() - 1]),
            (Theme::INTRO, Theme::VERSE, Theme::OUTRO)
        );
        let choruses = themes.chunk_by(|a, b| a == b).filter(|run| run[0] == Theme::CHORUS).count();
        assert!(choruses >= 2, "{}", song.form());
        let chorus = |theme: &Theme| *theme == Theme::CHORUS;
        for (total, section) in velocities.iter_mut().zip([
            Some(1),
            themes.iter().position(chorus),
            themes.iter().rposition(chorus),
        ]) {
            let ticks = song.sections[section.unwrap()].tick..song.sections[section.unwrap() + 1].tick;
            let notes = song.tracks[2].events.during(&ticks).notes;
            *total += notes.iter().map(|note| f64::from(note.velocity)).sum::<f64>() / notes.len() as f64;
        }
    }
    let [verse, first_chorus, last_chorus] = velocities.map(|total| total / songs.len() as f64);
    assert!(verse + 8.0 < first_chorus && first_chorus < last_chorus, "{velocities:?}");
}

#[test]
fn a_typed_form_and_typed_chords_are_played_as_typed_in_the_key_that_they_imply() {
    let song = Desk::new().songs(1, "--form i2A4B4A4o1 --chords F#m,D,A/C#,E7").remove(0);

    assert_eq!(
        (song.form().to_string(), song.key.unwrap().to_string()),
        ("i2 A4 B4 A4 o1".into(), "F# minor".into())
    );
    assert_eq!(Progression::text_of(&song), "F#m | D | A/C# | E7 | ".repeat(4).trim_end_matches(" E7 | "));
}

#[test]
fn the_band_follows_the_chords_and_the_form() {
    for song in Desk::new().songs(4, "--ensemble band --form i4A8B8A8B8o2") {
        let names: Vec<&str> = song.tracks.iter().map(|track| track.name.as_str()).collect();
        assert_eq!((&names[3..], song.tracks[4].instrument), (&["Bass", "Drums"][..], Instrument::Drums));
        let [bass, drums] = [3, 4].map(|track| &song.tracks[track].events);
        let bar = |number: u32| (number - 1) * 1920..number * 1920;
        let has = |number: u32, keys: &[u8]| {
            drums.during(&bar(number)).notes.iter().any(|note| keys.contains(&note.pitch))
        };

        for change in song.chords.iter().filter(|change| change.tick >= bar(5).start) {
            let note = bass.notes.iter().find(|note| note.start == change.tick).unwrap();
            assert_eq!(PitchClass::new(note.pitch.into()), change.chord.unwrap().bass);
        }
        let toms: Vec<u32> = (1..=38).filter(|&number| has(number, &[43, 45, 48])).collect();
        assert_eq!(toms, [4, 12, 20, 28, 36, 37]);
        assert!(!has(2, &[36, 42]) && has(6, &[37]) && has(13, &[49]) && has(14, &[38]) && has(38, &[49]));
    }
}

#[test]
fn the_other_ensembles_change_the_instruments_and_not_the_notes() {
    let desk = Desk::new();

    let [trio, piano, strings] = ["trio", "piano", "strings"]
        .map(|name| desk.songs(1, &format!("--bars 8 --ensemble {name}")).remove(0));

    assert!(piano.tracks.iter().all(|track| track.instrument == Instrument::PIANO));
    assert!(
        strings.tracks.len() == 4
            && strings.tracks.iter().all(|track| matches!(track.instrument, Instrument::Program(40..=51)))
    );
    assert!((0..3).all(|part| {
        [&piano, &strings].iter().all(|song| song.tracks[part].events == trio.tracks[part].events)
    }));
}
