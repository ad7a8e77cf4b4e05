//! Writes a script's open events, a bar at a time.
//!
//! A bar's melody is first drafted on branches of the network, where it can be compared with others and checked
//! for copying. The draft that is kept then counts as given.

use cavatina_models::kernels::softmax;
use cavatina_song::{Brief, Guide};
use rand::{Rng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;

use crate::{
    Knowledge,
    guide::Listener,
    harmony::Sounding,
    plan::Script,
    rules::Rules,
    sampling::{Predictor, choose},
    songbook::Copies,
    tokens::{Cursor, Event, Field, Gap, Kind, Steps},
};

/// The pitch trajectories of "MetaMGC", section 3.1.2, for each bar. They share one rhythm and run as one batch.
const ROLLOUTS: usize = 4;
/// Nats by which a unit of reward makes a rollout likelier to be kept. Always keeping the best, as the paper does,
/// makes melodies narrower than real ones.
const GREED: f32 = 1.5;
/// The paper's is 1. A line was drawn by its probabilities already, and counting them again in full dulls it.
const PROBABILITY_WEIGHT: f32 = 0.05;
const MELODY_ATTEMPTS: usize = 8;
const ACCOMPANIMENT_ATTEMPTS: usize = 5;
/// An accompaniment is kept at once when its chords lead all others by this much.
const CLEAR_LEAD: f32 = 0.02;
/// Given bars this far ahead of the first open one are not shown to the network.
const BARS_OF_CONTEXT: usize = 24;

/// One way in which the current block could go.
#[derive(Clone)]
struct Line<'a> {
    events: Vec<Event>,
    listener: Listener<'a>,
    reward: f32,
}

