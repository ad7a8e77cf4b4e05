//! Regularised least squares from a head's cues to the spherical harmonics of `Ears`.

use cavatina_engine::stage::Ears;
use nalgebra::DMatrix;
use realfft::RealFftPlanner;

use super::Measurement;
use super::measure::{BIN_HZ, Spectra, hear};

/// The penalty on curvature over the sphere. It fills the gaps between measured directions smoothly.
const SMOOTHING: f64 = 0.003;
/// The ears' filters shift the cross-correlation's peak a little. Each round hears that through the stage
/// and corrects the delay for it.
const LISTENING_ROUNDS: usize = 2;
/// Measurements fall away above this, as the converters filter them; the model stays level instead.
const HIGHEST_HZ: f32 = 19_500.0;

/// `head` must not be empty.
pub fn fit(head: &[Measurement]) -> Ears {
    let mut planner = RealFftPlanner::new();
    let cues: Vec<_> =
        head.iter().map(|measurement| cues_of(&Spectra::of(&mut planner, measurement))).collect();
    let mut targets = DMatrix::from_fn(head.len(), Ears::CUES, |row, cue| f64::from(cues[row][cue]));
    let projection = projection(head);
    let solve = |targets: &DMatrix<f64>| {
        let weights = &projection * targets;
        Ears::from_weights(|harmonic, cue| weights[(harmonic, cue)] as f32)
    };

    let mut ears = solve(&targets);
    for _ in 0..LISTENING_ROUNDS {
        for (row, (rendered, measured)) in hear(&ears, head, head[0].sample_rate).enumerate() {
            targets[(row, Ears::DELAY)] +=
                f64::from(measured.itd_microseconds() - rendered.itd_microseconds());
        }
        ears = solve(&targets);
    }
    ears
}

/// The matrix that takes one value for each direction to one weight for each harmonic.
fn projection(head: &[Measurement]) -> DMatrix<f64> {
    let harmonics = head.iter().flat_map(|measurement| Ears::harmonics(measurement.position.direction()));
    let basis = DMatrix::from_iterator(Ears::HARMONICS, head.len(), harmonics.map(f64::from));
    let mut normal = &basis * basis.transpose();
    for harmonic in 0..Ears::HARMONICS {
        let order = harmonic.isqrt() as f64;
        normal[(harmonic, harmonic)] += SMOOTHING * (order * (order + 1.0)).powi(2);
    }
    normal.cholesky().expect("the penalty should make the system positive definite").solve(&basis)
}

fn cues_of(spectra: &Spectra) -> [f32; Ears::CUES] {
    let mut cues = [0.0; Ears::CUES];
    for (levels, bins) in cues.chunks_exact_mut(Ears::BANDS).zip(&spectra.0) {
        let mut powers_and_shares = [(0.0, 0.0); Ears::BANDS];
        for (index, bin) in bins.iter().enumerate().take((HIGHEST_HZ / BIN_HZ) as usize) {
            for (band, share) in Ears::bands_at(index as f32 * BIN_HZ) {
                powers_and_shares[band].0 += bin.norm_sqr() * share;
                powers_and_shares[band].1 += share;
            }
        }
        for (level, (power, share)) in levels.iter_mut().zip(powers_and_shares) {
            *level = 10.0 * f32::log10(power / share);
        }
    }
    cues[Ears::DELAY] = spectra.itd_microseconds();
    cues
}
