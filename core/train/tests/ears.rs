#![cfg(feature = "ears")]

use std::path::Path;

use cavatina_engine::stage::Ears;
use cavatina_train::ears::{Errors, Measurement, evaluate, fit, hold_out, read_head};

fn ku100() -> Option<Vec<Measurement>> {
    Some(read_head(&cavatina_test_data::find("spatial/hrtf/sadie_ku100")?).unwrap())
}

fn is_faithful(errors: Errors) -> bool {
    println!("{errors:?}");
    errors.itd_microseconds < 10.0 && errors.ild_decibels < 0.6 && errors.spectrum_decibels < 1.2
}

#[test]
fn the_built_in_ears_match_the_measured_head_at_every_rate() {
    let Some(head) = ku100() else { return };
    for rate in [16_000, 44_100, 48_000, 96_000] {
        assert!(is_faithful(evaluate(&Ears::built_in(), &head, rate)), "at {rate} Hz");
    }
}

#[test]
fn a_fit_matches_directions_that_it_has_not_seen() {
    let Some(head) = ku100() else { return };
    let (seen, unseen) = hold_out(&head);
    assert_eq!((seen.len(), unseen.len()), (1_244, 311));
    assert!(is_faithful(evaluate(&fit(&seen), &unseen, 48_000)));
}

#[test]
fn a_head_with_its_ears_swapped_is_far_from_the_model() {
    let Some(mut head) = ku100() else { return };
    head.iter_mut().for_each(|measurement| measurement.responses.reverse());
    let errors = evaluate(&Ears::built_in(), &head, 48_000);
    assert!(errors.itd_microseconds > 300.0 && errors.ild_decibels > 10.0 && errors.spectrum_decibels > 5.0);
}

#[test]
fn a_folder_without_a_head_is_refused_by_the_name_of_the_missing_file() {
    let error = read_head(Path::new(env!("CARGO_MANIFEST_DIR"))).err().unwrap();
    assert!(error.to_string().contains("directions.csv"));
}
