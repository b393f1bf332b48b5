//! Names of the PSP's system calls. An import's number is mostly the start of the SHA-1 of its name.

use sha1::{Digest, Sha1};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Each line is a prefix and its endings. An ending has its number after `=` if that is not the hash.
const NAMES: &str = include_str!("system_calls.txt");

static BY_NUMBER: LazyLock<HashMap<u32, String>> = LazyLock::new(|| {
    let lines = NAMES.lines().filter_map(|line| line.split_once(": "));
    let names = lines.flat_map(|(prefix, endings)| endings.split(' ').map(move |ending| format!("{prefix}{ending}")));
    let numbered = |entry: String| match entry.split_once('=') {
        Some((name, number)) => Some((u32::from_str_radix(number, 16).ok()?, name.into())),
        None => Some((crate::bytes::little_endian(&Sha1::digest(&entry)[..4]), entry)),
    };
    names.filter_map(numbered).collect()
});

pub fn name(nid: u32) -> Option<&'static str> {
    BY_NUMBER.get(&nid).map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_named_whether_or_not_their_number_is_a_hash() {
        assert_eq!(name(0x109F_50BC), Some("sceIoOpen"));
        assert_eq!(name(0xEBD1_77D6), Some("scePowerSetClockFrequency350"));
        assert!(BY_NUMBER.len() >= 1612, "{}", BY_NUMBER.len());
    }
}
