//! Continuing, redoing, accompanying and arranging a MIDI file.

use cavatina_song::{Instrument, Note, PitchClass, Tick, Track};

use super::*;

/// "Frère Jacques" in D, played loosely at 96 ticks a quarter, with a last note below every piano.
fn tune() -> Song {
    let pitches = [
        62, 64, 66, 62, 62, 64, 66, 62, 66, 67, 69, 69, 66, 67, 69, 69, 69, 67, 66, 62, 69, 67, 66, 62, 62,
        57, 62, 62,
    ];
    let note = |(beat, pitch): (Tick, u8)| Note {
        start: 96 * beat + beat % 3,
        length: 85,
        pitch,
        velocity: 70 + beat as u8,
    };
    let mut track =
        Track { name: "Voice".into(), instrument: Instrument::Program(53), events: Default::default() };
    track.events.notes = (0..).zip(pitches).chain([(28, 2)]).map(note).collect();
    Song { ticks_per_quarter: 96, tracks: vec![track], ..Song::default() }
}

fn with_tune() -> Desk {
    let desk = Desk::new();
    fs::write(desk.path("tune.mid"), midi::write(&tune())).unwrap();
    desk
}

#[test]
fn a_given_melody_stays_as_written_and_gets_chords_that_hold_most_of_it() {
    for song in with_tune().songs(4, "--harmonize tune.mid") {
        let melody = &song.tracks[0];
        assert_eq!(
            (melody.name.as_str(), melody.instrument, &melody.events),
            ("Melody", Instrument::Program(53), &tune().tracks[0].events)
        );
        assert_eq!(song.key.unwrap().to_string(), "D major");
        assert!(song.bars(song.length).all(|(bar, _)| !song.tracks[2].events.during(&bar).notes.is_empty()));
        let in_chord =
            |note: &&Note| song.chord_at(note.start).unwrap().contains(PitchClass::new(note.pitch.into()));
        assert!(melody.events.notes.iter().filter(in_chord).count() >= 20, "{:?}", song.chords);
    }
}

#[test]
fn a_continuation_keeps_the_prompt_and_its_key_and_adds_the_bars_asked_for() {
    let song = with_tune().songs(1, "--continue tune.mid --bars 16").remove(0);

    assert_eq!(
        (song.length, song.tracks[0].events.during(&(0..8 * 384))),
        (24 * 384, tune().tracks[0].events.clone())
    );
    let added: Vec<Note> =
        song.tracks.iter().flat_map(|track| track.events.during(&(8 * 384..Tick::MAX)).notes).collect();
    let in_key = added.iter().filter(|note| {
        "D".parse::<cavatina_song::Key>().unwrap().contains(PitchClass::new(note.pitch.into()))
    });
    assert!(added.len() > 100 && 10 * in_key.count() > 9 * added.len());
}

#[test]
fn a_redo_of_one_part_gives_takes_that_differ_there_and_nowhere_else() {
    let desk = Desk::new();
    desk.run("compose --out song.mid --seed 100 --form A8B8o2 --ensemble band");
    let old = desk.song("song.mid");

    let takes = desk.songs(2, "--redo song.mid --range 9-12 --part MELODY");

    let melody = |song: &Song, bars: std::ops::Range<Tick>| {
        song.tracks[0].events.during(&(bars.start * 1920..bars.end * 1920))
    };
    for take in &takes {
        assert_eq!(
            (&take.tracks[1..], &take.chords, take.length),
            (&old.tracks[1..], &old.chords, old.length)
        );
        assert_eq!((melody(take, 0..8), melody(take, 12..18)), (melody(&old, 0..8), melody(&old, 12..18)));
        assert!(melody(take, 8..12).notes.len() > 5 && melody(take, 8..12) != melody(&old, 8..12));
    }
    assert_ne!(melody(&takes[0], 8..12), melody(&takes[1], 8..12));
}

#[test]
fn one_named_part_joins_a_file_and_its_own_tracks_do_not_change() {
    for song in with_tune().songs(3, "--redo tune.mid --part bass") {
        let playing = song.tracks.iter().filter(|track| !track.events.notes.is_empty());
        let names: Vec<&str> = playing.map(|track| track.name.as_str()).collect();
        assert_eq!((names, &song.tracks[0].events), (vec!["Melody", "Bass"], &tune().tracks[0].events));
    }
}

#[test]
fn a_band_joins_a_song_and_leaves_it_again() {
    let desk = Desk::new();
    desk.run("compose --out trio.mid --seed 1 --bars 12");

    desk.run("compose --arrange trio.mid --ensemble band --out band.mid");
    desk.run("compose --arrange band.mid --ensemble trio --out again.mid");

    assert_eq!((desk.song("band.mid").tracks.len(), desk.song("again.mid")), (5, desk.song("trio.mid")));
}

