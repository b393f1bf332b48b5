//! PCX: rows of planes, run-length coded. 256 colours follow the rows, and 16 lie in the header.

use super::canvas::{Unreadable, check_size};
use super::stored::{Stored, StoredPalette};
use super::{Alpha, Format, Texture};
use crate::bytes::little_endian;

const HEADER: usize = 128;
const SMALL_PALETTE: std::ops::Range<usize> = 16..64;
const PALETTE_MARK: u8 = 12;
const PALETTE_SIZE: usize = 768;
const RUN: u8 = 0xC0;

/// A file as it was read.
pub struct Pcx {
    file: Vec<u8>,
    width: usize,
    bits: usize,
    planes: usize,
    plane_size: usize,
    rows: Vec<u8>,
}

impl Pcx {
    pub(super) fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        let header = bytes.get(..HEADER).ok_or(Unreadable::CutShort)?;
        let half = |at: usize| little_endian(&header[at..at + 2]);
        let [width, height] = [4, 6].map(|at| (half(at + 4) + 1).saturating_sub(half(at)));
        let [bits, planes, plane_size] = [header[3].into(), header[65].into(), half(66) as usize];
        let least = (width as usize * bits).div_ceil(8);
        if !matches!((bits, planes), (1, 1..=4) | (2 | 4 | 8, 1) | (8, 3)) || !(least..least + 8).contains(&plane_size)
        {
            return Err(Unreadable::Damaged("its header is not a PCX's".into()));
        }
        check_size(width, height)?;
        let (mut rows, mut at, size) = (Vec::new(), HEADER, plane_size * planes * height as usize);
        while rows.len() < size {
            let (count, value, taken) = match bytes[at..] {
                [first @ RUN..=u8::MAX, value, ..] => (first - RUN, value, 2),
                [value @ 0..RUN, ..] => (1, value, 1),
                _ => return Err(Unreadable::CutShort),
            };
            rows.extend(std::iter::repeat_n(value, count.into()));
            at += taken;
        }
        rows.truncate(size);
        if (bits, planes) == (8, 1) {
            at += bytes[at..].iter().position(|byte| *byte != 0).ok_or(Unreadable::CutShort)?;
            if bytes[at] != PALETTE_MARK {
                return Err(Unreadable::Damaged("no palette follows its rows".into()));
            }
            at += 1 + PALETTE_SIZE;
        }
        let file = bytes.get(..at).ok_or(Unreadable::CutShort)?.into();
        Ok(Self { file, width: width as usize, bits, planes, plane_size, rows })
    }

    pub(super) fn size(&self) -> usize {
        self.file.len()
    }

    /// The bytes that a pixel takes once it is unpacked.
    fn channels(&self) -> usize {
        if self.bits == 8 { self.planes } else { 1 }
    }

    /// Of what `unpack` gives: a palette, and then a byte for each index or channel.
    pub(super) fn stored(&self) -> Stored {
        let (width, height) = (self.width as u32, (self.rows.len() / (self.plane_size * self.planes)) as u32);
        let format = if self.channels() == 3 { Format::Rgb888 } else { Format::Indexed(8) };
        let palette =
            (self.channels() == 1).then(|| StoredPalette::new(0, Format::Rgb888, 1 << (self.bits * self.planes)));
        Stored {
            palette,
            alpha: Alpha::Ignored,
            ..Stored::new(Texture::plain(format, width, height, width), PALETTE_SIZE)
        }
    }

    /// For each plane of each pixel: its byte and shift in the rows, and the same once unpacked.
    fn places(&self) -> impl Iterator<Item = [(usize, usize); 2]> {
        (0..self.rows.len() / self.plane_size).flat_map(move |line| {
            let (y, plane) = (line / self.planes, line % self.planes);
            let (channel, shift) = if self.bits == 8 { (plane, 0) } else { (0, plane) };
            (0..self.width).map(move |x| {
                let in_rows = (line * self.plane_size + x * self.bits / 8, 8 - self.bits - x * self.bits % 8);
                [in_rows, (PALETTE_SIZE + (y * self.width + x) * self.channels() + channel, shift)]
            })
        })
    }

    fn has_large_palette(&self) -> bool {
        (self.bits, self.planes) == (8, 1)
    }

    pub(super) fn unpack(&self) -> Vec<u8> {
        let mut unpacked = match (self.has_large_palette(), self.bits * self.planes) {
            (true, _) => self.file[self.size() - PALETTE_SIZE..].to_vec(),
            (_, 1) => vec![0, 0, 0, 255, 255, 255],
            _ => self.file[SMALL_PALETTE].to_vec(),
        };
        unpacked.resize(self.stored().end(), 0);
        let mask = u8::MAX >> (8 - self.bits);
        for [(from, down), (to, up)] in self.places() {
            unpacked[to] |= (self.rows[from] >> down & mask) << up;
        }
        unpacked
    }

    pub(super) fn pack(&self, unpacked: &[u8]) -> Vec<u8> {
        if unpacked == self.unpack() {
            return self.file.clone();
        }
        let (mut rows, mask) = (self.rows.clone(), u8::MAX >> (8 - self.bits));
        for [(to, up), (from, down)] in self.places() {
            rows[to] = rows[to] & !(mask << up) | (unpacked[from] >> down & mask) << up;
        }
        let mut file = self.file[..HEADER].to_vec();
        let runs = rows.chunks(self.plane_size).flat_map(|line| line.chunk_by(|one, next| one == next));
        for run in runs.flat_map(|run| run.chunks(usize::from(!RUN))) {
            file.extend((run.len() > 1 || run[0] >= RUN).then_some(RUN + run.len() as u8));
            file.push(run[0]);
        }
        if self.has_large_palette() {
            // A game may look for the palette at the end of the old size.
            file.resize(file.len().max(self.size() - 1 - PALETTE_SIZE), 0);
            file.push(PALETTE_MARK);
            file.extend(&unpacked[..PALETTE_SIZE]);
        } else if (2..=4).contains(&(self.bits * self.planes)) {
            file[SMALL_PALETTE].copy_from_slice(&unpacked[..SMALL_PALETTE.len()]);
        }
        file
    }
}
