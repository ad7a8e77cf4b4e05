//! The studio's page. `browser` holds the state and the views; the other modules need no browser.

#[cfg(target_arch = "wasm32")]
mod browser;
pub mod choice;
pub mod draft;
pub mod plan;
pub mod report;
pub mod viewport;
pub mod words;
