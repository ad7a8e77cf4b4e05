//! Two-way context for a network that reads one way: the bars after a gap are also shown before it.
//!
//! "The role of musical feature extraction model MFE in multicultural music fusion innovation" masks only the
//! next token, which leaks it through the second layer. Here nothing of a gap comes before the gap.

use std::ops::Range;

use super::Score;

const PREVIEW_BARS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// A copy of a bar that follows the gap.
    Preview,
    /// The bar before the gap. It comes after the preview, so that the gap joins on to it as usual.
    LeadIn,
    Inside {
        bars_after: usize,
    },
}

impl Gap {
    pub(super) fn class(self) -> usize {
        match self {
            Self::Preview => 0,
            Self::LeadIn => 1,
            Self::Inside { bars_after } => 2 + bars_after,
        }
    }
}

impl Score {
    /// Marks `gap`, and inserts its preview. Returns where the preview lies; the bars behind it move up.
    pub fn open_gap(&mut self, gap: Range<usize>) -> Range<usize> {
        let place = gap.start.saturating_sub(1);
        let mut preview: Vec<_> = self.bars.iter().skip(gap.end).take(PREVIEW_BARS).cloned().collect();
        let inserted = place..place + preview.len();
        if preview.is_empty() {
            return inserted;
        }
        for bar in &mut preview {
            bar.plan.gap = Some(Gap::Preview);
            bar.plan.echo = bar.plan.echo.filter(|&echo| echo < place);
        }
        for (index, bar) in self.bars.iter_mut().enumerate().skip(place) {
            if index < gap.end {
                let inside = Gap::Inside { bars_after: gap.end - 1 - index };
                bar.plan.gap = Some(if index < gap.start { Gap::LeadIn } else { inside });
            }
            bar.plan.echo = bar.plan.echo.map(|echo| if echo < place { echo } else { echo + preview.len() });
        }
        self.bars.splice(place..place, preview);
        inserted
    }
}
