//! The Compose button and its settings.

use std::fmt::Display;

use cavatina_song::{Brief, Ensemble, Guide, Key, Mode, Mood, Part, Progression, Rule, VariantArray};
use leptos::{ev::SubmitEvent, prelude::*};

use super::{
    fields::{Pin, dial, list, number, text},
    widgets::icon,
};
use crate::{
    browser::state::{Settings, Studio},
    draft::Field,
    words,
};

pub const COMPOSE_ID: &str = "compose";
const MOST_TAKES: u32 = 4;

pub fn named<T: Copy + Display>(values: &[T]) -> Vec<(T, String)> {
    values.iter().map(|&value| (value, value.to_string())).collect()
}

/// The options of `values`, after one that chooses none of them.
pub fn or_none<T: Copy + Display>(none: &str, values: &[T]) -> Vec<(Option<T>, String)> {
    [(None, none.into())]
        .into_iter()
        .chain(named(values).into_iter().map(|(value, name)| (Some(value), name)))
        .collect()
}

pub fn view(studio: Studio) -> AnyView {
    let (settings, is_open) = (studio.settings, RwSignal::new(false));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        studio.compose();
    };
    // A mistake may be in a field that is folded away.
    Effect::new(move || {
        let field = settings.mistake.read().as_ref().and_then(|mistake| mistake.field);
        if field.is_some_and(|field| field == Field::Seconds || Field::RANGES.contains(&field)) {
            is_open.set(true);
        }
    });
    view! {
        <form class="brief card" class:open=is_open aria-label="New song" novalidate autocomplete="off" on:submit=submit>
            <button id=COMPOSE_ID class="primary">{icon("compose")} "Compose"</button>
            {list("Mood", or_none("Any", Mood::VARIANTS), 0, move |mood| settings.pick(|brief| brief.mood = mood))}
            {list("Ensemble", named(Ensemble::VARIANTS), 0, move |ensemble| studio.choose_ensemble(ensemble))}
            <div class="usual">{usual(studio)}</div>
            <button type="button" class="quiet more" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.set(!is_open.get())>
                "More settings" {icon("chevron")}
            </button>
            <div class="further">{further(settings)}</div>
            <p class="mistake" role="alert">{move || settings.mistake.get().map(|mistake| mistake.message)}</p>
        </form>
    }
    .into_any()
}

fn usual(studio: Studio) -> Vec<AnyView> {
    let settings = studio.settings;
    let modes = [(None, "Auto"), (Some(Mode::Major), "Any major"), (Some(Mode::Minor), "Any minor")];
    let keys = Key::all().map(|key| ((Some(key), None), words::engraved(&key.to_string())));
    let keys = modes.into_iter().map(|(mode, name)| ((None, mode), name.into())).chain(keys).collect();
    let is_complete = Signal::derive(move || studio.is_complete());
    let pin = |label, is_possible, text: fn(Studio) -> String| {
        Some(Pin { label, is_possible, text: Box::new(move || text(studio)) })
    };
    let seed =
        pin("Keep this seed", Signal::derive(move || studio.composer.seed.get().is_some()), |studio| {
            studio.composer.seed.get().unwrap_or_default().to_string()
        });
    let form = pin("Keep this form", is_complete, |studio| studio.song(|song| song.form().to_string()));
    let chords = pin("Keep these chords", is_complete, |studio| studio.song(Progression::text_of));
    vec![
        list("Key", keys, 0, move |choice| settings.pick(|brief| (brief.key, brief.mode) = choice)),
        number(settings, Field::Tempo, "Tempo", Brief::TEMPO),
        list("Meter", named(&Brief::METERS), 0, move |meter| settings.pick(|brief| brief.meter = meter)),
        number(settings, Field::Bars, "Bars", *Brief::BARS.start() as f32..=*Brief::BARS.end() as f32),
        text(settings, Field::Seed, "Seed", "New", seed),
        text(settings, Field::Form, "Form", "Auto, or i4 A8 B8 A8 B8 o4", form),
        text(settings, Field::Chords, "Chords", "Auto, or C G Am F", chords),
        dial("Adventurousness", "", 1.0, Brief::default().adventurousness, move |value| {
            settings.pick(|brief| brief.adventurousness = value)
        }),
    ]
}

fn further(settings: Settings) -> Vec<AnyView> {
    let usual = Brief::default();
    let takes = (0..MOST_TAKES).map(|extra| (extra, (extra + 1).to_string())).collect();
    let ranges =
        Field::RANGES.into_iter().zip(Part::TRIO).zip(["Any, or C4-G5", "Any, or C5-C7", "Any, or C2-C5"]);
    let weights = Rule::VARIANTS.iter().map(|&rule| {
        let hint = format!("How much the guide minds {}", rule.fault());
        let set = move |weight| settings.pick(|brief| brief.rule_weights[rule as usize] = weight);
        dial(
            &format!("{rule} rule"),
            &hint,
            *Brief::RULE_WEIGHT.end(),
            usual.rule_weights[rule as usize],
            set,
        )
    });
    let mut fields = vec![
        dial("Density", "", 1.0, usual.density, move |value| settings.pick(|brief| brief.density = value)),
        number(settings, Field::Seconds, "Seconds", Brief::SECONDS),
        list("Takes", takes, 0, move |extra| settings.extra_takes.set(extra)),
    ];
    fields.extend(
        ranges.map(|((field, part), example)| text(settings, field, &format!("{part} range"), example, None)),
    );
    let pick_guide = move |guide| settings.pick(|brief| brief.guide = guide);
    fields.push(list("Theory guide", named(Guide::VARIANTS), usual.guide as usize, pick_guide));
    fields.extend(weights);
    fields
}
