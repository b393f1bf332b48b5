//! Knows compressed files that nobody has described.
//!
//! A magic is believed, so that damage is reported. A format without one must unpack cleanly to count.

use super::lzss::{Step, Variant};
use super::{Codec, Framing, Method, Unpacked, crilayla, deflate};
use crate::bytes::u32_at;
use crate::error::Result;
use crate::media::field::Field;
use crate::media::{Blob, LARGEST_UNPACKED};

/// How much of a file decides whether it is worth unpacking.
const HEAD: u64 = 1024;
/// Where a stream may start after a header of sizes.
const HEADERS: [usize; 5] = [0, 4, 8, 12, 16];
/// An LZSS stream with no size shows itself only by this many matches that make sense.
const TELLING_MATCHES: usize = 8;
const LONGEST_PADDING: usize = 2048;

pub fn looks_packed(content: &Blob) -> Result<bool> {
    Ok(!candidates(&content.read(0, HEAD)?, content.size()).is_empty())
}

pub fn recognise(content: &Blob) -> Result<Option<(Codec, Unpacked)>> {
    let head = content.read(0, HEAD)?;
    for mut framing in candidates(&head, content.size()) {
        let has_magic = framing.header == 0 && matches!(framing.method, Method::Gzip | Method::Crilayla);
        if !has_magic && content.size() > LARGEST_UNPACKED as u64 {
            continue;
        }
        let packed = content.bytes()?;
        let mut unpacked = match framing.unpack(&packed, None) {
            Ok(unpacked) => unpacked,
            Err(error) if has_magic || framing.method == Method::Zlib && is_surely_zlib(&packed[framing.header..]) => {
                return Err(error);
            }
            Err(_) => continue,
        };
        if framing.header > 0 && !place_sizes(&mut framing, &packed, &unpacked) {
            continue;
        }
        if let Method::Lzss(variant) = &mut framing.method {
            let padding = &packed[unpacked.used..];
            if padding.len() > LONGEST_PADDING || padding.iter().any(|byte| *byte != 0) {
                continue;
            }
            // Okumura filled the ring with spaces, and most games with zeros. The file's own bytes are the best hint.
            let count = |wanted| packed[framing.header..unpacked.used].iter().filter(|byte| **byte == wanted).count();
            if unpacked.reads_fill && (framing.header == 0 || count(b' ') > count(0)) {
                variant.fill = b' ';
                unpacked = framing.unpack(&packed, None)?;
            }
        }
        return Ok(Some((framing.into(), unpacked)));
    }
    Ok(None)
}

/// Chance gives a header, but not a header and a good deal of valid data.
fn is_surely_zlib(packed: &[u8]) -> bool {
    use std::io::Read;
    flate2::bufread::ZlibDecoder::new(packed).read_exact(&mut [0; 4096]).is_ok()
}

fn candidates(head: &[u8], size: u64) -> Vec<Framing> {
    if head.starts_with(crilayla::MAGIC) {
        return vec![Framing::bare(Method::Crilayla)];
    }
    let mut found = Vec::new();
    for header in HEADERS.into_iter().filter(|header| *header < head.len()) {
        let stream = &head[header..];
        let is_zlib = deflate::has_zlib_header(stream) && {
            let mut start = [0; 256];
            flate2::Decompress::new(true).decompress(stream, &mut start, flate2::FlushDecompress::None).is_ok()
        };
        let method =
            stream.starts_with(deflate::GZIP_MAGIC).then_some(Method::Gzip).or(is_zlib.then_some(Method::Zlib));
        found.extend(method.map(|method| Framing { header, ..Framing::bare(method) }));
    }
    let lz10 =
        Variant::lz10().filter(|_| head.first() == Some(&0x10)).map(|variant| (variant, 4, Some(Field::little(3, 1))));
    let sized = [4, 8, 12, 16].into_iter().flat_map(|header| (0..header as u64).step_by(4).map(move |at| (header, at)));
    let okumura = sized.map(|(header, at)| (header, Some(Field::little(4, at)))).chain([(0, None)]);
    let okumura = Variant::okumura(0)
        .into_iter()
        .flat_map(|it| okumura.clone().map(move |(header, size)| (it.clone(), header, size)));
    for (variant, header, field) in lz10.into_iter().chain(okumura) {
        let stated = field.map(|field| field.unsigned(head).unwrap_or_default());
        // Eight matches of 18 bytes take 17.
        let is_possible =
            stated.is_none_or(|it| it >= 16 && it <= 9 * size && it + LONGEST_PADDING as u64 >= size * 7 / 8);
        if is_possible && head.get(header..).is_some_and(|stream| begins_well(&variant, stream, stated)) {
            found.push(Framing { header, size: field, ..Framing::bare(Method::Lzss(variant)) });
        }
    }
    found
}

/// Whether the first matches copy only what has been written, or the few bytes before that which packers use.
fn begins_well(variant: &Variant, stream: &[u8], size: Option<u64>) -> bool {
    let slack = if variant.ring_start.is_some() { 18 } else { 0 };
    let (mut at, mut matches) = (0, 0);
    for step in variant.steps(stream) {
        match step {
            _ if size == Some(at as u64) => return true,
            Step::Literals(literals) => at += literals.len(),
            Step::Match { length, stored_distance } if variant.distance(at, stored_distance) <= at + slack => {
                at += length;
                matches += 1;
            }
            _ => return false,
        }
    }
    size.is_some() || matches >= TELLING_MATCHES
}

/// Finds the header's sizes. False if it has none, or has a number that might be a checksum and would go stale.
fn place_sizes(framing: &mut Framing, packed: &[u8], unpacked: &Unpacked) -> bool {
    if framing.size.is_some_and(|field| field.size == 3) {
        return true;
    }
    let lengths = [unpacked.used, packed.len()].into_iter().flat_map(|end| [end, end - framing.header]);
    let lengths: Vec<_> = lengths.map(|length| Some(length as u64)).collect();
    for at in (0..framing.header).step_by(4) {
        let fields = [Field::little(4, at as u64), Field::big(4, at as u64)];
        let size = fields.into_iter().find(|it| it.unsigned(packed) == Some(unpacked.bytes.len() as u64));
        let packed_size = fields.into_iter().find(|it| lengths.contains(&it.unsigned(packed)));
        let is_label = at == 0 || u32_at(packed, at).is_some_and(|word| word < 16);
        match (size, packed_size) {
            (Some(_), _) if framing.size.is_none_or(|known| known.at == at as u64) => framing.size = size,
            (_, Some(_)) if framing.packed_size.is_none() => framing.packed_size = packed_size,
            (None, None) if is_label => {}
            _ => return false,
        }
    }
    framing.size.is_some()
}
