//! A place in a piece. Training and composing both walk a piece with it, so both see the same inputs.

use super::{
    BarPlan, Event, Field, Gap, Kind, Steps,
    recall::{self, Source},
};

#[derive(Clone, Debug, PartialEq)]
pub struct ScoreBar {
    pub plan: BarPlan,
    /// Sorted, and without [`Kind::End`]. A bar with chords states the first of them at its barline.
    pub chords: Vec<Event>,
    pub notes: Vec<Event>,
}

impl ScoreBar {
    pub fn of_kind(&self, kind: Kind) -> impl DoubleEndedIterator<Item = Event> + '_ {
        self.notes.iter().copied().filter(move |event| event.kind() == kind)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    pub bars: Vec<ScoreBar>,
}

/// The chords, or the notes and pedals, of one bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub bar: usize,
    pub is_chords: bool,
}

impl Score {
    pub fn empty(plans: impl IntoIterator<Item = BarPlan>) -> Self {
        Self {
            bars: plans
                .into_iter()
                .map(|plan| ScoreBar { plan, chords: Vec::new(), notes: Vec::new() })
                .collect(),
        }
    }

    fn blocks(&self) -> Vec<Block> {
        let chords =
            |bar: usize| self.bars.get(bar)?.plan.has_chords.then_some(Block { bar, is_chords: true });
        let bars =
            (0..self.bars.len()).flat_map(|bar| [chords(bar + 1), Some(Block { bar, is_chords: false })]);
        std::iter::once(chords(0)).chain(bars).flatten().collect()
    }

    pub fn block(&self, block: Block) -> &[Event] {
        let bar = &self.bars[block.bar];
        if block.is_chords { &bar.chords } else { &bar.notes }
    }

    /// Every event, in the order in which it is written.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.blocks()
            .into_iter()
            .flat_map(|block| self.block(block).iter().copied().chain([Event::new(Kind::End, 0)]))
    }

    /// Calls `visit` before each event, with a cursor that knows only what came earlier.
    pub fn walk(&self, mut visit: impl FnMut(&Cursor, Event)) {
        let mut cursor = Cursor::new(self.bars.iter().map(|bar| bar.plan));
        for event in self.events() {
            visit(&cursor, event);
            cursor.push(event);
        }
    }
}

#[derive(Clone)]
pub struct Cursor {
    score: Score,
    /// The blocks still to write, the current one last.
    blocks: Vec<Block>,
    /// Steps from the start of the piece to each barline.
    barlines: Vec<Steps>,
    /// The bar of each source, for the current block.
    sources: [Option<usize>; Source::ALL.len()],
    /// The latest event, and in how many fields it agreed with each source.
    pub(super) latest: Option<(Event, [Option<usize>; Source::ALL.len()])>,
    /// The latest event of each kind, and its time from the start.
    latest_of_kind: [Option<(Event, Steps)>; Kind::ALL.len()],
    pub(super) melody_notes_in_phrase: usize,
}

impl Cursor {
    pub fn new(plans: impl IntoIterator<Item = BarPlan>) -> Self {
        let score = Score::empty(plans);
        let ends = score.bars.iter().scan(0, |time, bar| {
            *time += bar.plan.steps;
            Some(*time)
        });
        Self {
            blocks: score.blocks().into_iter().rev().collect(),
            barlines: std::iter::once(0).chain(ends).collect(),
            score,
            sources: Default::default(),
            latest: None,
            latest_of_kind: Default::default(),
            melody_notes_in_phrase: 0,
        }
    }

    /// What has been written so far.
    pub fn score(&self) -> &Score {
        &self.score
    }

