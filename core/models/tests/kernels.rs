//! The tuned kernels against burn's plain result, and segments against one pass.
#![cfg(feature = "training")]

use std::collections::BTreeMap;

use burn::tensor::{Device, Tensor};
use cavatina_models::{
    composer::{Config, Decoder, FieldShape, Id, Lookup, Memory, Network, Segment, Size, Vocabulary},
    kernels::{Kernels, batched::Batched, plain::Plain, simd::Simd, training::Training},
    lstm::{Lstm, Shape},
    weights::{Layout, Quantised, Weights, WeightsError},
};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

const SLOTS: usize = 3;
/// Several times the window, so that the ring wraps and old steps are forgotten.
const STEPS: usize = 150;
const CLASSES: usize = 37;

fn random_weights(heads: usize) -> Weights {
    let lookup = Lookup { slots: SLOTS, rows: 50 };
    let fields = vec![FieldShape { name: "pitch".into(), given: lookup, hidden: 48, classes: CLASSES }];
    let size = Size { layers: 3, width: 64, heads, window: 32 };
    filled(Config { size, vocabulary: Vocabulary { step: lookup, fields } })
}

fn filled<C: Layout>(config: C) -> Weights<C> {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let matrices = config.parameters().into_iter().map(|parameter| {
        let [rows, columns] = parameter.shape;
        let values: Vec<f32> = (0..rows * columns).map(|_| random.random_range(-0.25..0.25)).collect();
        (parameter.name, Quantised::new(&values, columns))
    });
    Weights { matrices: matrices.collect(), config }
}

fn random_ids() -> Vec<Id> {
    let mut random = Pcg64Mcg::seed_from_u64(2);
    (0..STEPS * SLOTS).map(|_| random.random_range(0..50)).collect()
}

fn floats(tensor: Tensor<2>) -> Vec<f32> {
    tensor.into_data().iter().collect()
}

fn scores_in_segments<K: Kernels>(network: &Network<K>, ids: &[Id], steps: usize) -> Vec<K::Rows> {
    let mut memory = Memory::default();
    let score = |ids: &[Id]| {
        let states = network.states(ids, &mut [Segment { steps: ids.len() / SLOTS, memory: &mut memory }]);
        network.scores(0, &states, ids)
    };
    ids.chunks(steps * SLOTS).map(score).collect()
}

fn plain_scores(weights: &Weights, ids: &[Id], steps: usize) -> Vec<f32> {
    let network = Plain { device: Device::flex() }.load(weights);
    scores_in_segments(&network, ids, steps).into_iter().flat_map(floats).collect()
}

#[track_caller]
fn assert_close(got: &[f32], expected: &[f32], tolerance: f32) {
    let peak = expected.iter().fold(0f32, |peak, value| peak.max(value.abs()));
    assert!(got.len() == expected.len() && peak > 0.0);
    for (got, expected) in got.iter().zip(expected) {
        assert!(
            (got - expected).abs() <= tolerance * peak,
            "{got} against {expected}, with a peak of {peak}"
        );
    }
}

#[test]
fn segments_of_any_length_equal_one_pass() {
    let (weights, ids) = (random_weights(2), random_ids());
    let one_pass = plain_scores(&weights, &ids, STEPS);
    let kernels = Training::new(0.0, 0);
    let tensors = kernels.plain.tensors(&weights);
    let training = Network::new(kernels, weights.config.clone(), &tensors);

    for steps in [1, 7, 32, 100, STEPS] {
        assert_close(&plain_scores(&weights, &ids, steps), &one_pass, 1e-4);
        let fused: Vec<f32> =
            scores_in_segments(&training, &ids, steps).into_iter().flat_map(floats).collect();
        assert_close(&fused, &one_pass, 1e-4);
    }
}

#[test]
fn cached_simd_decoding_equals_one_pass_in_burn() {
    for heads in [2, 4] {
        let (weights, ids) = (random_weights(heads), random_ids());
        let mut decoder = Decoder::new(Simd.load(&weights));
        decoder.step(&ids[..SLOTS]);
        decoder.restart();

        let decoded = ids.chunks(SLOTS).flat_map(|ids| {
            decoder.step(ids);
            decoder.scores(0, ids).values
        });

        assert_close(&decoded.collect::<Vec<_>>(), &plain_scores(&weights, &ids, STEPS), 2e-3);
    }
}

#[test]
fn each_branch_of_a_batch_equals_a_piece_of_its_own_and_leaves_the_trunk_alone() {
    let (weights, ids) = (random_weights(2), random_ids());
    let (prefix, [one, other, last]) =
        (&ids[..40 * SLOTS], [50, 60, 70].map(|step| &ids[step * SLOTS..][..SLOTS]));
    let alone = |step: &[Id]| plain_scores(&weights, &[prefix, step].concat(), STEPS).split_off(40 * CLASSES);
    let mut decoder = Decoder::new(Simd.load(&weights));
    prefix.chunks(SLOTS).for_each(|ids| decoder.step(ids));

    decoder.branch(2);
    decoder.step(&[one, other].concat());
    assert_close(
        &decoder.scores(0, &[one, other].concat()).values,
        &[alone(one), alone(other)].concat(),
        2e-3,
    );

    decoder.branch(0);
    decoder.step(last);
    assert_close(&decoder.scores(0, last).values, &alone(last), 2e-3);
}

