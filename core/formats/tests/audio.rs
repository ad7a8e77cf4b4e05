#![cfg(feature = "decode")]

use std::io::Cursor;

use cavatina_formats::audio::{AudioReader, ReadError, WavWriter, WriteError};

fn wav<const CHANNELS: usize>(channels: [&[f32]; CHANNELS]) -> Vec<u8> {
    let mut writer = WavWriter::new(Cursor::new(Vec::new()), 22_050).unwrap();
    writer.write(channels).unwrap();
    writer.finish().unwrap().into_inner()
}

fn read(bytes: Vec<u8>) -> Result<(Vec<f32>, AudioReader), ReadError> {
    let mut reader = AudioReader::new(Cursor::new(bytes))?;
    let mut samples = Vec::new();
    while let Some(more) = reader.read()? {
        samples.extend_from_slice(more);
    }
    Ok((samples, reader))
}

#[test]
fn samples_come_back_to_24_bits_and_overloads_do_not_wrap() {
    let step = 2f32.powi(-23);
    let (samples, reader) = read(wav([&[0.5, -0.6 * step, 3.0], &[-0.25, 1.4 * step, -3.0]])).unwrap();
    assert_eq!(samples, [0.5, -0.25, -step, step, 1.0 - step, -1.0]);
    assert_eq!((reader.sample_rate(), reader.channels(), reader.stated_frames()), (22_050, 2, Some(3)));
    assert!(reader.notices().is_empty());
}

#[test]
fn an_odd_number_of_bytes_is_padded_and_counted_in_the_riff_size() {
    let bytes = wav([&[0.5]]);
    assert_eq!((bytes.len(), bytes[4], bytes[40]), (48, 40, 3));
    assert_eq!(read(bytes).unwrap().0, [0.5]);
}

#[test]
fn a_length_past_four_gibibytes_is_refused() {
    let writer = WavWriter::<_>::new(Cursor::new(Vec::new()), 48_000).unwrap();
    assert!(writer.check_length(48_000 * 60 * 248).is_ok());
    assert!(matches!(writer.check_length(48_000 * 60 * 249), Err(WriteError::TooLong { minutes: 248 })));
}

#[test]
fn a_cut_file_gives_what_it_holds_and_a_notice() {
    let mut bytes = wav([&[0.25; 44_100]]);
    bytes.truncate(44 + 3 * 22_050);
    let (samples, reader) = read(bytes).unwrap();
    assert_eq!(samples, [0.25; 22_050]);
    assert_eq!(reader.notices(), ["the audio ends after 1.0 s, though the file says that it lasts 2.0 s"]);
}

#[test]
fn text_and_files_without_sound_are_told_apart() {
    assert!(matches!(read(b"not a recording".repeat(9)), Err(ReadError::UnknownFormat)));
    assert!(matches!(read(wav([&[]])), Err(ReadError::Empty)));
}

#[test]
fn no_damaged_header_byte_causes_a_panic_or_an_impossible_shape() {
    let good = wav([&[0.25; 64], &[0.5; 64]]);
    for (place, byte) in (0..44).flat_map(|place| [0, 1, 0x80, 0xff].map(|byte| (place, byte))) {
        let mut bytes = good.clone();
        bytes[place] = byte;
        if let Ok((samples, reader)) = read(bytes) {
            assert_eq!(samples.len() % reader.channels(), 0, "byte {place} set to {byte}");
        }
    }
}