    pub fn is_finished(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The block being written. The piece must not be finished.
    pub fn block(&self) -> Block {
        self.blocks[self.blocks.len() - 1]
    }

    pub fn plan(&self) -> &BarPlan {
        &self.score.bars[self.block().bar].plan
    }

    /// Steps from the start of the piece to the start of `bar`.
    pub fn barline(&self, bar: usize) -> Steps {
        self.barlines[bar]
    }

    /// The events of the current block so far.
    pub fn written(&self) -> &[Event] {
        self.score.block(self.block())
    }

    /// The fields of `kind` that are predicted here.
    pub fn fields(&self, kind: Kind) -> impl Iterator<Item = Field> + use<> {
        let has_microtones = self.plan().has_microtones;
        kind.fields().iter().copied().filter(move |&field| field != Field::Microtone || has_microtones)
    }

    /// The latest event of `kind`, and how many steps before `onset` of this bar it began.
    pub fn previous(&self, kind: Kind, onset: Steps) -> Option<(Event, Steps)> {
        let (event, time) = self.latest_of_kind[kind as usize]?;
        Some((event, (self.barline(self.block().bar) + onset).saturating_sub(time)))
    }

    /// The chord event in force at `onset` of `bar`.
    pub fn chord_at(&self, bar: usize, onset: Steps) -> Option<Event> {
        self.score.bars[bar].chords.iter().rfind(|chord| chord.onset() <= onset).copied()
    }

    /// The chord event after `onset` of `bar`, and how many steps away it is.
    pub fn next_chord(&self, bar: usize, onset: Steps) -> Option<(Event, Steps)> {
        let time = self.barline(bar) + onset;
        let bars = self.score.bars.iter().zip(&self.barlines).skip(bar).take(2);
        bars.flat_map(|(bar, barline)| bar.chords.iter().map(move |&chord| (chord, barline + chord.onset())))
            .find_map(|(chord, starts)| (starts > time).then(|| (chord, starts - time)))
    }

    pub(super) fn source(&self, source: Source) -> Option<&ScoreBar> {
        Some(&self.score.bars[self.sources[source as usize]?])
    }

    /// The events of `source` that match the current block.
    pub(super) fn model(&self, source: Source) -> Option<&[Event]> {
        Some(self.score.block(Block { bar: self.sources[source as usize]?, ..self.block() }))
    }

    pub(super) fn recalled(&self, source: Source, draft: Event, field: Field) -> Option<Event> {
        recall::next(self.model(source)?, self.written(), draft, field)
    }

    /// Looks at the piece as it would be with `events`, which do not end the block.
    pub fn supposing<T>(&mut self, events: &[Event], look: impl FnOnce(&Self) -> T) -> T {
        let (before, block) = ((self.latest, self.latest_of_kind, self.melody_notes_in_phrase), self.block());
        events.iter().for_each(|&event| self.push(event));
        let seen = look(self);
        let bar = &mut self.score.bars[block.bar];
        let written = if block.is_chords { &mut bar.chords } else { &mut bar.notes };
        written.truncate(written.len() - events.len());
        (self.latest, self.latest_of_kind, self.melody_notes_in_phrase) = before;
        seen
    }

    pub fn push(&mut self, event: Event) {
        let block = self.block();
        let likeness = Source::ALL.map(|source| {
            let recalled = recall::next(self.model(source)?, self.written(), event, Field::Pitch);
            let agrees =
                |field: &&Field| recalled.is_some_and(|recalled| recalled[**field] == event[**field]);
            Some(Field::ALL.iter().take_while(agrees).count())
        });
        self.latest = Some((event, likeness));
        self.latest_of_kind[event[Field::Kind]] = Some((event, self.barline(block.bar) + event.onset()));
        let bar = &mut self.score.bars[block.bar];
        let is_in_phrase = !block.is_chords && bar.plan.gap != Some(Gap::Preview);
        match event.kind() {
            Kind::End => {
                if is_in_phrase && bar.plan.phrase.is_some_and(|phrase| phrase.bar + 1 == phrase.bars) {
                    self.melody_notes_in_phrase = 0;
                }
                self.blocks.pop();
                self.sources = Source::ALL.map(|source| source.bar(&self.score, *self.blocks.last()?));
            }
            Kind::Chord => bar.chords.push(event),
            kind => {
                self.melody_notes_in_phrase += usize::from(is_in_phrase && kind == Kind::Melody);
                bar.notes.push(event);
            }
        }
    }
}
