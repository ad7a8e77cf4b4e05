use super::*;

fn studio(rate: u32, position: Position) -> (Rig, [Vec<f32>; 2]) {
    let mut rig = Rig::new(rate, Room::Studio);
    let response = rig.response(position, 1.5);
    (rig, response)
}

#[test]
fn the_tail_decays_in_about_a_second_and_faster_in_the_treble_at_every_rate() {
    for rate in RATES {
        let (rig, [left, _]) = studio(rate, Position::FRONT);
        let decay_seconds = |band: Range<f32>| {
            let level =
                |from: f32| rig.decibels(&left[rig.samples(from)..][..rig.samples(0.2)], band.clone());
            60.0 * 0.4 / (level(0.1) - level(0.5))
        };
        let (middle, treble) = (decay_seconds(400.0..1_400.0), decay_seconds(3_500.0..4_500.0));
        assert!(
            (1.0..1.2).contains(&middle) && (0.7..0.9).contains(&treble),
            "{middle} {treble} at {rate} Hz"
        );
    }
}

#[test]
fn the_direct_sound_leads_at_the_usual_distance_and_the_room_takes_over_far_away() {
    for rate in RATES {
        let [usual, far] = [1.5, 10.0].map(|metres| {
            let (rig, [mut direct, _]) = studio(rate, at(0.0, 0.0, metres));
            let mut room = direct.clone();
            direct[rig.samples(0.005)..].fill(0.0);
            room[..rig.samples(0.005)].fill(0.0);
            rig.decibels(&direct, 200.0..4_000.0) - rig.decibels(&room, 200.0..4_000.0)
        });
        assert!((5.0..10.0).contains(&usual) && far < 0.0, "{usual} {far} at {rate} Hz");
    }
}

#[test]
fn the_first_seven_milliseconds_are_the_same_as_without_a_room() {
    let position = at(60.0, 10.0, 2.0);
    let dry = Rig::new(48_000, Room::None).response(position, 0.007);
    for (dry, wet) in dry.iter().zip(studio(48_000, position).1) {
        assert!(dry.iter().zip(wet).all(|(dry, wet)| (dry - wet).abs() < 1e-6));
    }
}

#[test]
fn early_reflections_lean_to_the_side_of_the_source() {
    let [from_left, from_right] = [90.0, -90.0].map(|azimuth| {
        let [left, right] = studio(48_000, at(azimuth, 0.0, 1.5)).1.map(|ear| energy(&ear[240..1_440]));
        decibels(left / right)
    });
    assert!(from_left > 3.0 && from_right < -3.0, "{from_left} {from_right}");
}

/// Abel and Huang's echo density: the share of samples beyond one standard deviation, over that of noise.
#[test]
fn the_echoes_are_as_dense_as_noise_from_sixty_milliseconds_on() {
    let (rig, [left, _]) = studio(48_000, Position::FRONT);
    for window in left[rig.samples(0.06)..rig.samples(0.6)].chunks_exact(rig.samples(0.02)) {
        let deviation = (energy(window) / window.len() as f32).sqrt();
        let beyond = window.iter().filter(|sample| sample.abs() > deviation).count();
        let density = beyond as f32 / window.len() as f32 / 0.3173;
        assert!(density > 0.8, "{density}");
    }
}

/// In decaying noise, power is exponentially distributed over frequency, and so deviates by its mean.
/// Resonances that stand alone, and ring, raise that.
#[test]
fn no_resonance_stands_out_of_the_late_tail() {
    let (rig, [left, _]) = studio(48_000, Position::FRONT);
    let powers = rig.powers(&left[rig.samples(0.4)..], 200.0..2_000.0);
    let relative = powers.chunks_exact(300).flat_map(|band| {
        let mean = band.iter().sum::<f64>() / band.len() as f64;
        band.iter().map(move |power| power / mean)
    });
    let relative: Vec<f64> = relative.collect();
    let deviation =
        (relative.iter().map(|power| (power - 1.0).powi(2)).sum::<f64>() / relative.len() as f64).sqrt();
    assert!(deviation < 1.2, "{deviation}");
}

#[test]
fn the_ears_hear_the_same_bass_and_unrelated_treble_in_the_tail_as_in_a_real_room() {
    let (rig, [left, right]) = studio(48_000, Position::FRONT);
    let combined =
        |sign: f32| left.iter().zip(&right).skip(4_000).map(|(l, r)| l + sign * r).collect::<Vec<_>>();
    let alike =
        |band: Range<f32>| rig.decibels(&combined(1.0), band.clone()) - rig.decibels(&combined(-1.0), band);
    assert!(alike(60.0..180.0) > 6.0 && alike(1_000.0..4_000.0).abs() < 1.5);
}
