//! However a 440 Hz tone is moved, nothing should appear above 1.5 kHz.

use std::f32::consts::PI;

use super::*;

/// The level above 1.5 kHz against the whole, in the worse ear and the worst quarter of a second.
fn splatter(rig: &mut Rig, level: f32, direct: impl FnMut(&mut Stage, f32)) -> f32 {
    let mut tone = rig.tone(440.0, level, 1.6);
    // A sudden start is a click of its own, which the room would prolong.
    let fade = rig.samples(0.1);
    tone.iter_mut()
        .take(fade)
        .enumerate()
        .for_each(|(n, x)| *x *= (0.5 * PI * n as f32 / fade as f32).sin().powi(2));
    let length = rig.samples(0.25);
    let ears = rig.play(&tone, direct);
    let of_window = |samples: &[f32]| {
        let hann = |(n, sample): (usize, &f32)| sample * (PI * n as f32 / length as f32).sin().powi(2);
        let windowed: Vec<f32> = samples.iter().enumerate().map(hann).collect();
        rig.decibels(&windowed, 1_500.0..1e6) - rig.decibels(&windowed, 0.0..1e6)
    };
    let windows = ears.iter().flat_map(|ear| ear[2 * fade..].windows(length).step_by(length / 2));
    windows.map(of_window).max_by(f32::total_cmp).unwrap()
}

fn assert_clean_everywhere(level: f32, direct: impl Fn(&mut Stage, f32)) {
    for (rate, room) in RATES.into_iter().flat_map(|rate| Room::ALL.map(|room| (rate, room))) {
        let splatter = splatter(&mut Rig::new(rate, room), level, &direct);
        println!("{rate} Hz, room {room}: {splatter:.1} dB");
        assert!(splatter < -60.0, "{splatter} dB at {rate} Hz in room {room}");
    }
}

/// The time of the latest event from a mouse that reports this often.
fn stepped(seconds: f32, per_second: f32) -> f32 {
    (seconds * per_second).floor() / per_second
}

#[test]
fn a_tone_circling_once_a_second_stays_clean() {
    assert_clean_everywhere(0.5, |stage, seconds| stage.set_source(0, at(360.0 * seconds, 0.0, 1.5), 1.0));
}

#[test]
fn a_tone_circling_in_the_steps_of_a_mouse_stays_clean() {
    assert_clean_everywhere(0.5, |stage, seconds| {
        stage.set_source(0, at(-360.0 * stepped(seconds, 30.0), 0.0, 1.5), 1.0);
    });
}

#[test]
fn a_tone_circling_over_the_poles_stays_clean() {
    assert_clean_everywhere(0.5, |stage, seconds| {
        let (up, left) = (2.0 * PI * stepped(seconds, 60.0)).sin_cos();
        stage.set_source(0, at(90f32.copysign(left), up.asin().to_degrees(), 1.5), 1.0);
    });
}

#[test]
fn a_tone_jumping_from_ear_to_ear_stays_clean() {
    assert_clean_everywhere(0.2, |stage, seconds| {
        let jumps = (seconds * 3.0).floor();
        stage.set_source(0, at(90.0 + 180.0 * jumps, 0.0, 0.5 + jumps % 2.0), 1.0);
    });
}

#[test]
fn a_loud_tone_circling_at_the_ear_is_limited_without_crackle() {
    assert_clean_everywhere(1.0, |stage, seconds| stage.set_source(0, at(360.0 * seconds, 0.0, 0.2), 2.0));
}

#[test]
fn muting_and_switching_the_room_do_not_click() {
    assert_clean_everywhere(0.5, |stage, seconds| {
        stage.set_source(0, at(40.0, 0.0, 1.5), if seconds % 0.3 < 0.06 { 0.0 } else { 1.0 });
    });
    assert_clean_everywhere(0.5, |stage, seconds| {
        stage.set_room(Room::ALL[usize::from(seconds % 0.6 > 0.3)])
    });
}

#[test]
fn the_measure_catches_an_unsmoothed_step() {
    let splatter = splatter(&mut Rig::new(48_000, Room::None), 0.5, |stage, seconds| {
        if (0.8..0.803).contains(&seconds) {
            stage.reset();
        }
    });
    assert!(splatter > -60.0);
}

#[test]
fn crossing_the_seam_behind_the_head_does_not_swing_round_the_front() {
    let mut rig = Rig::new(48_000, Room::None);
    let tone = rig.tone(3_000.0, 0.3, 0.5);
    let [left, right] = rig
        .play(&tone, |stage, seconds| stage.set_source(0, at(178f32.copysign(0.2 - seconds), 0.0, 1.5), 1.0));
    for (left, right) in left.chunks_exact(BLOCK).zip(right.chunks_exact(BLOCK)).skip(4) {
        assert!(decibels(energy(left) / energy(right)).abs() < 3.0);
    }
}

#[test]
fn a_glide_ends_exactly_where_a_jump_lands() {
    let mut rig = Rig::new(48_000, Room::None);
    let (tone, goal) = (rig.tone(700.0, 0.3, 0.6), at(-120.0, 30.0, 3.0));
    let jumped = rig.play_at(&tone, goal);
    let glided = rig.play(&tone, |stage, seconds| {
        stage.set_source(0, if seconds < 0.1 { Position::FRONT } else { goal }, 1.0)
    });
    assert_ne!(glided[0][5_000..6_000], jumped[0][5_000..6_000]);
    assert_eq!(glided[0][20_000..], jumped[0][20_000..]);
}
