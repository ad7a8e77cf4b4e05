//! The paper's first baseline: Magenta's basic Melody RNN, which predicts one of 38 events each sixteenth.

use burn::tensor::{Tensor, activation};
use cavatina_compose::tokens::{Kind, STEPS_PER_QUARTER, Score};
use cavatina_models::{
    composer::{Id, Lookup},
    kernels::{simd::Simd, softmax, training::Training},
    lstm::{Lstm, Shape},
};
use cavatina_song::{Note, Song, Tick};
use rand::{
    Rng,
    distr::{Distribution, weighted::WeightedIndex},
};
use rand_pcg::Pcg64Mcg;

use super::student::{Lesson, picked};

pub(super) const NOTE_OFF: Id = 0;
pub(super) const HOLD: Id = 1;
pub(super) const EVENTS: usize = 38;
/// The MIDI key of event 0, were it a note.
pub(super) const KEY_OFFSET: Id = 46;
const BATCH: usize = 64;
const CROP: usize = 64;
const SIXTEENTH: u32 = STEPS_PER_QUARTER / 4;

pub struct MelodyLstm {
    training: Vec<Id>,
    validation: Vec<Id>,
}

impl MelodyLstm {
    pub fn new(training: &[Score], validation: &[Score]) -> Self {
        let [training, validation] =
            [training, validation].map(|songs| songs.iter().flat_map(events).collect());
        Self { training, validation }
    }
}

/// The bars that have a melody, in C, in the octave that suits the 36 pitches.
fn events(song: &Score) -> Vec<Id> {
    let pitches: Vec<u8> =
        song.bars.iter().flat_map(|bar| bar.of_kind(Kind::Melody)).map(|note| note.pitch()).collect();
    let shift = if 2 * pitches.iter().filter(|&&pitch| pitch > 71).count() > pitches.len() { 12 } else { 0 };
    let mut events = Vec::new();
    let mut release = 0;
    for bar in song.bars.iter().filter(|bar| bar.of_kind(Kind::Melody).next().is_some()) {
        for onset in (0..bar.plan.steps).step_by(SIXTEENTH as usize) {
            let note =
                bar.of_kind(Kind::Melody).find(|note| (onset..onset + SIXTEENTH).contains(&note.onset()));
            events.push(match note {
                Some(note) => {
                    release = events.len() + note.length().div_ceil(SIXTEENTH) as usize;
                    let key = Id::from(note.pitch() - shift);
                    12 * (key / 12).clamp(4, 6) + key % 12 - KEY_OFFSET
                }
                None if events.len() == release => NOTE_OFF,
                None => HOLD,
            });
        }
    }
    events
}

impl Lesson for MelodyLstm {
    const SHAPE: Shape =
        Shape { input: Lookup { slots: 1, rows: EVENTS }, layers: 2, width: 128, outputs: EVENTS };
    const STEPS: usize = 1500;
    const LEARNING_RATE: f64 = 0.006;
    const DROPOUT: f32 = 0.1;

    fn loss(&self, student: &Lstm<Training>, _: &Lstm<Training>, random: &mut Pcg64Mcg) -> Tensor<1> {
        let length = self.training.len();
        let starts: Vec<usize> = (0..BATCH).map(|_| random.random_range(0..length)).collect();
        let at = |step: usize| starts.iter().map(move |start| self.training[(start + step) % length]);
        let mut state = student.start(BATCH);
        let logits = (0..CROP).map(|step| student.step(&at(step).collect::<Vec<_>>(), &mut state)).collect();
        let likelihoods = activation::log_softmax(Tensor::cat(logits, 0), 1);
        -picked(student, likelihoods, (1..=CROP).flat_map(at).map(usize::from)).mean()
    }

    /// Nats a sixteenth.
    fn validate(&self, network: &Lstm<Simd>) -> f64 {
        let mut state = network.start(1);
        let losses = self.validation.windows(2).map(|pair| {
            let mut shares = network.step(&pair[..1], &mut state).values;
            softmax(&mut shares);
            -f64::from(shares[usize::from(pair[1])]).max(1e-9).ln()
        });
        losses.sum::<f64>() / self.validation.len() as f64
    }
}

pub(super) fn draw(logits: &[f32], random: &mut impl Rng) -> Id {
    let mut shares = logits.to_vec();
    softmax(&mut shares);
    WeightedIndex::new(shares).map_or(HOLD, |shares| shares.sample(random) as Id)
}

/// A note of the C major scale from middle C, with which a melody starts.
pub(super) fn primer(random: &mut impl Rng) -> Id {
    [60, 62, 64, 65, 67, 69, 71][random.random_range(0..7)] - KEY_OFFSET
}

/// A melody of 4/4 from either baseline, as the first track of a trio.
pub fn improvise(network: &Lstm<Simd>, bars: Tick, random: &mut impl Rng) -> Song {
    let mut song = Song::trio();
    let sixteenth = Tick::from(song.ticks_per_quarter) / 4;
    song.length = 16 * bars * sixteenth;
    let notes = &mut song.tracks[0].events.notes;
    let (mut state, mut event) = (network.start(1), primer(random));
    for start in (0..song.length).step_by(sixteenth as usize) {
        match (event, notes.last_mut()) {
            (HOLD, Some(note)) if note.end() == start => note.length += sixteenth,
            (HOLD | NOTE_OFF, _) => {}
            _ => {
                notes.push(Note { start, length: sixteenth, pitch: (event + KEY_OFFSET) as u8, velocity: 96 })
            }
        }
        event = draw(&network.step(&[event], &mut state).values, random);
    }
    song
}
