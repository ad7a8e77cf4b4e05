//! The AudioWorklet's side of the engine.

use cavatina_engine::{
    Engine,
    stage::{BLOCK, Stage},
};
use cavatina_protocol::audio::{Command, MOST_PARTS, Report, Status, Transport};
use js_sys::Date;
use wasm_bindgen::prelude::*;
use web_sys::MessagePort;

use crate::{health::Health, post_bytes};

const STATUSES_A_SECOND: usize = 30;

#[wasm_bindgen]
pub struct Processor {
    engine: Engine,
    block: [[f32; BLOCK]; 2],
    page: MessagePort,
    health: Health,
    /// Kept from one status to the next, so that reporting does not allocate.
    levels: Vec<f32>,
    blocks_a_status: usize,
    /// `None` while there is nothing new to tell.
    blocks_until_status: Option<usize>,
}

#[wasm_bindgen]
impl Processor {
    #[wasm_bindgen(constructor)]
    pub fn new(sample_rate: u32, page: MessagePort) -> Self {
        Self {
            engine: Engine::new(Stage::new(sample_rate, MOST_PARTS), sample_rate, MOST_PARTS),
            block: [[0.0; BLOCK]; 2],
            page,
            health: Health::new(1000.0 * BLOCK as f64 / f64::from(sample_rate)),
            levels: Vec::with_capacity(MOST_PARTS),
            blocks_a_status: sample_rate as usize / BLOCK / STATUSES_A_SECOND,
            blocks_until_status: None,
        }
    }

    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), JsError> {
        let command = cavatina_protocol::decode(bytes)?;
        let moves_transport = matches!(command, Command::Play | Command::Pause | Command::Seek(_));
        match command {
            Command::Edit(edit) => {
                self.engine.apply(edit);
                self.blocks_until_status.get_or_insert(0);
            }
            Command::SetGrowing(growing) => self.engine.set_growing(growing),
            Command::Play => self.engine.play(),
            Command::Pause => self.engine.pause(),
            Command::Seek(seconds) => self.engine.seek(seconds),
            Command::Frames { sample, total, little_endian } => {
                let frames = little_endian.as_chunks().0.iter().map(|&frame| i16::from_le_bytes(frame));
                self.engine.library_mut().extend_sample(sample, total as usize, frames);
            }
            Command::Patch(instrument, patch) => self.engine.add_patch(instrument, patch),
        }
        // At once, because a context that the browser holds back renders no blocks.
        if moves_transport {
            self.send_status();
        }
        Ok(())
    }

    /// Returns the address of the left channel's block, which the right's follows.
    pub fn render(&mut self) -> *const f32 {
        let (began, was_playing) = (Date::now(), self.engine.is_playing());
        self.engine.render(&mut self.block);
        self.health.record(began, Date::now(), self.engine.is_sounding());
        let ended = was_playing && !self.engine.is_playing();
        match &mut self.blocks_until_status {
            Some(blocks @ 1..) if !ended => *blocks -= 1,
            Some(_) => self.send_status(),
            None => {}
        }
        if ended {
            self.send(&Report::Ended);
        }
        self.block.as_ptr().cast()
    }

    fn send_status(&mut self) {
        let transport = match (self.engine.is_playing(), self.engine.is_waiting()) {
            (false, _) => Transport::Paused,
            (true, true) => Transport::Waiting,
            (true, false) => Transport::Playing,
        };
        let mut levels = std::mem::take(&mut self.levels);
        levels.clear();
        levels.extend(self.engine.take_peaks());
        let goes_on =
            self.engine.is_playing() || self.engine.is_sounding() || levels.iter().any(|&level| level > 0.0);
        self.blocks_until_status = goes_on.then_some(self.blocks_a_status);
        let (seconds, load, dropouts) = (self.engine.seconds(), self.health.load, self.health.dropouts);
        let report = Report::Status(Status { seconds, transport, levels, load, dropouts });
        self.send(&report);
        if let Report::Status(status) = report {
            self.levels = status.levels;
        }
    }

    fn send(&self, report: &Report) {
        if let Ok(bytes) = postcard::to_slice(report, &mut [0; 32 + 4 * MOST_PARTS]) {
            post_bytes(&self.page, bytes);
        }
    }
}
