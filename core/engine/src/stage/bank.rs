//! The ears at one sample rate: a minimum-phase filter for each ear, and a delay, on a grid of directions.
//!
//! Minimum-phase filters all start at once, so neighbours blend without the comb filtering of raw responses.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LN_10, PI, TAU};

use cavatina_song::Position;

use super::ears::Ears;
use super::fir::add_scaled;

const GRID_DEGREES: f32 = 5.0;
const COLUMNS: usize = (360.0 / GRID_DEGREES) as usize;
const ROWS: usize = (180.0 / GRID_DEGREES) as usize + 1;
/// Twice this length brings the spectrum only 0.05 dB closer to the measured head.
const FILTER_SECONDS: f32 = 0.001;
/// The model's delay between the ears holds at this frequency, the middle of the range where it is heard.
const DELAY_HZ: f32 = 800.0;

pub struct Bank {
    taps: usize,
    /// For each point of the grid, the left ear's taps and then the right ear's.
    filters: Vec<f32>,
    /// For each point of the grid, the samples to delay the right ear by. Negative delays the left.
    delays: Vec<f32>,
    longest_delay: usize,
}

/// The four grid points around a direction, each with its share.
pub struct Blend([(usize, f32); 4]);

impl Blend {
    pub fn at(azimuth: f32, elevation: f32) -> Self {
        let across = azimuth / GRID_DEGREES;
        let up = (elevation + 90.0) / GRID_DEGREES;
        let column = (across.floor() as isize).rem_euclid(COLUMNS as isize) as usize;
        let row = (up as usize).min(ROWS - 2);
        let (left, above) = (across - across.floor(), up - row as f32);
        let point = |row: usize, column: usize| row * COLUMNS + column % COLUMNS;
        Self([
            (point(row, column), (1.0 - left) * (1.0 - above)),
            (point(row, column + 1), left * (1.0 - above)),
            (point(row + 1, column), (1.0 - left) * above),
            (point(row + 1, column + 1), left * above),
        ])
    }
}

fn direction_of(point: usize) -> [f32; 3] {
    let azimuth = (point % COLUMNS) as f32 * GRID_DEGREES;
    let elevation = (point / COLUMNS) as f32 * GRID_DEGREES - 90.0;
    Position::new(azimuth, elevation, 1.0).expect("the grid should be finite").direction()
}

impl Bank {
    pub fn of_ears(ears: &Ears, rate: f32) -> Self {
        let taps = ((rate * FILTER_SECONDS).round() as usize).max(16);
        let designer = Designer::new(taps, rate);
        let mut filters = vec![0.0; ROWS * COLUMNS * 2 * taps];
        let mut delays = Vec::with_capacity(ROWS * COLUMNS);
        for (point, pair) in filters.chunks_exact_mut(2 * taps).enumerate() {
            let cues = ears.cues(direction_of(point));
            let (left, right) = pair.split_at_mut(taps);
            let left_lag = designer.design(&cues[..Ears::BANDS], left);
            let right_lag = designer.design(&cues[Ears::BANDS..Ears::DELAY], right);
            delays.push(cues[Ears::DELAY] * 1e-6 * rate - (right_lag - left_lag));
        }
        let longest_delay = delays.iter().fold(0f32, |longest, delay| longest.max(delay.abs())) as usize + 1;
        Self { taps, filters, delays, longest_delay }
    }

    /// Constant-power panning, as filters of one tap.
    pub fn of_loudspeakers() -> Self {
        let gains =
            |point| [1.0, -1.0].map(|side: f32| ((1.0 + side * direction_of(point)[1]) * FRAC_PI_4).sin());
        let filters = (0..ROWS * COLUMNS).flat_map(gains).collect();
        Self { taps: 1, filters, delays: vec![0.0; ROWS * COLUMNS], longest_delay: 0 }
    }

    pub fn taps(&self) -> usize {
        self.taps
    }

    /// The most samples that a delay and a filter span together.
    pub fn reach(&self) -> usize {
        self.longest_delay + self.taps
    }

    /// Samples of delay for each ear. The nearer ear has none, and so loses no treble to interpolation.
    pub fn delays(&self, blend: &Blend) -> [f32; 2] {
        let delay: f32 = blend.0.iter().map(|&(point, share)| self.delays[point] * share).sum();
        [(-delay).max(0.0), delay.max(0.0)]
    }

    pub fn write_filter(&self, blend: &Blend, ear: usize, gain: f32, filter: &mut [f32]) {
        filter.fill(0.0);
        for (point, share) in blend.0 {
            add_scaled(filter, &self.filters[(2 * point + ear) * self.taps..][..self.taps], share * gain);
        }
    }
}

/// Turns band levels into a minimum-phase filter by way of the cepstrum, which is linear in decibels
/// and gives the taps by a recursion, with no transform.
struct Designer {
    /// For each band, the cepstrum of one decibel in that band alone.
    cepstra: Vec<Vec<f32>>,
    /// What each term of a cepstrum adds to the phase delay at `DELAY_HZ`.
    lags: Vec<f32>,
    window: Vec<f32>,
}

impl Designer {
    fn new(taps: usize, rate: f32) -> Self {
        let points = 32 * taps;
        let mut cepstra = vec![vec![0.0; taps]; Ears::BANDS];
        for point in 0..points {
            let angle = PI * (point as f32 + 0.5) / points as f32;
            let wave: Vec<f32> =
                (0..taps).map(|n| if n == 0 { 1.0 } else { 2.0 * (n as f32 * angle).cos() }).collect();
            for (band, share) in Ears::bands_at(angle / TAU * rate) {
                add_scaled(&mut cepstra[band], &wave, share * LN_10 / 20.0 / points as f32);
            }
        }
        let angle = TAU * DELAY_HZ / rate;
        let last_quarter = |n: usize| ((n + 1) as f32 / (taps + 1) as f32 * 4.0 - 3.0).max(0.0);
        Self {
            cepstra,
            lags: (0..taps).map(|n| (n as f32 * angle).sin() / angle).collect(),
            window: (0..taps).map(|n| (last_quarter(n) * FRAC_PI_2).cos().powi(2)).collect(),
        }
    }

    /// Fills a zeroed `filter`, and returns its own delay at `DELAY_HZ` in samples.
    fn design(&self, levels: &[f32], filter: &mut [f32]) -> f32 {
        let mut cepstrum = vec![0.0; filter.len()];
        for (&level, band) in levels.iter().zip(&self.cepstra) {
            add_scaled(&mut cepstrum, band, level);
        }
        let lag = cepstrum.iter().zip(&self.lags).map(|(term, lag)| term * lag).sum();

        // h[0] = exp c[0], and n h[n] = sum over k of k c[k] h[n - k].
        filter[0] = cepstrum[0].exp();
        cepstrum.iter_mut().enumerate().for_each(|(k, term)| *term *= k as f32);
        for n in 0..filter.len() {
            let tap = filter[n] / n.max(1) as f32;
            add_scaled(&mut filter[n + 1..], &cepstrum[1..], tap);
            filter[n] = tap * self.window[n];
        }
        lag
    }
}
