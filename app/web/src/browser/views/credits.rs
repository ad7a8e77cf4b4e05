//! The credits, which are the NOTICE file: paragraphs that each start with a heading line.

use leptos::prelude::*;

use super::widgets::dialog;

const NOTICE: &str = include_str!("../../../../../NOTICE");
/// Starts a line that lists files of the site.
const LICENCE_FILES: &str = "Licence text: ";

pub fn view() -> AnyView {
    let credits = NOTICE.replace('\r', "").split("\n\n").map(credit).collect_view();
    dialog("Credits", "Credits and licences", || (), credits.into_any())
}

fn credit(paragraph: &str) -> AnyView {
    let (heading, rest) = paragraph.split_once('\n').unwrap_or((paragraph, ""));
    let (text, files) = rest.split_once(LICENCE_FILES).unwrap_or((rest, ""));
    let link = |file: &str| view! { <a href=file.to_owned() target="_blank">{file.to_owned()}</a> };
    view! {
        <h3>{heading.to_owned()}</h3>
        <p>{text.to_owned()} {files.split_whitespace().map(link).collect_view()}</p>
    }
    .into_any()
}
