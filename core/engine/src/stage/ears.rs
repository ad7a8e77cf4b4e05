//! A model of a head: the colour of sound at each ear, and the time between the ears, for any direction.
//!
//! Every cue is a series of real spherical harmonics. The model holds no samples, so it suits any rate.

use std::array;
use std::f32::consts::SQRT_2;

/// Steps in one decibel or microsecond of a stored weight.
const RESOLUTION: f32 = 128.0;
const ORDER: usize = 15;
/// Bands are evenly spaced below about this frequency, and logarithmically above it.
const KNEE_HZ: f32 = 2_000.0;
const HIGHEST_HZ: f32 = 20_000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Ears {
    /// For each harmonic, its weight in each cue.
    weights: Vec<[f32; Ears::CUES]>,
}

#[derive(Debug, thiserror::Error)]
#[error("this is not a model of ears made by this version of Cavatina")]
pub struct DamagedEars;

impl Ears {
    pub const BANDS: usize = 48;
    /// The left ear's level in each band in decibels, then the right ear's, then `DELAY`.
    pub const CUES: usize = 2 * Self::BANDS + 1;
    /// The cue that holds the microseconds by which the right ear hears low frequencies after the left.
    pub const DELAY: usize = 2 * Self::BANDS;
    pub const HARMONICS: usize = (ORDER + 1) * (ORDER + 1);

    /// The Neumann KU100 of the SADIE database.
    pub fn built_in() -> Self {
        Self::from_bytes(include_bytes!("../../../../public/models/ears.cve"))
            .expect("the built-in ears should match the model's shape")
    }

    /// Rounds `weight(harmonic, cue)` as the file will, so a model sounds the same before and after saving.
    pub fn from_weights(weight: impl Fn(usize, usize) -> f32) -> Self {
        let row = |harmonic| array::from_fn(|cue| (weight(harmonic, cue) * RESOLUTION).round() / RESOLUTION);
        Self { weights: (0..Self::HARMONICS).map(row).collect() }
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DamagedEars> {
        let steps: Vec<i32> = postcard::from_bytes(bytes).map_err(|_| DamagedEars)?;
        (steps.len() == Self::HARMONICS * Self::CUES)
            .then(|| {
                Self::from_weights(|harmonic, cue| steps[harmonic * Self::CUES + cue] as f32 / RESOLUTION)
            })
            .ok_or(DamagedEars)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let steps: Vec<i32> = self.weights.as_flattened().iter().map(|w| (w * RESOLUTION) as i32).collect();
        postcard::to_stdvec(&steps).expect("a list of numbers should serialise")
    }

    /// The two neighbouring bands that make up the level at a frequency, each with its share.
    pub fn bands_at(hertz: f32) -> [(usize, f32); 2] {
        let warp = |hertz: f32| (hertz / KNEE_HZ).ln_1p();
        let place = (warp(hertz) / warp(HIGHEST_HZ)).min(1.0) * (Self::BANDS - 1) as f32;
        let below = (place as usize).min(Self::BANDS - 2);
        let share = place - below as f32;
        [(below, 1.0 - share), (below + 1, share)]
    }

    /// The real spherical harmonics of a unit vector, in ACN order, each with a mean square of one (N3D).
    pub fn harmonics([x, y, z]: [f32; 3]) -> [f32; Self::HARMONICS] {
        let mut values = [0.0; Self::HARMONICS];
        // (x + iy)^m holds both the wave around the vertical axis and the Legendre function's cos^m factor.
        let (mut cosine, mut sine) = (1.0, 0.0);
        let mut diagonal = 1.0;
        for m in 0..=ORDER {
            let (mut before, mut legendre) = (0.0, diagonal);
            let slope = |n: usize| ((4 * n * n - 1) as f32 / (n * n - m * m) as f32).sqrt();
            for n in m..=ORDER {
                values[n * n + n - m] = legendre * sine;
                values[n * n + n + m] = legendre * cosine;
                let next_slope = slope(n + 1);
                (before, legendre) = (legendre / next_slope, next_slope * (z * legendre - before));
            }
            (cosine, sine) = (cosine * x - sine * y, sine * x + cosine * y);
            diagonal *= ((2 * m + 3) as f32 / (2 * m + 2) as f32).sqrt() * if m == 0 { SQRT_2 } else { 1.0 };
        }
        values
    }

    pub(super) fn cues(&self, direction: [f32; 3]) -> [f32; Self::CUES] {
        let mut cues = [0.0; Self::CUES];
        for (harmonic, weights) in Self::harmonics(direction).into_iter().zip(&self.weights) {
            super::fir::add_scaled(&mut cues, weights, harmonic);
        }
        cues
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_order_of_harmonics_has_the_same_power_in_every_direction() {
        for direction in [[0.0, 0.0, 1.0], [0.6, -0.8, 0.0], [-0.48, 0.64, -0.6]] {
            let harmonics = Ears::harmonics(direction);
            for order in 0..=ORDER {
                let power: f32 = harmonics[order * order..(order + 1).pow(2)].iter().map(|y| y * y).sum();
                assert!((power / (2 * order + 1) as f32 - 1.0).abs() < 1e-4, "order {order}: {power}");
            }
        }
    }

    #[test]
    fn a_model_survives_saving_and_a_cut_file_is_refused() {
        let ears = Ears::from_weights(|harmonic, cue| (harmonic as f32 - 3.3 * cue as f32).sin() * 400.0);
        let bytes = ears.to_bytes();
        assert_eq!(Ears::from_bytes(&bytes).unwrap(), ears);
        assert!(Ears::from_bytes(&bytes[..bytes.len() / 2]).is_err());
        assert!(Ears::from_bytes(&[1, 0]).is_err());
    }
}
