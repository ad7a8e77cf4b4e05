#![cfg(feature = "survey")]

use std::{f32::consts::TAU, io::Cursor};

use cavatina_formats::audio::{AudioReader, WavWriter};
use cavatina_jobs::survey::{self, LOUDNESS_LUFS, Package, Sound};
use cavatina_survey::{Design, Upload};

fn tone(hertz: f32, amplitude: f32, rate: u32) -> Vec<f32> {
    (0..rate).map(|frame| amplitude * (TAU * (hertz * frame as f32 / rate as f32).fract()).sin()).collect()
}

fn build(recordings: &[(&[f32], u32)]) -> Result<Vec<Sound>, String> {
    let upload = |index: usize| Upload {
        path: format!("{index}.wav"),
        piece: "piece".into(),
        system: index.to_string(),
    };
    let design = Design { uploads: (0..recordings.len()).map(upload).collect(), ..Design::default() };
    let read = async |index: usize| {
        let mut wav = WavWriter::<_, 1>::new(Cursor::new(Vec::new()), recordings[index].1).unwrap();
        wav.write([recordings[index].0]).unwrap();
        Ok(wav.finish().unwrap().into_inner())
    };
    let built = pollster::block_on(survey::build(&design, read, async |_| Ok([]), [1; 32], |_| ()));
    let package = Package::read(&built.map_err(|error| error.to_string())?.0.into_bytes()).unwrap();
    let decode = |flac: Vec<u8>| {
        let (mut reader, mut samples) = (AudioReader::new(Cursor::new(flac)).unwrap(), Vec::new());
        while let Some(more) = reader.read().unwrap() {
            samples.extend_from_slice(more);
        }
        Sound { samples, rate: reader.sample_rate() }
    };
    Ok(package.clips.into_values().map(decode).collect())
}

#[test]
fn a_full_scale_sine_in_one_channel_reads_as_bs_1770_says_at_any_rate() {
    for rate in [16_000, 44_100, 48_000, 96_000] {
        let samples = tone(997.0, 1.0, rate).into_iter().flat_map(|sample| [sample, 0.0]).collect();

        assert!((Sound { samples, rate }.loudness().unwrap() + 3.01).abs() < 0.1, "{rate}");
    }
}

#[test]
fn clips_come_out_equally_loud_and_whole() {
    let clips = build(&[(&tone(100.0, 0.9, 48_000), 48_000), (&tone(3000.0, 0.01, 22_050), 22_050)]).unwrap();

    for clip in clips {
        assert!(
            (clip.loudness().unwrap() - LOUDNESS_LUFS).abs() < 0.05
                && clip.samples.len() == 2 * clip.rate as usize
        );
    }
}

#[test]
fn a_clip_with_a_high_peak_lowers_them_all_and_nothing_clips() {
    let (steady, mut spiked) = (tone(440.0, 0.5, 48_000), tone(440.0, 0.01, 48_000));
    spiked[20_000] = 0.9;

    let clips = build(&[(&steady, 48_000), (&spiked, 48_000)]).unwrap();

    let [one, other] = [0, 1].map(|clip| clips[clip].loudness().unwrap());
    assert!((one - other).abs() < 0.05 && one < LOUDNESS_LUFS - 5.0, "{one} and {other}");
    assert!(clips.iter().flat_map(|clip| &clip.samples).all(|sample| sample.abs() < 0.8));
}

#[test]
fn the_low_anchor_meets_bs_1534_at_any_rate_and_stays_in_time() {
    for rate in [16_000, 44_100, 48_000, 96_000] {
        let middle = rate as usize / 2..3 * rate as usize / 2;
        let filtered = |hertz| {
            let samples: Vec<f32> =
                tone(hertz, 1.0, rate).into_iter().flat_map(|sample| [sample; 2]).collect();
            let after = Sound { samples: samples.clone(), rate }.low_passed(3500.0).unwrap().samples;
            after.into_iter().zip(samples).collect::<Vec<_>>()[middle.clone()].to_vec()
        };
        for passed in [100.0, 2000.0, 3500.0] {
            // 0.1 dB is 1.2%.
            assert!(
                filtered(passed).iter().all(|(after, before)| (after - before).abs() < 0.011),
                "{passed} at {rate}"
            );
        }
        for stopped in [4000.0, 4500.0, 7000.0] {
            assert!(
                filtered(stopped).iter().all(|(after, _)| after.abs() < 10f32.powf(-50.0 / 20.0)),
                "{stopped} at {rate}"
            );
        }
    }
}

#[test]
fn a_silent_file_and_a_damaged_study_are_named() {
    assert!(build(&[(&[0.0; 48_000], 48_000)]).err().unwrap().starts_with("cannot use 0.wav: it is silent"));
    assert!(Package::read(b"PK").err().unwrap().to_string().contains("not a study file"));
}
