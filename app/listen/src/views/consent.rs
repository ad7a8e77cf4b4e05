//! What the test is, what it keeps, and who the listener is.

use cavatina_survey::Group;
use leptos::prelude::*;

use super::{primary, screen};
use crate::session::Session;

pub fn view(session: Session) -> AnyView {
    let questions = session.sheet.read_value().questions.clone();
    let (group, agrees) = (RwSignal::new(None), RwSignal::new(false));
    let choice = |value: Group, name: &'static str, meaning: &'static str| {
        view! {
            <label class="option">
                <input type="radio" name="group" on:change=move |_| group.set(Some(value)) />
                <span><b>{name}</b> " " {meaning}</span>
            </label>
        }
    };
    let kept = match session.place.read_value().has_server() {
        true => {
            "The organiser gets your answers, your group and the result of a headphone check. No name and no IP address is stored."
        }
        false => {
            "Your answers, your group and the result of a headphone check go into a file, which you send to the organiser yourself."
        }
    };
    let trials = match session.trials().len() {
        1 => "There is one trial".to_owned(),
        count => format!("There are {count} trials"),
    };
    let body = view! {
        <p class="introduction">{questions.introduction}</p>
        <p>{trials} ", and no answer is wrong. " {kept} " Taking part is your choice, and you can stop at any time."</p>
        <fieldset>
            <legend>"Which are you?"</legend>
            {choice(Group::Lay, "Lay listener", "with no advanced training in music or sound")}
            {choice(Group::Professional, "Professional", "with advanced training, or work, in music or sound")}
        </fieldset>
        <label class="option">
            <input type="checkbox" on:change:target=move |event| agrees.set(event.target().checked()) />
            <span>"I agree to take part"</span>
        </label>
        {primary("Start", move || agrees.get() && group.get().is_some(), move || group.get().into_iter().for_each(|group| session.consent(group)))}
    };
    screen(&questions.title, body)
}
