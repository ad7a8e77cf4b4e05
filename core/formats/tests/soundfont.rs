use cavatina_formats::{
    instruments::{Decoder, InstrumentFile, split},
    soundfont::{Error, SoundFont},
};
use cavatina_patch::Generator;
use cavatina_song::Instrument;

const FRAMES: [i16; 6] = [0, 1000, -2000, 3000, -32768, 32767];

fn chunk(name: &str, content: &[u8]) -> Vec<u8> {
    [name.as_bytes(), &(content.len() as u32).to_le_bytes(), content].concat()
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn named(fields: &[u16]) -> Vec<u8> {
    [&[0; 20][..], &words(fields)].concat()
}

/// One piano preset. Its instrument has a global zone and one zone that plays the only sample.
fn font() -> Vec<u8> {
    use Generator::{Attenuation, CoarseTune, Instrument, KeyRange, Sample};
    let tables = [
        chunk("phdr", &[named(&[0; 9]), named(&[0, 0, 1, 0, 0, 0, 0, 0, 0])].concat()),
        chunk("pbag", &words(&[0, 0, 3, 0])),
        chunk("pmod", &[0; 10]),
        chunk(
            "pgen",
            &words(&[KeyRange as u16, 50 | 127 << 8, Attenuation as u16, 30, Instrument as u16, 0, 0, 0]),
        ),
        chunk("inst", &[named(&[0]), named(&[2])].concat()),
        chunk("ibag", &words(&[0, 0, 2, 0, 5, 0])),
        chunk("imod", &[0; 10]),
        chunk(
            "igen",
            &[
                words(&[Attenuation as u16, 100, CoarseTune as u16, 1]),
                words(&[KeyRange as u16, 40 | 70 << 8, CoarseTune as u16, 2, Sample as u16, 0, 0, 0]),
            ]
            .concat(),
        ),
        chunk("shdr", &[named(&[0, 0, 6, 0, 1, 0, 5, 0, 22_050, 0, 69, 0, 1]), named(&[0; 13])].concat()),
    ];
    let samples = chunk("smpl", &words(&FRAMES.map(i16::cast_unsigned)));
    let lists = [
        chunk("LIST", &[b"sdta", &samples[..]].concat()),
        chunk("LIST", &[b"pdta", &tables.concat()[..]].concat()),
    ];
    chunk("RIFF", &[b"sfbk", &lists.concat()[..]].concat())
}

#[test]
fn a_zone_overrides_its_global_zone_and_the_preset_adds_to_both() {
    let bytes = font();

    let patch = SoundFont::parse(&bytes).unwrap().patch(Instrument::PIANO).unwrap();

    let [region] = &patch.regions[..] else { panic!("{patch:?}") };
    assert_eq!(region.keys, 50..=70);
    assert_eq!(
        [Generator::CoarseTune, Generator::Attenuation].map(|name| region.generators[name as usize]),
        [2, 130]
    );
    assert_eq!(
        (region.sample.rate, region.sample.root_key, region.sample.repeat.clone()),
        (22_050, 69, 1..5)
    );
}

#[test]
fn a_split_font_has_a_file_for_every_instrument_with_the_frames_unchanged() {
    let files = split(&font()).unwrap();

    assert_eq!(files.len(), 129);
    let (_, bytes) = files.iter().find(|(name, _)| *name == InstrumentFile::name(Instrument::Drums)).unwrap();
    let InstrumentFile { recordings, .. } = InstrumentFile::parse(bytes).unwrap();
    assert_eq!(Decoder::default().decode(&recordings, &recordings.list()[0]).unwrap(), FRAMES);
    assert!(InstrumentFile::parse(&bytes[..bytes.len() - 1]).is_err());
}

#[test]
fn a_cut_font_is_refused_and_no_damaged_byte_causes_a_panic() {
    let bytes = font();
    assert_eq!(SoundFont::parse(b"RIFF\0\0\0\0WAVE").err(), Some(Error::NotSoundFont));
    assert_eq!(SoundFont::parse(&bytes[..bytes.len() - 1]).err(), Some(Error::Damaged("phdr")));
    let mut refused = 0;
    for (at, value) in (0..bytes.len()).flat_map(|at| [(at, 0x10), (at, 0xFF)]) {
        let mut damaged = bytes.clone();
        damaged[at] = value;
        refused += usize::from(split(&damaged).is_err());
    }
    assert!(refused > 100);
}
