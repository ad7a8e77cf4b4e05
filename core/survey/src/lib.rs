//! Listening tests: their design, their answers and their statistics.
//!
//! ```text
//! Design --build--> Study = Sheet (blind, for listeners) + Key (the names, for the organiser)
//! Sheet --trials--> Response --with the Key--> Ratings --> Analysis --> report
//! ```

pub mod analysis;
mod design;
mod limits;
mod order;
pub mod ratings;
pub mod report;
mod response;
mod setting;
mod sheet;
mod study;
mod template;

pub use design::{Cast, Design, Origin, Upload};
pub use limits::DesignError;
pub use order::Trial;
pub use response::{Answer, AnswerError, AnswerFile, Group, Headphones, Listener, Offer, Progress, Response};
pub use setting::Setting;
pub use sheet::{ClipId, Item, Method, Questions, Sheet};
pub use strum::VariantArray;
pub use study::{AUDITION, Key, Listing, Study, counted};
pub use template::Template;
