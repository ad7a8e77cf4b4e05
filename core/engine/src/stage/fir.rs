//! The vector loops that the stage spends its time in.

use std::array;
use std::f32::consts::PI;

use bytemuck::cast;
use wide::f32x4;

/// Outputs computed together: eight vectors of sums fit the registers of every target.
pub const RUN: usize = 32;

/// Adds the convolution to `out`, whose length is a multiple of `RUN`.
/// `input` starts `taps.len() - 1` samples before `out` does.
pub fn convolve_into(out: &mut [f32], input: &[f32], taps: &[f32]) {
    for (index, run) in out.as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
        let mut sums: [f32x4; RUN / 4] = cast(*run);
        for (window, &tap) in input[index * RUN..].array_windows::<RUN>().zip(taps.iter().rev()) {
            let tap = f32x4::splat(tap);
            for (sum, &samples) in sums.iter_mut().zip(window.as_chunks::<4>().0) {
                *sum += f32x4::from_array(samples) * tap;
            }
        }
        *run = cast(sums);
    }
}

/// Stops at the end of the shorter slice.
#[inline]
pub fn add_scaled(out: &mut [f32], input: &[f32], gain: f32) {
    for (out, input) in out.iter_mut().zip(input) {
        *out += input * gain;
    }
}

/// The largest magnitude in a multiple of four samples.
pub fn peak(samples: &[f32]) -> f32 {
    let vectors = samples.as_chunks::<4>().0.iter().map(|&samples| f32x4::from_array(samples).abs());
    vectors.fold(f32x4::ZERO, f32x4::fast_max).fast_reduce_max()
}

/// Lanczos taps that delay by `TAPS / 2 - 1 + fraction` samples. `TAPS` is a multiple of four.
pub fn fractional_delay<const TAPS: usize>(fraction: f32) -> [f32; TAPS] {
    let lobes = (TAPS / 2) as f32;
    let mut taps: [f32; TAPS] = array::from_fn(|tap| tap as f32 + 1.0 - lobes - fraction);
    for offsets in taps.as_chunks_mut::<4>().0 {
        let angle = (f32x4::from_array(*offsets).abs() * PI).fast_max(f32x4::splat(1e-4));
        *offsets = (angle.sin() * (angle / lobes).sin() / (angle * angle)).to_array();
    }
    let scale = taps.iter().sum::<f32>().recip();
    taps.map(|tap| tap * scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fractional_delay_shifts_a_sine_by_that_much() {
        let sine = |time: f32| (time * 0.7).sin();
        let input: Vec<f32> = (0..2 * RUN + 7).map(|n| sine(n as f32 - 7.0)).collect();
        for fraction in [0.0, 0.3, 0.5, 0.999_999] {
            let mut out = [0.0; 2 * RUN];
            convolve_into(&mut out, &input, &fractional_delay::<8>(fraction));
            for (n, sample) in out.iter().enumerate() {
                assert!((sample - sine(n as f32 - 3.0 - fraction)).abs() < 0.01, "{fraction} at {n}");
            }
        }
    }
}
