//! The baseline: an interpolated Kneser-Ney n-gram model of the composer's own tokens.
//!
//! Each field has a model of its own. Its context is the fields of the event chosen so far and then the events
//! before it, with the most telling first, since the last is the first to be given up.

use std::{
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use cavatina_compose::tokens::{Event, Field, Kind, Score};
use rayon::prelude::*;

use super::Losses;

const LONGEST_CONTEXT: usize = 12;
const DISCOUNTS: [f64; 6] = [0.5, 0.7, 0.8, 0.9, 0.95, 0.99];

/// Hashes of the empty context and of each longer one.
type Contexts = [u64; LONGEST_CONTEXT + 1];

pub struct Ngram {
    fields: Vec<FieldModel>,
}

struct FieldModel {
    field: Field,
    order: usize,
    discount: f64,
    /// By context and class: occurrences at the highest order, and distinct longer contexts below it.
    counts: HashMap<(u64, usize), u32>,
    /// By context: the sum of its counts, and how many classes have one.
    totals: HashMap<u64, (u32, u32)>,
}

impl Ngram {
    /// Each field takes the order and the discount that do best on `validation`.
    pub fn fit(training: &[Score], validation: &[Score], on_field_done: impl Fn() + Sync) -> Self {
        let fit = |field: Field| {
            let [training, validation] = [training, validation]
                .map(|songs| songs.iter().flat_map(|song| observations(song, field)).collect::<Vec<_>>());
            let tuned = |order: usize| {
                let mut model = FieldModel::count(field, order, &training);
                let losses = DISCOUNTS.map(|discount| (model.loss(&validation, discount), discount));
                let (loss, discount) = losses
                    .into_iter()
                    .fold(losses[0], |best, next| if next.0 < best.0 { next } else { best });
                model.discount = discount;
                (loss, model)
            };
            let best =
                [3, 4, 6, 9, LONGEST_CONTEXT].into_iter().map(tuned).min_by(|a, b| a.0.total_cmp(&b.0));
            on_field_done();
            best.expect("several orders are tried").1
        };
        Self { fields: Field::ALL.into_par_iter().map(fit).collect() }
    }

    pub fn losses(&self, song: &Score) -> Losses {
        let loss = |model: &FieldModel| model.loss(&observations(song, model.field), model.discount);
        Losses {
            by_field: std::array::from_fn(|field| loss(&self.fields[field])),
            events: song.events().count(),
        }
    }
}

impl FieldModel {
    fn count(field: Field, order: usize, observations: &[(Contexts, usize)]) -> Self {
        let mut model = Self { field, order, discount: 0.0, counts: HashMap::new(), totals: HashMap::new() };
        for (contexts, class) in observations {
            for &context in contexts[..=order].iter().rev() {
                let count = model.counts.entry((context, *class)).or_default();
                let (total, classes) = model.totals.entry(context).or_default();
                *count += 1;
                *total += 1;
                if *count > 1 {
                    break;
                }
                *classes += 1;
            }
        }
        model
    }

    fn probability(&self, contexts: &Contexts, class: usize, discount: f64) -> f64 {
        let seen =
            contexts[..=self.order].iter().map_while(|context| Some((*context, self.totals.get(context)?)));
        seen.fold(1.0 / self.field.classes() as f64, |shorter, (context, &(total, classes))| {
            let count = self.counts.get(&(context, class)).map_or(0.0, |&count| f64::from(count) - discount);
            (count + discount * f64::from(classes) * shorter) / f64::from(total)
        })
    }

    fn loss(&self, observations: &[(Contexts, usize)], discount: f64) -> f64 {
        observations.iter().map(|(contexts, class)| -self.probability(contexts, *class, discount).ln()).sum()
    }
}

fn observations(song: &Score, field: Field) -> Vec<(Contexts, usize)> {
    let mut history: [Vec<Event>; Kind::ALL.len()] = Default::default();
    let mut all = Vec::new();
    let mut observations = Vec::new();
    song.walk(|cursor, event| {
        if field == Field::Kind || cursor.fields(event.kind()).any(|predicted| predicted == field) {
            let earlier = if field == Field::Kind { &all } else { &history[event[Field::Kind]] };
            let back =
                |steps: usize, field: Field| earlier.iter().nth_back(steps).map(|event: &Event| event[field]);
            let (kind, onset) = (Some(event[Field::Kind]), Some(event[Field::Onset]));
            let (block, is_first) =
                (cursor.block(), cursor.written().last().is_none_or(|last| last.kind() != event.kind()));
            let chord = cursor.chord_at(block.bar, event.onset()).map(|chord| chord[Field::Chord]);
            let gap = cursor.previous(event.kind(), event.onset()).map(|(_, gap)| gap as usize);
            let nearest = match field {
                Field::Kind => vec![
                    Some(block.is_chords.into()),
                    back(0, field),
                    back(0, Field::Onset),
                    back(1, field),
                    back(1, Field::Onset),
                ],
                Field::Onset => vec![kind, Some(is_first.into()), back(0, field)],
                Field::Pitch => vec![kind, back(0, field), gap.map(|gap| gap.min(1)), chord],
                Field::Chord => vec![back(0, field), onset],
                Field::Inversion => vec![Some(event[Field::Chord]), back(0, Field::Chord), back(0, field)],
                _ => vec![kind, back(0, field), gap, onset],
            };
            let mut features = nearest.into_iter().chain((1..).map(|steps| back(steps, field)));
            let mut contexts = [0; LONGEST_CONTEXT + 1];
            for length in 1..=LONGEST_CONTEXT {
                contexts[length] = BuildHasherDefault::<DefaultHasher>::new()
                    .hash_one((contexts[length - 1], features.next()));
            }
            observations.push((contexts, event[field]));
        }
        history[event[Field::Kind]].push(event);
        all.push(event);
    });
    observations
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_sum_to_one_in_seen_and_unseen_contexts() {
        let contexts = |last: u64| {
            std::array::from_fn(|length| if length < 2 { length as u64 } else { 100 * last + length as u64 })
        };
        let model = FieldModel::count(
            Field::Kind,
            3,
            &[(contexts(1), 0), (contexts(1), 0), (contexts(1), 4), (contexts(2), 5)],
        );

        for last in [1, 2, 3] {
            let total: f64 =
                (0..Field::Kind.classes()).map(|class| model.probability(&contexts(last), class, 0.7)).sum();
            assert!((total - 1.0).abs() < 1e-12);
        }
        assert!(model.probability(&contexts(1), 0, 0.7) > model.probability(&contexts(2), 0, 0.7));
    }
}
