//! VCDIFF patches (RFC 3284, as xdelta3 applies them), written from the known layout of the new file.
//!
//! Nothing is searched for: a piece of the original is copied from wherever it lay, and only new bytes are carried.

use super::pack::matches::common_length;
use super::{Blob, CHUNK, LARGEST_UNPACKED};
use crate::error::Result;
use std::collections::HashMap;

/// With no secondary compression and no file names, which some patchers refuse.
pub const HEADER: &[u8] = b"\xD6\xC3\xC4\0\0";
const HAS_SOURCE: u8 = 1;
const HAS_CHECKSUM: u8 = 4;
const RUN: u8 = 0;
const ADD: u8 = 1;
const COPY: u8 = 19;
/// xdelta3 keeps a window's addresses in 32 bits.
const WIDEST_SOURCE: u64 = 1 << 30;
/// A shorter match costs more than it saves.
const BLOCK: usize = 32;

/// Cuts the new file into windows, each of which copies from one stretch of the original.
pub fn windows(original: &Blob, new: &Blob) -> Vec<Blob> {
    let mut windows = Vec::new();
    for chunk_start in (0..new.size()).step_by(CHUNK as usize) {
        let chunk = new.slice(chunk_start..chunk_start + CHUNK);
        let (mut start, mut end) = (0, 0);
        let (mut low, mut high) = (u64::MAX, 0);
        for piece in chunk.pieces() {
            if let Some(at) = piece.offset_in(original) {
                if high.max(at + piece.size()) - low.min(at) > WIDEST_SOURCE {
                    windows.push(chunk.slice(start..end));
                    (start, low, high) = (end, u64::MAX, 0);
                }
                (low, high) = (low.min(at), high.max(at + piece.size()));
            }
            end += piece.size();
        }
        windows.push(chunk.slice(start..end));
    }
    // xdelta3 takes a patch with no window for one that was cut short.
    if windows.is_empty() { vec![new.clone()] } else { windows }
}

/// `bytes` are the window's own.
pub fn encode_window(original: &Blob, window: &Blob, bytes: &[u8]) -> Vec<u8> {
    let pieces = window.pieces();
    let copied = || pieces.iter().filter_map(|piece| piece.offset_in(original).map(|at| (at, at + piece.size())));
    let source = copied().map(|(start, _)| start).min().zip(copied().map(|(_, end)| end).max());
    let [mut data, mut instructions, mut addresses] = [Vec::new(), Vec::new(), Vec::new()];
    let mut done = 0;
    for piece in &pieces {
        match piece.offset_in(original).zip(source) {
            Some((at, (start, _))) => {
                instructions.push(COPY);
                put_number(&mut addresses, at - start);
            }
            None if piece.is_made_of_zeros() => {
                instructions.push(RUN);
                data.push(0);
            }
            None => {
                instructions.push(ADD);
                data.extend(&bytes[done..][..piece.size() as usize]);
            }
        }
        put_number(&mut instructions, piece.size());
        done += piece.size() as usize;
    }
    let mut body = Vec::new();
    put_number(&mut body, window.size());
    body.push(0);
    [&data, &instructions, &addresses].into_iter().for_each(|section| put_number(&mut body, section.len() as u64));
    body.extend(simd_adler32::adler32(&bytes).to_be_bytes());
    let mut head = vec![HAS_CHECKSUM | if source.is_some() { HAS_SOURCE } else { 0 }];
    for number in source.into_iter().flat_map(|(start, end)| [end - start, start]) {
        put_number(&mut head, number);
    }
    put_number(&mut head, (body.len() + data.len() + instructions.len() + addresses.len()) as u64);
    [head, body, data, instructions, addresses].concat()
}

/// Big-endian, seven bits to a byte.
fn put_number(bytes: &mut Vec<u8>, number: u64) {
    let groups = number.max(1).ilog2() / 7;
    bytes.extend((0..=groups).rev().map(|group| (number >> (7 * group)) as u8 & 0x7F | u8::from(group > 0) << 7));
}

/// `new`, made of pieces of `old` wherever it can be. A file that a user brings has no known layout, and is often
/// the old one with a few changes.
pub fn in_pieces_of(old: &Blob, new: &Blob) -> Result<Blob> {
    if old.size().max(new.size()) > LARGEST_UNPACKED as u64 / 2 {
        // Too large to hold both, so only what has not moved is found.
        let mut parts = Vec::new();
        for start in (0..new.size()).step_by(CHUNK as usize) {
            let [old, new] = [old, new].map(|whole| whole.slice(start..start + CHUNK));
            parts.push(in_pieces_of(&old, &new)?);
        }
        return Ok(Blob::join(parts));
    }
    let (old_bytes, new_bytes) = (old.bytes()?, new.bytes()?);
    // Every start in the new file is looked up, so the old one's blocks can be few and still be found.
    let step = BLOCK.max(old_bytes.len() >> 18);
    let key = |bytes: &[u8]| {
        let words = bytes[..BLOCK].as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
        words.fold(0u64, |key, word| (key.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    };
    let starts = (0..(old_bytes.len() + 1).saturating_sub(BLOCK)).step_by(step);
    let blocks: HashMap<u64, usize> = starts.rev().map(|at| (key(&old_bytes[at..]), at)).collect();
    let mut is_known = vec![false; 1 << 22];
    blocks.keys().for_each(|key| is_known[(key >> 42) as usize] = true);
    let mut parts = Vec::new();
    let (mut done, mut at) = (0, 0);
    while at + BLOCK <= new_bytes.len() {
        let key = key(&new_bytes[at..]);
        // Only zeros are likely to give this key.
        if let zeros @ BLOCK.. =
            if key == 0 { new_bytes[at..].iter().take_while(|byte| **byte == 0).count() } else { 0 }
        {
            parts.extend([new.slice(done as u64..at as u64), Blob::zeros(zeros as u64)]);
            at += zeros;
            done = at;
            continue;
        }
        let found = is_known[(key >> 42) as usize].then(|| blocks.get(&key)).flatten();
        let matched = found.map(|from| (*from, common_length(&old_bytes[*from..], &new_bytes[at..])));
        let Some((from, length)) = matched.filter(|(_, length)| *length >= BLOCK) else {
            at += 1;
            continue;
        };
        let earlier = old_bytes[..from].iter().rev().zip(new_bytes[done..at].iter().rev());
        let back = earlier.take_while(|(old, new)| old == new).count();
        parts.extend([
            new.slice(done as u64..(at - back) as u64),
            old.slice((from - back) as u64..(from + length) as u64),
        ]);
        at += length;
        done = at;
    }
    parts.push(new.slice(done as u64..u64::MAX));
    Ok(Blob::join(parts))
}
