//! A font's cells, codes and widths, read from the game's files and written back.

use super::codes::{Span, character, own_bytes};
use super::ink::Ink;
use super::{Files, Font, Glyph, PIXEL, Spec};
use crate::error::Result;
use crate::media::Blob;
use crate::media::disc::File;
use crate::media::field::{Field, Number};
use crate::picture::{Format, Layout, Picture, Raw};
use std::collections::BTreeMap;

const MOST_GLYPHS: usize = 70_000;

#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub code: u32,
    /// Empty if text cannot have it.
    pub bytes: Vec<u8>,
    pub cell: usize,
    /// All of its record in a list, of which the description may name only a part.
    pub record: Vec<u8>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub picture: Picture,
    /// `None` past the end of the table of widths.
    pub width: Option<u32>,
    record: Vec<u8>,
}

/// A picture of cells.
struct Page {
    path: String,
    layout: Layout,
    corners: Vec<(u32, u32)>,
}

pub(super) struct Stored<'a> {
    pub spec: &'a Spec,
    pub size: (u32, u32),
    pub entries: Vec<Entry>,
    pub cells: Vec<Cell>,
    /// How many entries it can have.
    pub room: usize,
    pub ink: Ink,
    was_sorted: bool,
    pages: Vec<Page>,
    /// By the path that the description has.
    files: BTreeMap<String, (File, Vec<u8>)>,
}

impl<'a> Stored<'a> {
    pub fn read(spec: &'a Spec, files: Files) -> Result<Self> {
        let settings = &spec.settings;
        let size = settings.cell.ok_or_else(|| spec.wrong("cell", "a font that is no PGF needs `cell`"))?;
        let tables = [
            settings.list.as_ref().map(|it| &it.file),
            settings.range_table.as_ref().map(|it| &it.file),
            settings.widths.as_ref().map(|it| &it.file),
        ];
        let load = |path: &String| {
            let file = files(path).map_err(|error| spec.wrong("files", error.cause))?;
            Ok((path.clone(), (file.clone(), file.bytes()?)))
        };
        let files = spec.paths.iter().chain(tables.into_iter().flatten().flatten()).map(load).collect::<Result<_>>()?;
        let (entries, cells, pages) = Default::default();
        let mut font = Self { spec, size, entries, cells, room: 0, ink: Ink::of(&[]), was_sorted: false, pages, files };
        font.read_entries()?;
        font.was_sorted = font.entries.is_sorted_by_key(|entry| entry.code);
        font.read_cells()?;
        font.read_widths()?;
        font.ink = Ink::of(&Vec::from_iter(font.entries.iter().map(|entry| &font.cells[entry.cell].picture)));
        Ok(font)
    }

