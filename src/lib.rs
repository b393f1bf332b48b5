//! emuprobe is a program, and has no library API. Under cargo-fuzz this gives the fuzzer its parsers.

#![cfg(fuzzing)]
#![allow(dead_code, unused_imports)]

#[macro_use]
mod error;

mod bytes;
mod call;
mod font;
mod media;
mod memory;
#[path = "../.ci/fuzz/parsers.rs"]
pub mod parsers;
mod patch;
mod picture;
mod platform;
mod project;
mod psp;
mod text;
mod translate;
