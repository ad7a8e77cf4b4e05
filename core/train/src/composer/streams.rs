//! The rows of a batch. Each stays with a song from start to end, so its memory is that song's.

use burn::tensor::Tensor;
use cavatina_compose::tokens::Score;
use cavatina_models::composer::{Memory, Segment};
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{example::Example, variation::varied};

#[derive(Default, Serialize, Deserialize)]
pub struct Streams {
    pub streams: Vec<Stream>,
    /// Songs drawn over the whole run.
    pub draws: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Stream {
    /// Which draw of a song this is.
    draw: usize,
    position: usize,
    steps: usize,
    memory: Memory<Vec<f32>>,
    #[serde(skip)]
    gpu_memory: Memory<Option<Tensor<3>>>,
    /// Made again from `draw` when a run is resumed.
    #[serde(skip)]
    song: Option<Example>,
}

impl Streams {
    /// Leaves `count` streams, each with some of a song still to come.
    pub fn refill(&mut self, songs: &[Score], count: usize, seed: u64) {
        let random = |salt: usize| Pcg64Mcg::seed_from_u64(seed.rotate_left(32) ^ salt as u64);
        self.streams.resize_with(count, Stream::default);
        while self.streams.iter().any(|stream| stream.is_over() || stream.song.is_none()) {
            for stream in self.streams.iter_mut().filter(|stream| stream.is_over()) {
                *stream = Stream { draw: self.draws, ..Stream::default() };
                self.draws += 1;
            }
            self.streams.par_iter_mut().filter(|stream| stream.song.is_none()).for_each(|stream| {
                let mut order: Vec<usize> = (0..songs.len()).collect();
                order.shuffle(&mut random(2 * (stream.draw / songs.len())));
                let song = &songs[order[stream.draw % songs.len()]];
                // A run resumed on other data may find a shorter song here.
                stream.steps =
                    stream.song.insert(Example::new(&varied(song, &mut random(2 * stream.draw + 1)))).steps;
            });
        }
    }
}

impl Stream {
    fn is_over(&self) -> bool {
        self.position >= self.steps
    }

    /// Moves the next `window` steps to `example`, or what is left of the song.
    pub fn take(&mut self, window: usize, example: &mut Example) -> Segment<'_, Vec<f32>> {
        Segment {
            steps: self.advance(window.min(self.steps - self.position), example),
            memory: &mut self.memory,
        }
    }

    pub fn take_padded(&mut self, window: usize, example: &mut Example) -> Segment<'_, Option<Tensor<3>>> {
        Segment { steps: self.advance(window, example), memory: &mut self.gpu_memory }
    }

    fn advance(&mut self, steps: usize, example: &mut Example) -> usize {
        example
            .append(self.song.as_ref().expect("streams are refilled"), self.position..self.position + steps);
        self.position += steps;
        steps
    }
}
