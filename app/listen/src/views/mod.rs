//! One screen for each step of a session.

mod consent;
mod headphones;
mod playing;
mod scales;
mod trial;

use cavatina_kit::http::Failure;
use leptos::{html::H1, prelude::*, task::spawn_local};

use crate::{
    deck::Deck,
    place::{Place, persist},
    session::{Delivery, Session, Step},
};

pub fn page() -> impl IntoView {
    let (sheet, wait, place) =
        (RwSignal::new(None), RwSignal::new(String::new()), StoredValue::new(Place::of_page()));
    spawn_local(async move {
        let place = place.get_value();
        sheet.set(Some(
            persist(async || place.offer().await, |failure| wait.set(format!("{}…", failure.text))).await,
        ));
    });
    let content = move || match sheet.get() {
        None => {
            screen("Listening test", view! { <p role="status">{wait}</p> <progress aria-label="Loading" /> })
        }
        Some(Err(failure)) => missing(&failure),
        Some(Ok(sheet)) => untrack(|| study(Session::open(place.get_value(), sheet))),
    };
    let has_server = place.read_value().has_server();
    view! {
        <main class="listen">{content}</main>
        {has_server.then(|| view! { <footer><a href="./">"Cavatina"</a> <a href="organise.html">"Run a test of your own"</a></footer> })}
    }
}

fn missing(failure: &Failure) -> AnyView {
    let text = match failure.status {
        Some(404) => "This copy of the site has no server, so it offers no test. You can still build one",
        _ => &failure.text,
    };
    screen("Listening test", view! { <p role="alert">{text.to_owned()} "."</p> })
}

fn study(session: Session) -> AnyView {
    document().set_title(&session.sheet.read_value().questions.title);
    let step = Memo::new(move |_| session.step());
    let view = move |step| match step {
        Step::Closed => {
            screen("This test is closed", view! { <p>"It takes no new listeners. Thank you for coming."</p> })
        }
        Step::Consent => consent::view(session),
        Step::Volume => volume(session),
        Step::Headphones => headphones::view(session),
        Step::Joining => screen("One moment", ()),
        Step::Practice => trial::view(session, None),
        Step::Trial(index) => trial::view(session, Some(index)),
        Step::Finished => finished(session),
    };
    // Keyed, so that one trial's elements, and what was ticked in them, are not reused for the next.
    view! { <For each=move || [step.get()] key=|step| *step children=view /> {delivery(session, step)} }
        .into_any()
}

/// Its heading takes the focus, so that the keyboard and a screen reader start from the top.
fn screen(heading: &str, body: impl IntoView + 'static) -> AnyView {
    let node = NodeRef::<H1>::new();
    node.on_load(|heading| {
        request_animation_frame(move || {
            _ = heading.focus();
            window().scroll_to_with_x_and_y(0.0, 0.0);
        });
    });
    view! { <section class="card"><h1 node_ref=node tabindex="-1">{heading.to_owned()}</h1> {body}</section> }
        .into_any()
}

fn primary(
    name: &'static str,
    is_ready: impl Fn() -> bool + Send + 'static,
    press: impl Fn() + 'static,
) -> AnyView {
    view! { <button type="button" class="primary" disabled=move || !is_ready() on:click=move |_| press()>{name}</button> }.into_any()
}

fn volume(session: Session) -> AnyView {
    // Any one clip would be better known than the others afterwards, so it differs between listeners.
    let trial = session.sheet.read_value().trials(u32::from_le_bytes(cavatina_kit::random())).remove(0);
    let deck = Deck::new();
    deck.set_looping(true);
    let has_played = move || deck.played.read().first().is_some_and(|&seconds| seconds > 0.5);
    let body = view! {
        <p>"Put on headphones, and turn your volume down. Play this clip, and turn it up until it is comfortable. \
            Every clip is this loud, so leave the volume there."</p>
        {playing::load(session, deck, vec![trial.reference.unwrap_or(trial.clips[0].clone())], Vec::new())}
        <div class="plays">{playing::button(deck, 0, "", || false)}</div>
        {primary("Continue", has_played, move || session.confirm_volume())}
    };
    screen("Set the volume", body)
}

fn finished(session: Session) -> AnyView {
    let has_server = session.place.read_value().has_server();
    let has_saved = RwSignal::new(false);
    let is_safe = move || has_saved.get() || has_server && session.delivery.get() == Delivery::Done;
    let download = move || {
        session.download();
        has_saved.set(true);
    };
    let words = move || match (has_server, session.delivery.get()) {
        (true, Delivery::Done) => "Your answers have been received. You can close this page.",
        (true, Delivery::Sending | Delivery::Waiting) => {
            "Keep this page open until your answers have been received."
        }
        _ => {
            "One step is left: download your answers, and send the file to the person who asked you to listen."
        }
    };
    let needs_file = move || !has_server || matches!(session.delivery.get(), Delivery::Refused(_));
    let body = view! {
        <p role="status">{words}</p>
        {move || needs_file().then(|| primary("Download answers", || true, download))}
        <button type="button" hidden=move || !is_safe() on:click=move |_| session.start_afresh()>"Start again as another listener"</button>
    };
    screen("Thank you", body)
}

fn delivery(session: Session, step: Memo<Step>) -> AnyView {
    let has_server = session.place.read_value().has_server();
    let words = move || match (session.delivery.get(), step.get()) {
        (_, Step::Trial(_)) if session.is_forgetful.get() => {
            "This browser stores nothing, so finish without leaving or reloading the page.".into()
        }
        (Delivery::Waiting, Step::Joining) => "The server cannot be reached. Trying again…".into(),
        (Delivery::Waiting, _) => {
            "The server cannot be reached. Your answers are kept here, and will be sent when it can.".into()
        }
        (Delivery::Refused(cause), _) => format!("{cause}."),
        (Delivery::Done, Step::Trial(1..)) if has_server => {
            "Saved. You can leave, and carry on later in this browser.".into()
        }
        (Delivery::Done, Step::Trial(1..)) => {
            "Kept in this browser. You download your answers at the end.".into()
        }
        (Delivery::Sending, Step::Trial(1..)) => "Saving…".into(),
        _ => String::new(),
    };
    let is_trouble = move || matches!(session.delivery.get(), Delivery::Waiting | Delivery::Refused(_));
    view! {
        <p class="delivery" class:trouble=is_trouble role="status">{words}</p>
        <button
            type="button"
            class="link"
            hidden=move || has_server || !matches!(step.get(), Step::Trial(1..))
            on:click=move |_| session.download()
        >
            "Download my answers so far"
        </button>
    }
    .into_any()
}