    fn path<'p>(&self, named: &'p Option<String>) -> &'p String
    where
        'a: 'p,
    {
        named.as_ref().unwrap_or(&self.spec.paths[0])
    }

    fn number(&self, key: &str, path: &str, number: Number) -> Result<u64> {
        number.get(&self.files[path].1).ok_or_else(|| self.spec.wrong(key, format!("it lies past the end of {path}")))
    }

    fn records(&self, key: &str, path: &str, at: Number, stride: u64, count: u64) -> Result<Vec<Vec<u8>>> {
        let at = self.number(key, path, at)?;
        let table = self.files[path].1.get(at as usize..(at + stride * count) as usize);
        let why = || format!("{count} records of {stride} bytes at 0x{at:X} do not lie in {path}");
        let table = table.filter(|_| count <= MOST_GLYPHS as u64).ok_or_else(|| self.spec.wrong(key, why()))?;
        Ok(table.chunks(stride as usize).map(Vec::from).collect())
    }

    fn read_entries(&mut self) -> Result<()> {
        let (spec, settings) = (self.spec, &self.spec.settings);
        let value = |field: Field, record: &[u8]| field.unsigned(record).unwrap_or_default() as u32;
        let entry = |code: u32, cell: usize| Entry {
            code,
            bytes: spec.bytes_of(code).unwrap_or_default(),
            cell,
            record: vec![],
        };
        let kinds = [
            settings.list.is_some(),
            settings.range_table.is_some(),
            !settings.ranges.is_empty(),
            !settings.characters.is_empty(),
        ];
        if kinds.into_iter().filter(|is_given| *is_given).count() != 1 {
            return Err(spec.wrong("", "a font has one of `ranges`, `range_table`, `list` and `characters`"));
        }
        let mut ranges: Vec<_> = settings.ranges.iter().map(|Span(range)| (range.clone(), None)).collect();
        if let Some(table) = &settings.range_table {
            let path = self.path(&table.file);
            for record in self.records(
                "range_table",
                path,
                table.at,
                table.stride,
                self.number("range_table", path, table.count)?,
            )? {
                let range = value(table.first, &record)..=value(table.last, &record).min(0x10_FFFF);
                ranges.push((range, table.glyph.map(|field| value(field, &record) as usize)));
            }
        }
        for (range, first) in ranges {
            let cells = first.unwrap_or(self.entries.last().map_or(0, |last| last.cell + 1))..;
            self.entries.extend(spec.codes_in(range).zip(cells).map(|(code, cell)| entry(code, cell)));
            if self.entries.len() > MOST_GLYPHS {
                return Err(spec.wrong("ranges", format!("it has more than {MOST_GLYPHS} glyphs")));
            }
        }
        for (character, cell) in settings.characters.chars().filter(|it| *it != '\n').zip(0..MOST_GLYPHS) {
            let bytes = own_bytes(&spec.encoding, character).unwrap_or_default();
            self.entries.push(Entry { code: spec.code_of(&bytes).unwrap_or_default(), bytes, cell, record: vec![] });
        }
        self.room = self.entries.len();
        let Some(list) = &settings.list else { return Ok(()) };
        let (path, stride) = (self.path(&list.file), list.stride());
        let count = self.number("list.count", path, list.count)? as usize;
        // A count that is no field of the file cannot grow.
        self.room = list.room.filter(|_| list.count.field().is_some()).map_or(count, |room| count.max(room as usize));
        let mut records = self.records("list", path, list.at, stride, self.room as u64)?;
        if let Some(taken) = records
            .drain(count..)
            .position(|record| ![0, u32::MAX >> (32 - 8 * list.code.size)].contains(&value(list.code, &record)))
        {
            return Err(spec.wrong("list.room", format!("record {} is past the count and not blank", count + taken)));
        }
        for (index, record) in records.into_iter().enumerate() {
            let cell = list.glyph.map_or(index, |field| value(field, &record) as usize);
            self.entries.push(Entry { record: record.clone(), ..entry(value(list.code, &record), cell) });
        }
        Ok(())
    }

    /// How raw pixels lie in this file, so that they have `count` cells if it is long enough.
    fn raw(&self, path: &str, format: Format, at: u64, count: u32) -> Result<Raw> {
        let (settings, pixels) = (&self.spec.settings, &self.spec.settings.pixels);
        let palette = pixels.palette.map(|at| self.number("pixels.palette", path, at)).transpose()?;
        let palette = palette.map(|at| (at, pixels.palette_format.unwrap_or(Format::Rgba8888)));
        let width = pixels.width.unwrap_or(self.size.0);
        let row_bits = pixels.row_bits.unwrap_or((width * format.bits()).next_multiple_of(8));
        let step = settings.step.unwrap_or(self.size);
        let columns = settings.columns.unwrap_or(width.saturating_sub(settings.origin.0) / step.0).max(1);
        let stored_rows = (self.files[path].1.len() as u64).saturating_sub(at) * 8 / u64::from(row_bits);
        let needed_rows = (settings.origin.1 + count.div_ceil(columns) * step.1).next_multiple_of(8);
        let (height, tiles) = match pixels.width {
            Some(_) => (pixels.height.unwrap_or(stored_rows.min(needed_rows.into()) as u32), None),
            None => (self.size.1, Some((count, pixels.stride))),
        };
        Ok(Raw { format, width, height, row_bits, high_bit_first: pixels.high_bit_first, tiles, palette })
    }

    /// With zeros after it, for cells that a longer list may use.
    fn padded(&self, path: &str, bytes: &[u8], layout: &Layout) -> Result<File> {
        let mut file = self.files[path].0.clone();
        let can_grow =
            |raw: &&Raw| raw.tiles.is_some() && self.spec.settings.list.as_ref().is_some_and(|it| it.room.is_some());
        let end =
            layout.raw.as_ref().filter(can_grow).map(|raw| raw.extent(layout)).transpose()?.map_or(0, |it| it.end);
        file.content = Blob::join([bytes.to_vec().into(), Blob::zeros(end.saturating_sub(bytes.len() as u64))]);
        Ok(file)
    }

    fn read_cells(&mut self) -> Result<()> {
        let (spec, settings, (width, height)) = (self.spec, &self.spec.settings, self.size);
        let used = self.entries.iter().map(|entry| entry.cell + 1).max().unwrap_or_default();
        let wanted = (used + self.room - self.entries.len()).clamp(1, MOST_GLYPHS);
        for path in &spec.paths {
            let at = self.number("pixels.at", path, settings.pixels.at)?;
            let raw = settings.pixels.format.map(|format| self.raw(path, format, at, wanted as u32)).transpose()?;
            let (swizzled, flipped) = (settings.pixels.swizzled, settings.pixels.flipped);
            let mut layout = Layout { at, raw, swizzled, flipped, ..Layout::default() };
            let file =
                self.padded(path, &self.files[path].1, &layout).map_err(|error| spec.wrong("pixels", error.cause))?;
            while self.cells.len() < wanted {
                let canvas = file.picture(&layout).map_err(|error| spec.wrong("pixels", error.cause))?.canvas;
                let picture = canvas.picture();
                let is_atlas = layout.raw.as_ref().is_none_or(|raw| raw.tiles.is_none());
                let (left, top) = if is_atlas { settings.origin } else { (0, 0) };
                let step = settings.step.filter(|_| is_atlas).unwrap_or(self.size);
                let columns = settings.columns.filter(|_| is_atlas).unwrap_or(u32::MAX) as usize;
                let across = (left..(picture.width + 1).saturating_sub(width)).step_by(step.0 as usize).take(columns);
                let down = (top..(picture.height + 1).saturating_sub(height)).step_by(step.1 as usize);
                let corners = down.flat_map(|y| across.clone().map(move |x| (x, y)));
                let corners: Vec<_> = corners.take(wanted - self.cells.len()).collect();
                let cell =
                    |corner: &_| Cell { picture: picture.part(*corner, width, height), width: None, record: vec![] };
                self.cells.extend(corners.iter().map(cell));
                self.pages.push(Page { path: path.clone(), layout: canvas.settled(&layout), corners });
                layout.index += 1;
                if layout.index as usize == canvas.count {
                    break;
                }
            }
        }
        if used > self.cells.len() {
            return Err(
                spec.wrong("pixels", format!("its codes need {used} cells, and its pixels have {}", self.cells.len()))
            );
        }
        self.room = self.room.min(self.entries.len() + self.cells.len() - used);
        Ok(())
    }

    fn read_widths(&mut self) -> Result<()> {
        let Some(widths) = &self.spec.settings.widths else { return Ok(()) };
        let count = widths.count.unwrap_or(u64::MAX).min(self.cells.len() as u64);
        let records = self.records("widths", self.path(&widths.file), widths.at, widths.stride(), count)?;
        for (cell, record) in self.cells.iter_mut().zip(records) {
            (cell.width, cell.record) = (widths.width.unsigned(&record).map(|width| width.min(4096) as u32), record);
        }
        Ok(())
    }

    /// In pixels and without the spacing.
    pub fn advance(&self, entry: &Entry) -> u32 {
        let settings = &self.spec.settings;
        let fixed = settings.half_advance.filter(|_| entry.bytes.len() == 1).or(settings.advance);
        self.cells[entry.cell].width.or(fixed).unwrap_or(self.size.0)
    }

    /// A blank cell is a glyph only for a space, or for a code that may be one.
    pub fn is_drawn(&self, entry: &Entry) -> bool {
        let may_be_blank = || character(&self.spec.encoding, &entry.bytes).is_none_or(char::is_whitespace);
        !entry.bytes.is_empty() && (!self.ink.is_blank(&self.cells[entry.cell].picture) || may_be_blank())
    }

    pub fn font(&self) -> Font {
        let glyph = |entry: &Entry| Glyph {
            advance: self.advance(entry).saturating_add_signed(self.spec.settings.spacing) * PIXEL,
            picture: self.ink.shown(&self.cells[entry.cell].picture),
            corner: (0, 0),
        };
        // A control code below the first letter has a blank cell, and takes no room.
        let is_control = |entry: &Entry| {
            entry.code < 0x20
                && character(&self.spec.encoding, &entry.bytes).is_none()
                && self.ink.is_blank(&self.cells[entry.cell].picture)
        };
        let drawn = self.entries.iter().rev().filter(|entry| self.is_drawn(entry) && !is_control(entry));
        Font {
            glyphs: drawn.map(|entry| (entry.bytes.clone(), glyph(entry))).collect(),
            height: self.size.1,
            ..Font::default()
        }
    }

    /// Puts a list that the game searches in order again. Cells go with their codes, unless the list says which is whose.
    pub fn sort(&mut self) {
        let Some(list) = self.spec.settings.list.as_ref().filter(|_| self.was_sorted) else { return };
        self.entries.sort_by_key(|entry| entry.code);
        if list.glyph.is_none() {
            let moved: Vec<_> = self.entries.iter().map(|entry| self.cells[entry.cell].clone()).collect();
            self.cells.splice(..moved.len(), moved);
            self.entries.iter_mut().enumerate().for_each(|(index, entry)| entry.cell = index);
        }
    }

    /// The files with their tables as they are now. Whole records come first, since two tables may share theirs.
    fn with_tables(&self) -> Result<BTreeMap<&String, Vec<u8>>> {
        let mut records = Vec::new();
        let mut fields = Vec::new();
        if let Some(list) = &self.spec.settings.list {
            let path = self.path(&list.file);
            let starts = (self.number("list", path, list.at)?..).step_by(list.stride() as usize);
            fields.extend(list.count.field().map(|field| (path, "list.count", field, self.entries.len())));
            for (entry, at) in self.entries.iter().zip(starts) {
                records.push((path, at, &entry.record));
                fields.push((path, "list.code", list.code.from(at), entry.code as usize));
                fields.extend(list.glyph.map(|field| (path, "list.glyph", field.from(at), entry.cell)));
            }
        }
        if let Some(widths) = &self.spec.settings.widths {
            let path = self.path(&widths.file);
            let starts = (self.number("widths", path, widths.at)?..).step_by(widths.stride() as usize);
            for (cell, at) in self.cells.iter().zip(starts) {
                records.push((path, at, &cell.record));
                fields.extend(cell.width.map(|width| (path, "widths", widths.width.from(at), width as usize)));
            }
        }
        let full = |path: &String| &self.files[path].0.path;
        let mut files: BTreeMap<_, _> = self.files.values().map(|(file, bytes)| (&file.path, bytes.clone())).collect();
        for (path, at, record) in records {
            files.entry(full(path)).and_modify(|bytes| bytes[at as usize..][..record.len()].copy_from_slice(record));
        }
        for (path, key, field, value) in fields {
            let written = files.get_mut(full(path)).and_then(|bytes| field.set(bytes, value as i64));
            written.ok_or_else(|| self.spec.wrong(key, format!("0x{value:X} does not fit a {}", field.kind())))?;
        }
        Ok(files)
    }

    /// The new contents of its files, by their full paths. They have been read back.
    pub fn write(&self) -> Result<BTreeMap<String, Blob>> {
        let mut files = self.with_tables()?;
        let used = self.entries.iter().map(|entry| entry.cell + 1).max().unwrap_or(1);
        let mut cells = self.cells.iter();
        for Page { path, layout, corners } in &self.pages {
            let mut layout = layout.clone();
            if let Some((count, _)) = layout.raw.as_mut().and_then(|raw| raw.tiles.as_mut()) {
                *count = (used as u32).max(*count.min(&mut 16));
            }
            let file = self.padded(path, &files[&self.files[path].0.path], &layout)?;
            let mut opened = file.picture(&layout)?;
            let mut picture = opened.canvas.picture();
            for ((x, y), cell) in corners.iter().zip(&mut cells) {
                picture.draw(&cell.picture, (*x as i32, *y as i32), |new, _| new);
            }
            if opened.canvas.paint(&picture, false)?.changed > 0 {
                files.insert(&self.files[path].0.path, file.with_picture(&opened)?.bytes()?);
            }
        }
        let files: BTreeMap<_, Blob> = files.into_iter().map(|(path, bytes)| (path.clone(), bytes.into())).collect();
        let changed = |path: &str| {
            let mut file = self.files[path].0.clone();
            file.content = files[&file.path].clone();
            Ok(file)
        };
        let listed = |font: &Stored| Vec::from_iter(font.entries.iter().map(|it| (it.code, it.cell, font.advance(it))));
        match Stored::read(self.spec, &changed).is_ok_and(|again| listed(&again) == listed(self)) {
            true => Ok(files),
            false => Err(self.spec.wrong("", "the font does not read back once it is changed, so its parts overlap")),
        }
    }
}

impl Cell {
    pub fn set(&mut self, picture: Picture, width: u32) {
        (self.picture, self.width) = (picture, self.width.map(|_| width));
    }
}
