//! A trial: its clips, the rule that each is heard before it is rated, and the way on.

use cavatina_survey::{Method, Trial};
use leptos::{ev, prelude::*};

use super::{playing, primary, scales, screen};
use crate::{
    deck::Deck,
    session::{Draft, Session},
};

/// A clip counts as heard after this share of it, or after so many seconds if that is less. Versions are heard by
/// switching between them, so each needs less time.
const SHARE_HEARD: f64 = 0.9;
const SECONDS_HEARD_ALONE: f64 = 30.0;
const SECONDS_HEARD_AMONG_VERSIONS: f64 = 4.0;

/// The reference, if there is one, comes last in the deck.
#[derive(Clone, Copy)]
pub struct Board {
    pub deck: Deck,
    pub draft: RwSignal<Draft>,
    pub clips: usize,
    pub method: Method,
}

impl Board {
    pub fn letter(clip: usize) -> String {
        char::from(b'A' + clip as u8).into()
    }

    pub fn has_heard(self, clip: usize) -> bool {
        self.draft.read().heard.contains(&clip)
    }

    pub fn has_heard_all(self) -> bool {
        (0..self.clips).all(|clip| self.has_heard(clip))
    }

    pub fn play_button(self, clip: usize) -> AnyView {
        let name = match clip {
            _ if clip == self.clips => "Reference".into(),
            _ if self.clips == 1 => String::new(),
            _ => Self::letter(clip),
        };
        playing::button(self.deck, clip, &name, move || self.has_heard(clip))
    }

    fn scores(self) -> Option<Vec<Vec<u8>>> {
        self.draft.read().scores.iter().map(|scale| scale.iter().copied().collect()).collect()
    }

    fn note_what_is_heard(self) {
        let most = if self.method.compares() { SECONDS_HEARD_AMONG_VERSIONS } else { SECONDS_HEARD_ALONE };
        for (clip, played) in self.deck.played.get().into_iter().enumerate() {
            if played >= (SHARE_HEARD * self.deck.seconds(clip)).min(most)
                && !untrack(|| self.has_heard(clip))
            {
                self.draft.write().heard.insert(clip);
            }
        }
    }

    /// A version's letter plays it, and R the reference.
    fn on_key(self, event: ev::KeyboardEvent) {
        let key = event.key().to_uppercase();
        let clip =
            (0..self.clips).find(|&clip| Self::letter(clip) == key).or((key == "R").then_some(self.clips));
        let is_plain = !(event.ctrl_key() || event.meta_key() || event.alt_key() || event.repeat());
        if let Some(clip) = clip.filter(|_| is_plain && self.clips > 1) {
            self.deck.toggle(clip);
        }
    }
}

/// `index` is `None` for the practice.
pub fn view(session: Session, index: Option<usize>) -> AnyView {
    let (trials, questions) = (session.trials(), session.sheet.read_value().questions.clone());
    let trial = index
        .map_or_else(|| session.practice(), |index| trials.get(index).cloned())
        .expect("the step exists");
    let blank = vec![vec![None; trial.clips.len()]; trial.scales.len()];
    let draft = Some(session.draft()).filter(|draft| draft.trial == index && !draft.scores.is_empty());
    let draft = RwSignal::new(draft.unwrap_or(Draft { trial: index, scores: blank, ..Draft::default() }));
    let board = Board { deck: Deck::new(), draft, clips: trial.clips.len(), method: questions.method };
    Effect::new(move || board.note_what_is_heard());
    Effect::watch(move || draft.get(), move |draft, _, _| session.keep_draft(draft.clone()), false);
    let keys = window_event_listener(ev::keydown, move |event| board.on_key(event));
    on_cleanup(move || keys.remove());

    let clips_of = |trial: &Trial| trial.clips.iter().chain(&trial.reference).cloned().collect::<Vec<_>>();
    let done = index.unwrap_or(0);
    let to_come = trials.get(index.map_or(0, |index| index + 1)).map(clips_of).unwrap_or_default();
    let names = &questions.scales[trial.scales.clone()];
    let (loading, has_reference) =
        (playing::load(session, board.deck, clips_of(&trial), to_come), trial.reference.is_some());
    let buttons = if has_reference { board.clips..board.clips + 1 } else { 0..board.clips };
    let lacks_reference = move || has_reference && !board.has_heard(board.clips);
    let hint = move || match board.scores() {
        _ if lacks_reference() => "Listen to the reference.",
        _ if board.clips == 1 && !board.has_heard_all() => "Listen to the clip before you rate it.",
        _ if !board.has_heard_all() => "Listen to each version for a few seconds before you rate it.",
        None => "Answer each question to go on.",
        Some(_) => "",
    };
    let next =
        move || board.scores().into_iter().for_each(|scores| session.answer(index, trial.answer(scores)));
    let body = view! {
        <progress class="trials" aria-label="Trials done" max=trials.len() value=done />
        <p>{instruction(board.method)} {index.is_none().then_some(" This one is not counted.")}</p>
        {loading}
        <div class="plays">{buttons.map(|clip| board.play_button(clip)).collect_view()}</div>
        {playing::timeline(board.deck)}
        {names.iter().enumerate().map(|(scale, name)| scales::view(board, scale, name)).collect_view()}
        <p class="hint" role="status">{hint}</p>
        {primary(if index == Some(trials.len() - 1) { "Finish" } else { "Next" }, move || hint().is_empty(), next)}
    };
    screen(&index.map_or("Practice".into(), |index| format!("Trial {} of {}", index + 1, trials.len())), body)
}

fn instruction(method: Method) -> &'static str {
    match method {
        Method::Rating => "Listen, then rate the clip.",
        Method::Score => "Listen, then mark the clip from 0 to 100.",
        Method::Preference => "Switch between the two as you like, then choose the better.",
        Method::Ranking => {
            "Switch between the versions as you like. Then press their letters in order, the best first."
        }
        Method::Mushra => {
            "Score each version against the reference. One of them is the reference itself, and deserves 100."
        }
    }
}
