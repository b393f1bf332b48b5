//! The `table` section: records that hold or lead to text, or strings that follow one another.

use super::texts::{Link, MOST_TEXTS, Pad, Room, Text, Texts};
use super::{Misfit, one, one_or_more};
use crate::media::archive::layout::alignment;
use crate::media::field::{Field, Number, size_fields};
use crate::text::Encoding;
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
    #[serde(default = "one")]
    length_unit: u8,
    align: Option<u16>,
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
        if self.offset.is_empty() && self.inline.is_empty() {
            reader.strings_in_a_row(start, count)?;
        } else {
            reader.records(start, count)?;
        }
        let mut texts = reader.texts;
        let header = &bytes[..bytes.len().min(start.min(256) as usize)];
        let known = [self.start.field(), self.count.and_then(Number::field)];
        let named = self.follow.iter().flatten().copied().chain(self.start.field());
        let sizes = size_fields(header, texts.size).filter(|it| !known.contains(&Some(*it)));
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
        if counted().all(|text| is_followed(text) && !self.by_start.contains_key(&text.whole.end)) {
            let counted = self.texts.texts.iter_mut().filter(|text| !text.lengths.is_empty());
            counted.for_each(|text| text.whole.end += terminator.len() as u64);
        }
    }

    fn strings_in_a_row(&mut self, mut at: u64, count: Option<u64>) -> Result<(), Misfit> {
        let align = self.layout.align.map_or(1, u64::from);
        let data_end = self.bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last as u64 + 1);
        let terminator = self.encoding.terminator();
        let mut is_terminated = None;
        while count.map_or(at < data_end, |count| (self.texts.texts.len() as u64) < count) {
            let index = self.texts.texts.len();
            let text = self.text_at(at, None, index as u32).filter(|text| text.whole.end > at && index < MOST_TEXTS);
            let mut text = text.ok_or_else(|| misfit("start", at, format!("string {index} runs past the end")))?;
            let could_be = || {
                text.range.end == text.whole.end
                    && align == 1
                    && self.bytes[text.whole.end as usize..].starts_with(&terminator)
            };
            if *is_terminated.get_or_insert_with(could_be) {
                text.whole.end = (text.whole.end + terminator.len() as u64).min(self.texts.size);
            }
            at = text.whole.end.next_multiple_of(align).min(self.texts.size);
            self.texts.pads.push(Pad { range: text.whole.end..at, align });
            self.texts.texts.push(text);
        }
        Ok(())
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
            for Inline { at, size } in &layout.inline {
                self.inline(record + u64::from(*at), (*size).into(), index as u32);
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
                    self.add(field, to, length, index as u32, start..record + stride)?;
                }
                self.texts.links.push(Link { scale: layout.scale.into(), ..Link::to(to, field, from) });
                first_text = if to > record { first_text.min(to) } else { first_text };
            }
        }
        self.take_uncounted_terminators();
        let seen = alignment(self.by_start.keys().map(|start| start - fixed_base.min(*start))).min(16);
        let align = layout.align.map_or(seen, u64::from).max(layout.scale.into());
        self.texts.settle(self.bytes, align, layout.follow.is_some());
        Ok(())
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
        if let Some(known) = self.by_start.get(&to).map(|index| &mut self.texts.texts[*index]) {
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
