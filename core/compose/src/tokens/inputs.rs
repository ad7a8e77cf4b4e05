//! What the network sees at a cursor: one set of table rows for the step, and one for each field.

use cavatina_models::composer::{FieldShape, Id, Lookup, Vocabulary};
use cavatina_song::{Meter, Quality};

use super::{
    BarPlan, Cursor, Event, Field, Gap, Kind, MAX_BAR_STEPS, STEPS_PER_QUARTER, Steps,
    recall::{self, Source},
};

/// Lays slots end to end in one table. Each has a row for "open", then one for each value.
#[derive(Default)]
struct Slots {
    ids: Vec<Id>,
    rows: usize,
}

impl Slots {
    /// Values past the last count as the last.
    fn add(&mut self, values: usize, value: impl Into<Option<usize>>) {
        self.ids.push((self.rows + value.into().map_or(0, |value| 1 + value.min(values - 1))) as Id);
        self.rows += 1 + values;
    }

    fn add_binned<T: PartialOrd>(&mut self, edges: &[T], value: Option<T>) {
        self.add(edges.len() + 1, value.map(|value| edges.partition_point(|edge| *edge <= value)));
    }

    fn add_field(&mut self, field: Field, event: impl Into<Option<Event>>) {
        self.add(field.classes(), event.into().and_then(|event| event.get(field)));
    }

    fn add_onset(&mut self, event: impl Into<Option<Event>>) {
        let (onset, quarter) =
            (event.into().and_then(|event| event.get(Field::Onset)), STEPS_PER_QUARTER as usize);
        self.add(MAX_BAR_STEPS as usize / quarter, onset.map(|onset| onset / quarter));
        self.add(quarter, onset.map(|onset| onset % quarter));
    }

    fn add_span(&mut self, steps: Option<Steps>) {
        self.add_binned(&[1, 4, 7, 10, 13, 19, 25, 37, 49, 73, 97, 193], steps);
    }

    /// The root with the kind of third, which is most of what a chord says.
    fn add_triad(&mut self, event: Option<Event>) {
        use Quality::*;
        let triad = event.and_then(Event::chord).map(|chord| {
            let third = match chord.quality {
                Major | Dominant7 | Major7 | Major6 | Augmented => 0,
                Sus2 | Sus4 | Dominant7Sus4 => 1,
                _ => 2,
            };
            12 * third + usize::from(chord.root.semitones())
        });
        self.add(36, triad);
    }

    fn add_chord(&mut self, event: Option<Event>) {
        let chord = event.and_then(Event::chord);
        self.add_triad(event);
        self.add(Quality::ALL.len(), chord.map(|chord| chord.quality as usize));
        self.add(12, chord.map(|chord| chord.bass.semitones().into()));
    }

    fn add_plan(&mut self, plan: &BarPlan) {
        let BarPlan { meter, phrase, texture, .. } = *plan;
        self.add(16, usize::from(meter.beats));
        self.add_binned(&[4, 8, 16], Some(meter.unit));
        self.add(17, (2 * plan.steps / STEPS_PER_QUARTER) as usize);
        self.add(12, plan.style.map(usize::from));
        self.add(8, plan.mood.map(usize::from));
        self.add(2, plan.mode.map(|mode| mode as usize));
        self.add(6, plan.gap.map(Gap::class));
        self.add(1, plan.is_sketched.then_some(0));
        self.add_binned(&[-3, 0, 3], plan.transposition);
        self.add_binned(&[62.0, 70.0, 80.0, 92.0, 108.0, 126.0, 150.0], plan.tempo);
        self.add(6, phrase.map(|phrase| phrase.role as usize));
        self.add(6, phrase.and_then(|phrase| phrase.next_role).map(|role| role as usize));
        self.add(17, phrase.map(|phrase| phrase.bar));
        self.add(9, phrase.map(|phrase| phrase.bars - 1 - phrase.bar));
        self.add_binned(&[1, 2, 3, 4, 8, 16], plan.bars_after);
        self.add_binned(&[56, 68, 76, 84, 92, 100], texture.mean_velocity);
        for track in 0..Kind::TRIO.len() {
            let density = texture.density.map(|density| density[track]);
            self.add_binned(&[0.1, 1.5, 3.0, 4.5, 6.0, 8.0, 11.0, 15.0, 20.0], density);
        }
    }

    fn lookup(&self) -> Lookup {
        Lookup { slots: self.ids.len(), rows: self.rows }
    }
}

impl Cursor {
    /// The input of the step that predicts the next event.
    pub fn step_input(&self) -> Vec<Id> {
        self.step_slots().ids
    }

