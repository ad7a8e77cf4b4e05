//! Every task as the same job: a song, and the stretch of some of its parts that is to be written.

use std::ops::Range;

use cavatina_song::{
    BarRange, Brief, BriefError, ChordChange, Ensemble, Length, MeterChange, Note, Part, Progression,
    Section, Song, Task, TempoChange, Theme, Tick, VariantArray,
};
use rand::Rng;

use super::{
    casting,
    character::{self, Character},
    reading, stretch,
};
use crate::songbook::{Forms, Wish};

const USUAL_SECONDS: [f64; 2] = [130.0, 230.0];
const LONGEST_INTRO_SECONDS: f64 = 16.0;
const BARS_TO_CONTINUE: u32 = 32;
/// A song up to this long that names no sections is the opening of the form that continues it.
const LONGEST_PROMPT: u32 = 16;

pub struct Commission {
    /// At its full length, and still with the notes that are to be replaced. Where it has no chord, one is written.
    pub song: Song,
    /// The end of the last bar.
    pub end: Tick,
    pub ticks: Range<Tick>,
    pub parts: Vec<Part>,
    /// Parts that join the band, and are written from the first bar to the last.
    newcomers: Vec<Part>,
    /// Whether the stretch replaces music, which it should resemble in fullness and not in notes.
    pub is_redo: bool,
    /// What was assumed about a given song, for the user.
    pub remarks: Vec<String>,
}

impl Commission {
    pub fn new(brief: &Brief, task: Task, forms: &Forms, random: &mut impl Rng) -> Result<Self, BriefError> {
        brief.check()?;
        let mut commission = match task {
            Task::New => Self::fresh(brief, forms, random)?,
            Task::Continue { song, parts } => Self::of(song)?.continued(brief, parts, forms, random)?,
            Task::Redo { song, bars, parts } => Self::of(song)?.redone(bars, parts)?,
            Task::Harmonize(song) => Self::of(song)?.harmonized(brief),
            Task::Arrange(song) => Self::of(song)?.arranged(brief),
        };
        brief.ensemble.into_iter().for_each(|ensemble| commission.hire(ensemble));
        if let Some(chords) = &brief.chords {
            commission.set_chords(commission.laid_out(chords)?);
        }
        Ok(commission)
    }

    /// Where `part` is to be written.
    pub fn ticks_of(&self, part: Part) -> Range<Tick> {
        match part {
            _ if self.newcomers.contains(&part) => 0..self.end,
            _ if self.parts.contains(&part) => self.ticks.clone(),
            _ => 0..0,
        }
    }

    /// The song without what is to be written.
    pub fn kept(&self) -> Song {
        let mut song = self.song.clone();
        for &part in Part::VARIANTS {
            if let Some(track) = song.track_of(part) {
                stretch::clear(&mut song.tracks[track].events, &self.ticks_of(part));
            }
        }
        song
    }

    fn fresh(brief: &Brief, forms: &Forms, random: &mut impl Rng) -> Result<Self, BriefError> {
        let (key, tempo) = Character::of(brief.mood).key_and_tempo(brief, random);
        let song = Song {
            key: Some(key),
            tempos: vec![TempoChange::from_bpm(0, tempo)],
            meters: vec![MeterChange { tick: 0, meter: brief.meter }],
            tracks: Part::TRIO.map(casting::empty_track).into(),
            ..Song::default()
        };
        Self::whole(song, 0).continued(brief, Vec::new(), forms, random)
    }

    fn whole(song: Song, end: Tick) -> Self {
        Self {
            song,
            end,
            ticks: 0..end,
            parts: Part::VARIANTS.into(),
            newcomers: Vec::new(),
            is_redo: false,
            remarks: Vec::new(),
        }
    }

    fn of(mut song: Song) -> Result<Self, BriefError> {
        let end = reading::last_barline(&song)?;
        song.length = end;
        let remarks = casting::cast(&mut song);
        song.key = Some(reading::key(&song, None));
        if song.chords.is_empty() {
            song.chords = reading::chords(&song, end);
        }
        Ok(Self { remarks, ..Self::whole(song, end) })
    }

    fn continued(
        mut self,
        brief: &Brief,
        parts: Vec<Part>,
        forms: &Forms,
        random: &mut impl Rng,
    ) -> Result<Self, BriefError> {
        let (song, start) = (&mut self.song, self.end);
        stretch::prepare_to_continue(song, start);
        let bar_ticks = song.meter_at(start).bar_ticks(song.ticks_per_quarter);
        let tempo_map = song.tempo_map();
        let bar_seconds = tempo_map.seconds(start.saturating_add(bar_ticks)) - tempo_map.seconds(start);
        let bars_in = |seconds: f64| ((seconds / bar_seconds).round() as u32).max(1);
        let [fewest, most] = match (&brief.form, brief.length) {
            (Some(form), _) => [form.bars(); 2],
            (_, Some(Length::Bars(bars))) => [bars; 2],
            (_, Some(Length::Seconds(seconds))) => [bars_in(seconds.into()); 2],
            _ if start > 0 => [BARS_TO_CONTINUE; 2],
            _ => USUAL_SECONDS.map(bars_in),
        };
        let existing = song.bars(start).count() as u32;
        let total = existing.saturating_add(most);
        if !Brief::BARS.contains(&total)
            || total.checked_mul(bar_ticks).and_then(|ticks| ticks.checked_add(start)).is_none()
        {
            return Err(BriefError::Bars(total));
        }

        let is_prompt = song.sections.is_empty() && existing <= LONGEST_PROMPT && brief.form.is_none();
        let prompt = if is_prompt { existing } else { 0 };
        let wish = Wish {
            bars: prompt + fewest..=prompt + most,
            unit: brief
                .chords
                .as_ref()
                .map_or(1, |chords| Some(chords.bars().len() as u32).filter(|&bars| bars <= 8).unwrap_or(4)),
            longest_intro: if start > 0 { 0 } else { (bars_in(LONGEST_INTRO_SECONDS) / 2 * 2).max(2) },
        };
        let form = brief.form.clone().unwrap_or_else(|| forms.draw(&wish, random));
        let first = (existing - prompt) as usize;
        let barlines: Vec<Tick> = song
            .bars(Tick::MAX)
            .skip(first)
            .take(form.bars() as usize + 1)
            .map(|(bar, _)| bar.start)
            .collect();
        let mut bar = 0;
        for (theme, bars) in form.0 {
            song.sections.push(Section { tick: barlines[bar], theme });
            bar += bars as usize;
        }
        if song.sections[0].tick > 0 {
            song.sections.insert(0, Section { tick: 0, theme: Theme('X') });
        }
        (song.length, self.end, self.ticks) = (barlines[bar], barlines[bar], start..barlines[bar]);
        self.parts
            .truncate(brief.ensemble.map_or(usize::MAX, |ensemble| casting::instruments(ensemble).len()));
        self.choose(parts);
        self.set_chords(Vec::new());
        Ok(self)
    }

