//! Paths that reach inside archives and compressed files, such as `USRDIR/DATA.AFS/1/script/day1.bin`.
//!
//! A member goes by its name if it has one of its own, and otherwise by its index. It reads unpacked.

use super::Blob;
use super::archive::{self, Archive, Compressed, Member};
use super::disc::{Disc, File};
use super::pack::{self, Codec, Unpacked};
use crate::error::{Error, Result, suggestion};
use crate::memory::FileOffset;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// Of archives, and of compressions on one member.
pub const DEEPEST: usize = 16;
/// The last step of a path that asks for a member as it is stored.
pub const PACKED: &str = ".packed";
const CACHED_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct Packing {
    pub codec: Codec,
    pub packed: Blob,
    pub used: usize,
    /// Nobody has said what the game's ring starts with, and it matters for this file.
    pub is_fill_guessed: bool,
    /// It is the archive's own, and not something that the member has by itself.
    pub is_stated: bool,
}

/// An archive, with the step of a path that leads to each member.
pub struct Opened {
    pub archive: Box<dyn Archive>,
    pub steps: Vec<String>,
    by_step: HashMap<String, usize>,
    by_start: OnceLock<Vec<usize>>,
}

/// What has been opened and unpacked lately, by path.
#[derive(Default)]
pub(super) struct Layers {
    by_path: OnceLock<HashMap<String, usize>>,
    archives: Mutex<HashMap<String, Option<Arc<Opened>>>>,
    members: Mutex<(HashMap<String, File>, u64)>,
}

impl Packing {
    /// Whether these bytes are plainly packed in the same way. Any bytes unpack as LZSS that states no size.
    pub fn is_form_of(&self, other: &Blob) -> Result<bool> {
        let Codec::Framed(framing) = &self.codec else { return Ok(false) };
        let bytes = other.bytes()?;
        let label =
            framing.size.iter().chain(&framing.packed_size).map(|field| field.at).min().unwrap_or_default().min(4);
        let has_label = bytes.starts_with(&self.packed.read(0, label)?);
        let can_tell = framing.size.is_some() || !matches!(framing.method, pack::Method::Lzss(_));
        let is_whole = |it: Unpacked| !it.bytes.is_empty() && bytes[it.used..].iter().all(|byte| *byte == 0);
        Ok(can_tell
            && has_label
            && self.codec.unpack(&bytes, None).is_ok_and(|it| it.used > framing.header + 2 && is_whole(it)))
    }
}

impl Layers {
    pub fn forget_below(&self, path: &str) {
        self.archives.lock().retain(|known, _| !known.starts_with(path));
        self.members.lock().0.retain(|known, _| !known.starts_with(path));
    }
}

impl Opened {
    pub(super) fn new(archive: Box<dyn Archive>) -> Self {
        let usable = |member: &Member| {
            let name = member.name.as_ref()?.replace('\\', "/").trim_start_matches('/').to_owned();
            let is_odd =
                |part: &str| ["", ".", "..", PACKED].contains(&part) || part.starts_with('#') || part.trim() != part;
            let is_plain = !name.split('/').any(is_odd) && !name.contains(|it: char| it == ':' || it.is_control());
            (is_plain && member.range.is_some()).then_some(name)
        };
        let names: Vec<_> = archive.members().iter().map(usable).collect();
        // A name that another member has too, or has as its folder, leads to neither.
        let mut uses: HashMap<String, usize> = HashMap::new();
        for name in names.iter().flatten().map(|name| name.to_lowercase()) {
            name.match_indices('/').for_each(|(end, _)| *uses.entry(name[..end].into()).or_default() += 2);
            *uses.entry(name).or_default() += 1;
        }
        let step = |(index, name): (usize, Option<String>)| match name.filter(|name| uses[&name.to_lowercase()] == 1) {
            Some(name) => name,
            None if uses.contains_key(&index.to_string()) => format!("#{index}"),
            None => index.to_string(),
        };
        let steps: Vec<_> = names.into_iter().enumerate().map(step).collect();
        let by_step = steps.iter().map(|step| step.to_lowercase()).zip(0..).collect();
        Self { archive, steps, by_step, by_start: OnceLock::new() }
    }

