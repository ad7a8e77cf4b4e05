//! Expected values are from SciPy 1.17 and statsmodels, unless another source is named.

use cavatina_survey::analysis::statistics::*;

use super::assert_close;

const A: [f64; 9] = [4.2, 3.1, 4.8, 3.9, 2.5, 4.4, 3.6, 4.9, 3.3];
const B: [f64; 9] = [3.7, 3.3, 3.6, 3.0, 2.4, 3.1, 4.0, 3.2, 2.7];

fn differences() -> Vec<f64> {
    A.iter().zip(B).map(|(a, b)| a - b).collect()
}

#[test]
fn intervals_are_students_and_unclipped() {
    assert_close(Estimate::of(&A).interval().unwrap(), [3.236_895_82, 4.474_215_29]);
    assert_close(Estimate::of(&[1.0, 5.0]).interval().unwrap(), [-22.412_409_47, 28.412_409_47]);
    assert_eq!(Estimate::of(&[3.0]).interval(), None);
    let quantile =
        |count: usize| Estimate { count, mean: 0.0, deviation: (count as f64).sqrt() }.interval().unwrap()[1];
    assert_close(
        [5, 30, 1000, 100_000].map(quantile),
        [2.776_445_11, 2.045_229_64, 1.962_341_46, 1.959_987_71],
    );
}

#[test]
fn paired_and_welch_tests_and_the_effect_size() {
    let paired = Estimate::of(&differences());
    let welch = Estimate::of(&A).welch_test(Estimate::of(&B[..6]));

    assert_close(
        [paired.t_test(), paired.effect(), welch].map(Option::unwrap),
        [0.028_201_31, 0.891_223_56, 0.062_747_72],
    );
    assert_eq!(Estimate::of(&[0.1 + 0.2, 0.3, 0.3]).t_test(), None);
}

#[test]
fn wilcoxons_test_without_ties_with_ties_and_on_many_listeners() {
    let tied = vec![1.0, 2.0, -1.0, 0.0, 2.0, 3.0, 1.0, -2.0, 1.0, 4.0, 2.0];
    let many = (0..80).map(|index| f64::from(index * 7 % 11 - 4)).collect();

    assert_close(
        [differences(), tied, many].map(|values| wilcoxon_test(&values).unwrap()),
        [0.039_062_5, 0.070_312_5, 0.012_191_51],
    );
    assert_eq!(wilcoxon_test(&[0.0, 0.0]), None);
}

#[test]
fn holms_correction_choices_and_quartiles() {
    let mut family = [0.01, 0.04, 0.03, 0.005, 0.6];
    holm(family.iter_mut());

    assert_close(family, [0.04, 0.09, 0.09, 0.025, 0.6]);
    assert_close([15, 5, 10].map(|wins| binomial_test(wins, 20)), [0.041_389_47, 0.041_389_47, 1.0]);
    assert_close(wilson_interval(15, 20), [0.531_299_12, 0.888_138_30]);
    assert_close(quartiles(&mut { A }[..8]), [3.475, 4.05, 4.5]);
}

/// The expected value is that of the Python package `krippendorff`.
#[test]
fn agreement_with_missing_ratings() {
    let units: [&[f64]; 12] = [
        &[1.0, 1.0, 1.0],
        &[2.0, 2.0, 3.0, 2.0],
        &[3.0; 4],
        &[3.0; 4],
        &[2.0; 4],
        &[1.0, 2.0, 3.0, 4.0],
        &[4.0; 4],
        &[1.0, 1.0, 2.0, 1.0],
        &[2.0; 4],
        &[5.0; 3],
        &[1.0, 1.0],
        &[3.0],
    ];

    assert_close([agreement(units.into_iter()).unwrap()], [0.849_107_14]);
    assert_eq!(agreement(units[2..4].iter().copied()), None);
}

#[test]
fn a_constant_scale_has_no_entropy_weight_and_all_constant_scales_weigh_alike() {
    assert_close(entropy_weights(&[vec![1.0, 7.0], vec![2.0, 7.0], vec![4.0, 7.0]], 2), [1.0, 0.0]);
    assert_close(entropy_weights(&[vec![1.0, 7.0]], 2), [0.5, 0.5]);
}
