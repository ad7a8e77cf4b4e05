//! A Markov chain over a song's themes, and the lengths in which each theme comes.

use std::{collections::BTreeMap, ops::RangeInclusive};

use cavatina_song::{Form, Role, Theme};
use rand::{Rng, seq::IndexedRandom};
use serde::{Deserialize, Serialize};

use crate::tokens::Score;

const ATTEMPTS: usize = 400;
const SHORTEST_OUTRO: u32 = 2;
const LONGEST_OUTRO: u32 = 6;
/// A shorter song has no room for a learned form, and is built of four-bar phrases.
const FEWEST_BARS: u32 = 36;

/// The two latest themes, and how many times the chorus has come.
type Context = ([Option<Theme>; 2], usize);
type Counts<T> = Vec<(T, u32)>;
type Phrases = Vec<(Theme, u32)>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forms {
    /// `None` ends the song.
    next: BTreeMap<Context, Counts<Option<Theme>>>,
    /// A phrase's bars, and how many times in a row it is played.
    shapes: BTreeMap<Theme, Counts<(u32, usize)>>,
}

pub struct Wish {
    pub bars: RangeInclusive<u32>,
    /// Every phrase but the last is a multiple of this, so that it starts where a loop of chords does.
    pub unit: u32,
    /// Zero for none.
    pub longest_intro: u32,
}

fn count<T: PartialEq>(counts: &mut Counts<T>, value: T) {
    match counts.iter_mut().find(|(known, _)| *known == value) {
        Some((_, count)) => *count += 1,
        None => counts.push((value, 1)),
    }
}

fn after(([_, latest], choruses): Context, theme: Theme) -> Context {
    ([latest, Some(theme)], (choruses + usize::from(theme == Theme::CHORUS)).min(4))
}

impl Forms {
    pub fn learn(songs: &[Score]) -> Self {
        let mut forms = Self::default();
        for Form(phrases) in songs.iter().map(form_of).filter(|form| form.bars() > 0) {
            let mut context = Context::default();
            for run in phrases.chunk_by(|one, next| one.0 == next.0) {
                let (theme, bars) = run[0];
                count(forms.next.entry(context).or_default(), Some(theme));
                count(forms.shapes.entry(theme).or_default(), (bars, run.len()));
                context = after(context, theme);
            }
            count(forms.next.entry(context).or_default(), None);
        }
        forms
    }

    /// A form with a verse, a chorus that returns and comes last, and an outro.
    pub fn draw(&self, wish: &Wish, random: &mut impl Rng) -> Form {
        let (fewest, most) = (*wish.bars.start(), *wish.bars.end());
        if most < 12 {
            return Form(vec![(Theme::VERSE, most)]);
        }
        let short = Some(4u32.next_multiple_of(wish.unit))
            .filter(|bars| 2 * bars + SHORTEST_OUTRO <= fewest)
            .unwrap_or(4);
        let mut model =
            [Theme::VERSE, Theme::VERSE, Theme::CHORUS, Theme::CHORUS].map(|theme| (theme, short)).to_vec();
        let mut intro = if wish.unit == 1 { 2 } else { 0 }.min(wish.longest_intro);
        for _ in 0..if most < FEWEST_BARS { 0 } else { ATTEMPTS } {
            let Some((drawn_intro, body, outro)) = self.walk(wish, random) else { continue };
            let bars = drawn_intro + Form(body.clone()).bars();
            let outro = outro.max(fewest.saturating_sub(bars)).min(most.saturating_sub(bars));
            if (SHORTEST_OUTRO..=LONGEST_OUTRO).contains(&outro) {
                return framed(drawn_intro, body, outro);
            }
            if bars < most {
                (intro, model) = (drawn_intro, body);
            }
        }
        fitted(&model, intro, random.random_range(fewest..=most))
    }

