//! The `archive` section: a record for each member, in a table or just before the member.

use super::{Misfit, Source, compression, one, one_or_more};
use crate::bytes::until_nul;
use crate::error::Result;
use crate::media::Blob;
use crate::media::archive::layout::{alignment, lay_out};
use crate::media::archive::{Archive, Changes, Index, MOST_MEMBERS, Member, Rebuilt, too_large};
use crate::media::disc::{Disc, File};
use crate::media::field::{Field, Number, size_fields};
use crate::media::pack::{Codec, External};
use serde::Deserialize;
use std::ops::Range;
use std::sync::Arc;

/// How much of a file's start the fields of its header may lie in.
const HEADER: u64 = 1 << 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    index: Option<String>,
    #[serde(default)]
    start: Number,
    count: Option<Number>,
    stride: u16,
    #[serde(default)]
    inline: bool,
    offset: Option<Field>,
    base: Option<Number>,
    #[serde(default = "one")]
    scale: u32,
    size: Option<Field>,
    #[serde(default = "one")]
    size_scale: u32,
    unpacked_size: Option<Field>,
    name: Option<Name>,
    align: Option<u32>,
    #[serde(default, deserialize_with = "one_or_more")]
    follow: Vec<Field>,
    compression: Option<compression::Settings>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Name {
    at: u16,
    size: u16,
}

pub struct Layout {
    settings: Settings,
    codec: Option<Codec>,
}

impl Settings {
    pub fn checked(mut self, source: &Source, script: &dyn Fn(&str) -> Result<Arc<dyn External>>) -> Result<Layout> {
        let wrong = |key: &str, why: &str| source.wrong(&["archive", key], why);
        let fields = [("offset", self.offset), ("size", self.size), ("unpacked_size", self.unpacked_size)];
        let ends = fields.into_iter().filter_map(|(key, field)| Some((key, field?.end())));
        let mut ends = ends.chain(self.name.iter().map(|name| ("name", u64::from(name.at) + u64::from(name.size))));
        if let Some((key, _)) = ends.find(|(_, end)| *end > self.stride.into()) {
            return Err(wrong(
                key,
                &format!("`{key}` counts from the start of a record, and must end within `stride`"),
            ));
        }
        if self.offset.is_none() && (self.size.is_none() || self.count.is_none() && !self.inline) {
            return Err(wrong("offset", "without `offset`, an archive needs `size`, and `count` or `inline`"));
        }
        if self.inline && (self.offset.is_some() || self.index.is_some()) {
            return Err(wrong("inline", "a record that lies before its member has no `offset` and no `index`"));
        }
        let codec =
            self.compression.take().map(|it| it.codec(source, &["archive", "compression"], script)).transpose()?;
        Ok(Layout { settings: self, codec })
    }
}

pub struct Described {
    layout: Arc<Layout>,
    content: Blob,
    /// The file with the records, which is the archive itself unless it has an `index`.
    table: File,
    /// Where each record starts.
    records: Vec<u64>,
    members: Vec<Member>,
    base: u64,
    align: u64,
    /// Other fields that hold an offset, each with that offset and whether it is stored as a member's is.
    followers: Vec<(Field, u64, bool)>,
}

impl Described {
    pub fn open(layout: Arc<Layout>, source: &Source, disc: &Disc, file: &File) -> Result<Self> {
        let table = match &layout.settings.index {
            Some(name) => {
                index_file(disc, file, name).map_err(|error| source.wrong(&["archive", "index"], error.cause))?
            }
            None => file.clone(),
        };
        let path = table.path.clone();
        let (records, members, followers) = Default::default();
        let mut archive =
            Self { layout, content: file.content.clone(), table, records, members, base: 0, align: 1, followers };
        archive.read_records()?.map_err(|misfit| misfit.explain(source, &path))?;
        Ok(archive)
    }

