//! The page's controls.

use leptos::prelude::*;
use web_sys::{File, FileList};

/// `cause` lacks its capital and its full stop.
pub fn alert(cause: &str) -> AnyView {
    view! { <p class="trouble sentence" role="alert">{cause.to_owned()} "."</p> }.into_any()
}

pub fn button(name: &'static str, press: impl Fn() + 'static) -> AnyView {
    view! { <button type="button" on:click=move |_| press()>{name}</button> }.into_any()
}

pub fn field(label: &'static str, control: impl IntoView + 'static) -> AnyView {
    view! { <label class="field"><span>{label}</span> {control}</label> }.into_any()
}

pub fn text(label: &'static str, placeholder: &'static str, value: RwSignal<String>) -> AnyView {
    field(label, view! { <input type="text" placeholder=placeholder bind:value=value /> })
}

/// `options` are values and their names.
pub fn list(
    label: &'static str,
    options: impl Fn() -> Vec<(String, String)> + Send + 'static,
    chosen: Signal<String>,
    pick: impl Fn(String) + 'static,
) -> AnyView {
    let option = move |(value, name): (String, String)| {
        view! { <option value=value.clone() prop:selected=move || chosen.get() == value>{name}</option> }
    };
    let options = move || options().into_iter().map(option).collect_view();
    field(
        label,
        view! { <select on:change:target=move |event| pick(event.target().value())>{options}</select> },
    )
}

pub fn tick(label: &'static str, value: RwSignal<bool>) -> AnyView {
    view! { <label class="option"><input type="checkbox" bind:checked=value /> {label}</label> }.into_any()
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

pub fn picker(name: &'static str, takes_folder: bool, take: impl Fn(Vec<File>) + 'static) -> AnyView {
    view! {
        <label class="button picker">
            {name}
            <input
                type="file"
                class="spoken"
                multiple
                prop:webkitdirectory=takes_folder
                on:change:target=move |event| {
                    take(files_of(event.target().files()));
                    event.target().set_value("");
                }
            />
        </label>
    }
    .into_any()
}

/// A file's name, from a study's title.
pub fn file_name(title: &str, ending: &str) -> String {
    let words: Vec<&str> =
        title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(8).collect();
    format!("{}{ending}", if words.is_empty() { "study".into() } else { words.join("-").to_lowercase() })
}
