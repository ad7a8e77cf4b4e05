use std::f32::consts::TAU;

use cavatina_formats::audio::WavWriter;
use cavatina_song::{Control, Events, Instrument, Note, Track};

use super::*;

fn decibels(samples: &[f32]) -> f32 {
    10.0 * (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32 + 1e-20).log10()
}

/// The strength of one frequency.
fn strength(samples: &[f32], hertz: f32, rate: usize) -> f32 {
    let turned = |phase: fn(f32) -> f32| -> f32 {
        samples
            .iter()
            .enumerate()
            .map(|(frame, sample)| sample * phase(TAU * hertz * frame as f32 / rate as f32))
            .sum()
    };
    turned(f32::sin).hypot(turned(f32::cos))
}

/// One A above middle C, pressed for a quarter of a second in a song of three.
fn write_note(desk: &Desk, name: &str, instrument: Instrument, controls: Vec<Control>) {
    let events = Events { notes: vec![Note { start: 0, pitch: 69, length: 240, velocity: 100 }], controls };
    let song = Song {
        length: 2880,
        tracks: vec![Track { name: "Solo".into(), instrument, events }],
        ..Song::default()
    };
    fs::write(desk.path(name), midi::write(&song)).unwrap();
}

fn write_hiss(desk: &Desk) {
    let hiss: Vec<f32> = (0..88_200u32)
        .map(|frame| (frame.wrapping_mul(frame).wrapping_mul(2_654_435_761) >> 16) as f32 / 3e5 - 0.1)
        .collect();
    let mut wav = WavWriter::new(fs::File::create(desk.path("hiss.wav")).unwrap(), 44_100).unwrap();
    wav.write([&hiss]).unwrap();
    wav.finish().unwrap();
}

#[test]
fn a_composed_wav_is_its_midi_file_rendered_at_a_good_level() {
    let desk = Desk::new();
    for out in ["song.mid", "song.wav"] {
        desk.run(&format!("compose --out {out} --seed 2 --bars 16 --tempo 120"));
    }
    desk.run("render song.mid --out rendered.wav");

    let (rate, [left, right]) = desk.sound("song.wav");
    assert!(rate == 48_000 && (32 * rate..40 * rate).contains(&left.len()));
    assert!((-28.0..-12.0).contains(&decibels(&left)), "{} dB", decibels(&left));
    assert!(left != right && left.iter().chain(&right).all(|sample| sample.abs() < 0.9));
    assert!(desk.bytes("song.wav") == desk.bytes("rendered.wav"));
}

#[test]
fn the_piano_is_in_tune_and_rings_on_only_under_the_pedal() {
    let desk = Desk::new();
    write_note(&desk, "dry.mid", Instrument::PIANO, vec![]);
    write_note(
        &desk,
        "held.mid",
        Instrument::PIANO,
        vec![Control::pedal(100, true), Control::pedal(2800, false)],
    );

    let [dry, held] = ["dry", "held"].map(|name| {
        desk.run(&format!("render {name}.mid --out {name}.wav --layout stereo --room none --rate 44100"));
        let (_, [left, _]) = desk.sound(&format!("{name}.wav"));
        left
    });

    let at = |hertz| strength(&held[..11_025], hertz, 44_100);
    assert!(at(440.0) > 5.0 * at(428.0).max(at(452.0)));
    assert!(decibels(&held[88_200..110_250]) > -60.0 && decibels(&dry[88_200..110_250]) < -80.0);
}

#[test]
fn every_instrument_sounds() {
    let desk = Desk::new();
    let tracks = (0..).zip(Instrument::all()).map(|(index, instrument)| {
        let notes = vec![Note { start: 960 * index, pitch: 60, length: 720, velocity: 100 }];
        let silence = Control {
            tick: 960 * index + 900,
            kind: cavatina_song::ControlKind::Controller { number: 7, value: 0 },
        };
        Track {
            name: instrument.name().into(),
            instrument,
            events: Events { notes, controls: vec![silence] },
        }
    });
    fs::write(desk.path("all.mid"), midi::write(&Song { tracks: tracks.collect(), ..Song::default() }))
        .unwrap();

    desk.run("render all.mid --out all.wav --room none --rate 16000");

    let (rate, [left, _]) = desk.sound("all.wav");
    assert!(left.len() > 128 * rate);
    for (instrument, second) in Instrument::all().zip(left.chunks(rate)) {
        assert!(decibels(second) > -65.0, "{}: {} dB", instrument.name(), decibels(second));
    }
}

#[test]
fn a_recording_is_heard_where_it_is_put_and_follows_a_path() {
    let desk = Desk::new();
    write_hiss(&desk);
    fs::write(desk.path("way.csv"), "seconds,azimuth,elevation,distance\n0.9,90,0,1\n1.1,-80,0,1\n").unwrap();
    desk.run("binaural hiss.wav --out right.wav --azimuth -90 --room none");
    desk.run("binaural hiss.wav --out moving.wav --path way.csv");

    let balance = |name, second: usize| {
        let (rate, ears) = desk.sound(name);
        let [left, right] = ears.map(|ear| decibels(&ear[second * rate + rate / 5..][..rate / 2]));
        left - right
    };
    assert!(
        balance("right.wav", 0) < -10.0 && balance("moving.wav", 0) > 6.0 && balance("moving.wav", 1) < -6.0
    );
}

#[test]
fn bad_input_is_named_and_nothing_is_written_or_replaced() {
    let desk = Desk::new();
    write_hiss(&desk);
    write_note(&desk, "note.mid", Instrument::PIANO, vec![]);
    fs::write(desk.path("way.csv"), "0,left,0,1\n1,2,0,1\n2,x,0,1\n").unwrap();
    for (arguments, cause) in [
        ("render missing.mid --out a.wav", "cannot read missing.mid"),
        ("render hiss.wav --out a.wav", "hiss.wav: this is not a MIDI file"),
        ("render note.mid --out a.flac", "a.flac: the name must end in .wav"),
        ("render note.mid --out hiss.wav --soundfont note.mid", "note.mid: this is not a SoundFont"),
        ("render note.mid --out a.wav --room cave", "choose studio or none"),
        ("binaural note.mid --out a.wav", "note.mid: this is not audio"),
        ("binaural hiss.wav --out ./hiss.wav", "it is the input"),
        ("binaural hiss.wav --out a.wav --elevation 120", "from -90 (below) to 90"),
        ("binaural hiss.wav --out a.wav --path way.csv", "way.csv: line"),
    ] {
        desk.refuses(arguments, cause);
    }
}