    fn read_records(&mut self) -> Result<Result<(), Misfit>> {
        let layout = self.layout.clone();
        let settings = &layout.settings;
        let header = self.table.content.read(0, HEADER)?;
        let number = |key: &str, number: Number| {
            let at = number.field().map_or(0, |field| field.at);
            number
                .get(&header)
                .ok_or_else(|| Misfit::new(&format!("archive.{key}"), at, format!("`{key}` lies past the header")))
        };
        let numbers = (|| {
            let count = settings.count.map(|count| number("count", count)).transpose()?;
            Ok((number("start", settings.start)?, count, settings.base.map(|base| number("base", base)).transpose()?))
        })();
        let (start, count, base) = match numbers {
            Ok(numbers) => numbers,
            Err(misfit) => return Ok(Err(misfit)),
        };
        let stride = u64::from(settings.stride);
        let is_inside = settings.index.is_none();
        let align = settings.align.map_or(1, u64::from);
        self.base = base.unwrap_or_default();
        let after_table =
            if is_inside { (start + stride * count.unwrap_or_default()).next_multiple_of(align) } else { 0 };
        let mut next_data = base.unwrap_or(after_table);
        let mut first_data = u64::MAX;
        let mut at = start;
        let is_done = |found: usize, at: u64, first_data: u64| match count {
            Some(count) => found as u64 == count,
            None => at + stride > self.table.size() || is_inside && !settings.inline && at + stride > first_data,
        };
        while !is_done(self.members.len(), at, first_data) {
            let record = self.table.content.read(at, stride)?;
            if (record.len() as u64) < stride || self.members.len() == MOST_MEMBERS {
                let why = format!("record {} lies past the end, or the limit of {MOST_MEMBERS}", self.members.len());
                return Ok(Err(Misfit::new("archive.count", at, why)));
            }
            if count.is_none() && !self.members.is_empty() && record.iter().all(|byte| *byte == 0) {
                break;
            }
            let get = |field: Option<Field>| field.and_then(|field| field.unsigned(&record));
            let data = match get(settings.offset) {
                Some(offset) => self.base + offset * u64::from(settings.scale),
                None if settings.inline => at + stride,
                None => next_data,
            };
            let size = get(settings.size).map(|size| size * u64::from(settings.size_scale));
            let end = data.saturating_add(size.unwrap_or_default());
            let is_unused = is_inside && data == 0 && size.is_none_or(|size| size == 0);
            if !is_unused
                && (end > self.content.size() || is_inside && (start..at + stride).contains(&data) && end > data)
            {
                let (key, field) = if data > self.content.size() || data < at + stride {
                    ("offset", settings.offset)
                } else {
                    ("size", settings.size)
                };
                let why = format!(
                    "member {} would lie from 0x{data:X} to 0x{end:X}, outside the data, which ends at 0x{:X}",
                    self.members.len(),
                    self.content.size()
                );
                return Ok(Err(Misfit::new(&format!("archive.{key}"), at + field.map_or(0, |it| it.at), why)));
            }
            let name = settings
                .name
                .as_ref()
                .map(|name| crate::text::readable(until_nul(&record[name.at.into()..][..name.size.into()])));
            let unpacked = get(settings.unpacked_size);
            let is_packed = unpacked.is_none_or(|unpacked| unpacked != 0 && Some(unpacked) != size);
            let packing = layout.codec.clone().filter(|_| is_packed && size != Some(0)).map(|codec| (codec, unpacked));
            self.members.push(Member { name, id: None, range: (!is_unused).then_some(data..end), packing });
            self.records.push(at);
            first_data = if is_unused || data < at { first_data } else { first_data.min(data) };
            next_data = end.next_multiple_of(align);
            at = if settings.inline { next_data } else { at + stride };
        }
        self.find_followers(&header, start, at, first_data)?;
        if settings.size.is_none() {
            self.end_members_at_the_next();
        }
        let ranges = || self.members.iter().filter_map(|member| member.range.as_ref());
        let starts = ranges().filter(|range| !range.is_empty()).map(|range| range.start - self.base.min(range.start));
        let seen = if settings.offset.is_some() { alignment(starts) } else { 1 };
        self.align = settings.align.map_or(seen, u64::from).max(settings.scale.max(settings.size_scale).into());
        Ok(Ok(()))
    }

    fn find_followers(&mut self, header: &[u8], start: u64, table_end: u64, first_data: u64) -> Result<()> {
        let settings = &self.layout.settings;
        let size = self.content.size();
        let is_inside = settings.index.is_none();
        let own_header = header.get(..start.min(256) as usize).unwrap_or_default();
        let is_free = |field: &Field| settings.count.and_then(Number::field).is_none_or(|count| count.at != field.at);
        let mut fields: Vec<_> = size_fields(own_header, size).filter(is_free).collect();
        fields.retain(|field| settings.follow.iter().all(|named| named.at != field.at));
        let named =
            fields.iter().chain(&settings.follow).filter_map(|field| Some((*field, field.unsigned(header)?, false)));
        self.followers = named.collect();
        // A table of offsets alone often has one more, for the end of the last member.
        let last = self.members.iter().filter_map(|member| Some(member.range.as_ref()?.start)).max();
        if let Some(field) = settings.offset.filter(|_| settings.size.is_none())
            && (!is_inside || field.from(table_end).end() <= first_data)
            && let Some(offset) = field.unsigned(&self.table.content.read(table_end, field.end())?)
            && let end = self.base + offset * u64::from(settings.scale)
            && last.is_some_and(|last| (last..=size).contains(&end))
        {
            self.followers.push((field.from(table_end), end, true));
        }
        Ok(())
    }

