//! Follows a melody and says what a next pitch is worth, by the rules or by the DQN ("MetaMGC", section 3.1.3).
//!
//! Departure: the DQN has one set of values for each rule, so that the user can weight rules without training again.

use cavatina_models::{
    composer::{Id, Lookup},
    kernels::simd::{Rows, Simd},
    lstm::{Lstm, Shape, State},
};
use cavatina_song::Rule;

use crate::theory;

/// Wider intervals count as this one.
const WIDEST: i32 = 24;
const INTERVALS: usize = 2 * WIDEST as usize + 1;

pub const DQN_SHAPE: Shape = Shape {
    input: Lookup { slots: 2, rows: 128 + INTERVALS },
    layers: 3,
    width: 256,
    outputs: Rule::COUNT * INTERVALS,
};
/// How many nats of the composer's opinion one unit of reward outweighs.
pub const DQN_STRENGTH: f32 = 3.0;

fn interval(from: u8, to: u8) -> usize {
    ((i32::from(to) - i32::from(from)).clamp(-WIDEST, WIDEST) + WIDEST) as usize
}

/// What the DQN is shown of the last note of `melody`.
pub fn dqn_input(melody: &[u8]) -> [Id; 2] {
    let [pitch, before] = [1, 2].map(|back| melody[melody.len().saturating_sub(back)]);
    [pitch.into(), (128 + interval(before, pitch)) as Id]
}

/// The DQN's output that values, under the rule with this number, going `from` one pitch `to` another.
pub fn dqn_output(rule: usize, from: u8, to: u8) -> usize {
    rule * INTERVALS + interval(from, to)
}

#[derive(Clone)]
pub struct Listener<'a> {
    weights: [f32; Rule::COUNT],
    recent: Vec<u8>,
    dqn: Option<(&'a Lstm<Simd>, State<Rows>)>,
    values: Vec<f32>,
}

impl<'a> Listener<'a> {
    pub fn new(weights: [f32; Rule::COUNT], dqn: Option<&'a Lstm<Simd>>) -> Self {
        Self { weights, recent: Vec::new(), dqn: dqn.map(|dqn| (dqn, dqn.start(1))), values: Vec::new() }
    }

    pub fn hear(&mut self, pitch: u8) {
        self.recent.drain(..self.recent.len().saturating_sub(theory::MEMORY - 1));
        self.recent.push(pitch);
        if let Some((dqn, state)) = &mut self.dqn {
            self.values = dqn.step(&dqn_input(&self.recent), state).values;
        }
    }

    /// Eq. (3): the rules' rewards, plus the composer's `probability` of the pitch.
    pub fn reward(&self, pitch: u8, probability: f32) -> f32 {
        let rewards = theory::rewards(&self.recent, pitch);
        rewards.iter().zip(self.weights).map(|(reward, weight)| reward * weight).sum::<f32>() + probability
    }

    /// What the DQN adds to the logit of `pitch`. The composer's probability is in that logit already.
    pub fn advice(&self, pitch: u8) -> f32 {
        let Some(&from) = self.recent.last().filter(|_| self.dqn.is_some()) else { return 0.0 };
        let values =
            (0..Rule::COUNT).map(|rule| self.weights[rule] * self.values[dqn_output(rule, from, pitch)]);
        DQN_STRENGTH * values.sum::<f32>()
    }
}
