//! Random access to the plain bytes of an image file, whether it is raw, CSO or CHD.

use crate::bytes::u32_at;
use crate::error::{Error, Result};
use std::io::{Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub const SECTOR: u64 = 2048;
const LARGEST_IMAGE: u64 = 16 << 30;
const BLOCK_SIZES: std::ops::RangeInclusive<u64> = SECTOR..=1 << 20;

pub trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

pub struct Container {
    pub size: u64,
    format: Format,
    /// The block that was unpacked last.
    cache: Option<(u64, Vec<u8>)>,
}

enum Format {
    Raw(Box<dyn Source>),
    Cso { file: Box<dyn Source>, block_size: u64, shift: u8 },
    Chd { file: Box<chd::Chd<Box<dyn Source>>>, hunk_size: u64, unit_size: u64 },
}

fn damaged(error: impl std::fmt::Display) -> Error {
    error!(ImageInvalid, "the image is cut short or damaged: {error}")
}

fn read_at(file: &mut dyn Source, offset: u64, size: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; size];
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).map_err(damaged)?;
    Ok(bytes)
}

/// The CHD decoder trusts its input more than we can.
fn contained<T>(decode: impl FnOnce() -> Result<T, chd::Error>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).map_err(|_| damaged("the CHD decoder gave up"))?.map_err(damaged)
}

impl Container {
    pub fn open(mut file: Box<dyn Source>) -> Result<Self> {
        let file_size = file.seek(SeekFrom::End(0)).map_err(damaged)?;
        let mut header = read_at(&mut *file, 0, file_size.min(64) as usize)?;
        header.resize(64, 0);
        let big_endian = |bytes: &[u8]| bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte));
        let little_endian = |at| u64::from(u32_at(&header, at).unwrap_or_default());
        let (size, format) = if header.starts_with(b"CISO") {
            let size = little_endian(8) | little_endian(12) << 32;
            let block_size = little_endian(16);
            if header[20] > 1 {
                bail!(ImageInvalid, "CSO version {} is not supported, by PPSSPP either", header[20]);
            }
            if !BLOCK_SIZES.contains(&block_size) || header[21] > 16 || size / block_size * 4 > file_size {
                return Err(damaged("its CSO header is impossible"));
            }
            (size, Format::Cso { file, block_size, shift: header[21] })
        } else if header.starts_with(b"MComprHD") {
            let [version, size, map, hunk_size, unit_size] =
                [12..16, 32..40, 40..48, 56..60, 60..64].map(|at| big_endian(&header[at]));
            let is_compressed = header[16..20] != [0; 4];
            let map_size = if is_compressed { big_endian(&read_at(&mut *file, map, 4)?) } else { 0 };
            let is_sane = BLOCK_SIZES.contains(&hunk_size) && (SECTOR..=hunk_size).contains(&unit_size);
            if version != 5 || !is_sane || size > LARGEST_IMAGE / 4 || map_size > file_size {
                return Err(damaged("it is not a version 5 CHD of a disc"));
            }
            let file = Box::new(contained(|| chd::Chd::open(file, None))?);
            (size / unit_size * SECTOR, Format::Chd { file, hunk_size, unit_size })
        } else {
            (file_size, Format::Raw(file))
        };
        if size > LARGEST_IMAGE {
            return Err(damaged(format!("it claims {size} bytes")));
        }
        Ok(Self { size, format, cache: None })
    }

    pub fn compression(&self) -> Option<&'static str> {
        match self.format {
            Format::Raw(_) => None,
            Format::Cso { .. } => Some("cso"),
            Format::Chd { .. } => Some("chd"),
        }
    }

    pub fn read_into(&mut self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let end = offset.saturating_add(bytes.len() as u64);
        if end > self.size {
            return Err(damaged(format!("it ends at {} bytes, before {end}", self.size)));
        }
        let block_size = match &mut self.format {
            Format::Raw(file) => {
                return file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(bytes)).map_err(damaged);
            }
            Format::Cso { block_size, .. } => *block_size,
            Format::Chd { hunk_size, unit_size, .. } => *hunk_size / *unit_size * SECTOR,
        };
        let mut done = 0;
        while done < bytes.len() {
            let position = offset + done as u64;
            let number = position / block_size;
            let block = match self.cache.take() {
                Some((cached, block)) if cached == number => block,
                _ => self.format.unpack(number)?,
            };
            let rest = block.get((position % block_size) as usize..).filter(|rest| !rest.is_empty());
            let rest = rest.ok_or_else(|| damaged(format!("block {number} is short")))?;
            let size = rest.len().min(bytes.len() - done);
            bytes[done..][..size].copy_from_slice(&rest[..size]);
            done += size;
            self.cache = Some((number, block));
        }
        Ok(())
    }
}

