//! The sampler's inner loop: interpolates, filters and sums four voices at a time, one in each SIMD lane.

use std::{array, f32::consts::PI};

use wide::{f32x4, i16x8, i32x4};

use super::{library::Library, voice::Voice};
use crate::stage::BLOCK;

const LANES: usize = 4;
pub const TAPS: usize = 8;
/// A place in a window is a `u32` with this many bits after the point, so no place is out of bounds.
pub const FRACTION_BITS: u32 = 20;
/// The most frames of a recording that go by in one frame of output.
pub const FASTEST: f32 = 31.0;
const PHASE_BITS: u32 = 10;
const KERNEL_ONE: f32 = 16_384.0;
/// Each kernel's top speed and its bandwidth. Fast playback needs a narrow one, or it aliases.
const KERNELS: [(f32, f32); 3] = [(1.25, 1.0), (2.0, 0.65), (f32::INFINITY, 0.35)];

/// The stretch of a recording that one voice reads in one block.
pub type Window = [i16; (1 << (32 - FRACTION_BITS)) + TAPS];
type Kernel = [i16x8; 1 << PHASE_BITS];

/// What one voice does in one block.
#[derive(Clone, Copy, Default)]
pub struct Lane {
    pub fraction: u32,
    pub step: u32,
    /// As a share of the sample rate.
    pub cutoff: f32,
    pub damping: f32,
    /// At the start and at the end.
    pub gains: [f32; 2],
    pub filter: [f32; 2],
}

pub struct Mixer {
    kernels: Vec<Kernel>,
    windows: Box<[Window; LANES]>,
}

impl Mixer {
    pub fn new() -> Self {
        Self {
            kernels: KERNELS.iter().map(|&(_, bandwidth)| kernel(bandwidth)).collect(),
            windows: Box::new([[0; _]; _]),
        }
    }

    pub(super) fn mix(&mut self, voices: &mut [Voice], library: &Library, out: &mut [f32; BLOCK]) {
        if voices.is_empty() {
            return out.fill(0.0);
        }
        let mut sums = [f32x4::ZERO; BLOCK];
        for group in voices.chunks_mut(LANES) {
            let mut lanes = [Lane::default(); LANES];
            for ((voice, lane), window) in group.iter_mut().zip(&mut lanes).zip(self.windows.iter_mut()) {
                *lane = voice.advance(library, window);
            }
            let [band, low] = self.add(&lanes, &mut sums).map(f32x4::to_array);
            for (index, voice) in group.iter_mut().enumerate() {
                // WebAssembly cannot flush denormals to zero.
                voice.filter =
                    [band[index], low[index]].map(|state| if state.abs() < 1.0 { 0.0 } else { state });
            }
        }
        for (frames, sums) in out.as_chunks_mut().0.iter_mut().zip(sums.as_chunks::<LANES>().0) {
            let [a, b, c, d] = f32x4::transpose(*sums);
            *frames = (((a + b) + (c + d)) * (1.0 / (KERNEL_ONE * 32_768.0))).to_array();
        }
    }

    /// Returns the filters' memory. The filter is a trapezoidal state-variable low-pass, whose memory
    /// stays valid when the cutoff moves.
    fn add(&self, lanes: &[Lane; LANES], sums: &mut [f32x4; BLOCK]) -> [f32x4; 2] {
        let across =
            |field: fn(&Lane) -> f32| f32x4::from_array(array::from_fn(|index| field(&lanes[index])));
        let warped = (across(|lane| lane.cutoff) * PI).tan();
        let twice = f32x4::splat(2.0) / (warped * (warped + across(|lane| lane.damping)) + 1.0);
        let (band_kept, coupling, low_fed) = (twice - 1.0, twice * warped, twice * warped * warped);
        let (mut band, mut low) = (across(|lane| lane.filter[0]), across(|lane| lane.filter[1]));
        // The output is the mean of two states, and the gain takes care of the half.
        let mut gain = across(|lane| 0.5 * lane.gains[0]);
        let gain_step = across(|lane| 0.5 * (lane.gains[1] - lane.gains[0]) / BLOCK as f32);

        let kernels = lanes.each_ref().map(|lane| {
            let speed = lane.step as f32 / (1 << FRACTION_BITS) as f32;
            &self.kernels[KERNELS.iter().take_while(|&&(fastest, _)| speed > fastest).count()]
        });
        let mut places = lanes.each_ref().map(|lane| lane.fraction);
        let steps = lanes.each_ref().map(|lane| lane.step);
        let windows = &*self.windows;
        for sum in sums {
            let mut products = |lane: usize| {
                let place = places[lane];
                places[lane] = place.wrapping_add(steps[lane]);
                let frames: &[i16] = &windows[lane][(place >> FRACTION_BITS) as usize..][..TAPS];
                let phase = (place >> (FRACTION_BITS - PHASE_BITS)) as usize % (1 << PHASE_BITS);
                bytemuck::pod_read_unaligned::<i16x8>(bytemuck::cast_slice(frames)).dot(kernels[lane][phase])
            };
            let input = sum_each([products(0), products(1), products(2), products(3)]).round_float();
            let excess = input - low;
            let next_low = (low + coupling * band) + low_fed * excess;
            band = band_kept * band + coupling * excess;
            gain += gain_step;
            *sum += gain * (low + next_low);
            low = next_low;
        }
        [band, low]
    }
}

/// Lane `i` is the sum of the lanes of vector `i`.
#[inline(always)]
fn sum_each([a, b, c, d]: [i32x4; 4]) -> i32x4 {
    let pairs = |x: i32x4, y: i32x4| x.interleave_low(y) + x.interleave_high(y);
    pairs(pairs(a, c), pairs(b, d))
}

/// A windowed sinc for each place between two frames.
fn kernel(bandwidth: f32) -> Kernel {
    const WINDOW_STEEPNESS: f32 = 6.5;
    array::from_fn(|phase| {
        let centre = (TAPS / 2 - 1) as f32 + (phase as f32 + 0.5) / (1 << PHASE_BITS) as f32;
        let taps: [f32; TAPS] = array::from_fn(|tap| {
            let distance = tap as f32 - centre;
            let window = (WINDOW_STEEPNESS * (1.0 - (distance / (TAPS / 2) as f32).powi(2)).sqrt()).cosh();
            window * (PI * bandwidth * distance).sin() / distance
        });
        let scale = KERNEL_ONE / taps.iter().sum::<f32>();
        i16x8::from_array(taps.map(|tap| (tap * scale).round() as i16))
    })
}
