use std::f32::consts::PI;

use assert_no_alloc::{AllocDisabler, assert_no_alloc};

use super::*;

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

/// The peak at eight times the rate, through a far longer interpolator than the limiter's.
fn true_peak(samples: &[f32]) -> f32 {
    let tap = |x: f32| (PI * x).sin() / (PI * x) * (PI * x / 66.0).cos().powi(2);
    let peaks = (0..8).map(|phase| {
        let taps: Vec<f32> = (0..64).map(|n| tap(n as f32 - 31.001 - phase as f32 / 8.0)).collect();
        let between =
            samples.windows(64).map(|window| window.iter().zip(&taps).map(|(x, tap)| x * tap).sum::<f32>());
        between.fold(0.0, |peak, sample| sample.abs().max(peak))
    });
    peaks.fold(0.0, f32::max)
}

#[test]
fn loud_sounds_at_one_ear_stay_under_minus_one_decibel_true_peak() {
    for rate in RATES {
        let mut rig = Rig::new(rate, Room::Studio);
        let treble = rig.tone(f64::from(rate) / 4.0, 1.0, 0.25);
        let square: Vec<f32> = rig.tone(97.0, 1.0, 0.25).into_iter().map(f32::signum).collect();
        let bursts =
            (0..treble.len()).map(|n| if n % 1_777 < 40 { (n * n % 13) as f32 * 9.0 - 54.0 } else { 0.0 });
        for dry in [bursts.collect(), treble, square] {
            let peak = true_peak(&rig.play_at(&dry, at(90.0, 0.0, 0.2))[0]);
            assert!((0.7..10f32.powf(-1.0 / 20.0)).contains(&peak), "{peak} at {rate} Hz");
        }
    }
}

#[test]
fn a_limited_bass_note_is_not_distorted() {
    let mut rig = Rig::new(48_000, Room::None);
    let [left, _] = rig.play_at(&rig.tone(30.0, 8.0, 1.6), Position::FRONT);
    let steady = &left[24_000..72_000];
    assert!(rig.decibels(steady, 50.0..1e6) < rig.decibels(steady, 0.0..50.0) - 80.0);
}

#[test]
fn samples_that_are_not_numbers_count_as_silence() {
    let mut rig = Rig::new(48_000, Room::Studio);
    let [mut broken, mut mended] = [(); 2].map(|()| rig.tone(440.0, 0.3, 0.3));
    broken[500..503].copy_from_slice(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY]);
    mended[500..503].fill(0.0);
    assert_eq!(rig.play_at(&broken, Position::FRONT), rig.play_at(&mended, Position::FRONT));
}

#[test]
fn absurd_samples_and_gains_stay_bounded_and_are_forgotten() {
    let mut rig = Rig::new(16_000, Room::Studio);
    let mut tone = rig.tone(440.0, 0.3, 8.0);
    let usual = rig.play_at(&tone, Position::FRONT);
    tone[100] = f32::MAX;
    let [left, _] = rig.play(&tone, |stage, seconds| {
        let gain = [f32::MAX, f32::NAN, f32::NEG_INFINITY].get((seconds * 20.0) as usize).copied();
        stage.set_source(0, Position::FRONT, gain.unwrap_or(1.0));
        stage.set_source(7, Position::FRONT, 1.0);
    });
    assert!(left.iter().all(|sample| sample.abs() < 0.9));
    assert!(left.iter().zip(&usual[0]).skip(120_000).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn a_fading_sound_ends_in_exact_silence_with_no_denormal_on_the_way() {
    for room in Room::ALL {
        let mut rig = Rig::new(48_000, room);
        let mut dry = rig.tone(440.0, 0.5, 4.0);
        dry.iter_mut().enumerate().for_each(|(n, sample)| *sample *= (n as f32 * -0.001).exp());
        assert!(dry.iter().any(|sample| sample.is_subnormal()));
        let ears = rig.play_at(&dry, at(20.0, 0.0, 100.0));
        assert!(!ears.iter().flatten().any(|sample| sample.is_subnormal()));
        assert!(ears[0][170_000..].iter().all(|&sample| sample == 0.0));
    }
}

#[test]
fn a_reset_leaves_nothing_of_what_went_before() {
    let mut rig = Rig::new(48_000, Room::Studio);
    let tone = rig.tone(440.0, 0.3, 0.3);
    let fresh = rig.play_at(&tone, Position::FRONT);
    rig.play_at(&rig.tone(90.0, 5.0, 0.31), at(-70.0, 50.0, 0.3));
    assert_eq!(rig.play_at(&tone, Position::FRONT), fresh);
}

#[test]
fn nothing_allocates_after_construction() {
    let mut stage = Stage::new(48_000, 3);
    let (dry, mut out) = ([[0.9; BLOCK]; 3], [[0.0; BLOCK]; 2]);
    assert_no_alloc(|| {
        for block in 0..600 {
            stage.set_room(Room::ALL[block / 100 % 2]);
            stage.set_source(block % 3, at(block as f32 * 7.0, 10.0, 0.3), 1.0);
            stage.render(&dry[..block % 4], &mut out);
        }
        stage.reset();
    });
    assert!(energy(&out[0]) > 0.0);
}