impl Format {
    fn unpack(&mut self, number: u64) -> Result<Vec<u8>> {
        match self {
            Self::Raw(_) => Ok(Vec::new()),
            Self::Cso { file, block_size, shift } => {
                let index = read_at(&mut **file, 24 + number * 4, 8)?;
                let [start, end] =
                    [0, 4].map(|at| u64::from(u32_at(&index, at).unwrap_or_default() & 0x7FFF_FFFF) << *shift);
                let length = end.checked_sub(start).filter(|length| *length <= *block_size * 2 + (1 << *shift));
                let mut stored =
                    read_at(&mut **file, start, length.ok_or_else(|| damaged("its index runs backwards"))? as usize)?;
                if index[3] & 0x80 != 0 {
                    stored.truncate(*block_size as usize);
                    return Ok(stored);
                }
                let mut block = Vec::with_capacity(*block_size as usize);
                flate2::bufread::DeflateDecoder::new(&stored[..])
                    .take(*block_size)
                    .read_to_end(&mut block)
                    .map_err(damaged)?;
                Ok(block)
            }
            Self::Chd { file, unit_size, .. } => {
                let mut hunk = file.get_hunksized_buffer();
                contained(|| file.hunk(number as u32)?.read_hunk_in(&mut Vec::new(), &mut hunk))?;
                Ok(hunk.chunks_exact(*unit_size as usize).flat_map(|unit| &unit[..SECTOR as usize]).copied().collect())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{DEMO_ISO, damaged};
    use std::io::{Cursor, Write};

    const DEMO_CHD: &[u8] = include_bytes!("../../../tests/data/demo.chd");

    fn cso() -> Vec<u8> {
        let blocks = DEMO_ISO.len() / 2048;
        let mut header =
            [&b"CISO"[..], &24u32.to_le_bytes(), &(DEMO_ISO.len() as u64).to_le_bytes(), &[0, 8, 0, 0, 1, 0, 0, 0]]
                .concat();
        let mut body = Vec::new();
        for (number, block) in DEMO_ISO.chunks(2048).chain([&[][..]]).enumerate() {
            let is_plain = number % 3 == 0;
            header.extend(((24 + (blocks + 1) * 4 + body.len()) as u32 | u32::from(is_plain) << 31).to_le_bytes());
            let mut packer = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
            packer.write_all(block).unwrap();
            body.extend(if is_plain { block.to_vec() } else { packer.finish().unwrap() });
        }
        [header, body].concat()
    }

    fn unpack(packed: Vec<u8>) -> Result<Vec<u8>> {
        crate::media::Blob::from(Container::open(Box::new(Cursor::new(packed)))?).read(100, u64::MAX)
    }

    #[test]
    fn cso_and_chd_give_the_bytes_of_the_iso() {
        assert!(unpack(cso()).unwrap() == DEMO_ISO[100..]);
        assert!(unpack(DEMO_CHD.to_vec()).unwrap() == DEMO_ISO[100..]);
    }

    #[test]
    fn damaged_containers_are_refused_as_invalid_images() {
        let cso = cso();
        let copies = damaged(&cso, 4..400, 60).chain(damaged(DEMO_CHD, 8..DEMO_CHD.len(), 30)).chain(damaged(
            DEMO_CHD,
            8..64,
            30,
        ));
        let codes: Vec<_> = copies.filter_map(|copy| unpack(copy).err()).map(|error| error.code.name()).collect();
        assert!(codes.len() > 60 && codes.iter().all(|code| *code == "IMAGE_INVALID"), "{codes:?}");
    }
}
