use std::collections::HashMap;

use cavatina_formats::midi::{self, Error, Imported, Notice};
use cavatina_song::{Control, Events, Instrument, Note, Song, TempoChange, Track};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

fn file(track: &[u8]) -> Vec<u8> {
    [b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk", &(track.len() as u32).to_be_bytes()[..], track].concat()
}

fn note(start: u32, pitch: u8, length: u32, velocity: u8) -> Note {
    Note { start, pitch, length, velocity }
}

fn song_of(tracks: Vec<Track>) -> Song {
    let ends = tracks.iter().flat_map(|track| &track.events.notes).map(|note| note.end());
    Song {
        length: ends.max().unwrap_or(0),
        tempos: vec![TempoChange::from_bpm(0, 90.0)],
        tracks,
        ..Song::default()
    }
}

fn count(song: &Song, wanted: impl Fn(&Track) -> bool) -> usize {
    song.tracks.iter().filter(|track| wanted(track)).map(|track| track.events.notes.len()).sum()
}

#[test]
fn a_velocity_above_127_is_clamped_and_later_events_stay_in_step() {
    let bytes = file(&[0, 0x90, 60, 200, 48, 60, 0, 0, 62, 80, 48, 62, 0, 0, 0xFF, 0x2F, 0]);

    let Imported { song, notices } = midi::read(&bytes).unwrap();

    assert_eq!(song.tracks[0].events.notes, [note(0, 60, 48, 127), note(48, 62, 48, 80)]);
    assert_eq!(notices, [Notice::ValuesClamped(1)]);
}

#[test]
fn overlapping_notes_of_one_pitch_keep_both_starts_and_both_ends() {
    let notes = vec![note(0, 60, 300, 90), note(100, 60, 400, 70)];
    let events = Events { notes: notes.clone(), controls: Vec::new() };
    let song = song_of(vec![Track { name: "Piano".into(), instrument: Instrument::PIANO, events }]);

    assert_eq!(midi::read(&midi::write(&song)).unwrap().song.tracks[0].events.notes, notes);
}

#[test]
fn files_that_are_not_midi_are_told_apart() {
    assert_eq!(midi::read(b""), Err(Error::Empty));
    assert_eq!(midi::read(b"<!doctype html>"), Err(Error::NotMidi));
    assert_eq!(midi::read(&vec![0; midi::MOST_BYTES + 1]), Err(Error::TooLarge));
}

#[test]
fn published_files_have_the_notes_and_the_length_that_another_reader_finds() {
    let Some(folder) = cavatina_test_data::find("symbolic/interchange") else { return };
    let mut checked = 0;
    for row in csv::Reader::from_path(folder.join("midi_expected.csv")).unwrap().deserialize() {
        let row: HashMap<String, String> = row.unwrap();
        let (name, imported) = (&row["file"], midi::read(&std::fs::read(folder.join(&row["file"])).unwrap()));
        let Ok(notes) = row["notes"].parse::<usize>() else { continue };
        let song = imported.unwrap_or_else(|error| panic!("{name}: {error}")).song;
        assert_eq!(count(&song, |_| true), notes, "{name}");
        if let Ok(seconds) = row["seconds"].parse::<f64>() {
            assert!((song.seconds() - seconds).abs() < 0.011, "{name}: {} s", song.seconds());
        }
        assert_eq!(
            count(&midi::read(&midi::write(&song)).unwrap().song, |_| true),
            notes,
            "{name}, written again"
        );
        checked += 1;
    }
    assert!(checked >= 80);
}

fn any_track() -> impl Strategy<Value = Track> {
    (0u8..=128, vec((0u32..500, 0u8..128, 1u8..128, any::<bool>()), 1..20)).prop_map(|(program, steps)| {
        let (mut events, mut tick) = (Events::default(), 0);
        for (rest, pitch, velocity, pedal) in steps {
            events.controls.push(Control::pedal(tick + rest, pedal));
            events.notes.push(note(tick + rest, pitch, 1 + rest % 97, velocity));
            tick += rest + 1 + rest % 97;
        }
        let instrument = if program == 128 { Instrument::Drums } else { Instrument::Program(program) };
        Track { name: format!("Flûte {program}"), instrument, events }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn parts_come_back_as_they_were_written(tracks in vec(any_track(), 1..40)) {
        let song = song_of(tracks);
        let imported = midi::read(&midi::write(&song)).unwrap();
        prop_assert_eq!(imported.notices, []);
        prop_assert_eq!((imported.song.tracks, imported.song.tempos), (song.tracks, song.tempos));
    }

    #[test]
    fn whatever_is_read_from_a_damaged_track_can_be_written_and_read_again(track in vec(any::<u8>(), 0..200)) {
        if let Ok(Imported { song, .. }) = midi::read(&file(&[&[0, 0x90], &track[..]].concat())) {
            prop_assert_eq!(count(&midi::read(&midi::write(&song)).unwrap().song, |_| true), count(&song, |_| true));
        }
    }
}
