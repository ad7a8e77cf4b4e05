//! Downloads and decodes instruments, and hands them to the worklet in pieces too small to hold it up.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use cavatina_formats::instruments::{Decoder, InstrumentFile, Recording, Recordings};
use cavatina_patch::SampleId;
use cavatina_protocol::audio::{Command, Report, Request};
use cavatina_song::Instrument;
use futures_util::{StreamExt, stream};
use wasm_bindgen::prelude::*;
use web_sys::MessagePort;

use crate::{fetch_instrument_file, post};

const FRAMES_A_MESSAGE: usize = 1 << 15;
const DOWNLOADS_AT_ONCE: usize = 4;
/// How much of the wait for an instrument counts as download, the rest being decoding.
const DOWNLOAD_SHARE: f32 = 0.8;
/// Whole samples are loaded outwards from this key.
const BUSIEST_KEY: u8 = 64;

#[wasm_bindgen]
pub struct Loader(Rc<Shared>);

struct Shared {
    page: MessagePort,
    worklet: MessagePort,
    decoder: RefCell<Decoder>,
    frames_sent: RefCell<HashMap<SampleId, usize>>,
    /// Samples whose rest has not been asked for, each after its distance from the busiest key.
    unfinished: RefCell<Vec<(u8, SampleId)>>,
}

#[wasm_bindgen]
impl Loader {
    #[wasm_bindgen(constructor)]
    pub fn new(page: MessagePort, worklet: MessagePort) -> Self {
        let (decoder, frames_sent, unfinished) = Default::default();
        Self(Rc::new(Shared { page, worklet, decoder, frames_sent, unfinished }))
    }

    pub fn receive(&self, bytes: &[u8]) -> Result<(), JsError> {
        let (request, shared) = (cavatina_protocol::decode(bytes)?, Rc::clone(&self.0));
        wasm_bindgen_futures::spawn_local(async move {
            let (outcome, instrument) = match request {
                Request::Load(instrument) => (shared.load(instrument).await, Some(instrument)),
                Request::Refine => (shared.refine().await, None),
            };
            if let Err(cause) = outcome {
                let what = instrument.map_or("full-length piano", Instrument::name);
                let message = format!("The {what} could not be loaded: {cause}. Press Play to try again.");
                post(&shared.page, &Report::Failed { instrument, message });
            }
        });
        Ok(())
    }
}

impl Shared {
    async fn load(&self, instrument: Instrument) -> Result<(), String> {
        let report = |share| post(&self.page, &Report::Loading { instrument, share });
        report(0.0);
        let bytes =
            fetch_instrument_file(&InstrumentFile::name(instrument), |share| report(DOWNLOAD_SHARE * share))
                .await?;
        let InstrumentFile { patch, mut recordings } =
            InstrumentFile::parse(&bytes).map_err(|cause| cause.to_string())?;
        recordings.retain(|recording| !self.frames_sent.borrow().contains_key(&recording.id));
        for (index, recording) in recordings.list().iter().enumerate() {
            report(DOWNLOAD_SHARE + (1.0 - DOWNLOAD_SHARE) * index as f32 / recordings.list().len() as f32);
            self.send(&recordings, recording)?;
            let region =
                patch.regions.iter().find(|region| !recording.whole && region.sample.id == recording.id);
            let entry = region.map(|region| (region.sample.root_key.abs_diff(BUSIEST_KEY), recording.id));
            self.unfinished.borrow_mut().extend(entry);
        }
        post(&self.worklet, &Command::Patch(instrument, patch));
        report(1.0);
        Ok(())
    }

    async fn refine(&self) -> Result<(), String> {
        let mut queue = self.unfinished.take();
        queue.sort();
        let fetch =
            async |&(_, id): &(u8, SampleId)| fetch_instrument_file(&Recordings::name(id), |_| ()).await;
        let mut downloads = stream::iter(&queue).map(fetch).buffered(DOWNLOADS_AT_ONCE).enumerate();
        while let Some((index, bytes)) = downloads.next().await {
            let file = bytes.and_then(|bytes| Recordings::parse(&bytes).map_err(|cause| cause.to_string()));
            file.and_then(|file| file.list().iter().try_for_each(|recording| self.send(&file, recording)))
                .inspect_err(|_| self.unfinished.borrow_mut().extend(&queue[index..]))?;
            post(&self.page, &Report::Refining((index + 1) as f32 / queue.len() as f32));
        }
        Ok(())
    }

    /// Sends the frames that the worklet does not have yet.
    fn send(&self, recordings: &Recordings, recording: &Recording) -> Result<(), String> {
        let frames =
            self.decoder.borrow_mut().decode(recordings, recording).map_err(|cause| cause.to_string())?;
        let sent = self.frames_sent.borrow_mut().insert(recording.id, frames.len()).unwrap_or(0);
        for piece in frames.get(sent..).unwrap_or_default().chunks(FRAMES_A_MESSAGE) {
            let little_endian =
                piece.iter().flat_map(|frame| frame.to_le_bytes()).collect::<Vec<u8>>().into();
            post(
                &self.worklet,
                &Command::Frames { sample: recording.id, total: recording.frames, little_endian },
            );
        }
        Ok(())
    }
}