#[test]
fn impossible_rework_is_named_and_writes_nothing() {
    let desk = with_tune();
    fs::write(desk.path("notes.txt"), "C D E").unwrap();
    for (options, cause) in [
        (
            "--redo tune.mid --range 7-9 --out a.mid",
            "tune.mid: the song has 8 bars, so bars 7-9 reach outside it",
        ),
        ("--redo tune.mid --range 7-9 --out takes --count 2", "reach outside"),
        ("--redo tune.mid --range 0-2 --out a.mid", "the first bar of the song is 1"),
        ("--redo tune.mid --range 4-2 --out a.mid", "not a range of bars"),
        ("--redo tune.mid --part tuba --out a.mid", "melody, bridge, piano, bass, drums"),
        ("--redo tune.mid --continue tune.mid --out a.mid", "cannot be used with"),
        ("--continue tune.mid --key C --out a.mid", "cannot be used with"),
        ("--continue tune.mid --bars 1999 --out a.mid", "not 2007"),
        ("--continue tune.mid --out tune.mid", "it is the input"),
        ("--harmonize notes.txt --out a.mid", "notes.txt: this is not a MIDI file"),
    ] {
        desk.refuses(&format!("compose {options}"), cause);
    }
}

#[test]
fn every_real_midi_file_can_be_continued_with_all_its_notes_kept() {
    let Some(folder) = cavatina_test_data::find("symbolic/interchange/real") else { return };
    let desk = Desk::new();
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        fs::copy(&file, desk.path("in.mid")).unwrap();
        let (code, _, errors) = desk.attempt("compose --continue in.mid --bars 2 --seed 0 --out out.mid");
        if errors.contains("no pitched notes") || errors.contains("has no notes") {
            continue;
        }
        assert_eq!(code, Some(0), "{}: {errors}", file.display());
        let starts = |song: Song| {
            song.tracks
                .into_iter()
                .flat_map(|track| track.events.notes)
                .map(|note| (note.start, note.pitch, note.velocity))
        };
        let [old, new] = ["in.mid", "out.mid"]
            .map(|name| starts(desk.song(name)).collect::<std::collections::HashSet<_>>());
        assert!(old.is_subset(&new) && new.len() > old.len(), "{}", file.display());
    }
}

#[test]
fn the_tune_is_the_right_hand_even_in_thirds_and_a_files_own_kit_is_its_drums() {
    let (desk, mut song) = (Desk::new(), tune());
    let line = song.tracks.remove(0);
    let moved = |name: &str, instrument, intervals: &[i8]| {
        let notes = line.events.notes[..28].iter();
        let notes = notes.flat_map(|note| {
            intervals.iter().map(|&up| Note { pitch: note.pitch.saturating_add_signed(up), ..*note })
        });
        Track {
            name: name.into(),
            instrument,
            events: cavatina_song::Events { notes: notes.collect(), controls: Vec::new() },
        }
    };
    song.tracks = vec![
        moved("Left", Instrument::PIANO, &[-24]),
        moved("Right", Instrument::PIANO, &[8, 12]),
        moved("Kit", Instrument::Drums, &[-26]),
    ];
    fs::write(desk.path("hands.mid"), midi::write(&song)).unwrap();

    desk.run("compose --harmonize hands.mid --out tune.mid");
    let said = desk.run("compose --arrange hands.mid --ensemble band --out band.mid");

    assert_eq!(desk.song("tune.mid").tracks[0].events, song.tracks[1].events);
    assert_eq!(
        desk.song("band.mid").tracks.iter().filter(|track| track.instrument == Instrument::Drums).count(),
        1
    );
    assert!(said.contains("the track \"Right\" is taken for the piano"), "{said}");
}

#[test]
fn a_key_that_is_held_through_a_redo_is_not_struck_again() {
    let (desk, mut song) = (Desk::new(), tune());
    let held = [38, 45, 50, 54, 57, 62].map(|pitch| Note { start: 0, length: 7 * 384, pitch, velocity: 70 });
    song.tracks.push(Track::new(cavatina_song::Part::Piano, Instrument::PIANO));
    song.tracks[1].events.notes = held.into();
    fs::write(desk.path("held.mid"), midi::write(&song)).unwrap();

    let piano =
        desk.songs(1, "--redo held.mid --range 4-6 --part piano").remove(0).tracks.remove(2).events.notes;

    assert!(piano[..6] == held && piano.len() > 6);
}

#[test]
fn chords_for_a_redo_start_at_its_first_bar_unless_the_song_was_made_on_them() {
    let desk = Desk::new();
    desk.run("compose --out song.mid --seed 0 --form A8 --chords C,G,Am,F");

    let [same, other] = ["C,G,Am,F", "Dm,E"]
        .map(|chords| desk.songs(1, &format!("--redo song.mid --range 4-5 --chords {chords}")).remove(0));

    assert_eq!(same.chords, desk.song("song.mid").chords);
    assert_eq!(cavatina_song::Progression::text_of(&other), "C | G | Am | Dm | E | G | Am | F |");
}
