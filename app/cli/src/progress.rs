//! Progress bars on standard error, drawn only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn bar(label: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {bar:30} {percent:>3}% {eta:>4} left  {msg}");
    ProgressBar::new(length as u64)
        .with_style(style.expect("the template is valid"))
        .with_prefix(label)
        .with_finish(ProgressFinish::AndClear)
}

/// A bar that is told the share that is done.
pub fn share_bar(label: &'static str) -> impl Fn(f32) {
    const PLACES: usize = 1000;
    let bar = bar(label, PLACES);
    move |share| bar.set_position((share * PLACES as f32) as u64)
}
