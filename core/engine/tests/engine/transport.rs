use cavatina_song::{Edit, Passage};

use super::*;

#[test]
fn a_seek_joins_a_note_that_the_pedal_holds() {
    let song =
        || project(vec![note(0, 200, 69)], vec![Control::pedal(100, true), Control::pedal(3000, false)]);
    let whole = listen(&mut playing(song(), RATE), 3 * RATE);
    let mut engine = playing(song(), RATE);

    engine.seek(2.0);

    let joined = listen(&mut engine, 2 * RATE);
    assert!((peak(during(&joined, 100..900)) / peak(during(&whole, 2100..2900)) - 1.0).abs() < 0.01);
    assert_eq!(peak(during(&joined, 1100..2000)), 0.0);
}

#[test]
fn a_pause_fades_without_a_click_and_keeps_the_place() {
    let mut engine = playing(project(vec![note(0, 3000, 45)], vec![]), RATE);
    let mut sound = listen(&mut engine, RATE);
    let steepest = |sound: &[f32]| peak(&sound.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>());

    engine.pause();

    sound.extend(listen(&mut engine, RATE));
    assert!(steepest(during(&sound, 900..1100)) < 1.2 * steepest(during(&sound, 500..900)));
    assert_eq!((peak(during(&sound, 1100..2000)), engine.seconds()), (0.0, 1.0));
}

#[test]
fn playback_waits_for_its_instrument() {
    let mut engine = Engine::new(Stage::for_loudspeakers(RATE, 1), RATE, 1);
    engine.open(project(vec![note(0, 100, 69)], vec![]));
    engine.play();
    assert_eq!((peak(&listen(&mut engine, RATE)), engine.is_waiting(), engine.seconds()), (0.0, true, 0.0));

    load_sine(&mut engine);

    assert!(peak(during(&listen(&mut engine, RATE), 0..100)) > 0.05);
}

#[test]
fn a_growing_song_waits_for_bars_and_a_finished_one_rewinds() {
    let mut engine = playing(project(vec![], vec![]), RATE);
    engine.set_growing(true);
    listen(&mut engine, 6 * RATE);
    assert!(engine.is_waiting() && (engine.seconds() - 4.0).abs() < 0.003);

    let tracks = vec![Events { notes: vec![note(4000, 500, 69)], controls: vec![] }];
    engine.apply(Edit::Append(Passage { end: 5000, tracks, chords: vec![] }));
    engine.set_growing(false);

    let sound = listen(&mut engine, 2 * RATE);
    assert!(peak(during(&sound, 0..50)) > 0.05 && peak(during(&sound, 600..2000)) == 0.0);
    assert_eq!((engine.is_playing(), engine.seconds()), (false, 0.0));
}
