use cavatina_jobs::survey::Package;

use super::*;

#[test]
#[cfg_attr(not(feature = "site"), ignore = "this build has no pages")]
fn a_template_builds_a_study_whose_static_folder_names_no_system() {
    let desk = Desk::new();

    let said = desk.run("survey new --template spatial --songs 1 --seed 3 --seconds 2 --out a.study");
    desk.run("survey export a.study --out site");

    assert!(said.contains("1 piece from Mono, HRTF; 2 trials"), "{said}");
    for (clip, key) in Package::read(&desk.bytes("a.study")).unwrap().study.keys {
        let (rate, [left, right]) = desk.sound(&format!("site/clips/{clip}.flac"));
        let apart = left.iter().zip(&right).fold(0f32, |most, (left, right)| most.max((left - right).abs()));
        assert_eq!((left.len(), apart < 1e-3), (2 * rate, key.system == "Mono"));
    }
    let sheet = String::from_utf8(desk.bytes("site/sheet.json")).unwrap();
    assert!(sheet.contains("Intimacy") && !sheet.contains("HRTF") && !sheet.contains("Song"));
    desk.refuses("survey export a.study --out site", "not empty");
    desk.refuses("survey new --songs 1 --out a.study", "it exists");
}

#[test]
fn folders_are_systems_and_a_midi_file_is_played_under_each_setting() {
    let desk = Desk::new();
    desk.run("compose --out tune.mid --bars 1 --seed 1");
    for (folder, layout) in [("all/reference", "binaural"), ("all/codec", "stereo")] {
        fs::create_dir_all(desk.path(folder)).unwrap();
        desk.run(&format!("render tune.mid --layout {layout} --out {folder}/tune.WAV"));
        fs::write(desk.path(folder).join("notes.txt"), "").unwrap();
    }

    let mushra = desk.run("survey new all --method MUSHRA --out a.study");
    let played =
        desk.run("survey new tune.mid --method ranking --settings mono,stereo,hrtf-dry --out b.study");

    assert!(
        mushra.contains(
            "from Hidden reference, Anchor 7 kHz, Anchor 3.5 kHz, codec, against reference; 1 trial"
        ),
        "{mushra}"
    );
    assert!(played.contains("1 piece from Mono, Stereo, HRTF, no room"), "{played}");
    desk.refuses(
        "survey new all/codec/notes.txt --out c.study",
        "cannot use all/codec/notes.txt: this is not audio",
    );
    desk.refuses("survey new all/codec --method preference --out c.study", "'tune' has 1 version");
}

#[test]
fn a_table_becomes_a_summary_or_a_report_and_a_bad_one_nothing() {
    let desk = Desk::new();
    fs::write(desk.path("in.csv"), "listener,clip,system,scale,score\na,x,S,q,4\nb,x,S,q,5\n").unwrap();
    fs::write(desk.path("bad.csv"), "listener,clip,system,scale,score\na,x,S,q,four\n").unwrap();
    fs::write(desk.path("answers.json"), "{}").unwrap();

    desk.run("survey report in.csv --out out.csv");
    desk.run("survey report in.csv --out out.html");

    assert_eq!(
        desk.bytes("out.csv"),
        b"system,scale,listeners,mean,low,high\nS,q,2,4.500000,-1.853102,10.853102\n"
    );
    assert!(String::from_utf8(desk.bytes("out.html")).unwrap().contains("−1.85 to 10.85"));
    fs::write(desk.path("strict.csv"), "listener,clip,system,scale,score\na,x,reference,q,80\n").unwrap();
    desk.refuses("survey report strict.csv --out x.csv", "every listener is left out");
    desk.run("survey report strict.csv --out out.csv --no-screening");
    desk.refuses("survey report bad.csv --out x.csv", "bad.csv: line 2");
    desk.refuses("survey report in.csv --out in.csv", "it is the input");
    desk.refuses("survey report in.csv --out x.pdf", ".html or .csv");
    desk.refuses("survey report answers.json --out x.csv", "add the .study file");
}
