//! The game's calls on files, from the monitor's records.

use crate::bytes::{u16_at, u32_at, until_nul};
use crate::dos::Far;
use crate::error::Result;
use crate::text::Encoding;
use globset::{GlobBuilder, GlobSet};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

const KEPT_READS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Operation {
    Open,
    Close,
    Read,
    Write,
    Seek,
}

#[derive(Clone)]
pub struct Event {
    pub id: u32,
    pub millis: u32,
    pub operation: Operation,
    /// `None` under an extender, where it would be the extender's.
    pub caller: Option<Far>,
    pub psp: u16,
    pub handle: Option<u16>,
    /// Without the drive, if that is C.
    pub path: Option<Arc<str>>,
    pub position: Option<u32>,
    /// With the size that was asked for.
    pub buffer: Option<(Far, u16)>,
    pub has_failed: bool,
    pub ax: u16,
}

pub struct Filter {
    pub is_enabled: bool,
    /// Empty for all, as is `paths`.
    pub operations: Vec<Operation>,
    pub paths: Paths,
    pub keeps_failures: bool,
    pub most: usize,
}

#[derive(Default)]
pub struct Paths(GlobSet);

struct OpenFile {
    path: Arc<str>,
    position: u32,
}

#[derive(Default)]
pub struct FileLog {
    pub filter: Filter,
    pub events: VecDeque<Event>,
    pub dropped: u32,
    /// The latest, whatever the filter.
    reads: VecDeque<Event>,
    /// Duplicated handles share a file, so each leads to a key of `open`.
    handles: HashMap<u16, u32>,
    open: HashMap<u32, OpenFile>,
    last_id: u32,
}

impl Default for Filter {
    fn default() -> Self {
        Self { is_enabled: true, operations: Vec::new(), paths: Paths::default(), keeps_failures: true, most: 10_000 }
    }
}

impl Paths {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        let glob = |pattern: &String| {
            let plain = pattern.replace('\\', "/");
            let parts = plain.trim_start_matches("C:/").trim_start_matches("c:/").split_inclusive(['*', '?']);
            let escaped = parts.map(|part| match part.strip_suffix(['*', '?']) {
                Some(text) => globset::escape(text) + &part[text.len()..],
                None => globset::escape(part),
            });
            GlobBuilder::new(&escaped.collect::<String>()).case_insensitive(true).build()
        };
        let globs = patterns.into_iter().map(glob).collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        globs.map(Self).map_err(|error| error!(ArgsInvalid, "{error}"))
    }

    /// By its whole path, or by its name.
    pub fn admit(&self, event: &Event) -> bool {
        let matches =
            |path: String| self.0.is_match(&path) || path.rsplit('/').next().is_some_and(|it| self.0.is_match(it));
        self.0.is_empty() || event.path.as_ref().is_some_and(|path| matches(path.replace('\\', "/")))
    }
}

impl Event {
    pub fn transferred(&self) -> Option<u16> {
        self.buffer.map(|_| if self.has_failed { 0 } else { self.ax })
    }

    /// The offset in the file of what this has read to a linear address.
    pub fn offset_of(&self, linear: u32) -> Option<u32> {
        let distance = linear.checked_sub(self.buffer?.0.linear())?;
        (self.operation == Operation::Read && distance < self.transferred()?.into())
            .then_some(self.position? + distance)
    }
}

impl FileLog {
    pub(super) fn add(&mut self, record: &[u8], is_of_extender: bool) {
        let [function, bx, cx, dx, ds, ip, cs, flags, ax, high, psp] =
            std::array::from_fn(|index| u16_at(record, 2 * index).unwrap_or_default());
        let has_failed = flags & 1 == 1;
        let operation = match function >> 8 {
            0x3C | 0x3D | 0x5B | 0x6C => Operation::Open,
            0x3E => Operation::Close,
            0x3F => Operation::Read,
            0x40 => Operation::Write,
            0x42 => Operation::Seek,
            0x45 if !has_failed => return self.bind(ax, self.handles.get(&bx).copied()),
            0x46 if !has_failed => return self.bind(cx, self.handles.get(&bx).copied()),
            _ => return,
        };
        self.last_id += 1;
        let is_open = operation == Operation::Open;
        let file = self.handles.get(&bx).and_then(|key| self.open.get_mut(key)).filter(|_| !is_open);
        let name = || Encoding::Cp437.decode(until_nul(&record[32..127])).trim_start_matches("C:\\").into();
        let event = Event {
            id: self.last_id,
            millis: u32_at(record, 22).unwrap_or_default(),
            operation,
            caller: (!is_of_extender).then(|| Far::new(cs, ip)),
            psp,
            handle: if is_open { (!has_failed).then_some(ax) } else { Some(bx) },
            path: file.as_ref().map(|file| file.path.clone()).or_else(|| is_open.then(name)),
            position: file.as_ref().map(|file| file.position),
            buffer: matches!(operation, Operation::Read | Operation::Write).then(|| (Far::new(ds, dx), cx)),
            has_failed,
            ax,
        };
        match (operation, file) {
            _ if has_failed => {}
            (Operation::Open, _) => {
                self.open.insert(event.id, OpenFile { path: name(), position: 0 });
                self.bind(ax, Some(event.id));
            }
            (Operation::Close, _) => self.bind(bx, None),
            (Operation::Seek, Some(file)) => file.position = u32::from(high) << 16 | u32::from(ax),
            (_, Some(file)) => file.position = file.position.wrapping_add(ax.into()),
            _ => {}
        }
        self.keep(event);
    }

    fn bind(&mut self, handle: u16, file: Option<u32>) {
        self.handles.remove(&handle);
        self.handles.extend(file.map(|file| (handle, file)));
        self.open.retain(|key, _| self.handles.values().any(|bound| bound == key));
    }

    fn keep(&mut self, event: Event) {
        if event.operation == Operation::Read && event.path.is_some() {
            self.reads.drain(..(self.reads.len() + 1).saturating_sub(KEPT_READS));
            self.reads.push_back(event.clone());
        }
        let Filter { is_enabled, operations, paths, keeps_failures, .. } = &self.filter;
        let is_wanted = operations.is_empty() || operations.contains(&event.operation);
        if *is_enabled && is_wanted && paths.admit(&event) && (*keeps_failures || !event.has_failed) {
            self.events.push_back(event);
            self.trim();
        }
    }

    pub fn trim(&mut self) {
        self.dropped += self.events.drain(..self.events.len().saturating_sub(self.filter.most)).count() as u32;
    }

    /// The path and offset that were last read to a linear address.
    pub fn source_of(&self, linear: u32) -> Option<(Arc<str>, u32)> {
        self.reads.iter().rev().find_map(|read| Some((read.path.clone()?, read.offset_of(linear)?)))
    }
}
