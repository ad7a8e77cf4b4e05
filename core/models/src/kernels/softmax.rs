//! Softmax and sums, written without branches and in lanes so that they compile to the caller's SIMD.

const LANES: usize = 16;

/// Turns scores into probabilities. A score of negative infinity gets exactly zero.
#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    let peak = reduce(scores, f32::MIN, |a, b| if a < b { b } else { a });
    scores.iter_mut().for_each(|score| *score = exp_of_negative(*score - peak));
    let share = reduce(scores, 0.0, |a, b| a + b).recip();
    scores.iter_mut().for_each(|score| *score *= share);
}

#[inline(always)]
pub(super) fn sigmoid(x: f32) -> f32 {
    let small = exp_of_negative(-x.abs());
    (if x < 0.0 { small } else { 1.0 }) / (1.0 + small)
}

#[inline(always)]
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        lanes = std::array::from_fn(|lane| combine(lanes[lane], chunk[lane]));
    }
    lanes.iter().chain(rest).copied().fold(start, combine)
}

/// Flushes to zero below e^-40, which keeps slow denormal numbers out of what follows.
#[inline(always)]
fn exp_of_negative(x: f32) -> f32 {
    // Adding this rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    let value = f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23));
    if x < -40.0 { 0.0 } else { value }
}

#[cfg(test)]
mod tests {
    #[test]
    fn softmax_matches_its_definition_and_gives_forbidden_scores_nothing() {
        let mut scores: Vec<f32> = (0..37).map(|index| 50.0 - 0.83 * index as f32).collect();
        scores[5] = f32::NEG_INFINITY;
        let total: f64 = scores.iter().map(|&score| f64::from(score).exp()).sum();
        let expected: Vec<f64> = scores.iter().map(|&score| f64::from(score).exp() / total).collect();

        super::softmax(&mut scores);

        for (&got, expected) in scores.iter().zip(expected) {
            assert!((f64::from(got) - expected).abs() <= 2e-5 * expected, "{got} against {expected}");
        }
    }
}
