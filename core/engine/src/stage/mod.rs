//! The stage: mono sources, placed around a head in a room, become the sound at its two ears.
//!
//! Each source passes through one short filter for each ear (`source`), feeds the shared room (`room`),
//! and the sum is held under full scale (`limiter`).

mod bank;
mod delay;
mod ears;
mod emitter;
mod fir;
mod glide;
mod limiter;
mod room;
mod source;
mod tail;

use std::ops::RangeInclusive;

use cavatina_song::{Position, Room};

use bank::Bank;
pub use ears::{DamagedEars, Ears};
use limiter::Limiter;
use room::Reverb;
use source::{Mix, Source};

/// Samples in one step of rendering, as in an AudioWorklet.
pub const BLOCK: usize = 128;

type Block = [f32; BLOCK];
type Stereo = [Block; 2];

const SILENCE: Block = [0.0; BLOCK];

/// Nothing here allocates after construction.
pub struct Stage {
    sample_rate: u32,
    bank: Bank,
    sources: Vec<Source>,
    reverb: Reverb,
    limiter: Limiter,
}

impl Stage {
    /// The rates that the ears and the room are designed for.
    pub const SAMPLE_RATES: RangeInclusive<u32> = 4_000..=384_000;

    /// A stage with the default ears and the default room.
    pub fn new(sample_rate: u32, max_sources: usize) -> Self {
        Self::with_ears(&Ears::built_in(), sample_rate, max_sources)
    }

    pub fn with_ears(ears: &Ears, sample_rate: u32, max_sources: usize) -> Self {
        Self::with_bank(Bank::of_ears(ears, sample_rate as f32), sample_rate, max_sources)
    }

    /// The same stage for a pair of loudspeakers: panned by level alone, with no ears.
    pub fn for_loudspeakers(sample_rate: u32, max_sources: usize) -> Self {
        Self::with_bank(Bank::of_loudspeakers(), sample_rate, max_sources)
    }

    fn with_bank(bank: Bank, sample_rate: u32, max_sources: usize) -> Self {
        let rate = sample_rate as f32;
        Self {
            sample_rate,
            sources: (0..max_sources).map(|_| Source::new(&bank, rate)).collect(),
            reverb: Reverb::new(&bank, rate),
            limiter: Limiter::new(rate),
            bank,
        }
    }

    /// Fades the room in or out.
    pub fn set_room(&mut self, room: Room) {
        self.reverb.set_room(room);
    }

    /// Glides to a position, by the shorter arc, and to a linear gain. A source that has not been rendered
    /// since it was first set, or since `reset`, jumps there. An index past `max_sources` is ignored.
    pub fn set_source(&mut self, index: usize, position: Position, gain: f32) {
        if let Some(source) = self.sources.get_mut(index) {
            source.set(position, gain);
        }
    }

    /// Overwrites `out` with the left and the right ear. Sources past the end of `dry` are silent.
    pub fn render(&mut self, dry: &[[f32; BLOCK]], out: &mut [[f32; BLOCK]; 2]) {
        let mut mix = Mix::default();
        for (index, source) in self.sources.iter_mut().enumerate() {
            source.render(&self.bank, dry.get(index), &mut mix);
        }
        *out = mix.direct();
        self.reverb.render(mix.send(), out);
        self.limiter.process(out);
    }

    /// Drops all sound in flight. Positions, gains and the room stay as last set.
    pub fn reset(&mut self) {
        self.sources.iter_mut().for_each(Source::reset);
        self.reverb.reset();
        self.limiter.reset();
    }

    /// Samples from a sound going in to its arrival at the nearer ear. Distance adds none.
    pub fn latency(&self) -> usize {
        emitter::LATENCY + self.limiter.latency()
    }

    /// How long sound goes on in the present room after the sources stop, not counting the latency.
    pub fn tail_seconds(&self) -> f32 {
        self.bank.reach() as f32 / self.sample_rate as f32 + self.reverb.tail_seconds()
    }

    /// How far a steadily moving source trails the positions that it is given.
    /// A caller that knows the path reads it this far ahead of the block's start.
    pub fn glide_seconds(&self) -> f32 {
        glide::lag_seconds(self.sample_rate as f32)
    }
}
