//! A linear layer in integers: eight-bit weights, fourteen-bit inputs, eight products an instruction.

use wide::{f32x4, i16x8, i32x4};

use crate::weights::Quantised;

/// Outputs summed at once, in eight registers.
const PANEL: usize = 32;
/// With 2048 inputs, the widest layer, the sums still fit 32 bits.
const INPUT_PEAK: f32 = 8191.0;

/// Makes a weight unsigned.
const LOW_OFFSET: i16 = 128;

/// The weights of two neighbouring inputs for one panel. Each lane packs two outputs, four apart, as
/// `256 * high + low + LOW_OFFSET`. One shift gives `high`, and `low` is solved for after the sum, because widening
/// bytes costs more than the products on processors without an instruction for it.
type Tile = [i16x8; PANEL / 8];

pub struct Dense {
    /// `[panel][pair of inputs]`, so that a panel is read front to back and needs no sum across lanes.
    tiles: Vec<Tile>,
    scales: Vec<f32>,
}

impl Dense {
    /// The number of inputs is a multiple of four.
    pub fn new(matrix: &Quantised) -> Self {
        let [outputs, inputs] = matrix.shape();
        let pairs = inputs / 2;
        let mut tiles = vec![[i16x8::splat(LOW_OFFSET); PANEL / 8]; outputs.div_ceil(PANEL) * pairs];
        let cells: &mut [[i16; 2]] = bytemuck::cast_slice_mut(&mut tiles);
        for (output, row) in matrix.values.chunks_exact(inputs).enumerate() {
            let (place, shift) = (output % PANEL / 8 * 4 + output % 4, if output % 8 < 4 { 0 } else { 8 });
            for (pair, weights) in row.as_chunks::<2>().0.iter().enumerate() {
                let cell = &mut cells[(output / PANEL * pairs + pair) * PANEL / 2 + place];
                cell.iter_mut().zip(weights).for_each(|(lane, &weight)| *lane += i16::from(weight) << shift);
            }
        }
        Self { tiles, scales: matrix.scales.clone() }
    }

    pub fn outputs(&self) -> usize {
        self.scales.len()
    }

    pub fn apply(&self, input: &[f32], output: &mut [f32]) {
        let (pairs, input_scale) = nonzero_pairs(input);
        let offset: i32 = pairs.iter().map(|&(_, pair)| i32::from(pair as i16) + (pair >> 16)).sum();
        let offset = i32x4::splat(offset.wrapping_mul(LOW_OFFSET.into()));
        let panels = self.tiles.chunks_exact(input.len() / 2).zip(self.scales.chunks(PANEL));
        for ((tiles, scales), output) in panels.zip(output.chunks_mut(PANEL)) {
            let mut sums = [[i32x4::ZERO; 2]; PANEL / 8];
            for &(index, pair) in &pairs {
                let pair: i16x8 = bytemuck::cast(i32x4::splat(pair));
                for ([packed, high], &weights) in sums.iter_mut().zip(&tiles[index]) {
                    *packed += weights.dot(pair);
                    *high += (weights >> 8_i32).dot(pair);
                }
            }
            // The packed sum wraps, and the difference is exact all the same.
            let sums = sums.map(|[packed, high]| [packed - (high << 8_i32) - offset, high]);
            let sums: [i32; PANEL] = bytemuck::cast(sums);
            for ((output, sum), scale) in output.iter_mut().zip(sums).zip(scales) {
                *output = sum as f32 * scale * input_scale;
            }
        }
    }
}

/// Quantises the input into numbered pairs, and returns their scale. After a ReLU most pairs are zero.
fn nonzero_pairs(input: &[f32]) -> (Vec<(usize, i32)>, f32) {
    let quads = input.as_chunks::<4>().0.iter().map(|&quad| f32x4::from(quad));
    let peaks = quads.clone().fold(f32x4::splat(1e-20), |peaks, quad| peaks.fast_max(quad.abs()));
    let scale = peaks.to_array().into_iter().fold(0.0, f32::max) / INPUT_PEAK;
    let mut pairs = vec![(0, 0); input.len() / 2];
    let mut kept = 0;
    for (index, quad) in quads.enumerate() {
        let [a, b, c, d] = (quad * scale.recip()).fast_round_int().to_array();
        for (index, pair) in [(2 * index, a & 0xffff | b << 16), (2 * index + 1, c & 0xffff | d << 16)] {
            // Always writing avoids a branch that cannot be predicted.
            pairs[kept] = (index, pair);
            kept += usize::from(pair != 0);
        }
    }
    pairs.truncate(kept);
    (pairs, scale)
}
