//! The headphone check of Woods, Siegel, Traer and McDermott (2017).
//!
//! Of three tones one is 6 dB down and one has its channels in antiphase. Loudspeakers cancel that one, so it
//! seems the quietest.

use std::f32::consts::{PI, TAU};

use cavatina_survey::Headphones;
use leptos::prelude::*;

use super::{playing, primary, screen};
use crate::{
    deck::{self, Deck},
    session::Session,
};

const HERTZ: f32 = 200.0;
/// About as loud as the clips.
const AMPLITUDE: f32 = 0.08;
/// Each tone lasts a second.
const SECONDS_APART: f32 = 1.5;
const SECONDS: f32 = 2.0 * SECONDS_APART + 1.0;
/// Five of six, which guessing reaches 1.8% of the time.
const RIGHT_TO_PASS: usize = 5;
const WRONG_TO_FAIL: usize = 2;

/// Loads a new round, and returns which of its tones is the quietest.
fn deal(deck: Deck) -> usize {
    let draw = u32::from_le_bytes(cavatina_kit::random()) as usize;
    let mut gains = [[1.0, 1.0]; 3];
    gains[draw % 3] = [0.5, 0.5];
    gains[(draw % 3 + 1 + draw / 3 % 2) % 3] = [1.0, -1.0];
    deck.load(vec![deck::synthesise(SECONDS, |time| {
        let within = time % SECONDS_APART;
        let ramp = 0.5 - 0.5 * (PI * (within.min(1.0 - within) / 0.1).clamp(0.0, 1.0)).cos();
        gains[(time / SECONDS_APART) as usize]
            .map(|gain| AMPLITUDE * gain * ramp * (TAU * HERTZ * within).sin())
    })]);
    draw % 3
}

pub fn view(session: Session) -> AnyView {
    let deck = Deck::new();
    let (quietest, tally) = (StoredValue::new(deal(deck)), RwSignal::new([0, 0]));
    let has_failed = move || tally.get()[1] == WRONG_TO_FAIL;
    let is_heard = move || deck.played.read()[0] > f64::from(SECONDS) - 0.5;
    let pick = move |tone: usize| {
        if !is_heard() {
            return;
        }
        tally.update(|tally| tally[usize::from(tone != quietest.get_value())] += 1);
        quietest.set_value(deal(deck));
        if tally.get()[0] == RIGHT_TO_PASS {
            session.begin(Headphones::Passed);
        } else if !has_failed() {
            deck.play(0, None);
        }
    };
    let tone = |(tone, name): (usize, &'static str)| {
        let sounds = move || deck.plays(0) && (deck.position.get() as f32 / SECONDS_APART) as usize == tone;
        // Not `disabled`, which would take the keyboard's focus away at each round.
        view! { <button type="button" class:sounding=sounds aria-disabled=move || (!is_heard()).to_string() on:click=move |_| pick(tone)>{name}</button> }
    };
    let needs_them = session.sheet.read_value().questions.needs_headphones;
    let body = view! {
        <div class="stack" hidden=has_failed>
            <p>"You will hear three tones. Which is the quietest? There are five or six rounds."</p>
            <div class="plays">{playing::button(deck, 0, "", || false)}</div>
            <p role="status">"Round " {move || 1 + tally.get().iter().sum::<usize>()}</p>
            <div class="plays" role="group" aria-label="The quietest tone">
                {["First", "Second", "Third"].into_iter().enumerate().map(tone).collect_view()}
            </div>
        </div>
        <div class="stack" hidden=move || !has_failed()>
            <p role="alert">"It seems that you are on loudspeakers, or that your sound is set to mono."</p>
            {primary("Try again", || true, move || tally.set([0, 0]))}
        </div>
        <button type="button" on:click=move |_| session.begin(if has_failed() { Headphones::Failed } else { Headphones::Skipped })>
            {move || if has_failed() { "Go on anyway" } else { "Skip the check" }}
        </button>
        {needs_them.then(|| view! { <p class="hint">"This test needs headphones. Your answers count only if you pass the check."</p> })}
    };
    screen("Headphone check", body)
}