    /// The indices of the slots that are in use.
    pub fn indices(&self) -> impl Iterator<Item = usize> + '_ {
        self.archive.members().iter().enumerate().filter(|(_, member)| member.range.is_some()).map(|(index, _)| index)
    }

    /// The steps of the members that have a name, but not one that a path can use.
    pub fn misnamed(&self) -> impl Iterator<Item = &str> {
        let is_misnamed = |index: &usize| {
            let (name, step) = (&self.archive.members()[*index].name, self.steps[*index].trim_start_matches('#'));
            step == index.to_string() && name.as_ref().is_some_and(|name| !name.is_empty() && name != step)
        };
        self.indices().filter(is_misnamed).map(|index| self.steps[index].as_str())
    }

    /// The member that a path begins with, and the rest of the path.
    pub fn step<'a>(&self, path: &'a str) -> Option<(usize, &'a str)> {
        let members = self.archive.members();
        let by_name = || splits(path).find_map(|(start, rest)| Some((*self.by_step.get(&start.to_lowercase())?, rest)));
        let by_number = || {
            let (start, rest) = splits(path).next()?;
            let number: usize = start.trim_start_matches('#').parse().ok()?;
            let by_id = || members.iter().position(|member| member.id == Some(number as u32));
            Some((Some(number).filter(|index| *index < members.len()).or_else(by_id)?, rest))
        };
        let by_ending = || {
            splits(path).find_map(|(start, rest)| {
                let ending = format!("/{}", start.to_lowercase());
                let mut found = self.by_step.iter().filter(|(step, _)| step.ends_with(&ending));
                found.next().filter(|_| found.next().is_none()).map(|(_, index)| (*index, rest))
            })
        };
        by_name().or_else(by_number).or_else(by_ending).filter(|(index, _)| members[*index].range.is_some())
    }

    /// The member that has this byte of the archive, unless several have.
    fn member_at(&self, offset: u64) -> Option<(usize, u64)> {
        let range = |index: &usize| self.archive.members()[*index].range.clone().unwrap_or_default();
        let by_start = self.by_start.get_or_init(|| {
            let mut order: Vec<_> = self.indices().filter(|index| !range(index).is_empty()).collect();
            order.sort_by_key(|index| range(index).start);
            order
        });
        let earlier = by_start[..by_start.partition_point(|index| range(index).start <= offset)].iter().rev();
        match earlier.take(2).filter(|index| range(index).contains(&offset)).collect::<Vec<_>>()[..] {
            [only] => Some((*only, offset - range(only).start)),
            _ => None,
        }
    }
}

/// Each way of cutting a path in two at a slash, shortest start first, and then the whole of it.
fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..])).chain([(path, "")])
}

/// Without a device, and with plain slashes between its steps.
pub fn plain_path(name: &str) -> String {
    let path = name.replace('\\', "/");
    let device_end = path.find(':').filter(|at| !path[..*at].contains('/')).map_or(0, |at| at + 1);
    path[device_end..].trim_matches('/').into()
}

fn too_deep() -> Error {
    error!(ImageInvalid, "it nests more than {DEEPEST} layers deep, as a decompression bomb would")
        .then("Leave this file alone, or check the disc.")
}

impl Disc {
    /// By its path in any case, with or without a device, or by an ending that only one file has.
    pub fn find(&self, name: &str) -> Result<File> {
        match self.reach(name)? {
            (file, rest) if rest.is_empty() => Ok(file),
            (file, rest) if rest.eq_ignore_ascii_case(PACKED) => {
                let stored = file.packings.first().map_or(file.content, |packing| packing.packed.clone());
                Ok(File { depth: DEEPEST, ..File::new(format!("{}/{PACKED}", file.path), stored) })
            }
            (file, rest) => Err(match self.opened(&file)? {
                Some(opened) => {
                    let hint = suggestion(&rest, opened.steps.iter().map(String::as_str));
                    error!(ArgsInvalid, "{} has no member `{rest}`{hint}", file.path)
                        .then("List them with the disc tool.")
                }
                None => error!(ArgsInvalid, "{} is no archive of a known kind, so it has no `{rest}`", file.path)
                    .then("Describe it with the format tool."),
            }),
        }
    }

    /// Like `find`, but a file of the disc that is compressed as a whole gives its contents.
    pub fn find_unpacked(&self, name: &str) -> Result<File> {
        let file = self.find(name)?;
        match (file.depth == 0).then(|| self.compressed(&file)).transpose()?.flatten() {
            Some(compressed) => self.member(&file, &Opened::new(Box::new(compressed)), 0),
            None => Ok(file),
        }
    }

