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

/// The number that each cell starts with, in one row of one table.
fn row(report: &str, table: &str, label: &str) -> Vec<f64> {
    let table = report.split("## ").find(|section| section.starts_with(table)).unwrap();
    let cells = table.lines().find_map(|line| line.strip_prefix(&format!("| {label} "))).unwrap().split('|');
    cells.filter_map(|cell| cell.trim().split([' ', '%']).next()?.parse().ok()).collect()
}

#[test]
fn on_test_songs_the_composer_clearly_beats_the_ngram_model_and_decodes_to_its_one_pass_loss() {
    let Some(desk) = with_pop909() else { return };

    let report = desk.run("evaluate composer --data pop909 --only prediction");

    let [ngram, notes_only, with_plan, cached] = row(&report, "Prediction", "All")[..] else {
        panic!("{report}")
    };
    assert!(
        report.contains("45 test songs") && notes_only < 0.8 * ngram && with_plan < notes_only,
        "{report}"
    );
    assert!((cached - with_plan).abs() < 1e-3, "{report}");
    let [left_only, two_way] = row(&report, "Filling a gap", "Hidden bars")[..] else { panic!("{report}") };
    assert!(two_way < left_only, "{report}");
}

#[test]
fn whole_songs_return_to_their_melodies_play_given_chords_and_gain_from_each_guide() {
    let Some(desk) = with_pop909() else { return };

    let report = desk.run("evaluate composer --data pop909 --only music --out report.md");

    assert_eq!(desk.bytes("report.md"), report.as_bytes());
    let reward = |system| row(&report, "Theory reward", system)[0];
    for system in ["With Monte Carlo", "With DQN"] {
        let [auc, returning, _, shared, ..] = row(&report, "Whole songs", system)[..] else {
            panic!("{report}")
        };
        // Below the 0.91 of the best published samples, with room for the noise of 50 songs.
        assert!(auc < 0.8 && (0.65..=0.92).contains(&returning) && shared < 2.0, "{report}");
        assert!(reward(system) > reward("Transformer-XL"), "{report}");
    }
    assert!(row(&report, "Chord accuracy", "Chords given")[0] >= 95.0, "{report}");
}

#[test]
fn the_songbook_is_what_the_training_songs_give() {
    let Some(desk) = with_pop909() else { return };

    desk.run("train songbook --data . --out pop.cvs");

    assert!(desk.bytes("pop.cvs") == include_bytes!("../../../../public/models/pop.cvs"));
}

#[test]
fn the_baselines_learn_and_resume() {
    let Some(desk) = with_pop909() else { return };
    let figure = |said: &str| -> f64 {
        said.split("validates at ").nth(1).unwrap().split(';').next().unwrap().parse().unwrap()
    };

    let first = desk.run("train melody-lstm --data . --out lstm.cvw --steps 2");
    let second = desk.run("train melody-lstm --data . --out lstm.cvw --steps 40");

    assert!(
        second.contains("Resuming at step 2") && figure(&second) < figure(&first) - 1.0,
        "{first}{second}"
    );
    assert!(
        figure(&desk.run("train rl-tuner --data . --note-model lstm.cvw --out tuner.cvw --steps 2"))
            .is_finite()
    );
    desk.refuses("evaluate composer --data . --dqn tuner.cvw", "cannot use tuner.cvw");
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
