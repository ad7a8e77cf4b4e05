//! The form for a new study.

use cavatina_protocol::survey::Request;
use cavatina_survey::{Design, Method, Setting, Template, Upload, VariantArray};
use leptos::prelude::*;
use rand_pcg::Pcg64Mcg;

use crate::{
    built::{self, Built},
    form::{Form, fresh_seed},
    job::Job,
    server::Server,
    widgets::{button, field, list, picker, text, tick},
};

pub fn view(server: Server, on_published: impl Fn() + Copy + Send + 'static) -> AnyView {
    let (form, job, built) = (Form::new(), Job::default(), RwSignal::new_local(None));
    let typed = Memo::new(move |_| form.design());
    let design = Memo::new(move |_| typed.get().0);
    let summary = Memo::new(move |_| {
        let (design, mistake) = typed.get();
        mistake.map_or(Ok(()), Err)?;
        design
            .cast(&mut Pcg64Mcg::new(0))
            .map(|(study, _)| study.summary())
            .map_err(|error| error.to_string())
    });
    // What was built no longer is what the form says.
    Effect::new(move || {
        typed.read();
        built.set(None);
        job.cancel();
    });
    let build = move |_| {
        let (design, files) =
            (design.get(), form.entries.get().into_iter().map(|entry| entry.file.into()).collect());
        built.set(None);
        job.start(async move {
            let title = design.questions.title.clone();
            let (mut files, notices) = job
                .ask(Request::Build { design: design.into(), entropy: cavatina_kit::random() }, files)
                .await?;
            built.set(Some(Built { title, study: files.remove(0), notices }));
            Ok(())
        });
    };
    view! {
        {questions(form)}
        {songs(form)}
        {files(form, design)}
        {listeners(form, design)}
        <section class="card">
            <p class="sentence" role="status">{move || summary.get().unwrap_or_else(|cause| cause)} "."</p>
            <button type="button" class="primary" hidden=move || built.read().is_some() disabled=move || summary.read().is_err() on:click=build>
                "Build the study"
            </button>
            {move || built.get().map(|built| built::view(built, server, job, on_published))}
            {job.view()}
        </section>
    }
    .into_any()
}

fn questions(form: Form) -> AnyView {
    let templates = || {
        let papers =
            Template::VARIANTS.iter().map(|template| (template.to_string(), template.summary().into()));
        [(String::new(), "None".into())].into_iter().chain(papers).collect()
    };
    let start_from = move |name: String| {
        form.fill(name.parse().map_or(Design::default(), |from: Template| from.design(fresh_seed())))
    };
    let methods =
        || Method::VARIANTS.iter().map(|method| (method.to_string(), method.title().into())).collect();
    let method = Signal::derive(move || form.method.get().to_string());
    view! {
        <section class="card">
            <h2>"Questions"</h2>
            <div class="columns">
                {list("Template", templates, Signal::default(), start_from)}
                {text("Title", "", form.title)}
                {list("Method", methods, method, move |name| form.method.set(name.parse().unwrap_or(Method::Rating)))}
                {text("Scales", "Clarity, Warmth", form.scales)}
            </div>
            <p class="hint">{move || form.method.get().description()}</p>
            {field("Introduction", view! { <textarea rows="3" placeholder="Who asks, why, and how to reach you" bind:value=form.introduction /> })}
            <p class="hint">"Listeners read the title, the scales and the introduction, so name no system in them."</p>
        </section>
    }
    .into_any()
}

fn songs(form: Form) -> AnyView {
    let add_song =
        move || form.seeds.update(|seeds| *seeds = format!("{seeds} {}", fresh_seed()).trim().into());
    let settings =
        Setting::VARIANTS.iter().zip(form.settings).map(|(setting, value)| tick(setting.title(), value));
    view! {
        <section class="card">
            <h2>"Songs from the studio"</h2>
            <div class="row">{text("Seeds", "None", form.seeds)} {button("Add a song", add_song)}</div>
            <fieldset><legend>"Versions of each song"</legend> <div class="row">{settings.collect_view()}</div></fieldset>
            <div class="row">{text("Seconds", "", form.seconds)} {tick("Cut recordings to this length too", form.cuts_recordings)}</div>
            <p class="hint">"A song's excerpt starts at its first chorus. For a song that you have steered, add its MIDI or WAV file below."</p>
        </section>
    }
    .into_any()
}

fn files(form: Form, design: Memo<Design>) -> AnyView {
    let row = move |id: usize| {
        let place = move || form.entries.read().iter().position(|entry| entry.id == id);
        let read = move |name: fn(&Upload) -> &String| {
            place().and_then(|place| design.read().uploads.get(place).map(name).cloned()).unwrap_or_default()
        };
        let path = untrack(|| read(|upload| &upload.path));
        let input = |column: usize, label: &str, name: fn(&Upload) -> &String| {
            view! {
                <input
                    type="text"
                    aria-label=format!("{label} of {path}")
                    placeholder=(column == 1).then_some("Each version ticked above")
                    prop:value=move || read(name)
                    on:input:target=move |event| {
                        place().into_iter().for_each(|place| form.entries.write()[place].typed[column] = Some(event.target().value()));
                    }
                />
            }
        };
        let remove = move |_| form.entries.write().retain(|entry| entry.id != id);
        view! {
            <span>{path.clone()}</span>
            {input(0, "Piece", |upload| &upload.piece)}
            {input(1, "System", |upload| &upload.system)}
            <button type="button" class="tool" aria-label=format!("Remove {path}") on:click=remove>{cavatina_kit::icon("close")}</button>
        }
    };
    let ids = move || form.entries.read().iter().map(|entry| entry.id).collect::<Vec<_>>();
    view! {
        <section class="card">
            <h2>"Your own files"</h2>
            <p class="hint">"Audio or MIDI. A folder names a system, and files of one name are versions of one piece."</p>
            <div class="uploads" hidden=move || form.entries.read().is_empty()>
                <b>"File"</b> <b>"Piece"</b> <b>"System"</b> <b></b>
                <For each=ids key=|id| *id children=row />
            </div>
            <div class="row">
                {picker("Add files", false, move |files| form.add(files))}
                {picker("Add a folder", true, move |files| form.add(files))}
            </div>
        </section>
    }
    .into_any()
}

fn listeners(form: Form, design: Memo<Design>) -> AnyView {
    let systems = move || {
        let systems = design.read().systems().into_iter().map(|system| (system.clone(), system));
        [(String::new(), "The one called so".into())].into_iter().chain(systems).collect()
    };
    view! {
        <section class="card">
            <h2>"Trials"</h2>
            <div class="columns">
                {text("Pieces for each listener", "All", form.subset)}
                <div hidden=move || form.method.get() != Method::Mushra>
                    {list("Reference", systems, form.reference.into(), move |system| form.reference.set(system))}
                </div>
            </div>
            <div hidden=move || form.method.get() == Method::Mushra>{tick("Start with a practice trial", form.practice)}</div>
            {tick("Leave out listeners who do not pass the headphone check", form.needs_headphones)}
        </section>
    }
    .into_any()
}
