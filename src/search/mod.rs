//! Searches of bytes, wherever they come from.

mod pattern;
pub mod relative;
mod values;

pub use pattern::Pattern;
pub use values::{Op, Test, ValueScan, Width};
