//! The outermost forms that a game comes in.

mod container;
pub(super) mod folder;
pub mod iso;
pub mod pbp;
pub mod sector_table;

pub use container::{Container, SECTOR, Source};

const MOST_FILES: usize = 200_000;
