//! The studies on the server.

use cavatina_kit::save;
use cavatina_survey::{Listing, counted};
use leptos::{ev::SubmitEvent, prelude::*};
use web_sys::{File, Url};

use crate::{
    job::Job,
    results,
    server::{Access, Server},
    widgets::{alert, button, field, file_name, picker},
};

pub fn view(server: Server) -> AnyView {
    let job = Job::default();
    let addresses =
        move || server.listings.read().iter().map(|listing| listing.address.clone()).collect::<Vec<_>>();
    let publish = move |files: Vec<File>| {
        job.start(async move {
            for file in files {
                server.publish(file.into()).await?;
            }
            Ok(())
        });
    };
    view! {
        {move || server.is_unreachable.get().then(|| alert("the server cannot be reached; trying again"))}
        {move || (server.access.get() == Access::Locked).then(|| view! { <section class="card">{lock(server)}</section> })}
        <div class="stack" hidden=move || server.access.get() != Access::Open>
            <For each=addresses key=String::clone children=move |address| study(server, address) />
            <div class="row">{picker("Publish a study file", false, publish)}</div>
            {job.view()}
        </div>
    }
    .into_any()
}

pub fn lock(server: Server) -> AnyView {
    let typed = RwSignal::new(String::new());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        server.unlock(&typed.get());
    };
    view! {
        <form class="row" on:submit=submit>
            {field("Organiser's secret", view! { <input type="password" autocomplete="current-password" bind:value=typed /> })}
            <button>"Unlock"</button>
        </form>
        <p class="hint">"It is in the file called secret in the server's data folder, which the server names when it starts."</p>
        {move || (!server.secret.read().is_empty()).then(|| alert("that is not the organiser's secret"))}
    }
    .into_any()
}

fn study(server: Server, address: String) -> AnyView {
    let link = window()
        .location()
        .href()
        .and_then(|page| Url::new_with_base(&format!("listen.html?study={address}"), &page));
    let (link, address) =
        (StoredValue::new(link.map(|url| url.href()).unwrap_or_default()), StoredValue::new(address));
    let find = move || {
        server.listings.read().iter().find(|listing| listing.address == *address.read_value()).cloned()
    };
    // A deleted study's view outlives it for a moment.
    let listing = Memo::new(move |last: Option<&Listing>| find().or(last.cloned()).expect("it was listed"));
    let (job, shows_results, is_copied) = (Job::default(), RwSignal::new(false), RwSignal::new(false));
    let facts = move || {
        let Listing { method, listeners, answers, is_open, .. } = listing.get();
        let closed = if is_open { "" } else { " · closed to new listeners" };
        format!(
            "{} · {} · {}{closed}",
            method.title(),
            counted(listeners as usize, "listener"),
            counted(answers as usize, "answer")
        )
    };
    let copy = move |_| {
        _ = window().navigator().clipboard().write_text(&link.get_value());
        is_copied.set(true);
    };
    let download = move || {
        let Listing { address, title, .. } = listing.get();
        job.start(async move {
            save(gloo_file::Blob::new(&server.study_file(&address).await?[..]), &file_name(&title, ".study"));
            Ok(())
        });
    };
    let delete = move || {
        let Listing { title, answers, .. } = listing.get();
        let question = format!("Delete “{title}” and its {} for good?", counted(answers as usize, "answer"));
        if window().confirm_with_message(&question) == Ok(true) {
            job.start(server.delete(address.get_value()));
        }
    };
    view! {
        <section class="card" aria-label=move || listing.get().title>
            <h2>{move || listing.get().title}</h2>
            <p class="hint">{facts}</p>
            <a href=link.get_value() target="_blank">{link.get_value()}</a>
            <div class="row">
                <button type="button" aria-expanded=move || shows_results.get().to_string() on:click=move |_| shows_results.update(|shows| *shows ^= true)>
                    "Results"
                </button>
                <button type="button" hidden=!window().is_secure_context() on:click=copy>{move || if is_copied.get() { "Copied" } else { "Copy link" }}</button>
                <button type="button" on:click=move |_| job.start(server.set_open(address.get_value(), !listing.get().is_open))>
                    {move || if listing.get().is_open { "Close" } else { "Reopen" }}
                </button>
                {button("Study file", download)}
                {button("Delete", delete)}
            </div>
            {job.view()}
            {move || shows_results.get().then(|| results::live(server, listing))}
        </section>
    }
    .into_any()
}
