//! A delay line that is written a block at a time, and read as plain slices.

use super::{BLOCK, Block};

pub struct Delay {
    /// A ring of `length` samples, followed by a copy of its start so that no read has to wrap.
    samples: Vec<f32>,
    length: usize,
    /// Where the next block goes.
    head: usize,
}

impl Delay {
    /// Keeps `past` samples before the newest block. One read may take in `lead` samples before its block.
    pub fn new(past: usize, lead: usize) -> Self {
        let length = (past + BLOCK).next_multiple_of(BLOCK);
        Self { samples: vec![0.0; length + (lead + BLOCK).next_multiple_of(BLOCK)], length, head: 0 }
    }

    pub fn push(&mut self, block: &Block) {
        self.samples[self.head..][..BLOCK].copy_from_slice(block);
        if let Some(copy) = self.samples.get_mut(self.length + self.head..self.length + self.head + BLOCK) {
            copy.copy_from_slice(block);
        }
        self.head = (self.head + BLOCK) % self.length;
    }

    /// The newest block as it sounds `delay` samples later, with the `lead` samples before it.
    #[inline]
    pub fn read(&self, delay: usize, lead: usize) -> &[f32] {
        let start = self.head + self.length - BLOCK - delay - lead;
        let start = if start < self.length { start } else { start - self.length };
        &self.samples[start..][..lead + BLOCK]
    }

    /// After this many silent blocks the line holds nothing else.
    pub fn blocks(&self) -> usize {
        self.length / BLOCK
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_read_is_in_order_wherever_the_ring_wraps() {
        let mut line = Delay::new(300, 140);
        for block in 0..12 {
            line.push(&std::array::from_fn(|n| (block * BLOCK + n) as f32));
            for (delay, lead) in [(0, 0), (1, 140), (160, 140), (300, 0)] {
                let time = |n: usize| (block * BLOCK + n).saturating_sub(delay + lead) as f32;
                assert_eq!(line.read(delay, lead), (0..lead + BLOCK).map(time).collect::<Vec<_>>());
            }
        }
    }
}
