use super::*;

fn onset(response: &[f32]) -> usize {
    let peak = response.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    response.iter().position(|sample| sample.abs() > 0.3 * peak).unwrap()
}

#[test]
fn a_source_on_the_left_reaches_the_left_ear_on_time_and_the_right_later_and_softer() {
    for rate in RATES {
        let [left, right] = Rig::new(rate, Room::None).response(at(90.0, 0.0, 1.5), 0.01);
        assert_eq!(onset(&left), 0);
        let microseconds = onset(&right) as f32 * 1e6 / rate as f32;
        assert!((550.0..800.0).contains(&microseconds), "{microseconds} at {rate} Hz");
        assert!(decibels(energy(&left) / energy(&right)) > 6.0);
    }
}

#[test]
fn each_doubling_of_distance_takes_six_decibels() {
    let mut rig = Rig::new(48_000, Room::None);
    let energies = [1.0, 2.0, 4.0, 8.0].map(|metres| energy(&rig.response(at(0.0, 0.0, metres), 0.01)[0]));
    for [near, far] in energies.array_windows() {
        assert!((decibels(near / far) - 6.0).abs() < 0.25, "{energies:?}");
    }
}

#[test]
fn close_to_one_ear_even_the_bass_is_far_louder_on_that_side() {
    let mut rig = Rig::new(48_000, Room::None);
    let [far, near] = [1.5, 0.2].map(|metres| {
        let [left, right] =
            rig.response(at(90.0, 0.0, metres), 0.1).map(|ear| rig.decibels(&ear, 100.0..300.0));
        left - right
    });
    assert!((8.0..13.0).contains(&(near - far)), "{near} against {far}");
}

#[test]
fn behind_is_duller_than_in_front_and_above_fills_the_frontal_notch() {
    let mut rig = Rig::new(48_000, Room::None);
    let [front, behind, above] = [(0.0, 0.0), (180.0, 0.0), (0.0, 60.0)].map(|(azimuth, elevation)| {
        let [left, _] = rig.response(at(azimuth, elevation, 1.5), 0.1);
        [3_000.0..5_000.0, 7_000.0..9_000.0].map(|band| rig.decibels(&left, band))
    });
    assert!(front[0] > behind[0] + 2.0, "{front:?} {behind:?}");
    assert!(above[1] > front[1] + 6.0, "{above:?} {front:?}");
}

#[test]
fn loudspeakers_are_panned_at_constant_power_with_no_delay() {
    let mut rig = Rig { stage: Stage::for_loudspeakers(48_000, 1), rate: 48_000 };
    rig.stage.set_room(Room::None);
    for (azimuth, left_share) in [(0.0, 0.5), (30.0, 0.854), (90.0, 1.0), (-90.0, 0.0)] {
        let [left, right] = rig.response(at(azimuth, 0.0, 1.5), 0.01).map(|side| side[0] * side[0]);
        assert!(
            (left - left_share).abs() < 0.01 && (left + right - 1.0).abs() < 0.01,
            "{azimuth}: {left} {right}"
        );
    }
}

#[test]
fn sources_add_up_and_those_without_sound_change_nothing() {
    let places = [at(30.0, 0.0, 1.0), at(-100.0, 20.0, 3.0)];
    let mut rig = Rig::new(48_000, Room::Studio);
    let tones = [300.0, 2_000.0].map(|hertz| rig.tone(hertz, 0.2, 0.2));
    let alone = [0, 1].map(|index| rig.play_at(&tones[index], places[index]));

    let mut stage = Stage::new(48_000, 5);
    places.iter().enumerate().for_each(|(index, &place)| stage.set_source(index, place, 1.0));
    let mut out = [[0.0; BLOCK]; 2];
    for (index, (&low, &high)) in tones[0].as_chunks().0.iter().zip(tones[1].as_chunks().0).enumerate() {
        stage.render(&[low, high, [0.0; BLOCK]], &mut out);
        for (n, sample) in (index * BLOCK..).zip(out[1]) {
            assert!((sample - alone[0][1][n] - alone[1][1][n]).abs() < 1e-5);
        }
    }
}
