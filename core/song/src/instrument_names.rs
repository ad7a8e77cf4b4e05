//! The General MIDI sound set.

use crate::Instrument;

/// Each family with its eight programs.
#[rustfmt::skip]
const FAMILIES: [(&str, [&str; 8]); 16] = [
    ("Pianos", ["Grand Piano", "Bright Piano", "Electric Grand Piano", "Honky-tonk Piano",
        "Electric Piano 1", "Electric Piano 2", "Harpsichord", "Clavinet"]),
    ("Tuned percussion", ["Celesta", "Glockenspiel", "Music Box", "Vibraphone",
        "Marimba", "Xylophone", "Tubular Bells", "Dulcimer"]),
    ("Organs", ["Drawbar Organ", "Percussive Organ", "Rock Organ", "Church Organ",
        "Reed Organ", "Accordion", "Harmonica", "Tango Accordion"]),
    ("Guitars", ["Nylon Guitar", "Steel Guitar", "Jazz Guitar", "Clean Electric Guitar",
        "Muted Guitar", "Overdriven Guitar", "Distortion Guitar", "Guitar Harmonics"]),
    ("Basses", ["Acoustic Bass", "Fingered Bass", "Picked Bass", "Fretless Bass",
        "Slap Bass 1", "Slap Bass 2", "Synth Bass 1", "Synth Bass 2"]),
    ("Strings", ["Violin", "Viola", "Cello", "Contrabass",
        "Tremolo Strings", "Pizzicato Strings", "Harp", "Timpani"]),
    ("Ensembles", ["String Ensemble 1", "String Ensemble 2", "Synth Strings 1", "Synth Strings 2",
        "Choir Aahs", "Voice Oohs", "Synth Voice", "Orchestra Hit"]),
    ("Brass", ["Trumpet", "Trombone", "Tuba", "Muted Trumpet",
        "French Horn", "Brass Section", "Synth Brass 1", "Synth Brass 2"]),
    ("Reeds", ["Soprano Sax", "Alto Sax", "Tenor Sax", "Baritone Sax",
        "Oboe", "English Horn", "Bassoon", "Clarinet"]),
    ("Pipes", ["Piccolo", "Flute", "Recorder", "Pan Flute",
        "Blown Bottle", "Shakuhachi", "Whistle", "Ocarina"]),
    ("Synth leads", ["Square Lead", "Sawtooth Lead", "Calliope Lead", "Chiff Lead",
        "Charang Lead", "Voice Lead", "Fifths Lead", "Bass and Lead"]),
    ("Synth pads", ["New Age Pad", "Warm Pad", "Polysynth Pad", "Choir Pad",
        "Bowed Pad", "Metallic Pad", "Halo Pad", "Sweep Pad"]),
    ("Synth effects", ["Rain", "Soundtrack", "Crystal", "Atmosphere",
        "Brightness", "Goblins", "Echoes", "Sci-fi"]),
    ("World", ["Sitar", "Banjo", "Shamisen", "Koto",
        "Kalimba", "Bagpipe", "Fiddle", "Shanai"]),
    ("Percussion", ["Tinkle Bell", "Agogo", "Steel Drums", "Woodblock",
        "Taiko Drum", "Melodic Tom", "Synth Drum", "Reverse Cymbal"]),
    ("Sound effects", ["Guitar Fret Noise", "Breath Noise", "Seashore", "Bird Tweet",
        "Telephone Ring", "Helicopter", "Applause", "Gunshot"]),
];

impl Instrument {
    /// The 128 programs in order, then the drums.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..128).map(Self::Program).chain([Self::Drums])
    }

    pub fn name(self) -> &'static str {
        self.family_and_name().1
    }

    /// A heading to list the instrument under. Neighbours in [`Self::all`] share it.
    pub fn family(self) -> &'static str {
        self.family_and_name().0
    }

    fn family_and_name(self) -> (&'static str, &'static str) {
        match self {
            Self::Program(program) => {
                let (family, names) = FAMILIES[usize::from(program.min(127) / 8)];
                (family, names[usize::from(program % 8)])
            }
            Self::Drums => ("Drums", "Drum Kit"),
        }
    }
}
