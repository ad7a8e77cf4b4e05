//! Every rating in these tests is made up.

mod analysis;
mod designs;
mod reading;
mod statistics;

use cavatina_survey::{
    Design, Method, Questions, Study, Upload, analysis::Analysis, ratings, report::Output,
};
use rand_pcg::Pcg64Mcg;

#[track_caller]
fn assert_close<const N: usize>(got: impl AsRef<[f64]>, expected: [f64; N]) {
    let got = got.as_ref();
    let is_close =
        got.len() == N && got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < 1e-6);
    assert!(is_close, "{got:?} against {expected:?}");
}

fn output(output: Output, table: impl AsRef<[u8]>) -> String {
    String::from_utf8(output.of(&Analysis::of(&ratings::read(table.as_ref()).unwrap()), "Test")).unwrap()
}

fn design(method: Method, pieces: usize, systems: usize) -> Design {
    let upload = |clip: usize| Upload {
        path: format!("{clip}.wav"),
        piece: format!("piece-{}", clip / systems),
        system: format!("system-{}", clip % systems),
    };
    Design {
        questions: Questions {
            method,
            scales: vec!["Tone".into(), "Space".into()],
            ..Design::default().questions
        },
        reference: Some("system-0".into()),
        uploads: (0..pieces * systems).map(upload).collect(),
        ..Design::default()
    }
}

fn study(design: &Design) -> Study {
    design.cast(&mut Pcg64Mcg::new(7)).unwrap().0
}
