//! The three small networks that see only a melody: the DQN guide and the paper's two baselines.

mod dqn;
mod melody_lstm;
mod rl_tuner;
mod student;

pub use dqn::{Dqn, Method};
pub use melody_lstm::{MelodyLstm, improvise};
pub use rl_tuner::RlTuner;
pub use student::{Lesson, Student};
