//! Earlier bars that a block is likely to resemble. The network is told what each of them did at the same place.
//!
//! Attention could find most of this, but 772 songs teach it slowly, and an echo lies beyond its window.

use super::{Block, Event, Field, Gap, Kind, Score};

/// How far back a bar on the same chord is looked for.
const BARS_SEARCHED: usize = 16;

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Echo,
    Previous,
    TwoBack,
    FourBack,
    /// For notes, the latest bar on this chord. For chords, what last followed the chord before.
    SameChord,
    AfterGap,
}

impl Source {
    pub const ALL: [Self; 6] =
        [Self::Echo, Self::Previous, Self::TwoBack, Self::FourBack, Self::SameChord, Self::AfterGap];

    /// `score` need hold only what is written before `block`.
    pub fn bar(self, score: &Score, block: Block) -> Option<usize> {
        let gap = |bar: usize| score.bars[bar].plan.gap;
        let is_preview = |bar: usize| gap(bar) == Some(Gap::Preview);
        let mut earlier = (0..block.bar).rev().filter(|&bar| is_preview(block.bar) || !is_preview(bar));
        let root = |bar: usize| Some(score.bars[bar].chords.first()?.chord()?.root);
        match self {
            Self::Echo => score.bars[block.bar].plan.echo,
            Self::Previous => earlier.next(),
            Self::TwoBack => earlier.nth(1),
            Self::FourBack => earlier.nth(3),
            Self::SameChord if block.is_chords => {
                let latest = root(earlier.clone().next()?)?;
                let mut pairs = earlier.clone().zip(earlier.skip(1)).take(BARS_SEARCHED);
                pairs.find(|&(_, before)| root(before) == Some(latest)).map(|(bar, _)| bar)
            }
            Self::SameChord => {
                let own = root(block.bar)?;
                earlier.take(BARS_SEARCHED).find(|&bar| root(bar) == Some(own))
            }
            Self::AfterGap => {
                gap(block.bar).filter(|gap| matches!(gap, Gap::Inside { .. }))?;
                let preview = (0..block.bar).rev().skip_while(|&bar| !is_preview(bar));
                preview.take_while(|&bar| is_preview(bar)).last()
            }
        }
    }
}

/// What an exact repeat of `model` would write after `written`, given the fields of `draft` before `field`.
/// Failing that, a length or a velocity comes from another pitch on the same beat.
pub fn next(model: &[Event], written: &[Event], draft: Event, field: Field) -> Option<Event> {
    let passed = written.last().map(|event| event.rank());
    let to_come = &model[model.partition_point(|event| Some(event.rank()) <= passed)..];
    let agreeing = |fields: usize| {
        let mut events = to_come.iter().copied().chain([Event::new(Kind::End, 0)]);
        events.find(|event| event.rank()[..fields] == draft.rank()[..fields])
    };
    match field {
        Field::Kind | Field::Onset | Field::Pitch => agreeing(field as usize),
        _ => agreeing(3).or_else(|| agreeing(2)),
    }
}

/// `draft` with the pitch that makes the same move as `model` did there, as a pattern does on a new chord.
pub fn moved_alike(model: &[Event], written: &[Event], draft: Event) -> Option<Event> {
    let is_together = |event: &&Event| event.rank()[..2] == draft.rank()[..2];
    let index =
        model.iter().position(|event| is_together(&event))? + written.iter().filter(is_together).count();
    let of_kind = |event: &&Event| event.kind() == draft.kind();
    let (from, to) =
        (model.get(index.checked_sub(1)?).filter(of_kind)?, model.get(index).filter(is_together)?);
    let own = written.last().filter(of_kind)?;
    Some(draft.with_pitch(i32::from(own.pitch()) + i32::from(to.pitch()) - i32::from(from.pitch())))
}

#[cfg(test)]
mod tests {
    use cavatina_song::Meter;

    use super::*;
    use crate::tokens::BarPlan;

    #[test]
    fn earlier_bars_are_counted_past_a_preview() {
        let mut score = Score::empty([BarPlan::open(Meter::FOUR_FOUR); 10]);
        assert_eq!(score.open_gap(5..7), 4..6);

        let sources = [Source::Previous, Source::TwoBack, Source::FourBack, Source::AfterGap];
        let bars = sources.map(|source| source.bar(&score, Block { bar: 7, is_chords: false }));

        assert_eq!(bars, [6, 3, 1, 4].map(Some));
    }

    #[test]
    fn a_broken_chord_is_carried_over_to_a_new_bass_note() {
        let note = |onset, pitch| Event::new(Kind::Piano, onset).with_pitch(pitch);
        let (model, written) = ([note(0, 48), note(12, 55), note(24, 64)], [note(0, 53)]);

        assert_eq!(moved_alike(&model, &written, note(12, 0)), Some(note(12, 60)));
        assert_eq!(next(&model, &written, note(12, 0), Field::Pitch), Some(note(12, 55)));
    }
}
