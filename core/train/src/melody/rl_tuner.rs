//! The paper's second baseline: RL Tuner (Jaques et al., 2017). Q-learning starts from the Melody LSTM, and is
//! rewarded with that network's log likelihood plus Magenta's rules.
//!
//! Departures: the note model is the two-layer Melody LSTM, and each update takes fresh episodes, not a replay.

use burn::tensor::Tensor;
use cavatina_models::{
    composer::Id,
    kernels::{Kernels, simd::Simd, softmax, training::Training},
    lstm::{Lstm, Shape},
    weights::Weights,
};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::{
    melody_lstm::{EVENTS, HOLD, KEY_OFFSET, MelodyLstm, NOTE_OFF, draw, primer},
    student::{Lesson, floats, picked},
};

const EPISODE: usize = 32;
const BATCH: usize = 64;
const DISCOUNT: f32 = 0.5;
const RULE_WEIGHT: f32 = 0.1;
const TONIC: Id = 60 - KEY_OFFSET;

pub struct RlTuner {
    origin: Weights<Shape>,
    note_model: Lstm<Simd>,
}

impl RlTuner {
    /// `None` unless `origin` is a Melody LSTM.
    pub fn new(origin: Weights<Shape>) -> Option<Self> {
        (origin.config == Self::SHAPE)
            .then(|| Self { note_model: Lstm::new(Simd, origin.config, &origin.matrices), origin })
    }

    /// Plays episodes by the softmax of `values`, which is given each step's events. Returns each step's
    /// actions and rewards.
    fn play(&self, mut values: impl FnMut(&[Id]) -> Vec<f32>, random: &mut Pcg64Mcg) -> Vec<Vec<(Id, f32)>> {
        let mut latest: Vec<Id> = (0..BATCH).map(|_| primer(random)).collect();
        let (mut episodes, mut state) = (vec![Vec::new(); BATCH], self.note_model.start(BATCH));
        let steps = (0..EPISODE).map(|_| {
            let mut likelihoods = self.note_model.step(&latest, &mut state).values;
            latest = values(&latest).chunks(EVENTS).map(|values| draw(values, random)).collect();
            let moves = episodes.iter_mut().zip(&latest).zip(likelihoods.chunks_mut(EVENTS));
            let rewarded = moves.map(|((episode, &event), likelihoods)| {
                softmax(likelihoods);
                episode.push(event);
                (event, likelihoods[usize::from(event)].max(1e-9).ln() + RULE_WEIGHT * rules(episode))
            });
            rewarded.collect()
        });
        steps.collect()
    }
}

impl Lesson for RlTuner {
    const SHAPE: Shape = MelodyLstm::SHAPE;
    const STEPS: usize = 500;
    const LEARNING_RATE: f64 = 0.002;
    const DROPOUT: f32 = 0.0;

    fn origin(&self) -> Option<&Weights<Shape>> {
        Some(&self.origin)
    }

    fn loss(&self, student: &Lstm<Training>, trailing: &Lstm<Training>, random: &mut Pcg64Mcg) -> Tensor<1> {
        let (mut state, mut trailing_state) = (student.start(BATCH), trailing.start(BATCH));
        let (mut values, mut best) = (Vec::new(), Vec::new());
        let step = |events: &[Id]| {
            best.extend(floats(trailing.step(events, &mut trailing_state).max_dim(1)));
            values.push(student.step(events, &mut state));
            floats(values[values.len() - 1].clone())
        };
        let moves = self.play(step, random).concat();
        let to_come = best[BATCH..].iter().copied().chain([0.0; BATCH]);
        let targets = moves.iter().zip(to_come).map(|((_, reward), to_come)| reward + DISCOUNT * to_come);
        let taken = picked(student, Tensor::cat(values, 0), moves.iter().map(|&(event, _)| event.into()));
        let errors = taken - student.kernels.rows(targets.collect(), 1);
        (errors.clone() * errors).mean()
    }

    /// The mean reward of a step, negated.
    fn validate(&self, network: &Lstm<Simd>) -> f64 {
        let mut state = network.start(BATCH);
        let moves = self
            .play(|events| network.step(events, &mut state).values, &mut Pcg64Mcg::seed_from_u64(u64::MAX));
        -moves.iter().flatten().map(|&(_, reward)| f64::from(reward)).sum::<f64>() / (BATCH * EPISODE) as f64
    }
}

