//! How well a random forest tells one set of songs from another.

use cavatina_compose::metrics;
use cavatina_song::Song;
use rayon::prelude::*;
use smartcore::{
    ensemble::random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters},
    linalg::basic::matrix::DenseMatrix,
};

use super::{BAR, features, features::WINDOW_BARS, measures::bars_of};

const FOLDS: usize = 5;
const TREES: usize = 100;

/// The area under the ROC curve, over eight-bar windows. No song is on both sides of a split. 0.5 is chance.
pub fn auc(real: &[Song], made: &[Song]) -> f64 {
    let mut windows: Vec<(usize, f64, Vec<f64>)> = Vec::new();
    for (songs, label) in [(real, 0.0), (made, 1.0)] {
        for (index, song) in songs.iter().enumerate() {
            let starts = (0..bars_of(song) / WINDOW_BARS).map(|window| window * WINDOW_BARS * BAR);
            let clips = starts.map(|start| metrics::clip(song, start..start + WINDOW_BARS * BAR));
            windows.extend(clips.map(|clip| (index % FOLDS, label, features::of(&clip))));
        }
    }
    let fold_votes = |fold: usize| {
        let side = |is_held_out: bool| -> Option<(DenseMatrix<f64>, Vec<f64>)> {
            let rows = windows.iter().filter(|window| (window.0 == fold) == is_held_out);
            let (rows, labels): (Vec<Vec<f64>>, Vec<f64>) =
                rows.map(|window| (window.2.clone(), window.1)).unzip();
            Some((DenseMatrix::from_2d_vec(&rows).ok()?, labels))
        };
        let ((rows, labels), (held_out, truths)) = (side(false)?, side(true)?);
        // The mean of trees grown on labels of 0 and 1 is the forest's vote.
        let forest = RandomForestRegressor::fit(
            &rows,
            &labels,
            RandomForestRegressorParameters::default().with_n_trees(TREES),
        );
        Some(forest.ok()?.predict(&held_out).ok()?.into_iter().zip(truths).collect::<Vec<(f64, f64)>>())
    };
    let votes: Vec<(f64, f64)> = (0..FOLDS).into_par_iter().filter_map(fold_votes).flatten().collect();
    let of = |label: f64| votes.iter().filter(move |vote| vote.1 == label).map(|vote| vote.0);
    let wins = of(1.0)
        .flat_map(|made| of(0.0).map(move |real| f64::from(made > real) + 0.5 * f64::from(made == real)));
    wins.sum::<f64>() / (of(0.0).count() * of(1.0).count()) as f64
}
