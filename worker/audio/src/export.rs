//! Renders a WAV file in a worker of its own, which gives its memory back by ending.

use std::{
    error::Error,
    io::{self, BufWriter, Cursor, Seek, SeekFrom, Write},
    ops::ControlFlow,
};

use cavatina_jobs::render::{self, Settings};
use cavatina_protocol::audio::Export;
use cavatina_song::Project;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, MessagePort};

use crate::{fetch_instrument_file, post};

/// How much of the wait counts as loading instruments.
const LOADING_SHARE: f32 = 0.35;
const BYTES_A_PIECE: usize = 1 << 20;

#[wasm_bindgen]
pub fn export_wav(project: Vec<u8>, page: MessagePort) {
    wasm_bindgen_futures::spawn_local(async move {
        match wav(&project, |share| post(&page, &Export::Progress(share))).await {
            Ok(file) => drop(page.post_message(&file)),
            Err(cause) => post(&page, &Export::Failed(cause.to_string())),
        }
    });
}

async fn wav(project: &[u8], progress: impl Fn(f32)) -> Result<Blob, Box<dyn Error>> {
    let project: Project = cavatina_protocol::decode(project)?;
    let fetch = async |name: String| fetch_instrument_file(&name, |_| ()).await;
    let library =
        render::load_instruments(&project.song, fetch, |share| progress(LOADING_SHARE * share)).await?;
    let file = BufWriter::with_capacity(BYTES_A_PIECE, BlobFile::default());
    let file = render::render(project, library, Settings::default(), file, |share| {
        progress(LOADING_SHARE + (1.0 - LOADING_SHARE) * share);
        ControlFlow::Continue(())
    })?;
    let BlobFile { head, rest, .. } = file.get_ref();
    rest.unshift(&Uint8Array::from(head.get_ref().as_slice()));
    Ok(blob(rest)?)
}

/// A file in the browser's own storage, outside the page's memory. Only its first piece can be written again.
#[derive(Default)]
struct BlobFile {
    head: Cursor<Vec<u8>>,
    rest: Array,
    appending: bool,
}

impl Write for BlobFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.appending {
            self.rest.push(&blob(&Array::of1(&Uint8Array::from(bytes)))?.into());
        } else {
            self.appending = self.head.get_ref().is_empty();
            self.head.write_all(bytes)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for BlobFile {
    /// The position that it returns counts within the first piece.
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.appending = to == SeekFrom::End(0);
        self.head.seek(to)
    }
}

fn blob(pieces: &Array) -> io::Result<Blob> {
    let options = BlobPropertyBag::new();
    options.set_type("audio/wav");
    Blob::new_with_blob_sequence_and_options(pieces, &options)
        .map_err(|_| io::Error::other("the browser has no room for it"))
}
