//! The page on which an organiser builds listening tests, shares them and reads their results.
#![cfg(target_arch = "wasm32")]

mod builder;
mod built;
mod form;
mod job;
mod results;
mod server;
mod studies;
mod widgets;

use leptos::prelude::*;
use server::{Access, Server};
use wasm_bindgen::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Studies,
    New,
    Files,
}

#[wasm_bindgen(start)]
fn start() {
    cavatina_kit::mount(page);
}

fn page() -> impl IntoView {
    let (server, chosen) = (Server::connect(), RwSignal::new(Tab::Studies));
    let has_server = move || server.access.get() != Access::Absent;
    let shown = move || if chosen.get() == Tab::Studies && !has_server() { Tab::New } else { chosen.get() };
    let button = |tab: Tab, name: &'static str| {
        view! {
            <button
                type="button"
                hidden=move || tab == Tab::Studies && !has_server()
                aria-current=move || (shown() == tab).then_some("page")
                on:click=move |_| chosen.set(tab)
            >
                {name}
            </button>
        }
    };
    let panel = |tab: Tab, content: AnyView| view! { <div class="stack" hidden=move || shown() != tab>{content}</div> };
    view! {
        <main class="organise">
            <header>
                <h1>"Listening tests"</h1>
                <nav>{button(Tab::Studies, "Studies")} {button(Tab::New, "New study")} {button(Tab::Files, "Results from files")}</nav>
            </header>
            {panel(Tab::Studies, studies::view(server))}
            {panel(Tab::New, builder::view(server, move || chosen.set(Tab::Studies)))}
            {panel(Tab::Files, results::of_files(move || chosen.set(Tab::Files)))}
        </main>
        <footer><a href="./">"Cavatina"</a></footer>
    }
}
