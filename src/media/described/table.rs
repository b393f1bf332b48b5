//! The `table` section: records that hold or lead to text, or strings that follow one another.

use super::texts::{Link, MOST_TEXTS, Pad, Room, Speaker, Text, Texts};
use super::{Misfit, one, one_or_more};
use crate::media::archive::layout::alignment;
use crate::media::field::{Field, Number, size_fields};
use crate::text::{Encoding, strings};
use serde::Deserialize;
use std::collections::HashMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    #[serde(default)]
    start: Number,
    count: Option<Number>,
    stride: Option<u16>,
    #[serde(default, deserialize_with = "one_or_more")]
    offset: Vec<Field>,
    /// Beside each offset, in the same order.
    #[serde(default, deserialize_with = "one_or_more")]
    length: Vec<Field>,
    #[serde(default, deserialize_with = "one_or_more")]
    inline: Vec<Inline>,
    #[serde(default)]
    base: Base,
    #[serde(default = "one")]
    scale: u16,
    length_prefix: Option<Field>,
    room: Option<Field>,
    #[serde(default)]
    scattered: bool,
    #[serde(default = "one")]
    length_unit: u8,
    terminated: Option<bool>,
    align: Option<u16>,
    speaker: Option<Field>,
    #[serde(default, deserialize_with = "super::optional_list")]
    follow: Option<Vec<Field>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Inline {
    at: u16,
    size: u16,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Base {
    Table,
    TableEnd,
    Record,
    Field,
    #[serde(untagged)]
    At(Number),
}

impl Default for Base {
    fn default() -> Self {
        Self::At(Number::default())
    }
}

struct Reader<'a> {
    layout: &'a Layout,
    bytes: &'a [u8],
    encoding: &'a Encoding,
    texts: Texts,
    by_start: HashMap<u64, usize>,
}

fn misfit(key: &str, byte: u64, why: impl Into<String>) -> Misfit {
    Misfit::new(&format!("table.{key}"), byte, why)
}

impl Layout {
    pub(super) fn read(&self, bytes: &[u8], encoding: &Encoding) -> Result<Texts, Misfit> {
        let texts = Texts { size: bytes.len() as u64, ..Texts::default() };
        let mut reader = Reader { layout: self, bytes, encoding, texts, by_start: HashMap::new() };
        let start = reader.number("start", self.start)?;
        let count = self.count.map(|count| reader.number("count", count)).transpose()?;
        if count.is_some_and(|count| count > bytes.len().min(MOST_TEXTS) as u64) {
            let at = self.count.and_then(Number::field).map_or(0, |field| field.at);
            return Err(misfit(
                "count",
                at,
                format!("{} records cannot be in {} bytes", count.unwrap_or(0), bytes.len()),
            ));
        }
        if self.scattered {
            return reader.scattered(start);
        }
        if self.offset.is_empty() && self.inline.is_empty() {
            reader.strings_in_a_row(start, count)?;
        } else {
            reader.records(start, count)?;
        }
        let mut texts = reader.texts;
        let header = &bytes[..bytes.len().min(start.min(256) as usize)];
        let known = [self.start.field(), self.count.and_then(Number::field)];
        let named = self.follow.iter().flatten().copied().chain(self.start.field());
        // A file that is padded may state its size without the padding.
        let is_padded = |end: &u64| *end <= texts.size && bytes[*end as usize..].iter().all(|byte| *byte == 0);
        let ends = texts.end().into_iter().flat_map(|end| [1, 2, 4, 16].map(|align| end.next_multiple_of(align)));
        let ends: Vec<_> = ends.filter(is_padded).chain([texts.size]).collect();
        let sizes = ends.into_iter().flat_map(|end| size_fields(header, end)).filter(|it| !known.contains(&Some(*it)));
        let mut fields: Vec<_> = named.chain(sizes).collect();
        fields.extend(if let Base::At(base) = self.base { base.field() } else { None });
        fields.sort_by_key(|field| field.at);
        fields.dedup_by_key(|field| field.at);
        for field in fields {
            let to = field.unsigned(bytes).filter(|to| *to <= texts.size);
            texts.links.push(Link::to(
                to.ok_or_else(|| misfit("follow", field.at, "it leads outside the file"))?,
                field,
                0,
            ));
        }
        Ok(texts)
    }
}

