//! The music-theory rewards of "MetaMGC", section 3.1.1: three basic rules and two of melody writing.
//!
//! The paper's values are not in its text, so these are ours.

use cavatina_song::{Note, Rule, VariantArray};

/// How many earlier notes the rules look at.
pub const MEMORY: usize = 6;
const SINGABLE: std::ops::RangeInclusive<u8> = 55..=86;
/// Semitones from which a move is a leap.
const LEAP: i32 = 5;
/// What breaking each rule costs: a tenth of the logarithm of the share of validation notes that break it.
const PENALTIES: [f32; Rule::COUNT] = [-0.35, -0.72, -0.40, -0.48, -0.60];
const STEP_REWARD: f32 = 0.02;
const TURN_REWARD: f32 = 0.1;

/// What each [`Rule`] gives for `pitch` after the melody `before`. It is negative if the rule is broken.
pub fn rewards(before: &[u8], pitch: u8) -> [f32; Rule::COUNT] {
    let pitches = || std::iter::once(pitch).chain(before.iter().rev().copied()).map(i32::from);
    // The latest move first.
    let moves: Vec<i32> = pitches().zip(pitches().skip(1)).map(|(to, from)| to - from).take(MEMORY).collect();
    let [this, last] = [0, 1].map(|index| moves.get(index).copied().unwrap_or(0));
    let all_moves = |count: usize, test: &dyn Fn(i32) -> bool| {
        moves.len() >= count && moves[..count].iter().all(|&step| test(step))
    };
    let after_leap = last.abs() >= LEAP;
    let verdict = |rule: Rule| match rule {
        Rule::Repeats => (all_moves(3, &|step| step == 0), 0.0),
        Rule::Octave => (this.abs() > 12, 0.0),
        Rule::Range => (!SINGABLE.contains(&pitch), 0.0),
        Rule::Interval => {
            ([6, 10, 11].contains(&this.abs()), STEP_REWARD * f32::from((1..=4).contains(&this.abs())))
        }
        Rule::Direction => (
            after_leap && this * last.signum() >= LEAP || all_moves(MEMORY, &|step| step * this > 0),
            TURN_REWARD * f32::from(after_leap && this * last < 0),
        ),
    };
    std::array::from_fn(|rule| match verdict(Rule::VARIANTS[rule]) {
        (true, _) => PENALTIES[rule],
        (false, reward) => reward,
    })
}

/// The rules that note `index` of `melody` breaks.
pub fn broken_by(melody: &[Note], index: usize) -> impl Iterator<Item = Rule> + use<> {
    let before: Vec<u8> = melody[index.saturating_sub(MEMORY)..index].iter().map(|note| note.pitch).collect();
    let rules = Rule::VARIANTS.iter().zip(rewards(&before, melody[index].pitch));
    rules.filter(|(_, reward)| *reward < 0.0).map(|(&rule, _)| rule)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn broken(pitches: &[u8]) -> Vec<Rule> {
        let melody: Vec<Note> =
            pitches.iter().map(|&pitch| Note { start: 0, length: 1, pitch, velocity: 80 }).collect();
        broken_by(&melody, melody.len() - 1).collect()
    }

    #[test]
    fn each_rule_is_broken_by_its_own_fault_and_not_by_a_near_miss() {
        for (rule, fault, near_miss) in [
            (Rule::Repeats, &[60, 60, 60, 60][..], &[62, 60, 60, 60][..]),
            (Rule::Octave, &[60, 73], &[60, 72]),
            (Rule::Range, &[54], &[55]),
            (Rule::Interval, &[71, 65], &[72, 65]),
            (Rule::Direction, &[60, 67, 72], &[60, 67, 69]),
            (Rule::Direction, &[72, 71, 69, 67, 65, 64, 62], &[71, 69, 67, 65, 64, 62]),
        ] {
            assert_eq!((broken(fault), broken(near_miss)), (vec![rule], vec![]), "{fault:?}");
        }
    }

    #[test]
    fn a_step_back_after_a_leap_earns_both_writing_rewards() {
        assert_eq!(rewards(&[60, 69], 67), [0.0, 0.0, 0.0, STEP_REWARD, TURN_REWARD]);
    }
}
