//! Everything that needs a browser. `state` holds the project and talks to the workers; `views` draw it.

mod state;
mod storage;
mod views;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    mount_to_body(|| views::page(state::Studio::new()));
}