impl Reader<'_> {
    fn number(&self, key: &str, number: Number) -> Result<u64, Misfit> {
        number.get(self.bytes).ok_or_else(|| misfit(key, self.texts.size, format!("`{key}` lies past the end")))
    }

    /// The text whose entry starts here, with a length from its record if it has one.
    fn text_at(&self, entry: u64, length: Option<Field>, record: u32) -> Option<Text> {
        let prefix = self.layout.length_prefix.map(|prefix| prefix.from(entry));
        let Some(length) = prefix.or(length) else { return Text::terminated(self.bytes, entry, self.encoding, record) };
        let unit = self.layout.length_unit;
        let start = prefix.map_or(entry, Field::end);
        let mut text =
            Text::counted(self.bytes, start, length.unsigned(self.bytes)? * u64::from(unit), self.encoding, record)?;
        text.whole.start = entry;
        text.lengths.push((length, unit));
        Some(text)
    }

    /// A length often leaves out a terminator that is there all the same.
    fn take_uncounted_terminators(&mut self) {
        let terminator = self.encoding.terminator();
        let is_followed = |text: &Text| {
            self.bytes[text.whole.end as usize..].starts_with(&terminator) && text.range.end == text.whole.end
        };
        let counted = || self.texts.texts.iter().filter(|text| !text.lengths.is_empty());
        let seems_so = || counted().all(|text| is_followed(text) && !self.by_start.contains_key(&text.whole.end));
        if self.layout.terminated.unwrap_or_else(seems_so) && counted().all(is_followed) {
            let counted = self.texts.texts.iter_mut().filter(|text| !text.lengths.is_empty());
            counted.for_each(|text| text.whole.end += terminator.len() as u64);
        }
    }

    fn scattered(mut self, start: u64) -> Result<Texts, Misfit> {
        if self.layout.length_prefix.is_none_or(|prefix| prefix.size != 1) {
            return Err(misfit("scattered", start, "it needs `length_prefix: u8`"));
        }
        let found = strings::counted_among_code(self.bytes.get(start as usize..).unwrap_or_default(), self.encoding);
        let texts = found.into_iter().zip(0..).filter_map(|(at, index)| self.text_at(start + at as u64, None, index));
        self.texts.texts = texts.collect();
        self.texts.pin_all();
        Ok(self.texts)
    }

    /// Whether a terminator follows what a prefix counts is decided by which way reads the file better.
    fn strings_in_a_row(&mut self, start: u64, count: Option<u64>) -> Result<(), Misfit> {
        let stated = self.layout.terminated.or(self.layout.length_prefix.is_none().then_some(false));
        let plain = self.row(start, count, stated.unwrap_or(false));
        let terminated = stated.is_none().then(|| self.row(start, count, true).ok()).flatten();
        let worth = |texts: &Texts| {
            let is_clean = |text: &&Text| {
                let own = &self.bytes[text.range.start as usize..text.range.end as usize];
                !own.is_empty() && self.encoding.split_string(own).1.is_none()
            };
            texts.texts.iter().filter(is_clean).count()
        };
        self.texts = match terminated {
            Some(terminated) if plain.as_ref().ok().is_none_or(|plain| worth(&terminated) >= worth(plain)) => {
                terminated
            }
            _ => plain?,
        };
        Ok(())
    }

    fn row(&self, mut at: u64, count: Option<u64>, adds_terminator: bool) -> Result<Texts, Misfit> {
        let align = self.layout.align.map_or(1, u64::from);
        let data_end = self.bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last as u64 + 1);
        let adds_terminator = adds_terminator && self.layout.length_prefix.is_some();
        let terminator = if adds_terminator { self.encoding.terminator() } else { Vec::new() };
        let mut texts = Texts { size: self.texts.size, ..Texts::default() };
        while count.map_or(at < data_end, |count| (texts.texts.len() as u64) < count) {
            let index = texts.texts.len();
            let is_whole =
                |text: &Text| text.whole.end > at && self.bytes[text.whole.end as usize..].starts_with(&terminator);
            let text = self.text_at(at, None, index as u32).filter(|text| is_whole(text) && index < MOST_TEXTS);
            let mut text = text.ok_or_else(|| misfit("start", at, format!("string {index} has no proper end")))?;
            text.whole.end += terminator.len() as u64;
            at = text.whole.end.next_multiple_of(align).min(texts.size);
            texts.pads.push(Pad { range: text.whole.end..at, align });
            texts.texts.push(text);
        }
        Ok(texts)
    }

    fn records(&mut self, start: u64, count: Option<u64>) -> Result<(), Misfit> {
        let layout = self.layout;
        let ends = layout.offset.iter().chain(&layout.length).map(|field| field.end());
        let needed =
            ends.chain(layout.inline.iter().map(|it| u64::from(it.at) + u64::from(it.size))).max().unwrap_or(1);
        let stride = layout.stride.map_or(needed, u64::from);
        if needed > stride {
            return Err(misfit(
                "stride",
                start,
                "a record's fields count from its start, and must end within `stride`",
            ));
        }
        let fixed_base = match layout.base {
            Base::At(number) => self.number("base", number)?,
            Base::Table | Base::Record | Base::Field => start,
            Base::TableEnd => {
                start + stride * count.ok_or_else(|| misfit("base", start, "`table_end` needs `count`"))?
            }
        };
        let mut first_text = self.texts.size;
        for index in 0..count.unwrap_or(MOST_TEXTS as u64) {
            let record = start + index * stride;
            if count.is_none() && record + stride > first_text {
                break;
            }
            if record + stride > self.texts.size {
                return Err(misfit("count", record, format!("record {index} lies past the end")));
            }
            let speaker = layout.speaker.and_then(|field| field.from(record).unsigned(self.bytes)).map(Speaker::Number);
            let label = |texts: &mut [Text], column: usize| {
                let column = if layout.offset.len() + layout.inline.len() > 1 { column + 1 } else { 0 };
                texts.iter_mut().for_each(|text| (text.column, text.speaker) = (column, speaker));
            };
            for (Inline { at, size }, column) in layout.inline.iter().zip(layout.offset.len()..) {
                let earlier = self.texts.texts.len();
                self.inline(record + u64::from(*at), (*size).into(), index as u32);
                label(&mut self.texts.texts[earlier..], column);
            }
            for (column, field) in layout.offset.iter().map(|field| field.from(record)).enumerate() {
                let from = match layout.base {
                    Base::Record => record,
                    Base::Field => field.at,
                    _ => fixed_base,
                };
                let stored = field.get(self.bytes).unwrap_or_default();
                let is_none = stored == 0 && from <= record
                    || field.encode(stored).is_some_and(|it| it.iter().all(|byte| *byte == 0xFF));
                if is_none {
                    continue;
                }
                let to = from.saturating_add_signed(stored * i64::from(layout.scale));
                let length = layout.length.get(column).map(|length| length.from(record));
                // A last offset may only mark the end of the text before it.
                if to != self.texts.size {
                    let earlier = self.texts.texts.len();
                    self.add(field, to, length, index as u32, start..record + stride)?;
                    label(&mut self.texts.texts[earlier..], column);
                }
                self.texts.links.push(Link { scale: layout.scale.into(), ..Link::to(to, field, from) });
                first_text = if to > record { first_text.min(to) } else { first_text };
            }
        }
        self.take_uncounted_terminators();
        self.follow_end_mark(count.map(|count| start + count * stride), fixed_base, first_text);
        let seen = alignment(self.by_start.keys().map(|start| start - fixed_base.min(*start))).min(16);
        let align = layout.align.map_or(seen, u64::from).max(layout.scale.into());
        self.texts.settle(self.bytes, align, layout.follow.is_some());
        layout.room.map_or(Ok(()), |room| self.fix_rooms(room.from(start), stride))
    }

    /// `first` is the first record's field.
    fn fix_rooms(&mut self, first: Field, stride: u64) -> Result<(), Misfit> {
        for text in self.texts.texts.iter_mut().filter(|text| !text.referrers.is_empty()) {
            let field = first.from(u64::from(text.label) * stride);
            let end = field.unsigned(self.bytes).map(|room| text.whole.start + room);
            let end = end.filter(|end| (text.whole.end..=self.texts.size).contains(end));
            let end = end.ok_or_else(|| misfit("room", field.at, "it is less than its text, or passes the end"))?;
            text.room = Room::Fixed(text.range.end - text.range.start + end - text.whole.end);
        }
        Ok(())
    }

    /// A table of offsets alone often has one more than its count, for the end of the last string.
    fn follow_end_mark(&mut self, table_end: Option<u64>, base: u64, first_text: u64) {
        let ([field], Some(record), Some(end)) = (&self.layout.offset[..], table_end, self.texts.end()) else { return };
        let (field, scale) = (field.from(record), u64::from(self.layout.scale));
        let from = match self.layout.base {
            Base::Record => record,
            Base::Field => field.at,
            _ => base,
        };
        let to = field.unsigned(self.bytes).filter(|_| field.end() <= first_text).map(|stored| from + stored * scale);
        if let Some(to) = to.filter(|to| (end..=self.texts.size).contains(to) && first_text > record) {
            self.texts.links.push(Link { scale, ..Link::to(to, field, from) });
        }
    }

    /// The field keeps room for a terminator, unless its text fills it.
    fn inline(&mut self, start: u64, size: u64, record: u32) {
        let (text, terminator) = self.encoding.split_string(&self.bytes[start as usize..][..size as usize]);
        let end = start + text.len() as u64;
        let terminator = terminator.map_or(0, |it| it.len() as u64);
        self.texts.texts.push(Text {
            room: Room::Fixed(size - terminator),
            ..Text::new(start..end, start..end + terminator, record)
        });
    }

    fn add(
        &mut self,
        field: Field,
        to: u64,
        length: Option<Field>,
        record: u32,
        table: std::ops::Range<u64>,
    ) -> Result<(), Misfit> {
        let size_of = |length: &Field| length.unsigned(self.bytes);
        // An empty string takes no room, so the next one may begin at the same place.
        if length.as_ref().and_then(size_of) == Some(0) {
            return Ok(());
        }
        if let Some(known) = self.by_start.get(&to).map(|index| &mut self.texts.texts[*index]) {
            if length.zip(known.lengths.first()).is_some_and(|(ours, (theirs, _))| size_of(&ours) != size_of(theirs)) {
                return Err(misfit("length", field.at, format!("two strings of different lengths begin at 0x{to:X}")));
            }
            known.referrers.push(field.at);
            known.lengths.extend(length.map(|length| (length, self.layout.length_unit)));
            return Ok(());
        }
        let text = self.text_at(to, length, record).filter(|_| !table.contains(&to));
        let why = || format!("record {record} leads to 0x{to:X}, where no whole string lies");
        let mut text = text.ok_or_else(|| misfit("offset", field.at, why()))?;
        text.referrers.push(field.at);
        self.by_start.insert(to, self.texts.texts.len());
        self.texts.texts.push(text);
        Ok(())
    }
}
