//! What the composer may write next, whatever the network thinks of it.
//!
//! The rules keep what is given, keep events in order and playable, bring in every part, fit chords to a given
//! melody, and open on the tonic and close on it after a cadence.

use std::ops::Range;

use cavatina_song::{Chord, Key, Mode, PitchClass, Role};

use crate::{
    fullness,
    harmony::Sounding,
    plan::{Landmark, Open, Script},
    tokens::{Cursor, Event, Field, Gap, Kind, STEPS_PER_QUARTER, ScoreBar, Steps},
};

/// Nats that a chord loses when the whole of a given melody lies outside it.
const DISCORD_COST: f32 = 7.0;
/// Nats in favour of the beats of triple time. The network has seen little of it, and brings the syncopations of 4/4.
const TRIPLE_BEAT_PULL: f32 = 1.0;

pub struct Rules<'a> {
    pub cursor: &'a Cursor,
    pub script: &'a Script,
}

impl Rules<'_> {
    /// The next event of this block that is not open.
    pub fn given(&self) -> Option<Event> {
        let passed = self.cursor.written().last().map(|event| event.rank());
        self.script.given.block(self.cursor.block()).iter().copied().find(|event| Some(event.rank()) > passed)
    }

    /// What to add to the logit of each class of `field`; negative infinity forbids it.
    pub fn leanings(&self, draft: Event, field: Field) -> Vec<f32> {
        let forbidding = |allowed: bool| if allowed { 0.0 } else { f32::NEG_INFINITY };
        let mut leanings: Vec<f32> = self.allowed(draft, field).into_iter().map(forbidding).collect();
        fullness::lean(self.cursor, draft, field, self.script.urge, &mut leanings);
        if field == Field::Onset && draft.kind().is_note() && self.cursor.plan().meter.beats == 3 {
            leanings
                .iter_mut()
                .step_by(STEPS_PER_QUARTER as usize)
                .for_each(|lean| *lean += TRIPLE_BEAT_PULL);
        }
        if !self.harmonizes() {
            return leanings;
        }
        let steps = self.cursor.plan().steps;
        let [early, late] = [0..self.middle(), self.middle()..steps].map(|span| {
            let notes = self.bar().notes.iter().filter(|event| event.kind().is_note());
            Sounding::of(notes.map(|event| event.note()), &span)
        });
        let chords =
            || (0..Field::Chord.classes()).map(|class| Event::default().with(Field::Chord, class).chord());
        match (field, self.cursor.written().last().and_then(|event| event.chord())) {
            (Field::Chord, latest) => {
                let cost = |chord| match latest {
                    None => early.comfort_over(chord) + 0.4 * late.comfort_over(chord),
                    Some(_) => late.comfort_over(chord),
                };
                leanings
                    .iter_mut()
                    .zip(chords())
                    .for_each(|(lean, chord)| *lean += DISCORD_COST * chord.map_or(0.0, cost));
            }
            // Some chord will fit the rest of the bar about as well as 0.25 stands for.
            (Field::Kind, Some(latest)) => {
                leanings[Kind::End as usize] += DISCORD_COST * (late.comfort_over(latest) + 0.25)
            }
            _ => {}
        }
        leanings
    }

    fn open(&self) -> Open {
        self.script.open[self.cursor.block().bar]
    }

    fn bar(&self) -> &ScoreBar {
        &self.script.given.bars[self.cursor.block().bar]
    }

    fn is(&self, landmark: Landmark) -> bool {
        self.open().landmark == Some(landmark)
    }

    /// Chords are written before their bar's notes, so the network cannot fit them to given ones by itself.
    fn harmonizes(&self) -> bool {
        self.cursor.block().is_chords && self.open().chords && !self.bar().notes.is_empty()
    }

    /// The beat on which a bar's second chord usually comes.
    fn middle(&self) -> Steps {
        self.cursor.plan().steps.div_ceil(2 * STEPS_PER_QUARTER) * STEPS_PER_QUARTER
    }

    fn key(&self) -> Key {
        Key::from_sharps(0, self.cursor.plan().mode.unwrap_or(Mode::Major))
    }

    fn rests_on_tonic(&self) -> bool {
        let is_in_tonic =
            |note: Event| self.key().tonic_chord().contains(PitchClass::new(note.pitch().into()));
        (self.is(Landmark::Opening) || self.is(Landmark::Closing))
            && self.bar().of_kind(Kind::Melody).all(is_in_tonic)
    }

    /// On the fifth or the fourth degree, or on the seventh of a minor key.
    fn leads_home(&self, chord: Option<Chord>) -> bool {
        let degrees: &[u8] = if self.key().mode == Mode::Minor { &[5, 7, 10] } else { &[5, 7] };
        chord.is_some_and(|chord| degrees.contains(&chord.root.above(self.key().tonic)))
    }

    fn allowed(&self, draft: Event, field: Field) -> Vec<bool> {
        let drafts = (0..field.classes()).map(|class| draft.with(field, class));
        let is_first = self.cursor.written().is_empty();
        match field {
            Field::Kind => self.kinds(),
            Field::Onset => {
                let free = self.free_onsets(draft.kind());
                drafts
                    .map(|draft| {
                        free.contains(&draft.onset()) && draft.onset().is_multiple_of(self.grid(draft.kind()))
                    })
                    .collect()
            }
            Field::Pitch => self.pitches(draft),
            Field::Chord if is_first && self.rests_on_tonic() => {
                drafts.map(|draft| draft.chord() == Some(self.key().tonic_chord())).collect()
            }
            Field::Chord
                if self.is(Landmark::Cadence) && (!is_first || self.middle() >= self.cursor.plan().steps) =>
            {
                drafts.map(|draft| self.leads_home(draft.chord())).collect()
            }
            Field::Chord => drafts.map(|draft| draft.chord().is_some()).collect(),
            Field::Inversion if is_first && self.rests_on_tonic() => {
                drafts.map(|draft| draft[field] == 0).collect()
            }
            _ => vec![true; field.classes()],
        }
    }

    fn grid(&self, kind: Kind) -> Steps {
        match kind {
            Kind::Chord if self.harmonizes() || self.is(Landmark::Cadence) => self.middle(),
            Kind::Chord => STEPS_PER_QUARTER,
            _ => 1,
        }
    }

    /// Only the piano has a pedal: the other parts may be played on instruments that do not die away.
    fn is_open(&self, kind: Kind) -> bool {
        match kind {
            Kind::Chord => self.open().chords,
            Kind::MelodyPedal | Kind::BridgePedal => false,
            _ => kind.track().is_some_and(|track| self.open().parts[track]),
        }
    }

    fn kinds(&self) -> Vec<bool> {
        let latest = self.cursor.written().last().map(|event| event.kind());
        let given = self.given().map(Event::kind);
        let candidates =
            if self.cursor.block().is_chords { &[Kind::Chord] } else { Kind::TRIO.as_flattened() };
        let mut allowed = vec![false; Kind::ALL.len()];
        for &kind in candidates.iter().filter(|&&kind| Some(kind) >= latest) {
            let is_free = self.is_open(kind)
                && self.free_onsets(kind).any(|onset| onset.is_multiple_of(self.grid(kind)));
            allowed[kind as usize] = is_free || Some(kind) == given;
            if Some(kind) == given || is_free && self.is_due(kind, Some(kind) == latest) {
                return allowed;
            }
        }
        allowed[Kind::End as usize] = true;
        allowed
    }

    /// Whether this block must have an event of `kind`, or a further one if it `has_one`.
    fn is_due(&self, kind: Kind, has_one: bool) -> bool {
        let (plan, previous) = (self.cursor.plan(), self.cursor.previous(kind, 0));
        let silence = previous.map(|(_, steps)| steps);
        match (kind, plan.phrase) {
            (Kind::Chord, _) if has_one => {
                self.is(Landmark::Cadence) && !self.leads_home(previous.and_then(|(event, _)| event.chord()))
            }
            _ if has_one => false,
            (Kind::Chord | Kind::Piano, _) => true,
            (Kind::Melody, Some(phrase)) => {
                phrase.role.has_melody()
                    && silence.is_none_or(|steps| steps > plan.steps || self.is(Landmark::Closing))
            }
            (Kind::Bridge, Some(phrase)) => {
                let leads = !phrase.role.has_melody() && !self.is(Landmark::Closing);
                let never_heard =
                    silence.is_none() && (phrase.role == Role::Intro || phrase.bar + 1 == phrase.bars);
                never_heard || leads && silence.is_some_and(|steps| steps > plan.steps)
            }
            // A pianist who has once used the pedal keeps to it.
            (Kind::PianoPedal, _) => silence.is_none() || self.is(Landmark::Closing),
            _ => false,
        }
    }

    fn most_events(&self, kind: Kind) -> usize {
        match kind {
            // Three times the fullest usual bar of one part. It ends a bar that would otherwise fill every step.
            _ if !self.is(Landmark::Closing) => 64,
            // A part that may not play on would pile its notes up on the last chord.
            Kind::Piano => 6,
            Kind::Bridge => 2,
            _ => 1,
        }
    }

    fn free_onsets(&self, kind: Kind) -> Range<Steps> {
        let written = || self.cursor.written().iter().filter(|event| event.kind() == kind);
        let (latest, is_closing) = (written().next_back(), self.is(Landmark::Closing));
        let end = match kind {
            _ if written().count() >= self.most_events(kind) => 0,
            Kind::Chord if latest.is_none() || is_closing => 1,
            Kind::Piano if self.is(Landmark::Opening) && latest.is_none() => 1,
            Kind::Piano | Kind::PianoPedal if is_closing && latest.is_none() => 1,
            _ if is_closing => self.cursor.plan().steps / 2 + 1,
            _ => self.cursor.plan().steps,
        };
        let start = match (kind, latest) {
            (Kind::Chord, _) => latest.map_or(0, |chord| chord.onset() + 1),
            (Kind::Bridge | Kind::Piano, None) => 0,
            (Kind::Bridge | Kind::Piano, Some(&note)) => {
                note.onset() + Steps::from(!self.pitches(note).contains(&true))
            }
            // A singer and a pedal do one thing at a time.
            _ => self.busy_until(kind),
        };
        start..end
    }

    /// Steps from this barline to the end of the last event of `kind`.
    pub fn busy_until(&self, kind: Kind) -> Steps {
        self.held(kind).map(|(_, end)| end).max().unwrap_or(0)
    }

    /// The recent events of `kind`, each with its end in steps from this barline, or zero if that is earlier.
    fn held(&self, kind: Kind) -> impl Iterator<Item = (Event, Steps)> {
        let (cursor, here) = (self.cursor, self.cursor.block().bar);
        let recent = (here.saturating_sub(2)..=here)
            .filter(|&bar| cursor.score().bars[bar].plan.gap != Some(Gap::Preview));
        recent.flat_map(move |bar| {
            let end = move |event: Event| cursor.barline(bar) + event.onset() + event.length();
            cursor.score().bars[bar]
                .of_kind(kind)
                .map(move |event| (event, end(event).saturating_sub(cursor.barline(here))))
        })
    }

    fn pitches(&self, draft: Event) -> Vec<bool> {
        let passed = self.cursor.written().last().map(|event| event.rank());
        let closing = self.cursor.chord_at(self.cursor.block().bar, draft.onset()).and_then(Event::chord);
        let closing = closing.filter(|_| self.is(Landmark::Closing));
        let range = self.script.ranges[draft.kind().track().unwrap_or(0)];
        let fits = |note: Event| {
            let class = PitchClass::new(note.pitch().into());
            let comes_to_rest = closing.is_none_or(|chord| match note.kind() {
                Kind::Melody => class == chord.root,
                _ => chord.contains(class),
            });
            Some(note.rank()) > passed
                && range.contains(self.cursor.plan().sounding(note).into())
                && comes_to_rest
        };
        let mut allowed: Vec<bool> =
            (0..Field::Pitch.classes()).map(|class| fits(draft.with(Field::Pitch, class))).collect();
        for (note, _) in self.held(draft.kind()).filter(|&(_, end)| end > draft.onset()) {
            allowed[note[Field::Pitch]] = false;
        }
        allowed
    }
}
