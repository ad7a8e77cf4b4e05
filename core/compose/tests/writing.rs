//! The rules and the token format, under a predictor that knows no music.

use cavatina_compose::{
    Composition, Knowledge, Predictor,
    songbook::{Copies, Songbook, Wish},
    tokens::{Event, Field, Gap, Kind, Score, vocabulary},
};
use cavatina_models::composer::Id;
use cavatina_song::{BarRange, Brief, Ensemble, Key, Length, Part, Song, Task, Theme, VariantArray};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

struct Noise {
    random: Pcg64Mcg,
    /// Added to the score for ending a block.
    haste: f32,
    branches: usize,
}

impl Predictor for Noise {
    fn restart(&mut self) {}

    fn branch(&mut self, count: usize) {
        self.branches = count;
    }

    fn step(&mut self, ids: &[Id]) {
        let step = vocabulary().step;
        assert_eq!(ids.len(), step.slots * self.branches.max(1));
        assert!(ids.iter().all(|&id| usize::from(id) < step.rows));
    }

    async fn scores(&mut self, field: Field, _: &[Id]) -> Vec<f32> {
        let classes = (0..field.classes()).cycle().take(field.classes() * self.branches.max(1));
        let leaning = |class: usize| match field {
            Field::Kind if class == Kind::End as usize => self.haste,
            Field::Kind if class == Kind::Melody as usize => 5.0,
            // Early onsets leave room for more notes.
            Field::Onset => class as f32 / -2.0,
            Field::Length => class as f32 / -4.0,
            _ => 0.0,
        };
        classes.map(|class| leaning(class) + self.random.random_range(-3.0..3.0)).collect()
    }
}

fn songbook() -> Songbook {
    Songbook::from_bytes(include_bytes!("../../../public/models/pop.cvs")).unwrap()
}

fn work(brief: &Brief, task: Task, songbook: &Songbook, haste: f32) -> (Song, Score) {
    let mut noise = Noise { random: Pcg64Mcg::seed_from_u64(brief.seed), haste, branches: 0 };
    let mut composition =
        Composition::start(brief, task, Knowledge { songbook, dqn: None }, &mut noise).unwrap();
    let mut streamed = composition.song.clone();
    while let Some(passage) = pollster::block_on(composition.next_bar()) {
        streamed.append(passage);
    }
    assert_eq!(streamed, composition.song);
    (streamed, composition.score().clone())
}

fn write(brief: &Brief, haste: f32) -> (Song, Score) {
    work(brief, Task::New, &songbook(), haste)
}

fn of_bars(seed: u64, bars: u32) -> Brief {
    Brief { seed, length: Some(Length::Bars(bars)), ..Brief::default() }
}

#[test]
fn any_predictor_writes_a_playable_trio_of_the_asked_length_that_ends_on_its_tonic() {
    for (seed, key) in (0..).zip(Key::all()) {
        let bars = [1, 2, 5, 13, 24][seed as usize % 5];
        let meter = Brief::METERS[seed as usize / 8];
        let (song, _) = write(
            &Brief { key: Some(key), meter, ..of_bars(seed, bars) },
            [-30.0, 0.0, 30.0][seed as usize % 3],
        );

        assert_eq!(song.length, bars * meter.bar_ticks(song.ticks_per_quarter));
        assert!(bars == 1 || song.chords.last().unwrap().chord.unwrap().root == key.tonic);
        let last_barline = song.length - meter.bar_ticks(song.ticks_per_quarter);
        assert!(
            bars < 3 || [5, 7, 10].contains(&song.chord_at(last_barline - 1).unwrap().root.above(key.tonic)),
            "seed {seed}"
        );
        for track in &song.tracks {
            let notes = &track.events.notes;
            assert!(
                !notes.is_empty() && notes.is_sorted_by_key(|note| note.start),
                "{} of seed {seed}",
                track.name
            );
            assert!(track.events.controls.is_sorted_by_key(|control| control.tick));
            for (index, note) in notes.iter().enumerate() {
                assert!(
                    note.length > 0
                        && note.end() <= song.length
                        && note.velocity > 0
                        && (21..=108).contains(&note.pitch)
                );
                let mut overlapping = notes[index + 1..].iter().filter(|later| later.start < note.end());
                assert!(
                    overlapping.all(|later| later.pitch != note.pitch && track.name != "Melody"),
                    "{note:?} of seed {seed}"
                );
            }
        }
    }
}

#[test]
fn no_head_is_shown_the_field_that_it_predicts_or_a_later_one() {
    let (_, score) = write(&of_bars(0, 40), -2.0);
    assert!(score.bars.iter().any(|bar| bar.plan.echo.is_some()));

    score.walk(|cursor, event| {
        let mut known = Event::default();
        for field in [Field::Kind].into_iter().chain(cursor.fields(event.kind())) {
            assert_eq!(
                cursor.field_input(event, field),
                cursor.field_input(known, field),
                "{field:?} of {event:?}"
            );
            known[field] = event[field];
        }
    });
}

