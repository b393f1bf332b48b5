//! Discs, the archives and compressed files on them, and how each is put together again.

pub mod archive;
mod blob;
pub mod checksum;
pub mod delta;
pub mod described;
pub mod disc;
pub mod field;
pub mod image;
pub mod nested;
pub mod pack;
pub mod pictures;
pub mod propose;
pub mod rebuild;
pub mod search;
pub mod sightings;
mod splice;
#[cfg(test)]
mod tests;
pub mod tree;

pub use blob::{Blob, CHUNK};
pub use splice::Splice;

/// The most that is held of one file. A PSP has 64 MiB of memory.
pub const LARGEST_UNPACKED: usize = 128 << 20;

fn damaged(what: &str, why: impl std::fmt::Display) -> crate::error::Error {
    error!(ImageInvalid, "the {what} is damaged: {why}").then("Check the disc, or leave this file alone.")
}
