use cavatina_song::{ControlKind, Edit};

use super::*;

#[test]
fn pitch_is_the_same_at_every_rate() {
    for rate in [16_000, 44_100, 48_000, 96_000] {
        for (pitch, hertz) in [(45, 110), (69, 440), (93, 1760)] {
            let sound = listen(&mut playing(project(vec![note(0, 3000, pitch)], vec![]), rate), 2 * rate);
            let heard = cycles(&sound[rate as usize..2 * rate as usize]);
            assert!(heard.abs_diff(hertz) <= 1, "{heard} Hz for key {pitch} at {rate} Hz");
        }
    }
}

#[test]
fn a_transposed_loop_is_a_pure_tone() {
    let sound = listen(&mut playing(project(vec![note(0, 3000, 76)], vec![]), RATE), 2 * RATE);
    // Only a sine of this frequency obeys the recurrence.
    let turn = 2.0 * (TAU * 440.0 * (7.0f32 / 12.0).exp2() / RATE as f32).cos();
    let steady = during(&sound, 500..2000);
    let errors: Vec<f32> = steady.windows(3).map(|x| x[2] - turn * x[1] + x[0]).collect();
    assert!(peak(&errors) < 1e-3 * peak(steady), "{} of {}", peak(&errors), peak(steady));
}

#[test]
fn a_note_starts_on_its_own_frame_within_a_block() {
    let onset = |start| {
        let sound = listen(&mut playing(project(vec![note(start, 100, 69)], vec![]), RATE), RATE);
        sound.iter().position(|sample| sample.abs() > 1e-3).unwrap()
    };
    assert_eq!([onset(501) - onset(500), onset(507) - onset(500)], [48, 7 * 48]);
}

#[test]
fn the_pedal_holds_a_note_until_it_is_lifted() {
    let play = |controls| listen(&mut playing(project(vec![note(0, 200, 69)], controls), RATE), 2 * RATE);
    let (dry, held) = (play(vec![]), play(vec![Control::pedal(100, true), Control::pedal(1000, false)]));

    assert_eq!(peak(during(&dry, 300..1000)), 0.0);
    assert!(peak(during(&held, 900..1000)) > 0.95 * peak(during(&dry, 100..200)));
    assert_eq!(peak(during(&held, 1100..2000)), 0.0);
}

#[test]
fn a_full_bend_is_two_semitones() {
    let bend = Control { tick: 1000, kind: ControlKind::Bend(-8192) };
    let sound = listen(&mut playing(project(vec![note(0, 3000, 71)], vec![bend]), RATE), 3 * RATE);
    assert!(cycles(during(&sound, 1500..2500)).abs_diff(440) <= 1);
}

#[test]
fn more_notes_than_voices_stay_in_range_and_allocate_nothing() {
    let notes = (0..2000).map(|index| note(index / 2, 2000, 30 + (index % 70) as u8)).collect();
    let mut engine = playing(project(notes, vec![Control::pedal(0, true)]), RATE);
    engine.apply(Edit::SetLevel { track: 0, level: cavatina_song::Decibels(12.0) });
    let (mut block, mut loudest) = ([[0.0; BLOCK]; 2], 0f32);

    assert_no_alloc::assert_no_alloc(|| {
        for index in 0..2000 {
            if index == 500 {
                engine.seek(0.7);
            }
            engine.render(&mut block);
            loudest = loudest.max(peak(block.as_flattened()));
        }
    });

    assert!((0.5..1.0).contains(&loudest), "{loudest}");
}
