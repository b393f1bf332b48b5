//! The ways in which a file is compressed.

pub mod cache;
mod crilayla;
mod deflate;
pub mod lzss;
pub(super) mod matches;
pub mod pattern;
mod recognise;

pub use recognise::{looks_packed, recognise};

use super::field::Field;
use super::{LARGEST_UNPACKED, damaged};
use crate::error::Result;
use serde::Deserialize;
use std::sync::Arc;

pub struct Unpacked {
    pub bytes: Vec<u8>,
    /// How many packed bytes gave them. The rest is padding or a trailer, and is kept.
    pub used: usize,
    /// Some were copied from before the start, where only the game knows what lies.
    pub reads_fill: bool,
}

impl Unpacked {
    fn new(bytes: Vec<u8>, used: usize) -> Self {
        Self { bytes, used, reads_fill: false }
    }
}

#[derive(Clone, Debug)]
pub enum Codec {
    Framed(Arc<Framing>),
    External(Arc<dyn External>),
}

/// A program of the user's. Its `Debug` text must change whenever its output could.
pub trait External: std::fmt::Debug + Send + Sync {
    fn unpack(&self, packed: &[u8]) -> Result<Vec<u8>>;
    fn pack(&self, plain: &[u8], original: &[u8]) -> Result<Vec<u8>>;
}

/// A stream, and the header before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Framing {
    pub method: Method,
    pub header: usize,
    pub size: Option<Field>,
    pub packed_size: Option<Field>,
    /// Whether `packed_size` includes the header.
    pub counts_header: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Method {
    Crilayla,
    Deflate,
    Gzip,
    Zlib,
    Lzss(lzss::Variant),
}

fn check_size(size: usize) -> Result<()> {
    if size > LARGEST_UNPACKED {
        let most = LARGEST_UNPACKED >> 20;
        let error = error!(ImageInvalid, "it unpacks to over the limit of {most} MiB, as a decompression bomb would");
        return Err(error.then("Leave this file alone, or check the disc."));
    }
    Ok(())
}

impl From<Framing> for Codec {
    fn from(framing: Framing) -> Self {
        Self::Framed(Arc::new(framing))
    }
}

impl Framing {
    pub fn bare(method: Method) -> Self {
        Self { method, header: 0, size: None, packed_size: None, counts_header: false }
    }

    pub fn unpack(&self, packed: &[u8], stated_size: Option<usize>) -> Result<Unpacked> {
        let cut_short = || damaged("compressed file", "it is shorter than its header says");
        let (header, mut stream) = packed.split_at_checked(self.header).ok_or_else(cut_short)?;
        let read = |field: Field| field.unsigned(header).map(|value| value as usize).ok_or_else(cut_short);
        let size = self.size.map(read).transpose()?.or(stated_size);
        check_size(size.unwrap_or_default())?;
        if let Some(length) = self.packed_size.map(read).transpose()?.filter(|_| size.is_none()) {
            let length = length.saturating_sub(if self.counts_header { self.header } else { 0 });
            stream = stream.get(..length).ok_or_else(cut_short)?;
        }
        let unpacked = match &self.method {
            Method::Crilayla => crilayla::unpack(stream),
            Method::Deflate => deflate::unpack(stream, size),
            Method::Gzip => deflate::unpack_gzip(stream),
            Method::Zlib => deflate::unpack_zlib(stream),
            Method::Lzss(variant) => variant.unpack(stream, size),
        }?;
        match size.filter(|size| *size != unpacked.bytes.len()) {
            Some(size) => Err(damaged("compressed file", format!("it does not unpack to its stated {size} bytes"))),
            None => Ok(Unpacked { used: self.header + unpacked.used, ..unpacked }),
        }
    }

    fn pack(&self, plain: &[u8], original: &[u8], used: usize) -> Result<Vec<u8>> {
        let old_stream = &original[self.header..used];
        let stream = match &self.method {
            Method::Crilayla => {
                crilayla::pack(plain).ok_or_else(|| error!(ImageInvalid, "CRILAYLA cannot hold under 256 bytes"))?
            }
            Method::Deflate => deflate::pack(plain),
            Method::Gzip => deflate::pack_gzip(plain, old_stream),
            Method::Zlib => deflate::pack_zlib(plain, old_stream),
            Method::Lzss(variant) => variant.pack(plain),
        };
        let mut header = original[..self.header].to_vec();
        let growth = stream.len() as i64 - old_stream.len() as i64;
        let packed_size = self.packed_size.and_then(|field| Some((field, field.get(&header)? + growth)));
        for (field, value) in self.size.map(|field| (field, plain.len() as i64)).into_iter().chain(packed_size) {
            field.set(&mut header, value).ok_or_else(|| {
                error!(TextOverflow, "its header's {field} cannot hold {value}").then("Make it smaller.")
            })?;
        }
        Ok([&header, &stream, &original[used..]].concat())
    }
}

impl Codec {
    pub fn bare(method: Method) -> Self {
        Framing::bare(method).into()
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Framed(framing) => (&framing.method).into(),
            Self::External(_) => "script",
        }
    }

    pub fn unpack(&self, packed: &[u8], stated_size: Option<usize>) -> Result<Unpacked> {
        match self {
            Self::Framed(framing) => framing.unpack(packed, stated_size),
            Self::External(program) => Ok(Unpacked::new(program.unpack(packed)?, packed.len())),
        }
    }

    /// With the header and trailer of `original`, of which unpacking `used` so many bytes.
    pub fn pack(&self, plain: &[u8], original: &[u8], used: usize) -> Result<Vec<u8>> {
        check_size(plain.len())?;
        let packed = match self {
            Self::Framed(framing) => framing.pack(plain, original, used)?,
            Self::External(program) => program.pack(plain, original)?,
        };
        if !self.unpacks_to(&packed, plain) {
            let error = error!(ConfigInvalid, "what {} packed does not unpack to the same bytes", self.name());
            return Err(error.then("Correct its description or script."));
        }
        Ok(packed)
    }

    fn unpacks_to(&self, packed: &[u8], plain: &[u8]) -> bool {
        self.unpack(packed, Some(plain.len())).is_ok_and(|unpacked| unpacked.bytes == plain)
    }
}