/// Magenta's rewards for the last event of `episode`.
fn rules(episode: &[Id]) -> f32 {
    let (step, event) = (episode.len() - 1, episode[episode.len() - 1]);
    let notes: Vec<i32> =
        episode.iter().filter(|&&event| event > HOLD).map(|&event| (event + KEY_OFFSET).into()).collect();
    let is_off_key = event > HOLD && [1, 3, 6, 8, 10].contains(&((event + KEY_OFFSET) % 12));
    let is_tonic = matches!((step, event), (0 | 28, TONIC) | (29, HOLD) | (30 | 31, HOLD | NOTE_OFF));
    let is_unique = |pitch: Option<&i32>| notes.iter().filter(|&note| Some(note) == pitch).count() == 1;
    let extremes = f32::from(is_unique(notes.iter().max())) + f32::from(is_unique(notes.iter().min()));
    3.0 * (f32::from(is_tonic) + f32::from(step + 1 == EPISODE) * extremes) - f32::from(is_off_key)
        + repeats(episode)
        + autocorrelation(episode)
        + motif(episode)
        + 5.0 * interval(&notes, event)
        + if event > HOLD { leap(&notes) } else { 0.0 }
}

fn repeats(episode: &[Id]) -> f32 {
    let Some((&event, before)) = episode.split_last().filter(|(event, _)| **event != HOLD) else {
        return 0.0;
    };
    let run: Vec<Id> =
        before.iter().rev().copied().take_while(|&other| other == event || other <= HOLD).collect();
    let times = run.iter().filter(|&&other| other == event).count();
    let most = match event {
        NOTE_OFF => 1,
        _ if times == run.len() => 4,
        _ => 6,
    };
    if times > most { -100.0 } else { 0.0 }
}

fn autocorrelation(episode: &[Id]) -> f32 {
    let mean = episode.iter().map(|&event| f32::from(event)).sum::<f32>() / episode.len() as f32;
    let centred: Vec<f32> = episode.iter().map(|&event| f32::from(event) - mean).collect();
    let at_lag = |lag: usize| centred.iter().zip(centred.iter().skip(lag)).map(|(a, b)| a * b).sum::<f32>();
    -3.0 * (1..=3).map(|lag| (at_lag(lag) / at_lag(0)).abs()).filter(|&size| size > 0.15).sum::<f32>()
}

fn motif(episode: &[Id]) -> f32 {
    let Some((before, bar)) = episode.split_last_chunk::<8>() else { return 0.0 };
    let pitches = (0..8).filter(|&index| bar[index] > HOLD && !bar[..index].contains(&bar[index])).count();
    let Some(extra) = pitches.checked_sub(3).map(|extra| extra as f32) else { return 0.0 };
    3.0 + 0.3 * extra + f32::from(before.windows(8).any(|earlier| earlier == bar)) * (4.0 + extra)
}

fn interval(notes: &[i32], event: Id) -> f32 {
    let by_class = |note: i32, classes: [i32; 2], special: f32, usual: f32| {
        if classes.contains(&(note % 12)) { special } else { usual }
    };
    match (event, notes) {
        (NOTE_OFF, &[.., last]) => by_class(last, [0, 7], 0.15, 0.05),
        (HOLD, &[.., last]) => by_class(last, [0, 7], 0.3, 0.075),
        (_, &[.., from, to]) => match (to - from).abs() {
            2 => 0.08,
            4 => by_class(from, [0, 4], 0.15, 0.09),
            5 => 0.07,
            7 => by_class(from, [0, 7], 0.1, 0.02),
            9 => 0.05,
            11 => -0.3,
            13.. => -1.0,
            _ => 0.0,
        },
        _ => 0.0,
    }
}

/// A leap should be resolved by coming back, and not followed by another the same way.
fn leap(notes: &[i32]) -> f32 {
    let (mut open, mut reward) = (None::<(i32, i32, usize)>, 0.0);
    for (index, pair) in notes.windows(2).enumerate() {
        let (way, is_leap) = ((pair[1] - pair[0]).signum(), (pair[1] - pair[0]).abs() >= 7);
        let fresh = is_leap.then_some((pair[0], way, index));
        (reward, open) = match open {
            Some((_, first_way, _)) if is_leap && way == first_way => (-5.0, open),
            Some((.., since)) if is_leap => (if index - since > 6 { 5.0 } else { 0.0 }, None),
            Some((take_off, first_way, _)) if (pair[1] - take_off) * first_way <= 0 => (5.0, None),
            _ => (0.0, open.or(fresh)),
        };
    }
    reward
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_punish_harping_and_a_double_leap_and_reward_a_motif_that_returns() {
        assert_eq!((repeats(&[TONIC; 5]), repeats(&[TONIC; 6]), repeats(&[HOLD; 9])), (0.0, -100.0, 0.0));
        assert_eq!((leap(&[48, 55, 57, 64]), leap(&[48, 55, 52, 48]), leap(&[48, 55, 52])), (-5.0, 5.0, 0.0));
        let bar = [14, 1, 16, 1, 18, 1, 1, 0];
        assert_eq!((motif(&bar), motif(&[bar, bar].concat())), (3.0, 7.0));
    }
}
