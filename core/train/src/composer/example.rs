//! A song as the network's inputs and targets.

use std::ops::Range;

use cavatina_compose::tokens::{BarPlan, Field, Score, Texture, vocabulary};
use cavatina_models::composer::Id;

/// Which of a song's conditions the network is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// Only the lengths of the bars, as an n-gram model has no use for more.
    Nothing,
    /// What composing gives: mode, register, tempo and form.
    Plan,
}

impl Given {
    pub fn apply(self, score: &Score) -> Score {
        with_plans(score, |plan| match self {
            Self::Nothing => BarPlan { steps: plan.steps, ..BarPlan::open(plan.meter) },
            Self::Plan => BarPlan { texture: Texture::default(), ..plan },
        })
    }
}

pub fn with_plans(score: &Score, change: impl Fn(BarPlan) -> BarPlan) -> Score {
    let mut score = score.clone();
    score.bars.iter_mut().for_each(|bar| bar.plan = change(bar.plan));
    score
}

/// Consecutive steps of one piece, or of several laid end to end.
#[derive(Clone, Default)]
pub struct Example {
    pub steps: usize,
    pub ids: Vec<Id>,
    pub fields: [Targets; Field::ALL.len()],
}

/// One field, with a row for every step.
#[derive(Clone, Default)]
pub struct Targets {
    pub given: Vec<Id>,
    /// `None` where the step's event lacks the field.
    pub classes: Vec<Option<usize>>,
}

impl Example {
    pub fn new(score: &Score) -> Self {
        let (mut example, shapes) = (Self::default(), vocabulary().fields);
        score.walk(|cursor, event| {
            example.ids.extend(cursor.step_input());
            example.steps += 1;
            for field in [Field::Kind].into_iter().chain(cursor.fields(event.kind())) {
                let targets = &mut example.fields[field as usize];
                targets.given.extend(cursor.field_input(event, field));
                targets.classes.push(Some(event[field]));
            }
            for (targets, shape) in example.fields.iter_mut().zip(&shapes) {
                targets.given.resize(example.steps * shape.given.slots, 0);
                targets.classes.resize(example.steps, None);
            }
        });
        example
    }

    /// Steps past the end of `other` are filled in, with nothing to predict.
    pub fn append(&mut self, other: &Self, steps: Range<usize>) {
        fn copy<T: Clone + Default>(to: &mut Vec<T>, from: &[T], row_count: usize, rows: &Range<usize>) {
            let slots = from.len() / row_count;
            let length = to.len() + rows.len() * slots;
            to.extend_from_slice(&from[rows.start * slots..rows.end.min(row_count) * slots]);
            to.resize(length, T::default());
        }
        copy(&mut self.ids, &other.ids, other.steps, &steps);
        for (mine, theirs) in self.fields.iter_mut().zip(&other.fields) {
            copy(&mut mine.given, &theirs.given, other.steps, &steps);
            copy(&mut mine.classes, &theirs.classes, other.steps, &steps);
        }
        self.steps += steps.len();
    }

    pub fn events(&self) -> usize {
        self.fields[Field::Kind as usize].classes.iter().flatten().count()
    }
}
