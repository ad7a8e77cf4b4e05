//! A song as the network's inputs and targets.

use std::ops::Range;

use cavatina_compose::tokens::{BarPlan, Field, Score, Texture};
use cavatina_models::composer::Id;
use rand::Rng;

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

/// Leaves conditions open at random, so that a user may too, and varies what would identify the song.
pub fn varied(score: &Score, random: &mut impl Rng) -> Score {
    let [chords, style, mode, register, tempo, length, form, echo, density, range, velocity, syllables] =
        [0.93, 0.9, 0.9, 0.9, 0.9, 0.9, 0.9, 0.85, 0.3, 0.2, 0.3, 0.2].map(|share| random.random_bool(share));
    let (faster, louder): (f32, i8) = (random.random_range(0.92..1.08), 4 * random.random_range(-2..=2));
    let louder = |velocity: u8| velocity.saturating_add_signed(louder);
    let mut score = with_plans(score, |plan| BarPlan {
        has_chords: chords,
        style: plan.style.filter(|_| style),
        mode: plan.mode.filter(|_| mode),
        transposition: plan.transposition.filter(|_| register),
        tempo: plan.tempo.filter(|_| tempo).map(|tempo| tempo * faster),
        bars_after: plan.bars_after.filter(|_| length),
        phrase: plan.phrase.filter(|_| form),
        echo: plan.echo.filter(|_| form && echo),
        texture: Texture {
            density: plan.texture.density.filter(|_| density),
            range: plan.texture.range.map(|ends| ends.filter(|_| range)),
            mean_velocity: plan.texture.mean_velocity.filter(|_| velocity).map(louder),
            melody_notes: plan.texture.melody_notes.filter(|_| form && syllables),
        },
        ..plan
    });
    for note in score.bars.iter_mut().flat_map(|bar| &mut bar.notes).filter(|event| event.kind().is_note()) {
        *note = note.with_velocity(louder(note.velocity()));
    }
    if random.random_bool(0.5) {
        let mut start = score.bars.len();
        while let Some(earlier) = start.checked_sub(random.random_range(14..30)) {
            start = earlier;
            score.open_gap(start..start + [1, 2, 2, 3, 4, 4, 6, 8][random.random_range(0..8)]);
        }
    }
    score
}

fn with_plans(score: &Score, change: impl Fn(BarPlan) -> BarPlan) -> Score {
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

/// One field, for the steps whose event has it.
#[derive(Clone, Default)]
pub struct Targets {
    pub steps: Vec<usize>,
    pub given: Vec<Id>,
    pub classes: Vec<usize>,
}

impl Example {
    pub fn new(score: &Score) -> Self {
        let mut example = Self::default();
        score.walk(|cursor, event| {
            example.ids.extend(cursor.step_input());
            for field in [Field::Kind].into_iter().chain(cursor.fields(event.kind())) {
                let targets = &mut example.fields[field as usize];
                targets.steps.push(example.steps);
                targets.given.extend(cursor.field_input(event, field));
                targets.classes.push(event[field]);
            }
            example.steps += 1;
        });
        example
    }

    pub fn append(&mut self, other: &Self, steps: Range<usize>) {
        self.ids.extend_from_slice(rows(&other.ids, other.steps, &steps));
        for (mine, theirs) in self.fields.iter_mut().zip(&other.fields) {
            let index = |step: usize| theirs.steps.partition_point(|&earlier| earlier < step);
            let taken = index(steps.start)..index(steps.end);
            mine.steps.extend(theirs.steps[taken.clone()].iter().map(|step| step - steps.start + self.steps));
            mine.given.extend_from_slice(rows(&theirs.given, theirs.steps.len(), &taken));
            mine.classes.extend_from_slice(&theirs.classes[taken]);
        }
        self.steps += steps.len();
    }
}

fn rows<'a>(ids: &'a [Id], row_count: usize, rows: &Range<usize>) -> &'a [Id] {
    let slots = ids.len() / row_count.max(1);
    &ids[rows.start * slots..rows.end * slots]
}
