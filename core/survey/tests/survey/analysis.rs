use std::fmt::Write;

use super::*;

const HEADER: &str = "listener,group,clip,system,scale,score\n";

#[test]
fn the_mean_is_over_listeners_and_one_listener_has_no_interval() {
    let table = format!("{HEADER}a,,x,S,q,5\na,,y,S,q,5\na,,z,S,q,5\nb,,x,S,q,1\nb,,x,T,q,2\n");

    assert_eq!(
        output(Output::Summary, table),
        "system,scale,listeners,mean,low,high\nS,q,2,3.000000,-22.412409,28.412409\nT,q,1,2.000000,,\n"
    );
}

#[test]
fn entropy_weights_follow_the_worked_example() {
    let mut table = HEADER.to_owned();
    for (piece, marks) in [[90, 80, 70], [80, 85, 90], [70, 82, 60], [95, 81, 85]].iter().enumerate() {
        for (scale, mark) in marks.iter().enumerate() {
            writeln!(table, "a,,clip {piece},S,scale {scale},{mark}").unwrap();
        }
    }
    let ratings = ratings::read(table.as_bytes()).unwrap();

    let weighting = Analysis::of(&ratings).weighting.unwrap();

    assert_close(weighting.weights, [0.289_312, 0.401_652, 0.309_036]);
    let scores: Vec<f64> = weighting.versions.iter().map(|&(_, score)| score).collect();
    assert_close(scores, [86.286_510, 85.098_620, 79.802_760, 71.729_468]);
    assert!(output(Output::Report, table).contains("min-max"));
}

/// Eight listeners and twenty items, with `score(listener, item)` for the reference and the 7 kHz anchor.
fn left_out(reference: &str, score: impl Fn(usize, usize) -> [u8; 2]) -> Vec<usize> {
    let mut table = HEADER.to_owned();
    for (listener, item) in (0..8).flat_map(|listener| (0..20).map(move |item| (listener, item))) {
        let [hidden, anchor] = score(listener, item);
        writeln!(table, "{listener},,{item},{reference},q,{hidden}\n{listener},,{item},anchor70,q,{anchor}")
            .unwrap();
    }
    let ratings = ratings::read(table.as_bytes()).unwrap();
    let reasons = Analysis::of(&ratings).screening.reasons;
    (0..8).filter(|&listener| reasons[listener].is_some()).collect()
}

#[test]
fn screening_starts_above_fifteen_percent_and_only_with_a_hidden_reference_out_of_100() {
    let misses = |listener, item| [if item < listener { 89 } else { 90 }, 50];

    assert_eq!(left_out("Hidden Reference", misses), [4, 5, 6, 7]);
    assert_eq!(left_out("original", misses), [0; 0]);
    assert_eq!(left_out("reference", |_, _| [4, 2]), [0; 0]);
}

#[test]
fn a_table_that_says_who_is_left_out_is_believed() {
    let table = "listener,clip,system,scale,score,left_out\na,x,reference,q,70,\nb,x,reference,q,99,asleep\n";

    assert!(output(Output::Summary, table).ends_with("reference,q,1,70.000000,,\n"));
}

#[test]
fn an_anchor_that_fools_more_than_a_quarter_of_the_listeners_counts_against_nobody() {
    let fooling =
        |count: usize| move |listener, item| [100, if listener < count && item < 5 { 91 } else { 90 }];

    assert_eq!(left_out("reference", fooling(2)), [0, 1]);
    assert_eq!(left_out("reference", fooling(3)), [0; 0]);
}

#[test]
fn pairs_are_corrected_together_and_groups_are_told_apart() {
    let mut table = HEADER.to_owned();
    for (listener, scores) in
        [[5, 3, 1], [4, 3, 2], [5, 2, 2], [3, 3, 1], [5, 4, 1], [4, 2, 3]].iter().enumerate()
    {
        for (system, score) in ["A", "B", "C"].iter().zip(scores) {
            writeln!(table, "{listener},{},x,{system},q,{score}", ["Lay", "pro", "lay"][listener % 3])
                .unwrap();
        }
    }
    let ratings = ratings::read(table.as_bytes()).unwrap();

    let scale = &Analysis::of(&ratings).scales[0];

    let largest = scale.pairs.iter().find(|pair| pair.systems == [0, 2]).unwrap();
    assert_close([largest.t_test.unwrap()], [3.0 * largest.difference.t_test().unwrap()]);
    let groups: Vec<_> = scale.outcomes[0].by_group.values().map(|group| (group.count, group.mean)).collect();
    assert_eq!(groups, [(4, 4.25), (2, 4.5)]);
}

#[test]
fn typed_text_stays_text_in_the_report_and_in_both_tables() {
    let table = format!(
        "{HEADER}@x,<i>g,'-c,=1+1,<script>s</script>,3\ny,+h,c,\"<img src=x onerror=\"\"f()\"\">\",q,4\n"
    );

    let [report, summary, all] =
        [Output::Report, Output::Summary, Output::Ratings].map(|kind| output(kind, &table));

    assert!(!report.contains("<script") && !report.contains("<img") && !report.contains("<i>"));
    assert!(report.contains("&lt;script&gt;s") && summary.contains("\n'=1+1,"));
    assert!(all.contains("\n'@x,<i>g,'-c,'=1+1,") && all.contains("\ny,'+h,"));
    assert_eq!(output(Output::Ratings, &all), all);
}