    fn end_members_at_the_next(&mut self) {
        let starts = self.members.iter().filter_map(|member| Some(member.range.as_ref()?.start));
        let others = self.followers.iter().map(|(_, offset, _)| *offset).chain([self.content.size()]);
        let table = self.records.first().filter(|_| self.layout.settings.index.is_none());
        let bounds: std::collections::BTreeSet<_> = starts.chain(others).chain(table.copied()).collect();
        let mut following = None;
        for member in self.members.iter_mut().rev() {
            let Some(range) = &mut member.range else { continue };
            if following.replace(range.start) != Some(range.start) {
                range.end = bounds.range(range.start + 1..).next().copied().unwrap_or(range.start);
            }
            member.packing.take_if(|_| range.is_empty());
        }
    }
}

/// One of the disc's own files, beside the archive if there is such a one. `{name}` is the archive's, less its extension.
fn index_file(disc: &Disc, archive: &File, name: &str) -> Result<File> {
    let (folder, own) = archive.described_path().rsplit_once('/').unwrap_or(("", archive.described_path()));
    let name = name.replace("{name}", own.rsplit_once('.').map_or(own, |(stem, _)| stem));
    let beside = format!("{folder}/{name}");
    // Only a path that cannot lead through this archive is followed, or opening it would never end.
    let is_outside = |path: &&String| disc.outermost_path(path).is_some_and(|found| found != archive.described_path());
    let path = [&beside, &name].into_iter().find(is_outside);
    let path = path.ok_or_else(|| error!(ConfigInvalid, "the disc has no other file `{name}`"))?;
    disc.find(path)
}

impl Archive for Described {
    fn kind(&self) -> &'static str {
        "archive"
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn rebuild(&self, changes: &Changes) -> Result<Rebuilt> {
        let settings = &self.layout.settings;
        let is_inside = settings.index.is_none();
        let mut parts: Vec<Range<u64>> = self.members.iter().map(|it| it.range.clone().unwrap_or_default()).collect();
        // Records and followers are parts too, so that nothing takes them for padding.
        let stride = u64::from(settings.stride);
        parts.extend(self.records.iter().filter(|_| is_inside).map(|at| *at..at + stride));
        let new = changes.iter().map(|(index, stored)| {
            // The archive tells a compressed member by its two sizes, which must not agree by chance.
            let would_seem_plain = self.members[*index].packing.is_some() && stored.bytes.size() == stored.size;
            let size = (stored.bytes.size() + u64::from(would_seem_plain)).next_multiple_of(settings.size_scale.into());
            (*index, Blob::join([stored.bytes.clone(), Blob::zeros(size - stored.bytes.size())]))
        });
        let mut layout = lay_out(&self.content, &parts, self.align, &new.collect())?;
        let shifts = layout.splice.shifts();

        let mut writes = Vec::new();
        let mut set = |field: Option<Field>, at: u64, value: u64| {
            let Some(field) = field else { return Ok(()) };
            let bytes =
                field.encode(value as i64).ok_or_else(|| too_large(format_args!("the archive's {field}"), value))?;
            writes.push((field.from(at).at, bytes));
            Result::<()>::Ok(())
        };
        let as_offset = |position: u64| position.saturating_sub(self.base) / u64::from(settings.scale);
        for (index, at) in self.records.iter().enumerate().filter(|(index, _)| self.members[*index].range.is_some()) {
            let (old, range) = (&parts[index], &layout.ranges[index]);
            let size = range.end - range.start;
            set(settings.offset, *at, as_offset(range.start))?;
            set(settings.size, *at, size / u64::from(settings.size_scale))?;
            if let Some((field, stored)) = settings.unpacked_size.zip(changes.get(&index)) {
                match field.unsigned(&self.table.content.read(*at, stride)?) {
                    Some(0) if !old.is_empty() => {}
                    was if self.members[index].packing.is_none() && was == Some(old.end - old.start) => {
                        set(Some(field), *at, size)?
                    }
                    _ if self.members[index].packing.is_some() => set(Some(field), *at, stored.size)?,
                    _ => set(Some(field), *at, stored.plain_size)?,
                }
            }
        }
        for (field, offset, is_scaled) in &self.followers {
            set(Some(*field), 0, if *is_scaled { as_offset(shifts.moved(*offset)) } else { shifts.moved(*offset) })?;
        }
        if let Some(field) = settings.start.field().filter(|_| is_inside) {
            set(Some(field), 0, layout.ranges.get(self.members.len()).map_or(0, |first| first.start))?;
        }
        if is_inside {
            writes.drain(..).for_each(|(at, bytes)| layout.splice.write(at, bytes));
        }
        let index = (!is_inside).then(|| Index { path: self.table.path.clone(), writes });
        Ok(Rebuilt { content: layout.splice.apply(&self.content)?, index })
    }
}
