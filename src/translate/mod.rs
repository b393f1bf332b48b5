//! The translator's model: finding lines, and giving each translation a place.
//!
//! All of it works on a [`Space`], which is either a game's RAM or one file of its disc.

pub mod dump;
mod file_space;
mod line;
mod original;
mod pointers;
mod pool;
pub mod program;
mod sharing;
pub mod sheet;
mod space;
#[cfg(test)]
mod tests;
pub mod write;
mod writer;

pub use file_space::FileSpace;
pub use pointers::Tables;
pub use space::{Form, Proof, Reference, Space};

/// With its terminator.
const LONGEST_STRING: usize = 16 * 1024;
/// What is read at first of each string.
const USUAL_STRING: usize = 512;