    /// What the head of `field` is given. Only the fields of `draft` that come before it are read.
    pub fn field_input(&self, draft: Event, field: Field) -> Vec<Id> {
        self.field_slots(draft, field).ids
    }

    fn step_slots(&self) -> Slots {
        let mut slots = Slots::default();
        let latest = self.latest.map(|(event, ..)| event);
        for field in [Field::Kind, Field::Pitch, Field::Length, Field::Velocity, Field::Microtone] {
            slots.add_field(field, latest);
        }
        slots.add_onset(latest);
        slots.add(12, latest.and_then(|event| event.get(Field::Pitch)).map(|pitch| pitch % 12));

        let (block, plan) = (self.block(), self.plan());
        let onset = self.written().last().map_or(0, |event| event.onset());
        let chord = if block.is_chords {
            self.previous(Kind::Chord, 0).unzip().0
        } else {
            self.chord_at(block.bar, onset)
        };
        slots.add(2, usize::from(block.is_chords));
        slots.add_chord(chord);
        slots.add_triad(self.next_chord(block.bar, onset).unzip().0);
        slots.add_plan(plan);
        slots.add(
            24,
            plan.texture.melody_notes.map(|notes| notes.saturating_sub(self.melody_notes_in_phrase)),
        );

        let echo = self.recalled(Source::Echo, Event::default(), Field::Kind);
        slots.add_field(Field::Kind, echo);
        slots.add_field(Field::Pitch, echo);
        slots.add_onset(echo);
        for source in Source::ALL {
            slots.add(6, self.latest.and_then(|(_, likeness)| likeness[source as usize]));
        }

        let goal = self.source(Source::AfterGap);
        slots.add_triad(goal.and_then(|bar| bar.chords.first().copied()));
        let sung = goal.and_then(|bar| bar.of_kind(Kind::Melody).next());
        slots.add(30, sung.map(|note| usize::from(note.pitch().saturating_sub(58))));
        slots.add_span(sung.map(Event::onset));
        slots
    }

    fn field_slots(&self, draft: Event, field: Field) -> Slots {
        let mut slots = Slots::default();
        for source in Source::ALL {
            slots.add_field(field, self.recalled(source, draft, field));
        }
        if field == Field::Kind {
            return slots;
        }
        slots.add_field(Field::Kind, draft);
        if field == Field::Onset {
            slots.add_field(
                field,
                self.written().last().copied().filter(|event| event.kind() == draft.kind()),
            );
            return slots;
        }
        let (bar, onset) = (self.block().bar, draft.onset());
        let (previous, since_previous) = self.previous(draft.kind(), onset).unzip();
        let (next_chord, until_next_chord) = self.next_chord(bar, onset).unzip();
        slots.add_onset(draft);
        slots.add_span(since_previous);
        slots.add_field(field, previous);
        match field {
            Field::Pitch => {
                for source in [Source::Previous, Source::TwoBack] {
                    let model = self.model(source);
                    slots.add_field(
                        field,
                        model.and_then(|model| recall::moved_alike(model, self.written(), draft)),
                    );
                }
                slots.add_chord(self.chord_at(bar, onset));
                slots.add_triad(next_chord);
                slots.add_span(until_next_chord);
                let range = draft.kind().track().and_then(|track| self.plan().texture.range[track]);
                for end in 0..2 {
                    slots.add(22, range.map(|range| usize::from(range[end].saturating_sub(24)) / 4));
                }
            }
            Field::Length => {
                slots.add_field(Field::Pitch, draft);
                slots.add_span(until_next_chord);
            }
            Field::Velocity | Field::Microtone => {
                slots.add_field(Field::Pitch, draft);
                slots.add_field(Field::Length, draft);
            }
            Field::Inversion => slots.add_field(Field::Chord, draft),
            _ => {}
        }
        slots
    }
}

/// The shapes of the tables and heads that this format needs.
pub fn vocabulary() -> Vocabulary {
    let cursor = Cursor::new([BarPlan::open(Meter::FOUR_FOUR)]);
    let shape = |field: Field| FieldShape {
        name: field.name(),
        given: cursor.field_slots(Event::default(), field).lookup(),
        hidden: match field {
            Field::Pitch => 384,
            Field::Onset | Field::Length => 160,
            Field::Velocity | Field::Chord => 96,
            Field::Kind => 64,
            Field::Microtone | Field::Inversion => 32,
        },
        classes: field.classes(),
    };
    Vocabulary { step: cursor.step_slots().lookup(), fields: Field::ALL.map(shape).into() }
}
