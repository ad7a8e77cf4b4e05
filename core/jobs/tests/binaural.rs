#![cfg(feature = "binaural")]

use std::io::Cursor;
use std::ops::ControlFlow;

use cavatina_formats::audio::{AudioReader, WavWriter};
use cavatina_formats::path::{self, Path};
use cavatina_jobs::binaural::{BinauralError, binaural};
use cavatina_song::Room;

fn recording<const CHANNELS: usize>(rate: u32, channels: [&[f32]; CHANNELS]) -> AudioReader {
    let mut writer = WavWriter::new(Cursor::new(Vec::new()), rate).unwrap();
    writer.write(channels).unwrap();
    AudioReader::new(Cursor::new(writer.finish().unwrap().into_inner())).unwrap()
}

fn place(recording: AudioReader, path: &Path, room: Room) -> ([Vec<f32>; 2], Vec<String>) {
    let rate = recording.sample_rate();
    let mut file = Cursor::new(Vec::new());
    let notices = binaural(recording, path, room, &mut file, |_| ControlFlow::Continue(())).unwrap();
    let mut reader = AudioReader::new(Cursor::new(file.into_inner())).unwrap();
    assert_eq!((reader.sample_rate(), reader.channels()), (rate, 2));
    let mut frames = Vec::new();
    while let Some(more) = reader.read().unwrap() {
        frames.extend_from_slice(more);
    }
    ([0, 1].map(|ear| frames.iter().skip(ear).step_by(2).copied().collect()), notices)
}

fn energy(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum()
}

fn hiss(length: usize) -> Vec<f32> {
    (0..length).map(|n| 0.2 * (n as f32 * 1.3).sin()).collect()
}

fn left() -> Path {
    Path::still(90.0, 0.0, 1.5).unwrap()
}

#[test]
fn clicks_reach_the_nearer_ear_when_they_are_in_the_recording_from_first_sample_to_last() {
    for rate in [8_000, 16_000, 44_100, 48_000, 96_000] {
        let clicks = [0, 1_000, 2_999];
        let dry: Vec<f32> = (0..3_000).map(|n| if clicks.contains(&n) { 0.4 } else { 0.0 }).collect();
        let ([near, far], notices) = place(recording(rate, [&dry]), &left(), Room::None);
        let onsets: Vec<usize> = (0..near.len())
            .filter(|&n| near[n].abs() > 0.1 && energy(&near[n.saturating_sub(99)..n]) < 1e-8)
            .collect();
        assert_eq!(onsets, clicks, "at {rate} Hz");
        assert!(
            energy(&far[2_999..]) > 0.9 * energy(&far[1_000..2_000]),
            "the last click is cut at {rate} Hz"
        );
        assert!(near.len() - dry.len() < rate as usize / 250);
        assert!(notices.is_empty());
    }
}

#[test]
fn the_room_rings_out_to_silence_after_the_recording() {
    let ([ear, _], _) = place(recording(16_000, [&hiss(4_000)]), &left(), Room::Studio);
    let sounding = energy(&ear[3_000..4_000]);
    assert!(energy(&ear[5_000..6_000]) > 1e-3 * sounding);
    assert!(energy(&ear[ear.len() - 1_000..]) < 1e-8 * sounding);
}

#[test]
fn a_path_passes_the_front_at_the_written_time() {
    let path = path::read(b"0,90,0,1.5\n1,-90,0,1.5").unwrap();
    let dry = hiss(48_000);
    let ([left, right], _) = place(recording(48_000, [&dry]), &path, Room::None);
    let balance = |left: &[f32], right: &[f32], at: usize| {
        energy(&left[at - 48..at + 48]) / energy(&right[at - 48..at + 48])
    };
    let front = Path::still(0.0, 0.0, 1.5).unwrap();
    let ([front_left, front_right], _) = place(recording(48_000, [&dry]), &front, Room::None);
    let even = balance(&front_left, &front_right, 24_000);
    // Five milliseconds to either side, which is less than the stage's glide.
    assert!(balance(&left, &right, 23_760) > even && balance(&left, &right, 24_240) < even);
}

#[test]
fn two_equal_channels_sound_like_one_and_opposite_ones_bring_a_warning() {
    let dry = hiss(2_000);
    let (mono, _) = place(recording(44_100, [&dry]), &left(), Room::None);
    let (stereo, notices) = place(recording(44_100, [&dry, &dry]), &left(), Room::None);
    assert_eq!(stereo, mono);
    assert_eq!(notices, ["its 2 channels are mixed to one source"]);

    let opposite: Vec<f32> = dry.iter().map(|sample| -sample).collect();
    let (_, notices) = place(recording(44_100, [&dry, &opposite]), &left(), Room::None);
    assert!(notices[0].contains("cancel"));
}

#[test]
fn the_job_stops_when_cancelled_and_refuses_an_absurd_rate() {
    let run = |rate| {
        binaural(recording(rate, [&hiss(9_000)]), &left(), Room::None, Cursor::new(Vec::new()), |_| {
            ControlFlow::Break(())
        })
    };
    assert!(matches!(run(48_000), Err(BinauralError::Cancelled)));
    assert!(matches!(run(100), Err(BinauralError::SampleRate(100))));
}
