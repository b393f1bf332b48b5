//! The `bytecode` section: instructions that follow one another, with text and jumps among their operands.

use super::operand::{Operand, Origin, Purpose};
use super::texts::{Link, MOST_TEXTS, Pad, Speaker, Text, Texts};
use super::{Misfit, one};
use crate::bytes::parse_integer;
use crate::media::field::{Field, Number, size_fields};
use crate::text::Encoding;
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap, HashSet};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    #[serde(default)]
    header: Vec<Operand>,
    start: Option<Number>,
    end: Option<Number>,
    #[serde(default = "one_byte")]
    opcode: Field,
    #[serde(default = "one")]
    align: u16,
    ops: BTreeMap<Opcodes, Vec<Operand>>,
    other: Option<Vec<Operand>>,
}

fn one_byte() -> Field {
    Field::little(1, 0)
}

/// One opcode, or `0x10-0x1F`.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct Opcodes(u32, u32, String);

impl TryFrom<String> for Opcodes {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        let [first, last] = [first, last].map(|number| u32::try_from(parse_integer(number)?).ok());
        let (first, last) =
            first.zip(last).ok_or_else(|| format!("`{text}` is no opcode such as 0x1F or 0x10-0x1F"))?;
        Ok(Self(first, last, text))
    }
}

/// A distance whose origin may not be known until its instruction has been read.
struct Pending {
    field: Field,
    purpose: Purpose,
    from: Origin,
    scale: u16,
    key: String,
    instruction: u64,
    next: u64,
    label: u32,
    speaker: Option<Speaker>,
}

struct Reader<'a> {
    bytes: &'a [u8],
    encoding: &'a Encoding,
    at: u64,
    texts: Texts,
    pending: Vec<Pending>,
    /// The instruction being read: where it starts, its opcode, the key that describes it, and its stated end.
    instruction: u64,
    label: u32,
    key: String,
    stated_end: Option<u64>,
    steps_left: usize,
    /// The one that this instruction names, and the one that an earlier one has left standing.
    speakers: (Option<Speaker>, Option<Speaker>),
}

