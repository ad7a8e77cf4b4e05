use super::*;

const CLEAN: &str =
    "listener,clip,system,scale,score\nZoé,x,Mélodie,q,4.5\nb,x,Mélodie,q,3\nb,y,\"B, 2\",q,2\n";

fn refusal(table: &str) -> String {
    ratings::read(table.as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_file_from_a_spreadsheet_gives_the_result_of_a_clean_one() {
    let saved = "sep=;\r\nMy test;;\r\n\r\nScore; Scale ;SYSTEM;Clip;Listener;Note\r\n4,5;q;Mélodie;x;Zoé;\r\n;;;;;\r\n\
                 3;Q;MÉLODIE;x;B;hm\r\nNA;q;Mélodie;y;b;\r\n2;q;B, 2;y;b;\r\n";
    let windows_1252: Vec<u8> = saved.chars().map(|character| character as u8).collect();
    let utf_16: Vec<u8> = "\u{feff}"
        .encode_utf16()
        .chain(saved.replace(';', "\t").encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();

    for variant in [format!("\u{feff}{saved}").into_bytes(), windows_1252, utf_16] {
        assert_eq!(output(Output::Summary, variant), output(Output::Summary, CLEAN));
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (from, to, cause) in [
        ("scale,", "", "line 1: the header has no column 'scale'"),
        (",3\n", ",good\n", "line 3: the score is 'good'"),
        (",3\n", ",3,5\n", "line 3: there are 6 values for 5 columns"),
        (",3\n", ",\"3,5\"\n", "line 3: '3,5' mixes decimal"),
        (",2\n", ",\"2\nc,x,A,q,1\n", "line 4: a quotation mark is not closed"),
        ("b,x", ",x", "line 3: the listener is missing"),
        (",q,2\n", ",q", "line 4: the score is missing"),
    ] {
        let refusal = refusal(&CLEAN.replacen(from, to, 1));
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(
        refusal("listener,group,clip,system,scale,score\n1,lay,x,A,q,1\n1,pro,x,A,q,2")
            .contains("'pro' here and in 'lay'")
    );
    assert!(
        refusal("").contains("no header")
            && refusal("listener,clip,system,scale,score").contains("no ratings")
    );
}

#[test]
fn webmushras_sessions_are_listeners_with_or_without_their_ids_and_no_address_is_kept() {
    let with_ids = "session_test_id,email,session_uuid,trial_id,rating_stimulus,rating_score,rating_time,rating_comment\n\
        t,a@example.org,u1,one,reference,100,9,\nt,a@example.org,u1,one,C1,60,9,\"dull,\nflat\"\n\
        t,a@example.org,u2,one,C1,80,9,\nt,a@example.org,u2,one,reference,95,9,\n\
        t,b@example.org,u3,one,C1,10,9,\nt,b@example.org,u3,one,reference,20,9,\n";
    let without = ["session_uuid,", "u1,", "u2,", "u3,"]
        .iter()
        .fold(with_ids.to_owned(), |text, id| text.replace(id, ""));

    let mut sorted: Vec<&str> = without.lines().filter(|line| *line != "flat\"").collect();
    sorted[1..].sort_by_key(|line| line.contains("C1"));
    let sorted = sorted.join("\n").replace("\"dull,", "");

    for table in [with_ids, &without, &sorted] {
        assert!(output(Output::Summary, table).contains("\nC1,quality,2,70.000000,"));
        let report = output(Output::Report, table);
        assert!(report.contains("below 90 in 1 of 1 trials") && !report.contains("example.org"));
    }
}

#[test]
fn webmushras_other_pages_are_read() {
    let likert = "session_test_id,trial_id,stimuli_rating1,stimuli_rating2,stimuli,rating_time\nt,one,\" 4 \",2,C1,9\n";
    let bs1116 = "session_test_id,trial_id,rating_reference,rating_non_reference,rating_reference_score,\
                  rating_non_reference_score,rating_time,choice_comment\nt,one,reference,C1,5,3.5,9,\n";
    let paired = "session_test_id,trial_id,choice_reference,choice_non_reference,choice_answer,choice_time,choice_comment\n\
                  t,one,reference,C1,correct,9,\nt,one,reference,C1,undecided,9,\nt,one,reference,C1,correct,9,\n";

    assert!(output(Output::Summary, likert).ends_with("C1,scale 1,1,4.000000,,\nC1,scale 2,1,2.000000,,\n"));
    assert!(
        output(Output::Summary, bs1116)
            .ends_with("reference,quality,1,5.000000,,\nC1,quality,1,3.500000,,\n")
    );
    assert!(output(Output::Report, paired).contains("2 of 2"));
}
