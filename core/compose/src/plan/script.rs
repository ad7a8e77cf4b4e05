//! A commission in the network's terms: each bar's plan, what is given in it, and what is left open.

use std::{collections::HashMap, ops::Range};

use cavatina_song::{Brief, Key, Note, Part, PitchRange, Role, Song, Theme};
use rand::Rng;

use super::{Commission, texture::Textures};
use crate::{
    grid::Cell,
    passage,
    songbook::Habits,
    tokens::{BarPlan, Kind, Phrase, STEPS_PER_QUARTER, Score, ScoreBar, Texture},
};

/// The share of a returning phrase's bars whose melody comes back note for note. The network varies the rest.
const EXACT_RETURNS: f64 = 0.5;
/// The share of long phrases, and of short ones, whose halves start alike.
const PERIODS: [f32; 2] = [0.6, 0.3];
/// A song that names no sections is taken in phrases of this many bars.
pub const UNNAMED_PHRASE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    Opening,
    Cadence,
    Closing,
}

/// What may be written in a bar.
#[derive(Clone, Copy, Debug, Default)]
pub struct Open {
    pub chords: bool,
    /// Melody, bridge and piano.
    pub parts: [bool; 3],
    /// Whether the melody and its chords are taken from the bar's echo.
    pub repeats: bool,
    /// Whether the accompaniment is checked against the chords, as it is when they are not the network's own.
    pub is_checked: bool,
    pub landmark: Option<Landmark>,
}

impl Open {
    pub fn is_anything(self) -> bool {
        self.chords || self.parts.contains(&true)
    }
}

pub struct Script {
    /// Only the events of what is not open.
    pub given: Score,
    pub open: Vec<Open>,
    pub ranges: [PitchRange; 3],
    /// How much fuller than usual the user wants it, from about -0.5 to 0.5.
    pub urge: f32,
}

impl Script {
    pub fn new(
        brief: &Brief,
        commission: &Commission,
        cells: &[Cell],
        habits: &Habits,
        random: &mut impl Rng,
    ) -> Self {
        let phrases = phrases(commission, cells);
        let mut given = Score { bars: bars(commission, cells, &phrases) };
        let mut textures = Textures::new(brief, habits, random);
        let keeps_texture =
            commission.is_redo && brief.mood.is_none() && brief.density == Brief::default().density;
        for (theme, phrase) in phrases.iter().cloned() {
            let bars = &mut given.bars[phrase];
            let planned = textures.next(theme, &bars[0].plan, random);
            let texture = if keeps_texture { kept_texture(&commission.song, bars, planned) } else { planned };
            for bar in bars {
                bar.plan.texture = textures.steered(texture, bar.plan.transposition.unwrap_or(0));
            }
        }
        link_echoes(&mut given.bars, &phrases);
        let index = |tick| cells.partition_point(|cell| cell.ticks.start < tick);
        let written = index(commission.ticks.start)..index(commission.ticks.end);
        if commission.parts.contains(&Part::Melody) {
            link_halves(
                &mut given.bars,
                &phrases[phrases.partition_point(|(_, phrase)| phrase.start < written.start)..],
                random,
            );
        }

        let has_ending = !commission.is_redo || phrases[phrases.len() - 1].0 == Theme::OUTRO;
        let chords = || commission.song.chords.iter().filter_map(|change| change.chord);
        let is_sketch = chords().all(|chord| chord.triad() == Some(chord));
        let leads_to: Vec<_> =
            given.bars.iter().map(|bar| bar.plan.phrase.and_then(Phrase::leads_to)).collect();
        let mut open = Vec::new();
        for (index, bar) in given.bars.iter_mut().enumerate() {
            let parts = Part::TRIO.map(|part| written.contains(&index) && commission.parts.contains(&part));
            bar.notes.retain(|event| event.kind().track().is_some_and(|track| !parts[track]));
            if !written.contains(&index) {
                bar.plan.texture = Texture::default();
            } else if commission.is_redo {
                bar.plan.echo = bar.plan.echo.filter(|echo| written.contains(echo));
            }
            let is_over = bar.of_kind(Kind::Melody).all(|note| 2 * note.onset() <= bar.plan.steps);
            let landmark = match (index, bar.plan.bars_after) {
                (0, _) => Some(Landmark::Opening),
                (_, Some(1)) if has_ending && bar.notes.is_empty() => Some(Landmark::Cadence),
                (_, Some(0)) if has_ending && is_over => Some(Landmark::Closing),
                _ => None,
            };
            // A phrase's last bar holds the pickup to the next, so it is not repeated before another one.
            let repeats = random.random_bool(EXACT_RETURNS)
                && parts[0]
                && landmark.is_none()
                && bar.plan.echo.is_some_and(|echo| leads_to[echo] == leads_to[index])
                && bar.plan.phrase.is_some_and(|at| at.role.has_melody());
            let chords = bar.chords.is_empty();
            bar.plan.is_sketched = is_sketch && !chords;
            open.push(Open { chords, parts, repeats, is_checked: parts[2] && !chords, landmark });
        }
        if !written.is_empty() {
            let preview = given.open_gap(written);
            open.splice(preview.start..preview.start, preview.clone().map(|_| Open::default()));
        }
        Self {
            given,
            open,
            urge: textures.urge(),
            ranges: brief.ranges.map(|range| range.unwrap_or(PitchRange::PIANO)),
        }
    }
}

