//! Messages between the page and its workers. Each travels as one `Uint8Array` of postcard bytes.

pub mod audio;
pub mod compute;
pub mod files;
pub mod survey;

use serde::{Serialize, de::DeserializeOwned};

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages hold only sized lists and plain values")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, postcard::Error> {
    postcard::from_bytes(bytes)
}
