//! The stage alone as a WebAssembly module, for `tests/bench/spatial.mjs`. It needs no imports.

use std::cell::RefCell;

use cavatina_engine::stage::{BLOCK, Stage};
use cavatina_song::Position;

struct Bench {
    stage: Stage,
    /// The two ears, then each source.
    blocks: Vec<[f32; BLOCK]>,
}

thread_local!(static BENCH: RefCell<Option<Bench>> = const { RefCell::new(None) });

/// This is a program and not a library only so that it stays out of the site.
fn main() {}

fn with_bench(act: impl FnOnce(&mut Bench)) {
    BENCH.with_borrow_mut(|bench| act(bench.as_mut().expect("`start` should come first")));
}

/// Sets up a stage in the default room, and returns the address of its blocks.
#[unsafe(no_mangle)]
extern "C" fn start(sample_rate: u32, sources: usize) -> *mut [f32; BLOCK] {
    let bench = Bench { stage: Stage::new(sample_rate, sources), blocks: vec![[0.0; BLOCK]; 2 + sources] };
    BENCH.with_borrow_mut(|slot| slot.insert(bench).blocks.as_mut_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn place(source: usize, azimuth: f32, elevation: f32, distance: f32) {
    let position = Position::new(azimuth, elevation, distance).expect("the position should be finite");
    with_bench(|bench| bench.stage.set_source(source, position, 1.0));
}

#[unsafe(no_mangle)]
extern "C" fn render() {
    with_bench(|bench| {
        let (ears, dry) = bench.blocks.split_first_chunk_mut().expect("the ears should have their blocks");
        bench.stage.render(dry, ears);
    });
}
