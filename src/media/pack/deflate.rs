//! Deflate, bare and in its two wrappers. A wrapper's header is kept as it was.

use super::{Unpacked, check_size};
use crate::bytes::{u16_at, u32_at, until_nul};
use crate::error::Result;
use crate::media::{LARGEST_UNPACKED, damaged};
use std::io::Read;

pub const GZIP_MAGIC: &[u8] = b"\x1F\x8B\x08";

/// Adds what the stream holds to `bytes`, and returns the stream's length.
fn inflate(stream: &[u8], bytes: &mut Vec<u8>, stated_size: Option<usize>) -> Result<usize> {
    let mut decoder = flate2::bufread::DeflateDecoder::new(stream);
    let most = stated_size.unwrap_or(LARGEST_UNPACKED).saturating_sub(bytes.len()) as u64 + 1;
    decoder.by_ref().take(most).read_to_end(bytes).map_err(|error| damaged("deflate stream", error))?;
    check_size(bytes.len())?;
    Ok(decoder.total_in() as usize)
}

pub fn unpack(stream: &[u8], stated_size: Option<usize>) -> Result<Unpacked> {
    let mut bytes = Vec::new();
    let used = inflate(stream, &mut bytes, stated_size)?;
    Ok(Unpacked::new(bytes, used))
}

pub fn pack(plain: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    // Reading from memory cannot fail, and whatever is packed is unpacked again before it is used.
    _ = flate2::bufread::DeflateEncoder::new(plain, flate2::Compression::best()).read_to_end(&mut packed);
    packed
}

fn gzip_header(packed: &[u8]) -> Option<&[u8]> {
    let [has_sum, has_extra, has_name, has_comment] =
        [2, 4, 8, 16].map(|bit| packed.get(3).is_some_and(|it| it & bit != 0));
    let mut size = 10;
    if has_extra {
        size += 2 + usize::from(u16_at(packed, size)?);
    }
    for _ in [has_name, has_comment].into_iter().filter(|has| *has) {
        size += until_nul(packed.get(size..)?).len() + 1;
    }
    packed.get(..size + 2 * usize::from(has_sum)).filter(|_| packed.starts_with(GZIP_MAGIC))
}

/// Streams that follow one another are one file.
pub fn unpack_gzip(packed: &[u8]) -> Result<Unpacked> {
    let mut bytes = Vec::new();
    let mut used = 0;
    while used == 0 || packed[used..].starts_with(GZIP_MAGIC) {
        let start = bytes.len();
        used += gzip_header(&packed[used..]).ok_or_else(|| damaged("gzip stream", "it has no header"))?.len();
        used += inflate(&packed[used..], &mut bytes, None)?;
        if u32_at(packed, used) != Some(crc32fast::hash(&bytes[start..])) || packed.len() < used + 8 {
            return Err(damaged("gzip stream", "it is cut short, or its checksum is wrong"));
        }
        used += 8;
    }
    Ok(Unpacked::new(bytes, used))
}

pub fn pack_gzip(plain: &[u8], original: &[u8]) -> Vec<u8> {
    let trailer = [crc32fast::hash(plain), plain.len() as u32].map(u32::to_le_bytes);
    [gzip_header(original).unwrap_or_default(), &pack(plain), trailer.as_flattened()].concat()
}

pub fn has_zlib_header(packed: &[u8]) -> bool {
    let is_header = |header: u16| header & 0x8F20 == 0x0800 && header.is_multiple_of(31);
    packed.first_chunk().is_some_and(|header| is_header(u16::from_be_bytes(*header)))
}

pub fn unpack_zlib(packed: &[u8]) -> Result<Unpacked> {
    if !has_zlib_header(packed) {
        return Err(damaged("zlib stream", "it has no header"));
    }
    let Unpacked { bytes, used, .. } = unpack(&packed[2..], None)?;
    if !packed[2 + used..].starts_with(&simd_adler32::adler32(&&bytes[..]).to_be_bytes()) {
        return Err(damaged("zlib stream", "it is cut short, or its checksum is wrong"));
    }
    Ok(Unpacked::new(bytes, used + 6))
}

pub fn pack_zlib(plain: &[u8], original: &[u8]) -> Vec<u8> {
    // Any other first byte promises a smaller window than ours.
    let header = original.get(..2).filter(|header| header[0] == 0x78).unwrap_or(b"\x78\xDA");
    [header, &pack(plain), &simd_adler32::adler32(&plain).to_be_bytes()].concat()
}
