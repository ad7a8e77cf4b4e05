//! The engine's load and dropouts, from the only clock that a worklet has: whole milliseconds of wall time.
//!
//! Blocks are rendered in bursts, ahead of the device. When the device runs dry it plays silence, and from
//! then on even the earliest block of a burst is later against the wall clock than it used to be.

/// Longer than any device's buffer, so that every window holds a whole burst.
const WINDOW_MILLISECONDS: f64 = 500.0;
/// Smaller slips are the clock's rounding, the scheduler, and drift between the two clocks.
const SMALLEST_GAP_MILLISECONDS: f64 = 8.0;

pub struct Health {
    /// The share of real time spent rendering.
    pub load: f32,
    pub dropouts: u32,
    block_milliseconds: f64,
    rendered: f64,
    window: Window,
    /// The least lag of the last window, if it sounded throughout.
    usual_lag: Option<f64>,
}

struct Window {
    length: f64,
    busy: f64,
    least_lag: f64,
    sounded: bool,
}

impl Window {
    const EMPTY: Self = Self { length: 0.0, busy: 0.0, least_lag: f64::INFINITY, sounded: true };
}

impl Health {
    pub fn new(block_milliseconds: f64) -> Self {
        Self {
            load: 0.0,
            dropouts: 0,
            block_milliseconds,
            rendered: 0.0,
            window: Window::EMPTY,
            usual_lag: None,
        }
    }

    /// Takes the wall clock before and after a block.
    pub fn record(&mut self, began: f64, ended: f64, sounding: bool) {
        self.rendered += self.block_milliseconds;
        self.window.length += self.block_milliseconds;
        self.window.busy += ended - began;
        self.window.least_lag = self.window.least_lag.min(began - self.rendered);
        self.window.sounded &= sounding;
        if self.window.length >= WINDOW_MILLISECONDS {
            let Window { length, busy, least_lag, sounded } =
                std::mem::replace(&mut self.window, Window::EMPTY);
            self.load = (busy / length) as f32;
            let slipped = self.usual_lag.is_some_and(|usual| least_lag - usual > SMALLEST_GAP_MILLISECONDS);
            self.dropouts += u32::from(slipped);
            self.usual_lag = sounded.then_some(least_lag);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four seconds in bursts of ten blocks of 4 ms, each of which takes 1 ms.
    fn play(delay_of_burst: impl Fn(u32) -> f64) -> Health {
        let mut health = Health::new(4.0);
        for (burst, block) in (0..100).flat_map(|burst| (0..10).map(move |block| (burst, block))) {
            let began = f64::from(40 * burst + block) + delay_of_burst(burst);
            health.record(began, began + 1.0, true);
        }
        health
    }

    #[test]
    fn a_late_burst_that_the_buffer_covers_is_no_dropout() {
        let health = play(|burst| if burst == 50 { 25.0 } else { 0.0 });
        assert_eq!((health.dropouts, health.load), (0, 0.25));
    }

    #[test]
    fn time_that_is_never_made_up_is_one_dropout() {
        assert_eq!(play(|burst| if burst >= 45 { 40.0 } else { 0.0 }).dropouts, 1);
    }
}