/// Ten steps of two sequences.
fn lstm_outputs<K: Kernels>(network: &Lstm<K>) -> Vec<K::Rows> {
    let mut state = network.start(2);
    random_ids().chunks(2 * SLOTS).take(10).map(|ids| network.step(ids, &mut state)).collect()
}

#[test]
fn the_lstm_on_simd_and_its_fused_gradients_equal_plain_operations() {
    fn run<K: Kernels<Stored = Tensor<2>, Rows = Tensor<2>>>(
        kernels: K,
        weights: &Weights<Shape>,
    ) -> Vec<Vec<f32>> {
        let mut tensors = Training::new(0.0, 0).plain.tensors(weights);
        tensors.values_mut().for_each(|tensor| *tensor = tensor.clone().require_grad());
        let outputs = Tensor::cat(lstm_outputs(&Lstm::new(kernels, weights.config, &tensors)), 0);
        let gradients = (outputs.clone() * outputs.clone()).sum().backward();
        [outputs]
            .into_iter()
            .chain(tensors.values().map(|tensor| tensor.grad(&gradients).unwrap()))
            .map(floats)
            .collect()
    }
    let weights =
        filled(Shape { input: Lookup { slots: SLOTS, rows: 50 }, layers: 2, width: 24, outputs: CLASSES });
    let expected = run(Training::new(0.0, 0).plain, &weights);

    let simd = lstm_outputs(&Lstm::new(Simd, weights.config, &weights.matrices));

    assert_close(&simd.into_iter().flat_map(|rows| rows.values).collect::<Vec<_>>(), &expected[0], 2e-3);
    for (fused, expected) in run(Training::new(0.0, 0), &weights).iter().zip(&expected) {
        assert_close(fused, expected, 1e-3);
    }
}

#[test]
fn a_step_changes_later_scores_and_no_earlier_ones() {
    let (weights, mut ids) = (random_weights(2), random_ids());
    let before = plain_scores(&weights, &ids, STEPS);
    ids[70 * SLOTS] ^= 1;

    let after = plain_scores(&weights, &ids, STEPS);

    assert_eq!(before[..70 * CLASSES], after[..70 * CLASSES]);
    // Beyond one window, only the memory of the layers below can carry the change.
    assert_ne!(before[110 * CLASSES..111 * CLASSES], after[110 * CLASSES..111 * CLASSES]);
}

/// Two pieces in one batch, of which the first has `remembered` steps behind it.
fn gradients<K>(
    kernels: K,
    weights: &Weights,
    remembered: usize,
    steps: [usize; 2],
) -> BTreeMap<String, Vec<f32>>
where
    K: Kernels<Stored = Tensor<2>, Rows = Tensor<2>>,
{
    let mut tensors = Training::new(0.0, 0).plain.tensors(weights);
    tensors.values_mut().for_each(|tensor| *tensor = tensor.clone().require_grad());
    let (network, ids) = (Network::new(kernels, weights.config.clone(), &tensors), random_ids());
    let mut memories = [Memory::default(), Memory::default()];
    let mut segments = memories.each_mut().map(|memory| Segment { steps: remembered, memory });
    network.states(&ids[SLOTS..][..2 * remembered * SLOTS], &mut segments);
    *segments[1].memory = Memory::default();
    segments.iter_mut().zip(steps).for_each(|(segment, steps)| segment.steps = steps);
    let ids = &ids[..(steps[0] + steps[1]) * SLOTS];
    let scores = network.scores(0, &network.states(ids, &mut segments), ids);
    let gradients = (scores.clone() * scores).sum().backward();
    tensors.into_iter().map(|(name, tensor)| (name, floats(tensor.grad(&gradients).unwrap()))).collect()
}

#[test]
fn fused_and_batched_gradients_equal_those_of_plain_operations() {
    let (weights, plain) = (random_weights(2), Training::new(0.0, 0).plain);
    let batched = Batched { plain: plain.clone(), dropout: 0.0 };

    let pairs = [
        [
            gradients(Training::new(0.0, 0), &weights, 20, [140, 10]),
            gradients(plain.clone(), &weights, 20, [140, 10]),
        ],
        [gradients(batched, &weights, 32, [32, 32]), gradients(plain, &weights, 32, [32, 32])],
    ];

    for [got, expected] in pairs {
        got.iter().for_each(|(name, gradient)| assert_close(gradient, &expected[name], 1e-3));
    }
}

#[test]
fn dropout_drops_its_share_and_keeps_the_mean() {
    let kernels = Training::new(0.25, 3);

    let values = floats(kernels.dropout(kernels.rows(vec![1.0; 40_000], 200)));

    assert!((9_600..10_400).contains(&values.iter().filter(|&&value| value == 0.0).count()));
    assert!((values.iter().sum::<f32>() / 40_000.0 - 1.0).abs() < 0.02);
}

#[test]
fn weights_survive_their_file_and_a_damaged_file_is_refused() {
    let mut weights = random_weights(2);
    let bytes = weights.to_bytes();
    assert_eq!(<Weights>::from_bytes(&bytes).unwrap(), weights);

    assert_eq!(<Weights>::from_bytes(&bytes[..bytes.len() - 1]), Err(WeightsError::Damaged));
    assert_eq!(<Weights>::from_bytes(b"<!doctype html>"), Err(WeightsError::NotWeights));
    weights.matrices.remove("1.up");
    assert_eq!(<Weights>::from_bytes(&weights.to_bytes()), Err(WeightsError::Damaged));
}