    /// The deepest file that a path leads to, and what is left of the path.
    pub fn reach(&self, name: &str) -> Result<(File, String)> {
        let path = plain_path(name);
        let (mut file, mut rest) = self.outermost(name, &path)?;
        while !rest.is_empty() && !rest.eq_ignore_ascii_case(PACKED) {
            let Some(opened) = self.opened(&file)? else { break };
            // The contents of a compressed file need not be named on the way to its members.
            let is_compressed = self.is_compressed(&file, &opened);
            let Some((index, after)) = opened.step(rest).or(is_compressed.then_some((0, rest))) else { break };
            file = self.cached_member(&file, &opened, index)?;
            rest = after;
        }
        Ok((file, rest.into()))
    }

    /// The full path of the disc's own file that has this name.
    pub(super) fn outermost_path(&self, name: &str) -> Option<String> {
        let path = plain_path(name);
        self.outermost(name, &path).ok().filter(|(_, rest)| rest.is_empty()).map(|(file, _)| file.path)
    }

    fn outermost<'a>(&self, name: &str, path: &'a str) -> Result<(File, &'a str)> {
        let by_path = self.layers.by_path.get_or_init(|| {
            self.files.iter().enumerate().rev().map(|(index, file)| (file.path.to_lowercase(), index)).collect()
        });
        for (start, rest) in splits(path) {
            let Some(index) = by_path.get(&start.to_lowercase()) else { continue };
            // Only the case tells two such files apart.
            let exact = || self.files.iter().find(|file| file.path == start);
            let file = Some(&self.files[*index]).filter(|file| file.path == start).or_else(exact);
            return Ok((self.with_replacement(file.unwrap_or(&self.files[*index]).clone()), rest));
        }
        for (start, rest) in splits(path) {
            let ending = format!("/{}", start.to_lowercase());
            let mut found: Vec<_> =
                by_path.iter().filter(|(path, _)| path.ends_with(&ending)).map(|(_, it)| *it).collect();
            found.sort_unstable();
            match found[..] {
                [] => {}
                [only] => return Ok((self.with_replacement(self.files[only].clone()), rest)),
                [first, second, ..] => {
                    bail!(ArgsInvalid, "`{name}` could be {} or {}", self.files[first].path, self.files[second].path)
                }
            }
        }
        let hint = suggestion(name, self.files.iter().filter_map(|file| file.path.rsplit('/').next()));
        Err(error!(ArgsInvalid, "the disc has no file `{name}`{hint}").then("List them with the disc tool."))
    }

    pub fn with_replacement(&self, mut file: File) -> File {
        if let Some(readable) = self.stand_ins.get(&file.path) {
            file.content = readable.clone();
        }
        if let Some(new) = self.replacements.get(&file.path) {
            file.replaced = Some(std::mem::replace(&mut file.content, new.clone()));
        }
        file
    }

    /// `None` if the file is no archive.
    pub fn opened(&self, file: &File) -> Result<Option<Arc<Opened>>> {
        if let Some(known) = self.layers.archives.lock().get(&file.path) {
            return Ok(known.clone());
        }
        let opened = self.open_archive(file)?.map(Arc::new);
        // An archive that had to be unpacked would keep its bytes in memory for good.
        if opened.is_none() || !file.content.is_in_memory() {
            self.layers.archives.lock().insert(file.path.clone(), opened.clone());
        }
        Ok(opened)
    }

    pub(super) fn open_archive(&self, file: &File) -> Result<Option<Opened>> {
        let open = || {
            if file.path.ends_with(PACKED) {
                return Ok(None);
            }
            if let Some(compressed) = (file.depth == 0).then(|| self.compressed(file)).transpose()?.flatten() {
                return Ok(Some(Box::new(compressed) as Box<dyn Archive>));
            }
            match self.descriptions.archive(self, file)? {
                None => archive::recognise(&file.content),
                described => Ok(described),
            }
        };
        match open().map_err(|error| file.blame(error))? {
            Some(_) if file.depth >= DEEPEST => Err(file.blame(too_deep())),
            archive => Ok(archive.map(Opened::new)),
        }
    }

    pub(super) fn is_compressed(&self, file: &File, opened: &Opened) -> bool {
        let is_whole = |member: &Member| member.range == Some(0..file.size()) && member.packing.is_some();
        file.depth == 0 && matches!(opened.archive.members(), [only] if is_whole(only))
    }

    fn compressed(&self, file: &File) -> Result<Option<Compressed>> {
        let codec = match self.descriptions.compression(file)? {
            Some(codec) => Some(codec),
            None => pack::recognise(&file.content).map_err(|error| file.blame(error))?.map(|(codec, _)| codec),
        };
        let member = |codec| Member { range: Some(0..file.size()), packing: Some((codec, None)), ..Member::default() };
        Ok(codec.map(|codec| Compressed([member(codec)], file.content.clone())))
    }

    fn cached_member(&self, parent: &File, opened: &Opened, index: usize) -> Result<File> {
        let path = format!("{}/{}", parent.path, opened.steps[index]);
        if let Some(known) = self.layers.members.lock().0.get(&path) {
            return Ok(known.clone());
        }
        let file = self.member(parent, opened, index)?;
        let (cached, size) = &mut *self.layers.members.lock();
        *size += if file.packings.is_empty() { 0 } else { file.size() };
        if *size > CACHED_BYTES {
            cached.clear();
            *size = file.size();
        }
        cached.insert(path, file.clone());
        Ok(file)
    }

    /// A member as it is stored.
    pub fn stored_member(&self, parent: &File, opened: &Opened, index: usize) -> File {
        let range = opened.archive.members()[index].range.clone().unwrap_or_default();
        File {
            depth: parent.depth + 1,
            is_whole_parent: self.is_compressed(parent, opened),
            ..File::new(format!("{}/{}", parent.path, opened.steps[index]), parent.content.slice(range))
        }
    }

    pub fn member(&self, parent: &File, opened: &Opened, index: usize) -> Result<File> {
        let mut file = self.stored_member(parent, opened, index);
        self.unpack(&mut file, &opened.archive.members()[index]).map_err(|error| file.blame(error))?;
        Ok(self.with_replacement(file))
    }

    fn unpack(&self, file: &mut File, member: &Member) -> Result<()> {
        let mut may_be_described = true;
        if let Some((codec, size)) = &member.packing {
            let is_described = file.is_whole_parent && self.descriptions.compression(file)?.is_some();
            may_be_described = !is_described;
            let blame = |error| if is_described { self.descriptions.blame_compression(file, error) } else { error };
            let unpacked = codec.unpack(&file.content.bytes()?, size.map(|size| size as usize)).map_err(blame)?;
            file.take_off(codec.clone(), unpacked, true, file.is_whole_parent && !is_described);
        }
        while file.packings.len() <= DEEPEST {
            match may_be_described.then(|| self.descriptions.compression(file)).transpose()?.flatten() {
                Some(codec) => {
                    may_be_described = false;
                    let unpacked = codec.unpack(&file.content.bytes()?, None);
                    let unpacked = unpacked.map_err(|error| self.descriptions.blame_compression(file, error))?;
                    file.take_off(codec, unpacked, false, false);
                }
                None => match pack::recognise(&file.content)? {
                    Some((codec, unpacked)) => file.take_off(codec, unpacked, false, true),
                    None => return Ok(()),
                },
            }
        }
        Err(too_deep())
    }

    /// The same byte in the innermost member that stores it as it is. Where a member that is compressed has it, that
    /// member is given too.
    pub fn innermost(&self, mut file: File, mut offset: FileOffset) -> (File, FileOffset, Option<File>) {
        while let Ok(Some(opened)) = self.opened(&file)
            && let Some((index, inside)) = opened.member_at(offset.0)
            && let Ok(member) = self.cached_member(&file, &opened, index)
        {
            if !member.packings.is_empty() {
                return (file, offset, Some(member));
            }
            (file, offset) = (member, FileOffset(inside));
        }
        (file, offset, None)
    }
}

impl File {
    fn take_off(&mut self, codec: Codec, unpacked: Unpacked, is_stated: bool, is_guessed: bool) {
        let Unpacked { bytes, used, reads_fill } = unpacked;
        let packed = std::mem::replace(&mut self.content, bytes.into());
        self.packings.push(Packing { codec, packed, used, is_fill_guessed: reads_fill && is_guessed, is_stated });
    }

    /// What to tell whoever relies on its bytes, if some of them rest on a guess.
    pub fn doubt(&self) -> Option<String> {
        self.packings.iter().any(|packing| packing.is_fill_guessed).then(|| {
            format!(
                "{} copies from its LZSS ring before writing it, and what the game fills that with is a guess. The format \
                 tool finds it from an unpacked copy.",
                self.path
            )
        })
    }
}