    fn redone(mut self, range: Option<BarRange>, parts: Vec<Part>) -> Result<Self, BriefError> {
        if let Some(range) = range {
            let bars: Vec<Range<Tick>> = self.song.bars(self.end).map(|(bar, _)| bar).collect();
            let chosen =
                (range.first as usize).checked_sub(1).and_then(|first| bars.get(first..range.last as usize));
            let Some([first, .., last] | [first @ last]) = chosen else {
                return Err(BriefError::OutsideSong { range, bars: bars.len() });
            };
            self.ticks = first.start..last.end;
        }
        let song = &self.song;
        let plays = |&part: &Part| {
            song.track_of(part).is_some_and(|track| !song.tracks[track].events.notes.is_empty())
        };
        self.parts.retain(plays);
        self.choose(parts);
        self.is_redo = true;
        if reading::pitched(&self.kept())
            .all(|track| Note::starting(&track.events.notes, &self.ticks).is_empty())
        {
            self.set_chords(Vec::new());
        }
        Ok(self)
    }

    fn harmonized(mut self, brief: &Brief) -> Self {
        let tune = casting::tune(&self.song).unwrap_or(0);
        let mut melody = self.song.tracks.swap_remove(tune);
        self.remarks.retain(|remark| remark.ends_with(&melody.name.to_lowercase()));
        self.remarks.extend(casting::assign(&mut melody, Part::Melody));
        self.song.tracks =
            vec![melody, casting::empty_track(Part::Bridge), casting::empty_track(Part::Piano)];
        if let Some(chords) = &brief.chords {
            self.song.key = Some(reading::key(&self.song, Some(character::key_of(chords, None))));
        }
        self.parts.retain(|&part| part != Part::Melody);
        self.set_chords(Vec::new());
        self
    }

    fn arranged(mut self, brief: &Brief) -> Self {
        let is_band = |name: &str| Part::named(name).is_some_and(|part| !Part::TRIO.contains(&part));
        self.song.tracks.retain(|track| brief.ensemble.is_none() || !is_band(&track.name));
        (self.ticks, self.parts) = (0..0, Vec::new());
        self
    }

    /// Gives each part of the ensemble its instrument, and a track if it has none.
    fn hire(&mut self, ensemble: Ensemble) {
        for (&part, instrument) in Part::VARIANTS.iter().zip(casting::instruments(ensemble)) {
            self.newcomers.extend(self.song.track_of(part).is_none().then_some(part));
            casting::track_for(&mut self.song, part).instrument = instrument;
        }
    }

    /// Writes `parts` alone, unless there are none.
    fn choose(&mut self, parts: Vec<Part>) {
        if !parts.is_empty() {
            parts.iter().for_each(|&part| _ = casting::track_for(&mut self.song, part));
            self.parts = parts;
        }
    }

    /// Chords start with the first whole bar that is written, unless they are plainly a chart of the whole song.
    fn laid_out(&self, chords: &Progression) -> Result<Vec<ChordChange>, BriefError> {
        let song = &self.song;
        let second_bar = song.bars(self.end).nth(1).map_or(0, |(bar, _)| bar.len());
        let bars =
            || song.bars(self.end).skip_while(|(bar, _)| bar.start == 0 && 2 * bar.len() <= second_bar);
        let opening = bars().zip(chords.bars().iter().cycle()).take(4);
        let agrees: Vec<bool> = opening
            .filter_map(|((bar, _), chords)| Some(song.chord_at(bar.start)? == *chords.first()?))
            .collect();
        let opens_song = !agrees.is_empty() && !agrees.contains(&false);
        let first = if opens_song || chords.bars().len() >= bars().count() { 0 } else { self.ticks.start };
        let mut changes = chords.looped(bars().filter(|(bar, _)| bar.start >= first))?;
        changes.retain(|change| self.ticks.contains(&change.tick));
        Ok(changes)
    }

    /// Puts `changes` in place of the chords of the stretch.
    fn set_chords(&mut self, changes: Vec<ChordChange>) {
        let Range { start, end } = self.ticks;
        let after = ChordChange { tick: end, chord: self.song.chord_at(end) };
        let chords = &mut self.song.chords;
        let old = chords.partition_point(|change| change.tick < start)
            ..chords.partition_point(|change| change.tick <= end);
        chords.splice(
            old,
            [ChordChange { tick: start, chord: None }].into_iter().chain(changes).chain([after]),
        );
    }
}
