//! A value that follows its target a block at a time, through two one-pole filters.
//!
//! Two poles start gently, so the steps of a mouse become one curve, and they never overshoot.

use super::BLOCK;

const POLE_SECONDS: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Glide {
    pub target: f32,
    halfway: f32,
    value: f32,
    /// The share of the distance that each pole covers in a block.
    speed: f32,
    /// A difference too small to hear. Closing it ends the glide exactly on its target.
    tolerance: f32,
}

fn speed(rate: f32) -> f32 {
    1.0 - (-(BLOCK as f32) / (POLE_SECONDS * rate)).exp()
}

/// From the start of the block for which a steadily moving target is set, until the value gets there.
pub fn lag_seconds(rate: f32) -> f32 {
    (2.0 / speed(rate) - 1.0) * BLOCK as f32 / rate
}

impl Glide {
    pub fn new(value: f32, tolerance: f32, rate: f32) -> Self {
        Self { target: value, halfway: value, value, speed: speed(rate), tolerance }
    }

    pub fn value(&self) -> f32 {
        self.value
    }

    pub fn advance(&mut self) {
        self.halfway += (self.target - self.halfway) * self.speed;
        self.value += (self.halfway - self.value) * self.speed;
        if (self.target - self.halfway).abs().max((self.target - self.value).abs()) < self.tolerance {
            self.jump();
        }
    }

    pub fn jump(&mut self) {
        self.halfway = self.target;
        self.value = self.target;
    }

    /// Moves the whole glide without disturbing it, as when an angle wraps.
    pub fn shift(&mut self, by: f32) {
        self.target += by;
        self.halfway += by;
        self.value += by;
    }
}

/// The way from `from` to `to` across one block, ending on `to`.
#[inline]
pub fn ramp(from: f32, to: f32) -> [f32; BLOCK] {
    let step = (to - from) / BLOCK as f32;
    std::array::from_fn(|n| to - step * (BLOCK - 1 - n) as f32)
}