pub struct Writer<'a> {
    pub cursor: Cursor,
    script: Script,
    random: Pcg64Mcg,
    adventurousness: f32,
    rollouts: usize,
    listener: Listener<'a>,
    copies: &'a Copies,
    /// Each melody note so far, with its time in steps.
    melody: Vec<(Steps, u8)>,
    /// The bars that the network reads.
    shown: std::ops::Range<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(script: Script, brief: &Brief, knowledge: Knowledge<'a>, random: Pcg64Mcg) -> Self {
        let first = script.open.iter().position(|open| open.is_anything()).unwrap_or(0);
        let end = script.open.iter().rposition(|open| open.is_anything()).map_or(0, |last| last + 2);
        Self {
            cursor: Cursor::new(script.given.bars.iter().map(|bar| bar.plan)),
            script,
            random,
            adventurousness: brief.adventurousness,
            rollouts: if brief.guide == Guide::Mc { ROLLOUTS } else { 1 },
            listener: Listener::new(brief.rule_weights, knowledge.dqn.filter(|_| brief.guide == Guide::Dqn)),
            copies: &knowledge.songbook.copies,
            melody: Vec::new(),
            shown: first.saturating_sub(BARS_OF_CONTEXT)..end,
        }
    }

    /// Writes on until the notes of another bar are complete, and returns its place in the score; `None` at the end.
    pub async fn write_bar(&mut self, predictor: &mut impl Predictor) -> Option<usize> {
        while !self.cursor.is_finished() {
            let (block, plan) = (self.cursor.block(), *self.cursor.plan());
            if block.is_chords {
                self.repeat_chords();
            } else {
                self.settle_melody(predictor).await;
                self.settle_accompaniment(predictor).await;
            }
            let events = if self.shown.contains(&block.bar) {
                self.write(predictor, 1, Kind::End).await.remove(0).events
            } else {
                self.script.given.block(block).to_vec()
            };
            let is_heard = !block.is_chords && plan.gap != Some(Gap::Preview);
            for event in events {
                if is_heard && event.kind() == Kind::Melody {
                    self.melody.push((self.cursor.barline(block.bar) + event.onset(), plan.sounding(event)));
                    self.listener.hear(plan.sounding(event));
                }
                self.cursor.push(event);
            }
            self.cursor.push(Event::new(Kind::End, 0));
            if is_heard {
                return Some(block.bar);
            }
        }
        None
    }

    fn repeat_chords(&mut self) {
        let bar = self.cursor.block().bar;
        let open = &mut self.script.open[bar];
        if let Some(echo) = self.cursor.plan().echo.filter(|_| open.repeats && open.chords) {
            self.script.given.bars[bar].chords = self.cursor.score().bars[echo].chords.clone();
            open.chords = false;
        }
    }

    async fn settle_melody(&mut self, predictor: &mut impl Predictor) {
        let bar = self.cursor.block().bar;
        if !self.script.open[bar].parts[0] {
            return;
        }
        let echo = self.cursor.plan().echo.filter(|_| self.script.open[bar].repeats);
        let mut melody =
            echo.map(|echo| self.cursor.score().bars[echo].of_kind(Kind::Melody).collect::<Vec<_>>());
        let busy_until = Rules { cursor: &self.cursor, script: &self.script }.busy_until(Kind::Melody);
        let range = self.script.ranges[0];
        let fits = |note: &Event| {
            note.onset() >= busy_until && range.contains(self.cursor.plan().sounding(*note).into())
        };
        melody = melody.filter(|notes| notes.iter().all(fits));
        melody = melody.filter(|notes| !self.completes_a_copy(notes));
        // A bar that returns was searched when it first came.
        let rollouts = if self.cursor.plan().echo.is_some() { 1 } else { self.rollouts };
        for _ in 0..MELODY_ATTEMPTS {
            if melody.is_some() {
                break;
            }
            let mut lines = self.draft(predictor, rollouts, Kind::Melody).await;
            lines.retain(|line| !self.completes_a_copy(&line.events));
            let best = lines.iter().map(|line| line.reward).fold(f32::MIN, f32::max);
            let kept = lines.choose_weighted(&mut self.random, |line| (GREED * (line.reward - best)).exp());
            melody = kept.ok().map(|line| line.events.clone());
        }
        // If every attempt was a copy, the singer rests.
        self.script.given.bars[bar].notes.splice(0..0, melody.unwrap_or_default());
        self.script.open[bar].parts[0] = false;
    }

    fn completes_a_copy(&mut self, notes: &[Event]) -> bool {
        let (known, barline, plan) =
            (self.melody.len(), self.cursor.barline(self.cursor.block().bar), self.cursor.plan());
        self.melody.extend(notes.iter().map(|&note| (barline + note.onset(), plan.sounding(note))));
        let is_copy = self.copies.ends_in(&self.melody, barline);
        self.melody.truncate(known);
        is_copy
    }

    /// Drafts the rest of the bar until it spells its chords.
    async fn settle_accompaniment(&mut self, predictor: &mut impl Predictor) {
        let bar = self.cursor.block().bar;
        if !self.script.open[bar].is_checked {
            return;
        }
        let (mut best, mut best_lead) = (Vec::new(), f32::NEG_INFINITY);
        for _ in 0..ACCOMPANIMENT_ATTEMPTS {
            let events = self.draft(predictor, 1, Kind::End).await.remove(0).events;
            let lead = self.lead_of_chords(&events);
            if lead > best_lead {
                (best, best_lead) = (events, lead);
            }
            if lead > CLEAR_LEAD {
                break;
            }
        }
        self.script.given.bars[bar].notes = best;
        self.script.open[bar].parts = [false; 3];
    }

    /// The lead of the bar's chord that `events` spell worst.
    fn lead_of_chords(&self, events: &[Event]) -> f32 {
        let chords = &self.cursor.score().bars[self.cursor.block().bar].chords;
        let ends = chords.iter().skip(1).map(|next| next.onset()).chain([self.cursor.plan().steps]);
        let leads = chords.iter().zip(ends).filter_map(|(chord, end)| {
            let notes = events.iter().filter(|event| event.kind().is_note()).map(|event| event.note());
            Some(Sounding::of(notes, &(chord.onset()..end)).lead_of(chord.chord()?.triad()?))
        });
        leads.fold(1.0, f32::min)
    }

    async fn draft(&mut self, predictor: &mut impl Predictor, count: usize, last: Kind) -> Vec<Line<'a>> {
        predictor.branch(count);
        let lines = self.write(predictor, count, last).await;
        predictor.branch(0);
        lines
    }

    /// Writes the block up to the end of the kind `last`, `count` times. The lines differ only in their pitches.
    async fn write(&mut self, predictor: &mut impl Predictor, count: usize, last: Kind) -> Vec<Line<'a>> {
        let mut lines =
            vec![Line { events: Vec::new(), listener: self.listener.clone(), reward: 0.0 }; count];
        'events: loop {
            let inputs =
                lines.iter().flat_map(|line| self.cursor.supposing(&line.events, Cursor::step_input));
            predictor.step(&inputs.collect::<Vec<_>>());
            let mut drafts = vec![Event::default(); count];
            let has_choice = self.choose(predictor, &mut lines, &mut drafts, Field::Kind).await;
            let kind = drafts[0].kind();
            if !has_choice || kind == Kind::End || kind > last {
                return lines;
            }
            let given = self
                .cursor
                .supposing(&lines[0].events, |cursor| Rules { cursor, script: &self.script }.given());
            match given.filter(|given| given.kind() == kind) {
                Some(given) => drafts.fill(given),
                None => {
                    for field in self.cursor.fields(kind) {
                        // A part that holds down every key it may play has nothing to add, so its bar ends.
                        if !self.choose(predictor, &mut lines, &mut drafts, field).await {
                            break 'events lines;
                        }
                    }
                }
            }
            lines.iter_mut().zip(drafts).for_each(|(line, event)| line.events.push(event));
        }
    }

    /// Fills in `field` of each line's draft. Returns whether the rules allow any class.
    async fn choose(
        &mut self,
        predictor: &mut impl Predictor,
        lines: &mut [Line<'a>],
        drafts: &mut [Event],
        field: Field,
    ) -> bool {
        let leanings = self.cursor.supposing(&lines[0].events, |cursor| {
            Rules { cursor, script: &self.script }.leanings(drafts[0], field)
        });
        let is_sung = field == Field::Pitch && drafts[0].kind() == Kind::Melody;
        let mut allowed = (0..leanings.len()).filter(|&class| leanings[class].is_finite());
        let Some(first) = allowed.next() else { return false };
        if allowed.next().is_none() && !is_sung {
            drafts.iter_mut().for_each(|draft| draft[field] = first);
            return true;
        }
        let inputs = lines.iter().zip(&*drafts).flat_map(|(line, &draft)| {
            self.cursor.supposing(&line.events, |cursor| cursor.field_input(draft, field))
        });
        let logits = predictor.scores(field, &inputs.collect::<Vec<_>>()).await;
        if !is_sung {
            // An accompaniment keeps to its pattern. One that will be checked against its chords can risk more.
            let is_checked = self.script.open[self.cursor.block().bar].is_checked;
            let shift = if field != Field::Pitch {
                0.0
            } else if is_checked {
                0.2
            } else {
                -0.13
            };
            let class = choose(field, &logits, leanings, self.adventurousness + shift, self.random.random());
            drafts.iter_mut().for_each(|draft| draft[field] = class);
            return true;
        }
        let plan = self.cursor.plan();
        for ((line, draft), logits) in lines.iter_mut().zip(drafts).zip(logits.chunks(field.classes())) {
            let pitch = |class: usize| plan.sounding(Event::default().with(field, class));
            let advised =
                leanings.iter().enumerate().map(|(class, lean)| lean + line.listener.advice(pitch(class)));
            draft[field] =
                choose(field, logits, advised.collect(), self.adventurousness, self.random.random());
            let mut probabilities = logits.to_vec();
            softmax(&mut probabilities);
            line.reward +=
                line.listener.reward(pitch(draft[field]), PROBABILITY_WEIGHT * probabilities[draft[field]]);
            line.listener.hear(pitch(draft[field]));
        }
        true
    }
}
