//! Names of common system calls. An import's number is the start of the SHA-1 of its name.

use sha1::{Digest, Sha1};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Each line is a prefix and its endings.
const NAMES: &str = include_str!("system_calls.txt");

static BY_NUMBER: LazyLock<HashMap<u32, String>> = LazyLock::new(|| {
    let lines = NAMES.lines().filter_map(|line| line.split_once(": "));
    let names = lines.flat_map(|(prefix, endings)| endings.split(' ').map(move |ending| format!("{prefix}{ending}")));
    names.map(|name| (crate::bytes::little_endian(&Sha1::digest(&name)[..4]), name)).collect()
});

pub fn name(nid: u32) -> Option<&'static str> {
    BY_NUMBER.get(&nid).map(String::as_str)
}
