//! What can be done with a study once it is built.

use cavatina_kit::save;
use cavatina_protocol::survey::Request;
use leptos::prelude::*;
use web_sys::Blob;

use crate::{
    job::Job,
    server::{Access, Server},
    studies,
    widgets::{button, file_name},
};

#[derive(Clone)]
pub struct Built {
    pub title: String,
    pub study: Blob,
    pub notices: Vec<String>,
}

pub fn view(
    Built { title, study, notices }: Built,
    server: Server,
    job: Job,
    on_published: impl Fn() + Copy + 'static,
) -> AnyView {
    let (study, title) = (StoredValue::new_local(study), StoredValue::new(title));
    let save_study = move || save(study.get_value().into(), &file_name(&title.get_value(), ".study"));
    let publish =
        move |_| job.start(async move { server.publish(study.get_value()).await.map(|()| on_published()) });
    let has_saved = RwSignal::new(false);
    let export = move |_| {
        job.start(async move {
            let (mut files, _) = job.ask(Request::Export, vec![study.get_value()]).await?;
            save(files.remove(0).into(), &file_name(&title.get_value(), "-site.zip"));
            Ok(())
        });
    };
    let download = move || {
        save_study();
        has_saved.set(true);
    };
    view! {
        {notices.into_iter().map(|notice| view! { <p class="hint">"Note: " {notice} "."</p> }).collect_view()}
        {move || (server.access.get() == Access::Locked).then(|| studies::lock(server))}
        <button type="button" class="primary" hidden=move || server.access.get() != Access::Open on:click=publish>"Publish"</button>
        <h2>"Without a server"</h2>
        <p class="hint">
            "Keep the study file to yourself: it names the clips, and no answer can be read without it. Then unpack the \
             static site on any web host. Listeners send you an answer file each, and you drop those, with the study \
             file, on Results from files."
        </p>
        <div class="row">
            {button("Download study file", download)}
            <button type="button" disabled=move || !has_saved.get() on:click=export>"Download static site"</button>
        </div>
    }
    .into_any()
}
