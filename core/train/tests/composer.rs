#![cfg(feature = "composer")]

use std::{fs, path::Path};

use cavatina_compose::tokens::{Kind, Score};
use cavatina_formats::midi;
use cavatina_models::composer::Size;
use cavatina_song::{Note, Song, TempoChange};
use cavatina_train::{
    composer::{Given, Losses, Recipe, Trainer, decoded_losses, losses_of},
    pop909::{Pop909, Split},
};

const BEATS: u32 = 32;
const SCALE: [u8; 8] = [62, 64, 66, 67, 69, 71, 73, 74];

/// A song in POP909's layout: a D major scale, whose beats lie between the file's own.
fn write_song(folder: &Path, number: u32) {
    let tick = |beat: u32| 211 + 590 * beat;
    let mut song = Song { tempos: vec![TempoChange::from_bpm(0, 120.0)], ..Song::trio() };
    for (part, track) in (0..).zip(&mut song.tracks) {
        track.name = track.name.to_uppercase();
        let note = |beat| Note {
            start: tick(beat),
            pitch: SCALE[beat as usize % 8] - 12 * part,
            length: 295,
            velocity: 80,
        };
        track.events.notes = (0..BEATS).map(note).collect();
    }
    let seconds = |beat| song.tempo_map().seconds(tick(beat));
    let beats: String =
        (0..BEATS).map(|beat| format!("{} 0.0 {}.0\n", seconds(beat), u8::from(beat % 4 == 0))).collect();
    let folder = folder.join(format!("{number:03}"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(format!("{number:03}.mid")), midi::write(&song)).unwrap();
    fs::write(folder.join("beat_midi.txt"), beats).unwrap();
    fs::write(folder.join("chord_midi.txt"), format!("0\t{0}\tN\n{0}\t99\tD:maj/5\n", seconds(0))).unwrap();
}

fn songs() -> Vec<Score> {
    let folder = tempfile::tempdir().unwrap();
    [1, 2, 3, 7, 13].into_iter().for_each(|number| write_song(folder.path(), number));
    Pop909::open(folder.path()).load(Split::Training).unwrap()
}

fn trainer() -> Trainer {
    let size = Size { layers: 2, width: 32, heads: 2, window: 32 };
    Trainer::new(Recipe { size, batch: 16, learning_rate: 0.01, weight_decay: 0.1, dropout: 0.1, seed: 5 })
}

#[test]
fn notes_follow_the_annotated_beats_and_are_written_in_c() {
    let songs = songs();

    assert_eq!((songs.len(), songs[0].bars.len()), (2, 8));
    let bar = &songs[0].bars[1];
    let melody = bar.notes.iter().filter(|note| note.kind() == Kind::Melody);
    let melody: Vec<_> = melody.map(|note| (note.onset(), note.pitch(), note.length())).collect();
    assert_eq!(melody, [(0, 67, 12), (24, 69, 12), (48, 71, 12), (72, 72, 12)]);
    let chord = bar.chords[0].chord().unwrap();
    assert_eq!((bar.plan.transposition, chord.root.semitones(), chord.bass.semitones()), (Some(2), 0, 7));
}

#[test]
fn a_bad_line_is_named_with_its_file() {
    let folder = tempfile::tempdir().unwrap();
    write_song(folder.path(), 1);
    fs::write(folder.path().join("001/chord_midi.txt"), "0 1 N\n\n1 2 H:maj\n").unwrap();

    let error = Pop909::open(folder.path()).load(Split::Training).unwrap_err().to_string();

    assert!(error.contains("chord_midi.txt: line 3"), "{error}");
}

#[test]
fn training_learns_a_song_and_its_weights_decode_to_the_same_loss() {
    let (songs, mut trainer) = (songs(), trainer());
    let before = trainer.validate(&songs).per_event();

    for _ in 0..120 {
        trainer.advance(&songs, 120);
    }

    let [one_pass, decoded] =
        [losses_of, decoded_losses].map(|losses| losses(&trainer.weights(), &songs, Given::Plan));
    let [one_pass, decoded] =
        [one_pass, decoded].map(|losses| losses.into_iter().sum::<Losses>().per_event());
    assert!(one_pass < before / 5.0, "from {before} to {one_pass}");
    assert!((one_pass - decoded).abs() < 1e-3, "{one_pass} against {decoded}");
}

#[test]
fn a_resumed_run_goes_on_exactly_as_it_would_have() {
    let (songs, mut whole) = (songs(), trainer());
    for _ in 0..3 {
        whole.advance(&songs, 8);
    }
    let checkpoint = whole.checkpoint();
    let mut resumed = Trainer::resume(&checkpoint).unwrap();

    for _ in 3..8 {
        assert_eq!(resumed.advance(&songs, 8), whole.advance(&songs, 8));
    }

    assert_eq!(resumed.weights(), whole.weights());
    assert!(Trainer::resume(&checkpoint[..checkpoint.len() / 2]).is_err());
}

#[test]
fn the_gpus_way_of_training_follows_the_cpus() {
    let songs = songs();
    let [mut on_cpu, mut batched] =
        [(); 2].map(|()| Trainer::new(Recipe { dropout: 0.0, ..trainer().recipe }));
    batched.move_to(burn::tensor::Device::flex());

    for _ in 0..8 {
        let [expected, got] = [&mut on_cpu, &mut batched].map(|trainer| trainer.advance(&songs, 8));
        assert!(
            got.events == expected.events && (got.per_event() - expected.per_event()).abs() < 1e-2,
            "{got:?}"
        );
    }
}
