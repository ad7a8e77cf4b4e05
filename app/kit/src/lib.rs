//! What the pages share.
#![cfg(target_arch = "wasm32")]

pub mod http;
pub mod storage;

use std::time::Duration;

use gloo_file::{Blob, ObjectUrl};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlAnchorElement;

/// The browser may still be asking the user where a file should go.
const KEEP_FILE_FOR: Duration = Duration::from_secs(60);

pub fn mount<View: IntoView>(page: impl FnOnce() -> View + 'static) {
    console_error_panic_hook::set_once();
    mount_to_body(page);
}

/// A symbol of `icons.svg`.
pub fn icon(name: &str) -> impl IntoView + use<> {
    view! { <span class="icon" aria-hidden="true" inner_html=format!("<svg><use href='icons.svg#{name}'/></svg>") /> }
}

pub fn save(blob: Blob, name: &str) {
    let url = ObjectUrl::from(blob);
    let link: HtmlAnchorElement = document().create_element("a").expect("`a` is a tag").unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    set_timeout(move || drop(url), KEEP_FILE_FOR);
}

/// Unguessable.
pub fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    let filled = window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    filled.expect("every browser with WebAssembly has random numbers");
    bytes
}
