//! The sampler and the transport, heard through an instrument that is a looped sine wave.

mod sampler;
mod transport;

use std::{f32::consts::TAU, ops::Range};

use cavatina_engine::{
    Engine,
    stage::{BLOCK, Stage},
};
use cavatina_patch::{Generator, Patch, Region, Sample, SampleId};
use cavatina_song::{Control, Events, Instrument, Note, Project, Room, Song, TempoChange, Track};

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

const RATE: u32 = 48_000;

/// A tick is a millisecond.
fn note(start: u32, length: u32, pitch: u8) -> Note {
    Note { start, pitch, length, velocity: 100 }
}

fn project(notes: Vec<Note>, controls: Vec<Control>) -> Project {
    let track =
        Track { name: "Sine".into(), instrument: Instrument::PIANO, events: Events { notes, controls } };
    let tempos = vec![TempoChange::from_bpm(0, 60.0)];
    let song = Song { ticks_per_quarter: 1000, length: 4000, tempos, tracks: vec![track], ..Song::default() };
    let mut project = Project::new(song);
    project.scene.room = Room::None;
    project
}

fn load_sine(engine: &mut Engine) {
    let sample = Sample {
        id: SampleId(0),
        frames: 1000,
        rate: 44_000,
        root_key: 69,
        correction_cents: 0,
        repeat: 100..900,
    };
    let frames = (0..1000).map(|frame| (16_000.0 * (TAU * frame as f32 / 100.0).sin()) as i16);
    engine.library_mut().extend_sample(sample.id, 1000, frames);
    let mut region = Region::new(sample);
    region.generators[Generator::LoopMode as usize] = 1;
    engine.add_patch(Instrument::PIANO, Patch { regions: vec![region] });
}

fn playing(project: Project, rate: u32) -> Engine {
    let mut engine = Engine::new(Stage::for_loudspeakers(rate, 1), rate, 1);
    load_sine(&mut engine);
    engine.open(project);
    engine.play();
    engine
}

/// The left channel.
fn listen(engine: &mut Engine, frames: u32) -> Vec<f32> {
    let mut block = [[0.0; BLOCK]; 2];
    let blocks = (0..frames.div_ceil(BLOCK as u32)).map(|_| {
        engine.render(&mut block);
        block[0]
    });
    blocks.flatten().collect()
}

fn during(sound: &[f32], milliseconds: Range<usize>) -> &[f32] {
    let frames = RATE as usize / 1000;
    &sound[milliseconds.start * frames..milliseconds.end * frames]
}

fn peak(sound: &[f32]) -> f32 {
    sound.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

fn cycles(sound: &[f32]) -> usize {
    sound.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count()
}
