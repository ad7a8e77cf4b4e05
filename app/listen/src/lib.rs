//! The page on which a listener takes a test. It holds none of the composer, and is never told what a clip is.
#![cfg(target_arch = "wasm32")]

mod deck;
mod place;
mod session;
mod views;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    cavatina_kit::mount(views::page);
}
