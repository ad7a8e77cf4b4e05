//! `cavatina-crowd URL LISTENERS` takes the study at URL, and prints how many answers were acknowledged.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [_, url, listeners] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("give a URL and a number")
    };
    let saved = AtomicUsize::new(0);
    cavatina_crowd::listen(url, listeners.parse()?, |_, _| _ = saved.fetch_add(1, Ordering::Relaxed))?;
    println!("{}", saved.into_inner());
    Ok(())
}
