//! The translator's model: finding lines, and giving each translation a place.
//!
//! All of it works on a [`Space`], which is either a game's RAM or one file of its disc.

pub mod check;
pub mod described;
pub mod dump;
mod file_space;
mod fit;
pub mod glossary;
pub mod job;
mod layout;
mod line;
mod original;
mod out_of_step;
pub mod played;
mod pointers;
mod pool;
pub mod program;
pub mod review;
mod revised;
pub mod script;
mod sharing;
pub mod sheet;
mod sift;
mod space;
#[cfg(test)]
mod tests;
mod to_file;
pub mod typeset;
pub mod write;
mod writer;

pub use file_space::{FileSpace, parse_offset};
pub use pointers::Tables;
pub use sift::reads_well;
pub use space::{Form, Proof, Reference, Space};

/// With its terminator.
const LONGEST_STRING: usize = 16 * 1024;
/// What is read at first of each string.
const USUAL_STRING: usize = 512;
