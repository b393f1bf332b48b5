//! Discs and the files on them: pure code over bytes.

pub mod container;
pub mod disc;
pub mod search;