    /// The bars of an intro, the phrases between, and the bars of an outro; `None` if it is no song.
    fn walk(&self, wish: &Wish, random: &mut impl Rng) -> Option<(u32, Phrases, u32)> {
        let (mut context, mut phrases) = (Context::default(), Phrases::new());
        let mut lengths = BTreeMap::new();
        while let Some(theme) = self.next.get(&context)?.choose_weighted(random, |entry| entry.1).ok()?.0 {
            let fits = |&((bars, times), count): &((u32, usize), u32)| {
                let is_usual = (2..=10).contains(&bars) && bars * times as u32 <= 20;
                // An odd bar suits the song that it was written for, so it is drawn less often than it occurs.
                let weight = count * if bars % 2 == 0 { 4 } else { 1 };
                weight * u32::from(is_usual && lengths.get(&theme).is_none_or(|&known| known == bars))
            };
            let (bars, times) = self.shapes.get(&theme)?.choose_weighted(random, fits).ok()?.0;
            lengths.insert(theme, bars);
            let rounded = ((bars + wish.unit / 2) / wish.unit).max(1) * wish.unit;
            phrases.extend(std::iter::repeat_n((theme, rounded), times));
            context = after(context, theme);
        }
        let outro = phrases.pop_if(|(theme, _)| *theme == Theme::OUTRO).map_or(0, |(_, bars)| bars);
        let first = phrases.iter().position(|(theme, _)| theme.role().has_melody())?;
        let last = phrases.iter().rposition(|(theme, _)| theme.role().has_melody())?;
        let intro = Form(phrases[..first].to_vec()).bars().clamp(2, 8).min(wish.longest_intro);
        let body = &phrases[first..=last];
        let runs = |wanted: Theme| {
            body.chunk_by(|one, next| one.0 == next.0).filter(|run| run[0].0 == wanted).count()
        };
        let is_song = (body[0].0, body[body.len() - 1].0) == (Theme::VERSE, Theme::CHORUS)
            && runs(Theme::VERSE) > 1
            && runs(Theme::CHORUS) > 1
            && body.split(|(theme, _)| theme.role().has_melody()).all(|rest| Form(rest.to_vec()).bars() <= 8)
            && body.iter().all(|&(theme, bars)| {
                theme != Theme::OUTRO && (bars >= 4 || runs(theme) == 1 || !theme.role().has_melody())
            });
        is_song.then(|| {
            (intro.next_multiple_of(wish.unit), body.to_vec(), outro.clamp(SHORTEST_OUTRO, LONGEST_OUTRO))
        })
    }
}

fn framed(intro: u32, body: Phrases, outro: u32) -> Form {
    let phrases = [(Theme::INTRO, intro)].into_iter().chain(body).chain([(Theme::OUTRO, outro)]);
    Form(phrases.filter(|&(_, bars)| bars > 0).collect())
}

/// Goes round `model`, which ends with a chorus, for exactly `bars` bars.
fn fitted(model: &[(Theme, u32)], intro: u32, bars: u32) -> Form {
    let (_, chorus) = model[model.len() - 1];
    let (mut body, mut left) = (Vec::new(), bars - intro - SHORTEST_OUTRO);
    for &(theme, length) in model.iter().cycle() {
        if left < length + chorus {
            break;
        }
        body.push((theme, length));
        left -= length;
    }
    while left >= 4 {
        body.push((Theme::CHORUS, chorus.min(left)));
        left -= chorus.min(left);
    }
    framed(intro, body, SHORTEST_OUTRO + left)
}

/// A labelled song's form, with its themes lettered in the order of their first appearance.
fn form_of(song: &Score) -> Form {
    let mut themes: BTreeMap<usize, Theme> = BTreeMap::new();
    let starts = song.bars.iter().enumerate().filter_map(|(index, bar)| {
        Some((bar.plan.echo.unwrap_or(index), bar.plan.phrase.filter(|phrase| phrase.bar == 0)?))
    });
    let phrases = starts.map(|(first, phrase)| {
        let letters = match phrase.role {
            Role::Intro => "ibcx",
            Role::Verse => "ACDEX",
            Role::Chorus => "BCDEX",
            Role::Contrast => "CDEX",
            Role::Interlude => "bcx",
            Role::Outro => "o",
        };
        let mut free = letters.chars().map(Theme).filter(|theme| !themes.values().any(|used| used == theme));
        let fresh = free.next().or(letters.chars().last().map(Theme)).unwrap_or(Theme::OUTRO);
        (*themes.entry(first).or_insert(fresh), phrase.bars as u32)
    });
    Form(phrases.collect())
}
