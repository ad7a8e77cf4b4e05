//! An LSTM's gates as one operation, with its gradient.

use super::{fused::Matrix, vectorised};
use crate::kernels::gate::{open, tanh};

/// Each row of the result holds the output and then the cell. The function gives the gradients of both inputs.
pub fn gate(gates: &Matrix, before: Matrix) -> (Matrix, impl FnOnce(Matrix) -> [Matrix; 2] + use<>) {
    let [_, width] = before.shape();
    let (mut opened, mut after) = (gates.to_vec(), vec![0.0; 2 * before.len()]);
    vectorised(|| {
        let rows = opened.chunks_exact_mut(4 * width).zip(after.chunks_exact_mut(2 * width));
        for ((gates, after), before) in rows.zip(before.chunks_exact(width)) {
            let (output, cell) = after.split_at_mut(width);
            cell.copy_from_slice(before);
            open(gates, cell, output);
        }
    });
    let after = Matrix::new(after, 2 * width);
    (after.clone(), move |d_after: Matrix| {
        let (mut d_gates, mut d_before) = (vec![0.0; opened.len()], vec![0.0; before.len()]);
        for (row, d_before) in d_before.chunks_exact_mut(width).enumerate() {
            let gate = |index: usize| &opened[(4 * row + index) * width..][..width];
            let [input, forget, shown, candidate] = [0, 1, 2, 3].map(gate);
            let (d_output, d_cell) = d_after[2 * row * width..][..2 * width].split_at(width);
            let (before, cell) = (&before[row * width..][..width], &after[(2 * row + 1) * width..][..width]);
            let d_gates = &mut d_gates[4 * row * width..][..4 * width];
            let slope = |door: f32| door * (1.0 - door);
            for unit in 0..width {
                let squashed = tanh(cell[unit]);
                let d_cell = d_cell[unit] + d_output[unit] * shown[unit] * (1.0 - squashed * squashed);
                d_gates[unit] = d_cell * candidate[unit] * slope(input[unit]);
                d_gates[width + unit] = d_cell * before[unit] * slope(forget[unit]);
                d_gates[2 * width + unit] = d_output[unit] * squashed * slope(shown[unit]);
                d_gates[3 * width + unit] = d_cell * input[unit] * (1.0 - candidate[unit] * candidate[unit]);
                d_before[unit] = d_cell * forget[unit];
            }
        }
        [Matrix::new(d_gates, 4 * width), Matrix::new(d_before, width)]
    })
}
