//! Fits the default ears to a measured head, and measures the result through the real stage.

mod fit;
mod head;
mod measure;

pub use fit::fit;
pub use head::{HeadError, Measurement, read_head};
pub use measure::{Errors, evaluate};

/// Parts a head into the directions to fit, and every fifth one, to test on.
pub fn hold_out(head: &[Measurement]) -> (Vec<Measurement>, Vec<Measurement>) {
    let part = |held_out: bool| {
        let chosen = head.iter().enumerate().filter(|(index, _)| (index % 5 == 2) == held_out);
        chosen.map(|(_, measurement)| measurement.clone()).collect()
    };
    (part(false), part(true))
}
