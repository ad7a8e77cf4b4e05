//! Trains the DQN guide ("MetaMGC", section 3.1.3) on the composer's view of real melodies.
//!
//! The paper calls it Q-learning, but its eq. (6) and (7) are a policy gradient. Both are here.

use burn::tensor::{Tensor, activation};
use cavatina_compose::{
    guide::{DQN_SHAPE, DQN_STRENGTH, Listener, dqn_input, dqn_output},
    theory,
};
use cavatina_models::{
    composer::Id,
    kernels::{Kernels, simd::Simd, training::Training},
    lstm::{Lstm, Shape},
};
use cavatina_song::Rule;
use rand::{
    Rng,
    distr::{Distribution, weighted::WeightedIndex},
};
use rand_pcg::Pcg64Mcg;

use super::student::{Lesson, floats};
use crate::composer::Choice;

const BATCH: usize = 48;
const CROP: usize = 20;
const ACTIONS: usize = DQN_SHAPE.outputs / Rule::COUNT;
const DISCOUNT: f32 = 0.5;
/// The share of notes that Q-learning replaces, so that it also meets what real melodies avoid.
const EXPLORATION: f64 = 0.35;
/// The best next action is sought among pitches that the composer gives at least this probability.
const PLAUSIBLE: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    QLearning,
    PolicyGradient,
}

pub struct Dqn {
    pub method: Method,
    pub training: Vec<Choice>,
    pub validation: Vec<Choice>,
}

/// A stretch of melody, and the composer's probabilities at each of its notes.
struct Episode<'a> {
    pitches: Vec<u8>,
    choices: Vec<&'a Choice>,
}

impl Dqn {
    fn episode(&self, random: &mut Pcg64Mcg) -> Episode<'_> {
        let start = random.random_range(0..self.training.len());
        let choices: Vec<&Choice> =
            (0..=CROP).map(|step| &self.training[(start + step) % self.training.len()]).collect();
        let pitches = choices.iter().map(|choice| {
            let explores = self.method == Method::QLearning && random.random_bool(EXPLORATION);
            let flattened = WeightedIndex::new(choice.probabilities.iter().map(|share| share.powf(0.4))).ok();
            flattened.filter(|_| explores).map_or(choice.pitch, |shares| shares.sample(random) as u8)
        });
        Episode { pitches: pitches.collect(), choices }
    }
}

/// The outputs after each note but the last, step by step and episode by episode.
fn run(network: &Lstm<Training>, episodes: &[Episode]) -> Tensor<2> {
    let mut state = network.start(episodes.len());
    let outputs = (1..=CROP).map(|heard| {
        let ids: Vec<Id> = episodes.iter().flat_map(|episode| dqn_input(&episode.pitches[..heard])).collect();
        network.step(&ids, &mut state)
    });
    Tensor::cat(outputs.collect(), 0)
}

/// In the order of [`run`]: the melody so far, the pitch that came next, and the composer's view of it.
fn moments<'a>(episodes: &'a [Episode]) -> impl Iterator<Item = (&'a [u8], u8, &'a Choice)> {
    (1..=CROP).flat_map(move |step| {
        episodes
            .iter()
            .map(move |episode| (&episode.pitches[..step], episode.pitches[step], episode.choices[step]))
    })
}

fn q_learning(student: &Lstm<Training>, trailing: &Lstm<Training>, episodes: &[Episode]) -> Tensor<1> {
    let known = floats(run(trailing, episodes));
    let best = moments(episodes).zip(known.chunks(DQN_SHAPE.outputs)).map(|((before, _, choice), values)| {
        let by_rule = |pitch: u8| -> [f32; Rule::COUNT] {
            std::array::from_fn(|rule| values[dqn_output(rule, before[before.len() - 1], pitch)])
        };
        let plausible =
            (0..128).filter(|&pitch| choice.probabilities[usize::from(pitch)] > PLAUSIBLE).map(by_rule);
        plausible.max_by(|a, b| a.iter().sum::<f32>().total_cmp(&b.iter().sum())).unwrap_or_default()
    });
    let (mut columns, mut targets) = (Vec::new(), Vec::new());
    for ((before, pitch, _), to_come) in moments(episodes).zip(best.skip(episodes.len())) {
        for (rule, reward) in theory::rewards(before, pitch).into_iter().enumerate() {
            columns.push(dqn_output(rule, before[before.len() - 1], pitch));
            targets.push(reward + DISCOUNT * to_come[rule]);
        }
    }
    let rows = columns.len() / Rule::COUNT;
    let columns = student.kernels.plain.indices(columns).reshape([rows, Rule::COUNT]);
    let taken = run(student, episodes).narrow(0, 0, rows).gather(1, columns);
    let errors = taken - student.kernels.rows(targets, Rule::COUNT);
    (errors.clone() * errors).mean()
}

/// Eq. (6) sums over every action. A penalty for straying from the composer stands for its probability term.
fn policy_gradient(student: &Lstm<Training>, episodes: &[Episode]) -> Tensor<1> {
    let size = CROP * episodes.len() * DQN_SHAPE.outputs;
    let (mut priors, mut rewards) = (vec![-20.0; size], vec![0.0; size]);
    for (row, (before, _, choice)) in moments(episodes).enumerate() {
        let from = before[before.len() - 1];
        for pitch in (0..128u8).filter(|pitch| usize::from(pitch.abs_diff(from)) <= ACTIONS / 2) {
            for (rule, reward) in theory::rewards(before, pitch).into_iter().enumerate() {
                let place = row * DQN_SHAPE.outputs + dqn_output(rule, from, pitch);
                (priors[place], rewards[place]) =
                    (choice.probabilities[usize::from(pitch)].max(1e-8).ln(), reward);
            }
        }
    }
    let [priors, rewards] = [priors, rewards].map(|values| student.kernels.rows(values, ACTIONS));
    let priors = activation::log_softmax(priors, 1);
    let advice = run(student, episodes).reshape([size / ACTIONS, ACTIONS]);
    let policy = activation::log_softmax(priors.clone() + advice * DQN_STRENGTH, 1);
    -(policy.clone().exp() * (rewards - (policy - priors) / DQN_STRENGTH)).sum_dim(1).mean()
}

impl Lesson for Dqn {
    const SHAPE: Shape = DQN_SHAPE;
    const STEPS: usize = 400;
    const LEARNING_RATE: f64 = 0.004;
    const DROPOUT: f32 = 0.0;

    fn loss(&self, student: &Lstm<Training>, trailing: &Lstm<Training>, random: &mut Pcg64Mcg) -> Tensor<1> {
        let episodes: Vec<Episode> = (0..BATCH).map(|_| self.episode(random)).collect();
        match self.method {
            Method::QLearning => q_learning(student, trailing, &episodes),
            Method::PolicyGradient => policy_gradient(student, &episodes),
        }
    }

    /// The rules' reward that the guided composer can expect for a note, negated.
    fn validate(&self, network: &Lstm<Simd>) -> f64 {
        let mut listener = Listener::new([1.0; Rule::COUNT], Some(network));
        let rewards = self.validation.iter().map(|choice| {
            let plausible = (0..128u8).zip(choice.probabilities).filter(|&(_, share)| share > 1e-4);
            let (mut total, mut reward) = (0.0, 0.0);
            for (pitch, share) in plausible {
                let share = share * listener.advice(pitch).exp();
                (total, reward) = (total + share, reward + share * listener.reward(pitch, 0.0));
            }
            listener.hear(choice.pitch);
            f64::from(reward / total)
        });
        -rewards.sum::<f64>() / self.validation.len() as f64
    }
}
