//! Each draw of a training song is another of the tasks that a user can set.

use cavatina_compose::tokens::{BarPlan, Event, Score, ScoreBar, Texture};
use cavatina_song::{Chord, Key, PitchClass, Quality};
use rand::{Rng, seq::IndexedRandom};

use super::example::with_plans;

const GAP_LENGTHS: [usize; 8] = [1, 2, 2, 2, 3, 4, 4, 8];

/// Leaves conditions open at random, so that a user may too, and varies what would identify the song.
pub fn varied(score: &Score, random: &mut impl Rng) -> Score {
    let [chords, sketched, style, mode, register, tempo, length, form] =
        [0.95, 0.25, 0.9, 0.9, 0.9, 0.9, 0.9, 0.9].map(|share| random.random_bool(share));
    let [echo, density, range, velocity, syllables, gaps] =
        [0.8, 0.45, 0.35, 0.45, 0.15, 0.6].map(|share| random.random_bool(share));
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
    if !chords {
        score.bars.iter_mut().for_each(|bar| bar.chords.clear());
    } else if sketched {
        score.bars.iter_mut().for_each(sketch);
    }
    let mut end = score.bars.len();
    while let Some(start) = end.checked_sub(random.random_range(10..20)).filter(|_| gaps) {
        let gap = start..start + GAP_LENGTHS.choose(random).expect("there are lengths");
        // As in a redo, which is to differ from what was there.
        if random.random_bool(0.8) {
            score.bars[gap.clone()].iter_mut().for_each(|bar| bar.plan.echo = None);
        }
        score.open_gap(gap);
        end = start.saturating_sub(1);
    }
    score
}

/// Reduces a bar's chords to plain triads, without those that only pass or only colour the one before.
fn sketch(bar: &mut ScoreBar) {
    let ends = bar.chords.iter().skip(1).map(|next| next.onset()).chain([bar.plan.steps]);
    let mut kept: Vec<Event> = Vec::new();
    for (event, end) in bar.chords.iter().zip(ends) {
        let triad = event.chord().map(plain);
        let colours = |before: &Event| {
            let both = |class: &PitchClass| {
                [before.chord(), triad].iter().flatten().all(|chord| chord.contains(*class))
            };
            (0..12).map(PitchClass::new).filter(both).count() >= 2
        };
        if kept.last().is_none_or(|before| !colours(before) && 2 * (end - event.onset()) >= bar.plan.steps) {
            kept.push(Event::new(event.kind(), event.onset()).with_chord(triad));
        }
    }
    bar.chords = kept;
    bar.plan.is_sketched = true;
}

/// A chord with no third takes that of the written key.
fn plain(chord: Chord) -> Chord {
    let is_major = Key::C_MAJOR.contains(chord.root.transposed(4));
    let quality =
        chord.triad().map_or(if is_major { Quality::Major } else { Quality::Minor }, |triad| triad.quality);
    Chord { root: chord.root, quality, bass: chord.root }
}
