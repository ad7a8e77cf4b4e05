//! Audio files, read and written a piece at a time, so that their length does not matter.

#[cfg(feature = "decode")]
mod reader;
mod wav;

#[cfg(feature = "decode")]
pub use reader::{AudioReader, ReadError};
pub use wav::{WavWriter, WriteError};