#[test]
fn naming_the_key_the_tempo_and_the_form_that_a_seed_chose_writes_the_same_song() {
    let brief = of_bars(11, 20);
    let (song, _) = write(&brief, 0.0);

    let named =
        Brief { form: Some(song.form()), key: song.key, tempo: Some(song.tempos[0].bpm().round()), ..brief };

    assert_eq!(write(&named, 0.0).0, song);
}

#[test]
fn a_form_has_exactly_the_bars_asked_for_and_its_last_sung_phrase_is_a_chorus() {
    let (songbook, mut random) = (songbook(), Pcg64Mcg::seed_from_u64(0));
    for bars in (1..200).chain([2000]) {
        let wish = Wish { bars: bars..=bars, unit: 1 + bars % 8, longest_intro: bars % 3 * 2 };

        let form = songbook.forms.draw(&wish, &mut random);

        assert!(form.bars() == bars && form.0.iter().all(|&(_, bars)| bars > 0), "{form} for {bars}");
        let last_sung = form.0.iter().rfind(|(theme, _)| theme.role().has_melody()).unwrap();
        assert!(bars < 12 || last_sung.0 == Theme::CHORUS, "{form}");
    }
}

#[test]
fn changing_a_hidden_note_changes_nothing_that_its_own_prediction_sees() {
    let (_, score) = write(&of_bars(3, 40), -2.0);
    let inputs_up_to_the_gap = |mut score: Score| {
        score.open_gap(20..24);
        let (mut inputs, mut has_reached) = (Vec::new(), false);
        score.walk(|cursor, event| {
            if !has_reached {
                inputs.extend(
                    [cursor.step_input(), cursor.field_input(Event::default(), Field::Kind)].concat(),
                );
            }
            has_reached |= matches!(cursor.plan().gap, Some(Gap::Inside { .. })) && event.kind().is_note();
        });
        inputs
    };
    let changed = |bars: std::ops::Range<usize>| {
        let mut score = score.clone();
        let notes =
            score.bars[bars].iter_mut().flat_map(|bar| &mut bar.notes).filter(|event| event.kind().is_note());
        notes.for_each(|note| note[Field::Pitch] ^= 1);
        inputs_up_to_the_gap(score)
    };

    assert!(changed(20..24) == inputs_up_to_the_gap(score.clone()));
    assert!(changed(24..25) != inputs_up_to_the_gap(score.clone()), "the bar after the gap is seen");
}

#[test]
fn a_melody_that_a_training_song_has_is_written_again() {
    let brief = Brief { form: "A8".parse().ok(), key: Some(Key::C_MAJOR), ..Brief::default() };
    let (first, score) = write(&brief, -2.0);
    let knowing = Songbook { copies: Copies::learn(std::slice::from_ref(&score)), ..songbook() };
    let melody = |song: &Song, later: u32, higher: u8| -> Vec<(u32, u8)> {
        song.tracks[0]
            .events
            .notes
            .iter()
            .map(|note| (note.start / 20 + later, note.pitch + higher))
            .collect()
    };
    assert!(
        knowing.copies.ends_in(&melody(&first, 36, 2), 0),
        "a copy is found in another key and off the barline"
    );

    let (second, _) = work(&brief, Task::New, &knowing, -2.0);

    assert_eq!(melody(&second, 0, 0)[..8], melody(&first, 0, 0)[..8], "it starts on the same melody");
    assert!(!knowing.copies.ends_in(&melody(&second, 0, 0), 0));
}

#[test]
fn a_redo_changes_only_its_own_bars_and_parts_and_any_result_can_be_continued() {
    for seed in 0..30 {
        let (meter, part) = (Brief::METERS[seed as usize % 3], Part::VARIANTS[seed as usize % 5]);
        let (song, _) = write(&Brief { meter, ensemble: Some(Ensemble::Band), ..of_bars(seed, 14) }, 0.0);
        let bars = BarRange { first: 1 + seed as u32 % 7, last: 8 + seed as u32 % 7 };
        let bar = meter.bar_ticks(song.ticks_per_quarter);
        let (ticks, again) =
            ((bars.first - 1) * bar..bars.last * bar, Brief { seed: seed + 100, ..Brief::default() });

        let (redone, _) = work(
            &again,
            Task::Redo { song: song.clone(), bars: Some(bars), parts: vec![part] },
            &songbook(),
            0.0,
        );

        assert_eq!(
            (redone.length, &redone.chords, &redone.sections),
            (song.length, &song.chords, &song.sections)
        );
        for (track, (old, new)) in song.tracks.iter().zip(&redone.tracks).enumerate() {
            assert_eq!(old.events == new.events, track != part as usize, "{} of seed {seed}", old.name);
            for kept in [0..ticks.start, ticks.end..song.length] {
                assert_eq!(old.events.during(&kept).notes, new.events.during(&kept).notes);
            }
        }
        let task = Task::Continue { song: redone.clone(), parts: Vec::new() };
        let (longer, _) = work(&of_bars(seed, 3), task, &songbook(), 0.0);
        assert_eq!(longer.length, song.length + 3 * bar);
        for (old, new) in redone.tracks.iter().zip(&longer.tracks) {
            assert_eq!(new.events.during(&(0..song.length)).notes, old.events.notes);
        }
    }
}