/// A part that was silent has no fullness to keep, and takes the planned one.
fn kept_texture(song: &Song, bars: &[ScoreBar], planned: Texture) -> Texture {
    let old = Texture::of(bars);
    let density = old.density.zip(planned.density).map(|(old, planned)| {
        [0, 1, 2]
            .map(|part| if song.tracks[part].events.notes.is_empty() { planned[part] } else { old[part] })
    });
    Texture { density, ..old }
}

/// Each phrase's theme and cells.
fn phrases(commission: &Commission, cells: &[Cell]) -> Vec<(Theme, Range<usize>)> {
    let song = &commission.song;
    let section =
        |cell: &Cell| song.sections.partition_point(|section| section.tick < cell.ticks.end).checked_sub(1);
    let is_same = |one: &Cell, next: &Cell| match (section(one), section(next)) {
        (None, None) => one.bar / UNNAMED_PHRASE == next.bar / UNNAMED_PHRASE,
        (one, next) => one == next,
    };
    let mut start = 0;
    let phrases = cells.chunk_by(is_same).map(|phrase| {
        let ticks = phrase[0].ticks.start..phrase[phrase.len() - 1].ticks.end;
        let melody = &song.tracks[0].events.notes;
        let is_sung = melody.is_empty() || !Note::starting(melody, &ticks).is_empty();
        let unnamed = Theme(if is_sung { 'X' } else { 'x' });
        start += phrase.len();
        (
            section(&phrase[0]).map_or(unnamed, |section| song.sections[section].theme),
            start - phrase.len()..start,
        )
    });
    phrases.collect()
}

/// With everything that the song holds, but no texture and no echo yet.
fn bars(commission: &Commission, cells: &[Cell], phrases: &[(Theme, Range<usize>)]) -> Vec<ScoreBar> {
    let (song, tempo_map) = (&commission.song, commission.song.tempo_map());
    let key = song.key.unwrap_or(Key::C_MAJOR);
    let transposition = (i32::from(key.relative_major().semitones()) + 6) % 12 - 6;
    let roles: Vec<(Role, usize)> = phrases
        .iter()
        // Music that was given no name is more like a verse than like a contrast to one.
        .map(|(theme, cells)| (if *theme == Theme('X') { Role::Verse } else { theme.role() }, cells.len()))
        .collect();
    let bars = cells.iter().zip(Phrase::of_each_bar(&roles)).enumerate().map(|(index, (cell, phrase))| {
        let minutes = (tempo_map.seconds(cell.ticks.end) - tempo_map.seconds(cell.ticks.start)) / 60.0;
        let plan = BarPlan {
            steps: cell.steps,
            mode: Some(key.mode),
            transposition: Some(transposition),
            tempo: Some((f64::from(cell.steps) / f64::from(STEPS_PER_QUARTER) / minutes).round() as f32),
            phrase: Some(phrase),
            bars_after: Some(cells.len() - 1 - index),
            ..BarPlan::open(cell.meter)
        };
        let chords = passage::chord_tokens(song, cell, transposition);
        ScoreBar { plan, chords, notes: passage::note_tokens(song, cell, transposition) }
    });
    bars.collect()
}

/// A bar's echo is the first in the same place of the same theme, unless it is known to have another chord.
fn link_echoes(bars: &mut [ScoreBar], phrases: &[(Theme, Range<usize>)]) {
    let mut firsts: HashMap<(Theme, usize), Vec<usize>> = HashMap::new();
    for (theme, phrase) in phrases.iter().filter(|(theme, _)| theme.returns()) {
        for (place, index) in phrase.clone().enumerate() {
            let firsts = firsts.entry((*theme, place)).or_default();
            let echo = firsts.iter().copied().find(|&first| can_echo(&bars[first], &bars[index]));
            firsts.extend(echo.is_none().then_some(index));
            bars[index].plan.echo = echo;
        }
    }
}

/// Some new phrases are a question and an answer: the second half starts as the first did, and ends otherwise.
fn link_halves(bars: &mut [ScoreBar], phrases: &[(Theme, Range<usize>)], random: &mut impl Rng) {
    for (_, phrase) in phrases {
        let half = if phrase.len() >= 8 { phrase.len() / 8 * 4 } else { 2 };
        let share = PERIODS[usize::from(half == 2)];
        let (is_period, length) = (random.random::<f32>() < share, random.random_range(half / 2..half));
        for index in (phrase.start + half..phrase.end).take(length).filter(|_| is_period) {
            if bars[index].plan.echo.is_none() && can_echo(&bars[index - half], &bars[index]) {
                bars[index].plan.echo = Some(index - half);
            }
        }
    }
}

fn can_echo(first: &ScoreBar, bar: &ScoreBar) -> bool {
    let root = |bar: &ScoreBar| Some(bar.chords.first()?.chord()?.root);
    first.plan.steps == bar.plan.steps && root(bar).is_none_or(|own| root(first) == Some(own))
}
