//! Everything that needs a browser. `state` holds the project and talks to the workers; `views` draw it.

mod state;
mod views;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    cavatina_kit::mount(|| views::page(state::Studio::new()));
}
