//! What is settled about a bar before its notes are written. `None` leaves a condition open.

use cavatina_song::{Meter, Mode, Role};

use super::{Event, Gap, Kind, STEPS_PER_QUARTER, ScoreBar, Steps};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BarPlan {
    pub meter: Meter,
    /// The bar's real length, which a pickup or a cut bar makes different from its meter's.
    pub steps: Steps,
    /// Whether the piece has chord events.
    pub has_chords: bool,
    /// Whether the chords are plain triads, as a user might type them, which the notes are free to colour.
    pub is_sketched: bool,
    /// Whether notes have a microtone field.
    pub has_microtones: bool,
    /// The place in the list of styles, in which pop is first.
    pub style: Option<u8>,
    pub mood: Option<u8>,
    pub mode: Option<Mode>,
    /// Semitones from the written to the sounding pitch, in `-6..=5`, so that parts keep their register.
    pub transposition: Option<i32>,
    pub tempo: Option<f32>,
    pub phrase: Option<Phrase>,
    /// How many bars of the piece follow this one.
    pub bars_after: Option<usize>,
    /// The same bar in the first statement of this phrase.
    pub echo: Option<usize>,
    pub texture: Texture,
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phrase {
    pub role: Role,
    pub next_role: Option<Role>,
    /// Which of the phrase's bars this is, from 0.
    pub bar: usize,
    pub bars: usize,
}

impl Phrase {
    /// `form` holds each phrase's role and its length in bars.
    pub fn of_each_bar(form: &[(Role, usize)]) -> impl Iterator<Item = Self> {
        form.iter().enumerate().flat_map(|(index, &(role, bars))| {
            let next_role = form.get(index + 1).map(|&(role, _)| role);
            (0..bars).map(move |bar| Self { role, next_role, bar, bars })
        })
    }

    /// In a phrase's last bar, the role that follows.
    pub fn leads_to(self) -> Option<Option<Role>> {
        (self.bar + 1 == self.bars).then_some(self.next_role)
    }
}

/// Figures over the whole phrase.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Texture {
    /// Notes a bar, for each track of the trio.
    pub density: Option<[f32; 3]>,
    /// The lowest and the highest written pitch, for each track of the trio.
    pub range: [Option<[u8; 2]>; 3],
    pub mean_velocity: Option<u8>,
    /// One for each syllable of the lyrics.
    pub melody_notes: Option<usize>,
}

impl Texture {
    pub fn of(phrase: &[ScoreBar]) -> Self {
        let parts = Kind::TRIO
            .map(|[kind, _]| phrase.iter().flat_map(|bar| bar.of_kind(kind)).collect::<Vec<Event>>());
        let range = |notes: &Vec<Event>| {
            let pitches = || notes.iter().map(|note| note.pitch());
            Some([pitches().min()?, pitches().max()?])
        };
        let velocities: usize = parts[2].iter().map(|note| usize::from(note.velocity())).sum();
        Self {
            density: Some(parts.each_ref().map(|notes| notes.len() as f32 / phrase.len() as f32)),
            range: parts.each_ref().map(range),
            mean_velocity: velocities.checked_div(parts[2].len()).map(|mean| mean as u8),
            melody_notes: Some(parts[0].len()),
        }
    }
}

impl BarPlan {
    /// The MIDI key of `note`.
    pub fn sounding(&self, note: Event) -> u8 {
        (i32::from(note.pitch()) + self.transposition.unwrap_or(0)) as u8
    }

    /// A bar of pop with chords, and every other condition open.
    pub fn open(meter: Meter) -> Self {
        Self {
            meter,
            steps: meter.bar_ticks(STEPS_PER_QUARTER as u16),
            has_chords: true,
            is_sketched: false,
            has_microtones: false,
            style: Some(0),
            mood: None,
            mode: None,
            transposition: None,
            tempo: None,
            phrase: None,
            bars_after: None,
            echo: None,
            texture: Texture::default(),
            gap: None,
        }
    }
}