impl Layout {
    pub(super) fn read(&self, bytes: &[u8], encoding: &Encoding) -> Result<Texts, Misfit> {
        let size = bytes.len() as u64;
        let mut reader = Reader {
            bytes,
            encoding,
            at: 0,
            texts: Texts { size, ..Texts::default() },
            pending: Vec::new(),
            instruction: 0,
            label: 0,
            key: "header".into(),
            stated_end: None,
            steps_left: 4 * bytes.len() + 1024,
            speakers: (None, None),
        };
        reader.operands(&self.header)?;
        reader.end_instruction(0);
        let number = |key: &str, number: Option<Number>| {
            let outside = || Misfit::new(&format!("bytecode.{key}"), size, format!("`{key}` lies past the end"));
            number.map(|number| number.get(bytes).filter(|at| *at <= size).ok_or_else(outside)).transpose()
        };
        let start = number("start", self.start)?.unwrap_or(reader.at);
        let mut end = number("end", self.end)?.unwrap_or(size);
        let data_end = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last as u64 + 1);
        let mut starts = HashSet::new();
        let mut resolved = 0;
        reader.at = start;
        loop {
            // Without a stated end, the code stops where the strings that it leads to begin.
            for pending in
                reader.pending[resolved..].iter().filter(|it| it.purpose == Purpose::String && self.end.is_none())
            {
                end = pending.ends(bytes, start).filter(|(_, to)| *to >= reader.at).map_or(end, |(_, to)| end.min(to));
            }
            resolved = reader.pending.len();
            starts.insert(reader.at);
            let is_padding = reader.at >= data_end || end - reader.at.min(end) < 16 && is_blank(bytes, reader.at, end);
            if reader.at >= end || is_padding {
                // Padding may as well be instructions that are zero, and be jumped to.
                starts.extend(reader.at..=end.min(reader.at + 4096));
                break;
            }
            self.read_instruction(&mut reader)?;
        }
        let fields = [self.start, self.end].into_iter().flatten().filter_map(Number::field);
        let fields: Vec<_> = fields.chain(size_fields(&bytes[..start.min(256) as usize], size)).collect();
        reader.finish(start, &starts, &fields)
    }

    fn read_instruction(&self, reader: &mut Reader) -> Result<(), Misfit> {
        let (first_pending, first_text) = (reader.pending.len(), reader.texts.texts.len());
        (reader.instruction, reader.key, reader.stated_end) = (reader.at, "opcode".into(), None);
        let opcode = reader.number(self.opcode)?.1 as u32;
        let mut known = self.ops.iter().filter(|(Opcodes(first, last, _), _)| (*first..=*last).contains(&opcode));
        let narrowest = known.by_ref().min_by_key(|(Opcodes(first, last, _), _)| last - first);
        let described = narrowest.map(|(Opcodes(.., key), operands)| (format!("ops.{key}"), operands));
        let Some((key, operands)) = described.or(self.other.as_ref().map(|operands| ("other".into(), operands))) else {
            let at = reader.instruction as usize;
            let before = crate::bytes::to_hex(&reader.bytes[at.saturating_sub(8)..at], " ");
            let after = crate::bytes::to_hex(&reader.bytes[at..reader.bytes.len().min(at + 24)], " ");
            let why = format!(
                "opcode 0x{opcode:02X} is not described, or the one before it, 0x{:02X}, has other operands: {before} | {after}",
                reader.label
            );
            return Err(Misfit::new("bytecode.ops", reader.instruction, why));
        };
        (reader.key, reader.label) = (key, opcode);
        reader.operands(operands)?;
        let unpadded = reader.at;
        reader.pad(self.align);
        if let Some(end) = reader.stated_end.filter(|end| ![unpadded, reader.at].contains(end)) {
            return Err(
                reader.misfit(format!("its operands end here, and its size says 0x{end:X}; add `rest` for more"))
            );
        }
        reader.end_instruction(first_pending);
        reader.name_speaker(first_pending, first_text);
        Ok(())
    }
}

fn is_blank(bytes: &[u8], start: u64, end: u64) -> bool {
    bytes.get(start as usize..end as usize).is_some_and(|part| part.iter().all(|byte| *byte == 0))
}

impl Pending {
    /// Where it counts from, and where it leads.
    fn ends(&self, bytes: &[u8], code_start: u64) -> Option<(u64, u64)> {
        let from = match self.from {
            Origin::File => 0,
            Origin::Start => code_start,
            Origin::Instruction => self.instruction,
            Origin::Field => self.field.at,
            Origin::AfterField => self.field.end(),
            Origin::Next => self.next,
            Origin::At(number) => number.get(bytes)?,
        };
        let to = from.checked_add_signed(self.field.get(bytes)? * i64::from(self.scale))?;
        (to <= bytes.len() as u64).then_some((from, to))
    }
}

