use cavatina_formats::path::{Path, read};
use proptest::prelude::*;

const PLAIN: &str = "seconds,azimuth,elevation,distance\n0,-30,0,1.5\n2.5,90,45,2\n";

fn azimuth_at(text: &str, seconds: f64) -> f32 {
    read(text.as_bytes()).unwrap().at(seconds).azimuth()
}

#[test]
fn the_source_moves_evenly_between_rows_and_rests_outside_them() {
    let path = read(PLAIN.as_bytes()).unwrap();
    let place = |seconds| [path.at(seconds)].map(|at| (at.azimuth(), at.elevation(), at.distance()))[0];
    assert_eq!([-1.0, 1.25, 9.0].map(place), [(-30.0, 0.0, 1.5), (30.0, 22.5, 1.75), (90.0, 45.0, 2.0)]);
}

#[test]
fn the_azimuth_takes_the_shorter_arc_and_half_a_turn_goes_as_written() {
    assert_eq!(azimuth_at("0,170,0,1\n1,-170,0,1", 0.25), 175.0);
    assert_eq!(azimuth_at("0,350,0,1\n1,10,0,1", 0.5), 0.0);
    assert_eq!(azimuth_at("0,0,0,1\n1,-180,0,1", 0.5), -90.0);
    assert_eq!([0.5, 1.5].map(|seconds| azimuth_at("0,0,0,1\n1,180,0,1\n2,360,0,1", seconds)), [90.0, -90.0]);
}

#[test]
fn two_rows_at_one_time_make_a_jump() {
    assert_eq!([0.99, 1.0].map(|seconds| azimuth_at("0,10,0,1\n1,10,0,1\n1,80,0,1", seconds)), [10.0, 80.0]);
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "0,-30,0,1.5\n2.5,90,45,2",
        "\u{feff}Seconds, Azimuth, Elevation, Distance\r\n\r\n0, -30, 0, 1.5\r\n,,,\r\n2.5, 90, 45, 2,\r\n",
        "Flight, take 2\n\nTime (s);Azimuth (°);Elevation [deg];distance_m\n0;−30;0;1,5\n2,5;90°;45;2\n",
        "0;-30;0;1,5\r2,5;90;45;2\r",
        "distance\tnote\taz\tt\tel\n1.5\tstart, slowly\t-30\t0\t0\n2\t\t90\t2.5\t45\n",
        "# seconds,azimuth,elevation,distance\n\"0\",\"-30\",\"0\",\"1.5\"\n# then up\n2.5,+90,4.5e1,2\n",
    ];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(read(bytes), read(PLAIN.as_bytes()), "{}", String::from_utf8_lossy(bytes));
    }
}

#[test]
fn a_header_may_leave_out_the_elevation_and_the_distance() {
    assert_eq!(read(b"seconds,azimuth\n0,40").unwrap(), Path::still(40.0, 0.0, 1.5).unwrap());
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, expected) in [
        ("seconds,azimuth,elevation,distance\n", "no rows"),
        ("0,0,0,1\r\n\r\n1,left,0,1", "line 3: the azimuth is 'left'"),
        ("0,x,y,z\n1,0,0,1", "line 1: the azimuth is 'x'"),
        ("0,0,0,1\n1,NaN,0,1", "line 2: the azimuth is 'NaN'"),
        ("0,0,0,1\n#DIV/0!,0,0,1", "line 2: the seconds is '#DIV/0!'"),
        ("0,0,0\n", "line 1: the distance is missing"),
        ("0,0,0,1,5\n", "line 1: there are 5 values"),
        ("2,0,0,1\n1,0,0,1", "line 2: 1 s comes after 2 s"),
        ("0,0,120,1", "line 1: the elevation is 120"),
        ("0,0,0,-1", "line 1: the distance is -1"),
        ("0.5;0;0;1\n1,200;0;0;1", "line 2: '1,200' mixes"),
        ("time (ms),azimuth\n0,0", "line 1: the heading 'time (ms)'"),
        ("seconds,azimuth,elevaton,distance\n0,0,0,1", "line 1: the heading 'elevaton'"),
    ] {
        let message = read(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(expected), "{text:?} gave {message:?}");
    }
}

#[test]
fn a_limited_distance_and_a_turn_that_goes_nowhere_bring_notices() {
    assert!(read(PLAIN.as_bytes()).unwrap().notices().is_empty());
    let notices = read(b"0,0,0,0.05\n4,360,0,1").unwrap().notices();
    assert!(notices[0].contains("between 0.2 and 100 m") && notices[1].contains("shorter arc"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_gives_an_error_or_a_usable_path(text in "((-?[0-9]{1,2}(e3[0-9]{1,2})?|az|t|é|\")?[,;\n\r]){0,12}") {
        if let Ok(path) = read(text.as_bytes()) {
            prop_assert!(path.at(3.0).direction().iter().all(|axis| axis.is_finite()));
        }
    }
}
