use std::collections::{BTreeMap, BTreeSet};

use cavatina_survey::{
    AnswerFile, Group, Headphones, Listener, Response, Sheet, Template, VariantArray, ratings::Ratings,
};

use super::*;

fn counts<T: Ord>(items: impl Iterator<Item = T>) -> BTreeSet<usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_values().collect()
}

#[test]
fn over_a_round_of_listeners_each_clip_takes_each_place_and_follows_each_other_equally_often() {
    for systems in [3, 4] {
        let sheet = study(&design(Method::Rating, 3, systems)).sheet;
        let order =
            |listener| sheet.trials(listener).into_iter().map(|trial| trial.clips).collect::<Vec<_>>();
        let orders: Vec<_> = (0..6 * systems as u32).map(order).collect();

        assert_eq!(counts(orders.iter().flat_map(|order| order.iter().enumerate())), [2].into());
        assert_eq!(counts(orders.iter().flat_map(|order| order.windows(2))), [2].into());
    }
}

#[test]
fn each_version_stands_in_each_place_of_a_trial_equally_often() {
    for (method, listeners, times) in
        [(Method::Preference, 4, 4), (Method::Ranking, 6, 2), (Method::Mushra, 5, 2)]
    {
        let sheet = study(&design(method, 2, 3)).sheet;
        let trials = (0..listeners).flat_map(|listener| sheet.trials(listener));

        assert_eq!(
            counts(trials.flat_map(|trial| trial.clips.into_iter().enumerate())),
            [times].into(),
            "{method}"
        );
    }
}

#[test]
fn subsets_differ_and_cover_the_pieces_evenly() {
    let mut design = design(Method::Ranking, 12, 2);
    design.questions.subset = Some(3);
    let study = study(&design);
    let pieces = |listener| {
        study.sheet.trials(listener).iter().map(|trial| &study.keys[&trial.clips[0]].piece).collect()
    };
    let subsets: Vec<BTreeSet<_>> = (0..40).map(pieces).collect();

    assert_eq!(counts(subsets.iter().flatten()), [10].into());
    assert!(
        subsets.iter().all(|subset| subset.len() == 3) && subsets.iter().collect::<BTreeSet<_>>().len() > 30
    );
}

#[test]
fn a_sheet_names_nothing_and_mushra_hides_its_reference_under_another_name() {
    let study = study(&design(Method::Mushra, 2, 3));
    let sheet = serde_json::to_string(&study.sheet).unwrap().to_lowercase();

    assert!(
        ["system", "piece", "anchor", "hidden", ".wav"].iter().all(|name| !sheet.contains(name)),
        "{sheet}"
    );
    assert_eq!(study.systems, ["Hidden reference", "Anchor 7 kHz", "Anchor 3.5 kHz", "system-1", "system-2"]);
    assert!(study.sheet.items.iter().all(|item| !item.versions.contains(item.reference.as_ref().unwrap())));
}

#[test]
fn every_template_is_a_study_and_an_impossible_design_is_explained() {
    for template in Template::VARIANTS {
        assert!(study(&template.design(0)).sheet.trials(0).len() >= 6, "{template}");
    }
    let refusal = |method, change: fn(&mut Design)| {
        let mut design = design(method, 2, 2);
        change(&mut design);
        design.cast(&mut Pcg64Mcg::new(1)).unwrap_err().to_string()
    };
    for (refusal, cause) in [
        (refusal(Method::Rating, |design| design.uploads.clear()), "no clips"),
        (refusal(Method::Rating, |design| design.questions.subset = Some(3)), "1 to 2 pieces"),
        (refusal(Method::Rating, |design| design.questions.scales.push("Tone".into())), "each once"),
        (refusal(Method::Rating, |design| design.uploads[1].system = "system-0".into()), "two clips"),
        (refusal(Method::Ranking, |design| drop(design.uploads.pop())), "'piece-1' has 1 version"),
        (
            refusal(Method::Mushra, |design| design.reference = Some("other".into())),
            "name one of system-0, system-1",
        ),
        (refusal(Method::Mushra, |design| design.uploads[1].system = "Anchor 7 kHz".into()), "two clips"),
    ] {
        assert!(refusal.contains(cause), "{refusal}");
    }
}

/// The listener always chooses the system with the higher number, in the first `answered` trials.
fn file(study: &Study, number: u32, answered: usize, headphones: Headphones) -> Vec<u8> {
    let answers = study.sheet.trials(number).into_iter().take(answered).map(|trial| {
        let is_first_better = study.keys[&trial.clips[0]].system > study.keys[&trial.clips[1]].system;
        trial.answer(vec![vec![is_first_better.into(), (!is_first_better).into()]; 2])
    });
    let response = Response {
        number,
        listener: Listener { group: Group::Lay, headphones },
        answers: answers.enumerate().collect(),
    };
    serde_json::to_vec(&AnswerFile {
        format: Sheet::FORMAT,
        study: study.sheet.id.clone(),
        token: number.to_string(),
        response,
    })
    .unwrap()
}

#[test]
fn answer_files_count_once_each_and_say_who_is_incomplete_or_left_out() {
    let mut design = design(Method::Preference, 1, 3);
    design.questions.needs_headphones = true;
    let study = study(&design);
    let files = [
        (0, 3, Headphones::Passed),
        (0, 1, Headphones::Passed),
        (1, 2, Headphones::Passed),
        (2, 3, Headphones::Failed),
    ];
    let files = files.map(|(number, answered, headphones)| file(&study, number, answered, headphones));

    let responses =
        ratings::responses_of(&study.sheet, &files.each_ref().map(|file| ("a.json", &file[..]))).unwrap();

    let ratings = Ratings::of_study(&study, &responses);
    let analysis = Analysis::of(&ratings);
    let choices = &analysis.scales[0].choices;
    assert!(
        choices.iter().all(|choice| choice.systems[0] > choice.systems[1] && choice.wins == choice.trials)
    );
    assert_eq!(choices.iter().map(|choice| choice.trials).sum::<u64>(), 5);
    let report = String::from_utf8(Output::Report.of(&analysis, "")).unwrap();
    assert!(report.contains("2 of 3<b>, incomplete") && report.contains("failed the headphone check"));
}

#[test]
fn an_answer_file_for_another_study_or_with_impossible_scores_is_refused() {
    let study = study(&design(Method::Preference, 1, 2));
    let good = String::from_utf8(file(&study, 0, 1, Headphones::Passed)).unwrap();

    for (text, cause) in [
        (good.replace(&study.sheet.id, "other"), "another study"),
        (good.replace("[0,1]", "[1,1]").replace("[1,0]", "[1,1]"), "do not fit"),
        (good.replace(&study.sheet.items[0].versions[0], "other"), "not for the clips"),
        (good.replace("\"format\":1", "\"format\":2"), "later version"),
        (good[..40].to_owned(), "damaged"),
    ] {
        let refusal =
            ratings::responses_of(&study.sheet, &[("a.json", text.as_bytes())]).unwrap_err().to_string();
        assert!(refusal.starts_with("a.json") && refusal.contains(cause), "{refusal}");
    }
}
