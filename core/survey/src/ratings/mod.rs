//! Scores in long form, whether they come from a study or from anyone's table.

mod answers;
mod names;
mod read;
mod webmushra;

pub use answers::{FileError, responses_of};
use cavatina_formats::table;
pub use names::Names;
pub use read::{MOST_BYTES, ReadError, read};

use crate::{Headphones, Questions};

const COLUMNS: [&str; 6] = ["listener", "group", "clip", "system", "scale", "score"];

/// Each field but the score is a place in a list of [`Ratings`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub listener: usize,
    pub clip: usize,
    pub system: usize,
    pub scale: usize,
    pub score: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rater {
    pub group: Option<usize>,
    /// Trials answered, of how many. Only a study knows this, and the headphones.
    pub progress: Option<[usize; 2]>,
    pub headphones: Option<Headphones>,
    /// The reason that a table gives.
    pub left_out: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ratings {
    pub rows: Vec<Rating>,
    pub listeners: Names,
    /// One for each listener.
    pub raters: Vec<Rater>,
    pub groups: Names,
    pub clips: Names,
    pub systems: Names,
    pub scales: Names,
    /// `None` for a table from elsewhere.
    pub questions: Option<Questions>,
    /// Whether it is settled who is left out, so that no rule is to be applied.
    pub is_screened: bool,
    /// What was passed over in reading, in plain words.
    pub notices: Vec<String>,
}

impl Ratings {
    fn merge_spellings(&mut self) {
        for names in
            [&mut self.listeners, &mut self.groups, &mut self.clips, &mut self.systems, &mut self.scales]
        {
            *names = Names::in_any_case();
        }
    }

    pub fn keep_everyone(&mut self) {
        self.is_screened = true;
        self.raters.iter_mut().for_each(|rater| rater.left_out = None);
    }

    fn listener(&mut self, name: &str) -> usize {
        let listener = self.listeners.index(name);
        self.raters.resize_with(self.listeners.0.len(), Rater::default);
        listener
    }

    fn add(&mut self, listener: usize, [clip, system, scale]: [&str; 3], score: f64) {
        let (clip, system, scale) =
            (self.clips.index(clip), self.systems.index(system), self.scales.index(scale));
        self.rows.push(Rating { listener, clip, system, scale, score });
    }

    /// Every rating, with what is known of its listener. `left_out` gives the reason for each who is.
    pub fn to_csv<'a>(&self, left_out: impl Fn(usize) -> Option<&'a str>) -> Vec<u8> {
        let rows = self.rows.iter().map(|row| {
            let rater = &self.raters[row.listener];
            let names = [
                self.listeners.0[row.listener].as_str(),
                rater.group.map_or("", |group| &self.groups.0[group]),
                &self.clips.0[row.clip],
                &self.systems.0[row.system],
                &self.scales.0[row.scale],
            ];
            names.map(table::as_text).into_iter().chain([
                row.score.to_string(),
                rater.headphones.map(|check| check.to_string()).unwrap_or_default(),
                rater.progress.map_or("", |[done, all]| if done < all { "no" } else { "yes" }).into(),
                left_out(row.listener).unwrap_or_default().into(),
            ])
        });
        table::write(&[&COLUMNS[..], &["headphones", "complete", "left_out"]].concat(), rows)
    }
}
