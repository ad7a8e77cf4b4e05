//! The rules and the token format, under a predictor that knows no music.

use cavatina_compose::{
    Outline, Predictor, Writer, passage,
    tokens::{Event, Field, Kind, Score, vocabulary},
};
use cavatina_models::composer::Id;
use cavatina_song::{Brief, Key, Song};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

struct Noise {
    random: Pcg64Mcg,
    /// Added to the score for ending a block.
    haste: f32,
}

impl Predictor for Noise {
    fn restart(&mut self) {}

    fn step(&mut self, ids: &[Id]) {
        let step = vocabulary().step;
        assert!(ids.len() == step.slots && ids.iter().all(|&id| usize::from(id) < step.rows));
    }

    async fn scores(&mut self, field: Field, _: &[Id]) -> Vec<f32> {
        let mut scores: Vec<f32> =
            (0..field.classes()).map(|_| self.random.random_range(-3.0..3.0)).collect();
        match field {
            Field::Kind => scores[Kind::End as usize] += self.haste,
            // Early onsets leave room for more notes.
            Field::Onset => {
                scores.iter_mut().zip(0u8..).for_each(|(score, onset)| *score -= f32::from(onset) / 2.0)
            }
            _ => {}
        }
        scores
    }
}

fn write(brief: &Brief, haste: f32) -> (Song, Score) {
    let Outline { mut song, plans } = Outline::new(brief).unwrap();
    let mut writer = Writer::new(plans, brief.seed, brief.adventurousness);
    let mut noise = Noise { random: Pcg64Mcg::seed_from_u64(brief.seed), haste };
    while let Some(bar) = pollster::block_on(writer.write_bar(&mut noise)) {
        song.append(passage(&writer.cursor, bar, song.ticks_per_quarter));
    }
    (song, writer.cursor.score().clone())
}

#[test]
fn any_predictor_writes_a_playable_trio_of_the_asked_length_that_ends_on_its_tonic() {
    for (seed, key) in (0..).zip(Key::all()) {
        let bars = [1, 2, 5, 13, 24][seed as usize % 5];
        let (song, _) = write(
            &Brief { seed, bars, key: Some(key), ..Brief::default() },
            [-30.0, 0.0, 30.0][seed as usize % 3],
        );

        assert_eq!(song.length, bars * 4 * u32::from(song.ticks_per_quarter));
        assert!(bars == 1 || song.chords.last().unwrap().chord.unwrap().root == key.tonic);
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
    let (_, score) = write(&Brief { bars: 40, ..Brief::default() }, -2.0);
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
fn naming_the_key_and_the_tempo_that_a_seed_chose_writes_the_same_song() {
    let brief = Brief { seed: 11, bars: 20, ..Brief::default() };
    let (song, _) = write(&brief, 0.0);

    let named = Brief { key: song.key, tempo: Some(song.tempos[0].bpm().round()), ..brief };

    assert_eq!(write(&named, 0.0).0, song);
}
