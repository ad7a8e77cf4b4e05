use super::*;

/// A folder in which `pop909` and its labels are unpacked.
fn with_pop909() -> Option<Desk> {
    let desk = Desk::new();
    for archive in ["pop909", "pop909_structure"] {
        let archive = cavatina_test_data::find(&format!("symbolic/{archive}.tar.xz"))?;
        assert!(Command::new("tar").arg("-xf").arg(archive).current_dir(&desk.0).status().unwrap().success());
    }
    Some(desk)
}

#[test]
fn on_test_songs_the_composer_clearly_beats_the_ngram_model_and_decodes_to_its_one_pass_loss() {
    let Some(desk) = with_pop909() else { return };

    let report = desk.run("evaluate composer --data pop909");

    let totals = report.lines().find_map(|line| line.strip_prefix("all ")).unwrap().split_whitespace();
    let totals: Vec<f64> = totals.map(|cell| cell.parse().unwrap()).collect();
    let [ngram, notes_only, with_plan, cached] = totals[..] else { panic!("{report}") };
    assert!(
        report.contains("45 test songs") && notes_only < 0.8 * ngram && with_plan < notes_only,
        "{report}"
    );
    assert!((cached - with_plan).abs() < 1e-3, "{report}");
}

#[test]
fn training_resumes_from_its_checkpoint_and_its_weights_compose() {
    let Some(desk) = with_pop909() else { return };
    let train = "train composer --data . --out tiny.cvw --layers 1 --width 32 --heads 2 --window 32";

    assert!(
        desk.run(&format!("{train} --steps 3"))
            .contains("772 training and 46 validation songs, with phrase labels")
    );
    assert!(desk.run(&format!("{train} --steps 6")).contains("Resuming at step 3"));

    desk.refuses("train composer --data . --out tiny.cvw", "it has --layers 1 --width 32");
    desk.run("compose --out song.mid --bars 2 --tempo 120 --weights tiny.cvw");
    assert_eq!(desk.song("song.mid").seconds().round(), 4.0);
}

#[test]
fn a_folder_without_songs_and_an_impossible_size_are_explained() {
    let desk = Desk::new();
    desk.refuses("train composer --data .", "has no training songs");
    desk.refuses("train composer --data . --width 100", "a multiple of 16");
}
