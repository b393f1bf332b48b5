//! Places in memory, in files and on discs, and bytes that lie at them.

mod address;
mod overlay;
mod span;

pub use address::{DiscPosition, FileOffset, ModuleOffset, Position, RamAddress, RamRange};
pub use overlay::{Overlay, copy_overlap};
pub use span::Span;
