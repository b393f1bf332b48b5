//! What the server promises its clients. `EMUPROBE_UPDATE=1 cargo test --test contract` refreshes the checked-in copies.

#[path = "../support/mod.rs"]
mod support;

mod dfx;
mod diff_rules;
mod house_rules;
mod protocol;
mod published;

use std::path::{Path, PathBuf};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
