//! One row of an LSTM's gates, written without branches so that it compiles to the caller's SIMD.

use super::{FORGET_BIAS, softmax::sigmoid};

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// Turns `gates` into their activations, updates `cell`, and writes `output`.
#[inline(always)]
pub fn open(gates: &mut [f32], cell: &mut [f32], output: &mut [f32]) {
    let width = cell.len();
    let (doors, candidate) = gates.split_at_mut(3 * width);
    doors[width..2 * width].iter_mut().for_each(|forget| *forget += FORGET_BIAS);
    doors.iter_mut().for_each(|door| *door = sigmoid(*door));
    candidate.iter_mut().for_each(|value| *value = tanh(*value));
    let [input, forget, shown] = [0, 1, 2].map(|index| &doors[index * width..][..width]);
    let (candidate, output) = (&candidate[..width], &mut output[..width]);
    for unit in 0..width {
        cell[unit] = forget[unit] * cell[unit] + input[unit] * candidate[unit];
        output[unit] = shown[unit] * tanh(cell[unit]);
    }
}