impl Reader<'_> {
    fn misfit(&self, why: String) -> Misfit {
        Misfit::new(
            &format!("bytecode.{}", self.key),
            self.at,
            format!("in the instruction at 0x{:X}, {why}", self.instruction),
        )
    }

    fn skip(&mut self, size: u64) -> Result<(), Misfit> {
        let end = self.at.checked_add(size).filter(|end| *end <= self.texts.size);
        self.at = end.ok_or_else(|| self.misfit("an operand runs past the end of the file".into()))?;
        Ok(())
    }

    fn number(&mut self, kind: Field) -> Result<(Field, u64), Misfit> {
        let field = Field { at: self.at, ..kind };
        self.skip(kind.size.into())?;
        Ok((field, field.unsigned(self.bytes).unwrap_or_default()))
    }

    fn pad(&mut self, align: u16) {
        if align > 1 {
            let end = self.at.next_multiple_of(align.into()).min(self.texts.size);
            self.texts.pads.push(Pad { range: self.at..end, align: align.into() });
            self.at = end;
        }
    }

    fn end_instruction(&mut self, first_pending: usize) {
        self.pending[first_pending..].iter_mut().for_each(|pending| pending.next = self.at);
    }

    fn name_speaker(&mut self, first_pending: usize, first_text: usize) {
        let own = self.speakers.0.take();
        let is_name = |text: &Text| matches!(own, Some(Speaker::Named(start)) if start == text.range.start);
        let texts =
            self.texts.texts[first_text..].iter_mut().filter(|text| !is_name(text)).map(|text| &mut text.speaker);
        let strings = self.pending[first_pending..].iter_mut().filter(|it| it.purpose == Purpose::String);
        let said = texts.chain(strings.map(|it| &mut it.speaker)).map(|speaker| *speaker = own.or(self.speakers.1));
        if said.count() == 0 {
            self.speakers.1 = own.or(self.speakers.1);
        }
    }

    fn operands(&mut self, operands: &[Operand]) -> Result<(), Misfit> {
        for operand in operands {
            self.steps_left =
                self.steps_left.checked_sub(1).ok_or_else(|| self.misfit("a repeat does not end".into()))?;
            match operand {
                Operand::Skip(size) => self.skip(*size)?,
                Operand::Speaker(Some(kind)) => self.speakers.0 = Some(Speaker::Number(self.number(*kind)?.1)),
                Operand::Speaker(None) => {
                    self.speakers.0 = Some(Speaker::Named(self.at));
                    self.text(None, 1, true, 1)?;
                }
                Operand::Rest => {
                    let size = self.stated_end.and_then(|end| end.checked_sub(self.at));
                    self.skip(
                        size.ok_or_else(|| self.misfit("`rest` needs a `size` before it that ends later".into()))?,
                    )?;
                }
                Operand::Text { length, unit, is_terminated, align } => {
                    self.text(*length, *unit, *is_terminated, *align)?
                }
                Operand::Distance { field, purpose, from, scale } => {
                    let (field, _) = self.number(*field)?;
                    let (key, instruction, label) = (self.key.clone(), self.instruction, self.label);
                    let pending = Pending {
                        field,
                        purpose: *purpose,
                        from: *from,
                        scale: *scale,
                        key,
                        instruction,
                        next: self.at,
                        label,
                        speaker: None,
                    };
                    if *purpose == Purpose::Size {
                        self.stated_end = pending.ends(self.bytes, 0).map(|(_, to)| to);
                    }
                    self.pending.push(pending);
                }
                Operand::Repeat { count, each } => {
                    let count = match count {
                        Number::Given(count) => u64::from(*count),
                        Number::Stored(kind) => self.number(*kind)?.1,
                    };
                    (0..count).try_for_each(|_| self.operands(each))?;
                }
            }
        }
        Ok(())
    }

    fn text(&mut self, length: Option<Field>, unit: u8, is_terminated: bool, align: u16) -> Result<(), Misfit> {
        let length = length.map(|kind| self.number(kind)).transpose()?;
        let text = match length {
            Some((_, count)) => Text::counted(self.bytes, self.at, count * u64::from(unit), self.encoding, self.label),
            None => Text::terminated(self.bytes, self.at, self.encoding, self.label),
        };
        let text = text.filter(|_| self.texts.texts.len() < MOST_TEXTS);
        let mut text = text.ok_or_else(|| self.misfit("a text has no end".into()))?;
        self.at = text.whole.end;
        let terminator = self.encoding.terminator().len() as u64;
        if let Some((field, _)) = length {
            let padding = (text.range.end + terminator).min(text.whole.end)..text.whole.end;
            if align > 1 && text.range.end < text.whole.end && text.whole.end.is_multiple_of(align.into()) {
                // The length counts the padding too.
                self.texts.links.push(Link { scale: unit.into(), ..Link::to(text.whole.end, field, text.range.start) });
                self.texts.pads.push(Pad { range: padding, align: align.into() });
                self.texts.texts.push(text);
                return Ok(());
            }
            text.lengths.push((field, unit));
            self.skip(if is_terminated { terminator } else { 0 })?;
        }
        self.texts.texts.push(text);
        self.pad(align);
        Ok(())
    }

    /// `header_fields` hold offsets from the start of the file.
    fn finish(mut self, start: u64, instructions: &HashSet<u64>, header_fields: &[Field]) -> Result<Texts, Misfit> {
        let mut strings: HashMap<u64, usize> = HashMap::new();
        let padded: HashSet<_> =
            self.texts.pads.iter().filter(|pad| !pad.range.is_empty()).map(|pad| pad.range.start).collect();
        let counts_no_padding = self.pending.iter().any(|it| {
            it.purpose == Purpose::Size && it.ends(self.bytes, start).is_some_and(|(_, to)| padded.contains(&to))
        });
        let mut followed: Vec<_> = self
            .pending
            .iter()
            .filter_map(|it| if let Origin::At(number) = it.from { number.field() } else { None })
            .collect();
        for pending in &self.pending {
            let Pending { field, purpose, key, .. } = pending;
            let misfit = |why: String| Misfit::new(&format!("bytecode.{key}"), field.at, why);
            let (from, to) =
                pending.ends(self.bytes, start).ok_or_else(|| misfit("it leads outside the file".into()))?;
            match purpose {
                // A jump of 0 from the start of the file is none.
                Purpose::Jump if !instructions.contains(&to) && to != 0 => {
                    return Err(misfit(format!("the jump leads to 0x{to:X}, where no instruction starts")));
                }
                Purpose::String if to != 0 => {
                    let index = *strings.entry(to).or_insert(self.texts.texts.len());
                    if index == self.texts.texts.len() {
                        let text = Text::terminated(self.bytes, to, self.encoding, pending.label)
                            .filter(|_| !(start..self.at).contains(&to));
                        let text =
                            text.ok_or_else(|| misfit(format!("no string lies apart from the code at 0x{to:X}")))?;
                        self.texts.texts.push(Text { speaker: pending.speaker, ..text });
                    }
                    self.texts.texts[index].referrers.push(field.at);
                }
                _ => {}
            }
            let is_end = *purpose == Purpose::Size && counts_no_padding && key != "header";
            let is_from_end = matches!(pending.from, Origin::AfterField);
            self.texts.links.push(Link { field: *field, from, to, scale: pending.scale.into(), is_end, is_from_end });
        }
        let mut seen: HashSet<_> = self.texts.links.iter().map(|link| link.field.at).collect();
        followed.extend(header_fields);
        for field in followed.into_iter().filter(|field| seen.insert(field.at)) {
            self.texts.links.extend(field.unsigned(self.bytes).map(|to| Link::to(to, field, 0)));
        }
        let align = crate::media::archive::layout::alignment(strings.keys().copied()).min(4);
        let scale = self.pending.iter().filter(|it| it.purpose == Purpose::String).map(|it| it.scale).max();
        self.texts.settle(self.bytes, align.max(scale.unwrap_or(1).into()), false);
        // What follows the code keeps its place within a word.
        if self.at < self.texts.size && !is_blank(self.bytes, self.at, self.texts.size) {
            let padding = self.at..self.at.next_multiple_of(4).min(self.texts.size);
            let is_own = is_blank(self.bytes, padding.start, padding.end)
                && self.texts.links.iter().all(|link| !padding.contains(&link.to));
            if is_own && !padding.is_empty() || align == 4 && padding.is_empty() {
                self.texts.pads.push(Pad { range: padding, align: 4 });
            }
        }
        Ok(self.texts)
    }
}
