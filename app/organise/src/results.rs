//! A report, live from the server or worked out here from files. Either way it is the survey crate's HTML.

use cavatina_kit::save;
use cavatina_protocol::survey::{OUTPUTS, Request};
use cavatina_survey::{Listing, report::Output};
use gloo_file::futures::read_as_text;
use leptos::{ev, prelude::*, task::spawn_local};
use web_sys::{Blob, File};

use crate::{
    job::Job,
    server::Server,
    widgets::{button, file_name, files_of, picker},
};

fn report(fragment: RwSignal<String>, download: impl Fn(Output) + Copy + 'static) -> AnyView {
    let downloads = [
        ("Download report", Output::Report),
        ("Download summary CSV", Output::Summary),
        ("Download ratings CSV", Output::Ratings),
    ];
    view! {
        <div class="row" hidden=move || fragment.read().is_empty()>{downloads.map(|(name, output)| button(name, move || download(output)))}</div>
        <div class="results" inner_html=fragment />
    }
    .into_any()
}

pub fn live(server: Server, listing: Memo<Listing>) -> AnyView {
    let (fragment, job, is_fetching) = (RwSignal::new(String::new()), Job::default(), RwSignal::new(false));
    // One request at a time, so that a large study is shown even while its answers keep coming.
    let shown = StoredValue::new(None);
    Effect::new(move || {
        let listing = listing.get();
        if is_fetching.get() || shown.read_value().as_ref() == Some(&listing) {
            return;
        }
        is_fetching.set(true);
        shown.set_value(Some(listing.clone()));
        spawn_local(async move {
            let fetched = server.results(&listing.address, Output::Fragment).await;
            job.failure.try_set(fetched.map(|html| _ = fragment.try_set(html)).err());
            is_fetching.try_set(false);
        });
    });
    let download = move |output: Output| {
        let Listing { address, title, .. } = listing.get();
        job.start(async move {
            let file = gloo_file::Blob::new_with_options(
                &*server.results(&address, output).await?,
                Some(output.content_type()),
            );
            save(file, &file_name(&title, &format!("-{output}")));
            Ok(())
        });
    };
    view! { {job.view()} {report(fragment, download)} }.into_any()
}

/// Files may be dropped anywhere on the page, and in several goes. `on_drop` then shows this view.
pub fn of_files(on_drop: impl Fn() + 'static) -> AnyView {
    let (files, outputs) =
        (RwSignal::new_local(Vec::<File>::new()), StoredValue::new_local(Vec::<Blob>::new()));
    let (fragment, job) = (RwSignal::new(String::new()), Job::default());
    let add = move |added: Vec<File>| {
        // A table stands alone, and so does a second study.
        let is_a = |file: &File, extension: &str| file.name().to_lowercase().ends_with(extension);
        let is_table = |file: &File| !is_a(file, ".json") && !is_a(file, ".study");
        let has_study = |files: &[File]| files.iter().any(|file| is_a(file, ".study"));
        files.update(|files| {
            if files.iter().chain(&added).any(is_table) || has_study(files) && has_study(&added) {
                files.clear();
            }
            files.extend(added);
        });
    };
    Effect::new(move || {
        let (names, blobs): (Vec<String>, Vec<Blob>) =
            files.get().into_iter().map(|file| (file.name(), file.into())).unzip();
        fragment.set(String::new());
        if names.is_empty() {
            return job.cancel();
        }
        job.start(async move {
            let (made, _) = job.ask(Request::Report(names), blobs).await?;
            fragment.set(read_as_text(&made[0].clone().into()).await.map_err(|error| error.to_string())?);
            outputs.set_value(made);
            Ok(())
        });
    });
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        let dropped = files_of(event.data_transfer().and_then(|data| data.files()));
        if !dropped.is_empty() {
            event.prevent_default();
            on_drop();
            add(dropped);
        }
    });
    let download = move |output: Output| {
        let made = OUTPUTS.into_iter().zip(outputs.get_value()).find(|(made, _)| *made == output);
        made.into_iter().for_each(|(_, blob)| save(blob.into(), &output.to_string()));
    };
    let held = move || match &files.read()[..] {
        [] => String::new(),
        [file] => file.name(),
        files => format!("{} files", files.len()),
    };
    view! {
        <section class="card">
            <p>
                "Drop a study file with its listeners' answer files, a table of listener, group, clip, system, scale and \
                 score, or a result file of webMUSHRA. Nothing leaves this machine."
            </p>
            <div class="row">
                {picker("Choose files", false, add)}
                <span>{held}</span>
                <button type="button" hidden=move || files.read().is_empty() on:click=move |_| files.write().clear()>"Clear"</button>
            </div>
            {job.view()}
            {report(fragment, download)}
        </section>
    }
    .into_any()
}
