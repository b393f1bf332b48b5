//! What the tools do to a running game: on the stand-in, or on the PPSSPP that EMUPROBE_TEST_PPSSPP names.
//!
//! Real PPSSPP listens on every interface, so run this in a network namespace (docs/testing.md).

#[path = "../support/mod.rs"]
mod support;

mod as_typed;
mod batches;
mod breakpoints;
mod building;
mod checkpoints;
mod checks;
mod config;
mod dfx_spellings;
mod example_translation;
mod faults;
mod fonts;
mod formats;
mod graphics;
mod guidance;
mod homebrew;
mod journal;
mod limits;
mod memory;
mod moving;
mod nested;
mod observing;
mod pictures;
mod playing;
mod real_games;
mod recovery;
mod revising;
mod room;
mod safety;
mod saved_files;
mod scripts;
mod sessions;
mod sheets;
mod sources;
mod stepping;
mod stored;
mod transcript;
mod translating;
mod whole_job;
