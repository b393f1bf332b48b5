//! CRI's `@UTF` tables, which are big-endian. Whatever is not set keeps its bytes.

use super::{MOST_MEMBERS, too_large};
use crate::bytes::until_nul;
use crate::error::Result;
use crate::media::field::Field;

const HEADER: usize = 32;
/// Offsets count from here.
const ORIGIN: usize = 8;
const MOST_COLUMNS: usize = 256;
/// A column's flag: how its values are stored, above their type.
const NO_VALUE: u8 = 0x10;
const CONSTANT: u8 = 0x30;
const PER_ROW: u8 = 0x50;
const STRING: u8 = 0xA;
const DATA: u8 = 0xB;

#[derive(Clone)]
pub struct Table {
    header: Vec<u8>,
    columns: Vec<Column>,
    pub rows: usize,
    /// What lies before the rows and after them, which is normally nothing.
    gaps: [Vec<u8>; 2],
    strings: Vec<u8>,
    data: Vec<u8>,
}

#[derive(Clone)]
struct Column {
    flag: u8,
    name_offset: [u8; 4],
    name: String,
    /// One for each row, one in all, or none.
    values: Vec<u64>,
}

impl Column {
    fn width(&self) -> u8 {
        [1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 4, 8][usize::from(self.flag & 15)]
    }

    fn storage(&self) -> u8 {
        self.flag & 0xF0
    }

    fn get(&self, row: usize) -> u64 {
        self.values.get(if self.storage() == PER_ROW { row } else { 0 }).copied().unwrap_or_default()
    }

    fn spread(&mut self, rows: usize) {
        self.values = (0..rows).map(|row| self.get(row)).collect();
        self.flag = PER_ROW | self.flag & 15;
    }

    fn write(&self, row: usize, bytes: &mut Vec<u8>) {
        bytes.extend(&self.get(row).to_be_bytes()[8 - usize::from(self.width())..]);
    }
}

/// Masks a table, or takes its mask off.
pub fn mask(bytes: &mut [u8]) {
    let keys = std::iter::successors(Some(0x5Fu8), |key| Some(key.wrapping_mul(0x15)));
    bytes.iter_mut().zip(keys).for_each(|(byte, key)| *byte ^= key);
}

impl Table {
    /// Also gives its length.
    pub fn parse(bytes: &[u8]) -> Option<(Self, usize)> {
        let number = |size, at| Field::big(size, at).unsigned(bytes).map(|value| value as usize);
        let [end, rows_at, strings_at, data_at] =
            [number(4, 4)?, number(2, 10)?, number(4, 12)?, number(4, 16)?].map(|offset| offset + ORIGIN);
        let (count, width, rows) = (number(2, 24)?, number(2, 26)?, number(4, 28)?);
        if !bytes.starts_with(b"@UTF") || rows > MOST_MEMBERS || count > MOST_COLUMNS {
            return None;
        }
        let strings = bytes.get(strings_at..data_at)?;
        let mut columns = Vec::new();
        let (mut at, mut in_row) = (HEADER, 0);
        for _ in 0..count {
            let flag = *bytes.get(at).filter(|flag| **flag & 15 <= DATA)?;
            let name = text(strings, number(4, at as u64 + 1)?)?;
            let mut column = Column { flag, name_offset: *bytes[at + 1..].first_chunk()?, name, values: Vec::new() };
            let size = column.width();
            let value = |at: usize| Field::big(size, at as u64).get(bytes).map(|value| value as u64);
            at += 5;
            match column.storage() {
                NO_VALUE => {}
                CONSTANT => {
                    column.values.push(value(at)?);
                    at += usize::from(size);
                }
                PER_ROW if in_row + usize::from(size) <= width => {
                    column.values =
                        (0..rows).map(|row| value(rows_at + row * width + in_row)).collect::<Option<_>>()?;
                    in_row += usize::from(size);
                }
                _ => return None,
            }
            columns.push(column);
        }
        let table = Self {
            header: bytes[..HEADER].to_vec(),
            columns,
            rows,
            gaps: [bytes.get(at..rows_at)?.to_vec(), bytes.get(rows_at + rows * in_row..strings_at)?.to_vec()],
            strings: strings.to_vec(),
            data: bytes.get(data_at..end)?.to_vec(),
        };
        (rows == 0 || in_row == width).then_some((table, end))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let per_row = || self.columns.iter().filter(|column| column.storage() == PER_ROW);
        let mut bytes = self.header.clone();
        for column in &self.columns {
            bytes.push(column.flag);
            bytes.extend(column.name_offset);
            if column.storage() == CONSTANT {
                column.write(0, &mut bytes);
            }
        }
        bytes.extend(&self.gaps[0]);
        let rows_at = bytes.len();
        (0..self.rows).for_each(|row| per_row().for_each(|column| column.write(row, &mut bytes)));
        bytes.extend(&self.gaps[1]);
        let strings_at = bytes.len();
        bytes.extend(&self.strings);
        // The data keeps its place within eight bytes, since it may hold tables of its own.
        let old_data_at = Field::big(4, 16).unsigned(&self.header).unwrap_or_default() as usize;
        bytes.resize(bytes.len() + old_data_at.wrapping_sub(bytes.len()) % 8, 0);
        let data_at = bytes.len();
        bytes.extend(&self.data);
        let offsets = [(4, 4, bytes.len()), (2, 10, rows_at), (4, 12, strings_at), (4, 16, data_at)];
        let width = (self.rows > 0).then(|| (2, 26, per_row().map(|column| usize::from(column.width())).sum()));
        let fields = offsets.map(|(size, at, offset)| (size, at, offset - ORIGIN)).into_iter().chain(width);
        for (size, at, value) in fields.chain([(4, 28, self.rows)]) {
            // The limits on columns and rows keep each in range.
            Field::big(size, at).set(&mut bytes, value as i64);
        }
        bytes
    }

    fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// `None` if the table has no such column.
    pub fn get(&self, row: usize, name: &str) -> Option<u64> {
        Some(self.column(name)?.get(row))
    }

    pub fn text(&self, row: usize, name: &str) -> Option<String> {
        let column = self.column(name).filter(|it| it.flag & 15 == STRING && it.storage() != NO_VALUE)?;
        text(&self.strings, column.get(row) as usize).filter(|text| !text.is_empty() && text != "<NULL>")
    }

    pub fn data(&self, name: &str) -> Option<&[u8]> {
        let place = self.column(name).filter(|column| column.flag & 15 == DATA)?.get(0);
        self.data.get((place >> 32) as usize..)?.get(..place as u32 as usize)
    }

    /// Does nothing if the table has no such column.
    pub fn set(&mut self, row: usize, name: &str, value: u64) -> Result<()> {
        let rows = self.rows;
        let Some(column) = self.columns.iter_mut().find(|it| it.name == name && it.get(row) != value) else {
            return Ok(());
        };
        if value.checked_shr(8 * u32::from(column.width())).is_some_and(|rest| rest != 0) {
            return Err(too_large(format_args!("the CPK's column {name}"), value));
        }
        if column.storage() != PER_ROW {
            column.spread(rows);
        }
        column.values.get_mut(row).into_iter().for_each(|old| *old = value);
        Ok(())
    }

    /// New rows have the values of the first until they are set.
    pub fn resize(&mut self, rows: usize) {
        self.rows = rows;
        for column in self.columns.iter_mut().filter(|column| column.storage() == PER_ROW) {
            column.values.resize(rows, column.values.first().copied().unwrap_or_default());
        }
    }

    /// For a table of one row.
    pub fn set_data(&mut self, name: &str, new: &[u8]) -> Result<()> {
        let old = self.data(name).unwrap_or_default();
        if old == new {
            return Ok(());
        }
        let mut start = self.get(0, name).unwrap_or_default() as usize >> 32;
        if new.len() > old.len() {
            start = self.data.len().next_multiple_of(8);
            self.data.resize((start + new.len()).next_multiple_of(8), 0);
        }
        self.data[start..][..new.len()].copy_from_slice(new);
        self.set(0, name, (start as u64) << 32 | new.len() as u64)
    }
}

fn text(strings: &[u8], offset: usize) -> Option<String> {
    let rest = strings.get(offset..)?;
    Some(crate::text::readable(until_nul(&rest[..rest.len().min(512)])))
}
