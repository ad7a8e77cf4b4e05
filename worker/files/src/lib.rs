//! Reads the user's files. It is a module of its own because the tables of text encodings are large.

use cavatina_formats::midi;
use cavatina_protocol::{encode, files::Opened};
use wasm_bindgen::prelude::*;

/// Returns an encoded [`Opened`].
#[wasm_bindgen(js_name = openMidi)]
pub fn open_midi(bytes: &[u8]) -> Vec<u8> {
    let file = midi::read(bytes).map_err(|error| error.to_string());
    let opened: Opened = file.map(|file| (file.song, file.notices.iter().map(ToString::to_string).collect()));
    encode(&opened)
}
