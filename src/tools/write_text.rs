//! Writing translations: in place where they fit, and otherwise moved and repointed.

use super::drafts::{Drafts, with_restored};
use super::dump_file::{Dump, Entry};
use super::dump_text::LONGEST_STRING;
use super::move_text::{self, Mover};
use super::space::Space;
use super::{App, cap, given, needed};
use crate::call::Call;
use crate::contract::{Address, Handle, Hex, wire as w};
use crate::error::{Result, excerpt};
use crate::project::patches::Write;
use crate::psp::Span;
use crate::psp::xrefs::{Kind, Reference};
use crate::text::{Encoding, guess};
use std::collections::BTreeMap;

const MOST_LISTED: usize = 50;

/// One string to write. `stored` ends with its terminator.
pub struct Line {
    pub address: u32,
    place: String,
    pub stored: Vec<u8>,
    /// The bytes that its place has, terminator included.
    pub room: usize,
    pub terminator_size: usize,
}

impl Line {
    fn fits(&self) -> bool {
        self.stored.len() <= self.room
    }

    pub fn write(&self, address: u32, bytes: Vec<u8>) -> Write {
        Write { address, bytes, line: Some(self.place.clone()) }
    }
}

struct Encodings {
    original: Encoding,
    new: Encoding,
}

impl Handle<w::WriteTextArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteTextArgs) -> Result<w::WriteTextOutput> {
        let dump = self.dump_to_write(&args)?;
        let (translated, skipped): (Vec<_>, Vec<_>) =
            dump.entries.iter().partition(|entry| !entry.translation.is_empty() || args.dump.is_none());
        let Some(first) = translated.first() else {
            bail!(ArgsInvalid, "none of the dump's {} entries has a translation", skipped.len())
        };
        let session = self.sessions.get(&args.session_id)?;
        let mut space = Space::open(&session, call, Some(dump.file.as_str()).filter(|file| !file.is_empty()))?;
        let drafts = space.drafts()?;
        let encodings = self.encodings(&args, &dump, &translated, &mut space, &drafts)?;
        let mut lines = Vec::new();
        for entry in &translated {
            call.check()?;
            lines.push(measure(&mut space, entry, &encodings, &drafts, args.force)?);
        }
        let kept = skipped.iter().filter_map(|entry| space.address(&Address(entry.place.clone())).ok());
        refuse_shared_bytes(&lines, kept)?;

        let (writes, mut written) = plan(call, &mut space, &args, &dump, &lines, &drafts)?;
        let patch_id = space.patch(&format!("write_text: {}", excerpt(&first.translation, 60)), &writes)?;
        Ok(w::WriteTextOutput {
            patch_id,
            encoding: encodings.new.name().into(),
            count: written.len() as u32,
            truncated: cap(&mut written, MOST_LISTED),
            written,
            skipped: skipped.len() as u32,
        })
    }
}

impl App {
    fn dump_to_write(&self, args: &w::WriteTextArgs) -> Result<Dump> {
        if let Some(path) = given(&args.dump) {
            return Dump::load(&self.project.input_path(path, &self.project.output_folder("text"))?);
        }
        let place = needed(args.address.clone(), "address")?.0;
        let entry = Entry { place, translation: needed(args.text.clone(), "text")?, ..Default::default() };
        Ok(Dump::new(String::new(), args.file.clone().unwrap_or_default(), String::new(), vec![entry]))
    }

    /// Fails if the new one cannot write all the translations.
    fn encodings(
        &self,
        args: &w::WriteTextArgs,
        dump: &Dump,
        translated: &[&Entry],
        space: &mut Space,
        drafts: &Drafts,
    ) -> Result<Encodings> {
        let original = match Some(dump.encoding.as_str()).filter(|name| !name.is_empty()).or(given(&args.encoding)) {
            Some(name) => self.project.encoding(name)?,
            None => {
                let address = space.address(&Address(translated[0].place.clone()))?;
                let now = space.read_some(address, LONGEST_STRING)?;
                // An English draft does not tell what the game's own text was in.
                let bytes =
                    drafts.first_in_place(&space.place(address)?, address, &now).map_or(&now, |draft| &draft.old);
                guess(|encoding| encoding.split_string(bytes).0.into())
            }
        };
        let new = given(&args.encoding).map_or(Ok(original.clone()), |name| self.project.encoding(name))?;
        // All at once, so that the error names every missing character.
        match new.encode(&translated.iter().map(|entry| entry.translation.as_str()).collect::<Vec<_>>().join("{}")) {
            Err(error) if matches!(new, Encoding::Ascii) => {
                Err(error.then("Name the game's encoding with `encoding`."))
            }
            outcome => outcome.map(|_| Encodings { original, new }),
        }
    }
}

fn measure(space: &mut Space, entry: &Entry, encodings: &Encodings, drafts: &Drafts, force: bool) -> Result<Line> {
    let Encodings { original, new } = encodings;
    let address = space.address(&Address(entry.place.clone()))?;
    let place = space.place(address)?;
    let bytes = space.read_some(address, LONGEST_STRING)?;
    let (old, Some(terminator)) = original.split_string(&bytes) else {
        bail!(ArgsInvalid, "the string at {} has no terminator in {}", Hex(address), original.name())
    };
    // An earlier, shorter translation does not shrink the place, nor make the dump stale.
    let draft = drafts.first_in_place(&place, address, &bytes);
    if !entry.text.is_empty() && old != original.encode(&entry.text)? && draft.is_none() && !force {
        let (found, expected) = (excerpt(&original.decode(old), 40), excerpt(&entry.text, 40));
        return Err(error!(VerifyMismatch, "{} holds {found:?}, not the dump's {expected:?}", entry.place)
            .then("Go to the scene where it was dumped."));
    }
    let room = draft.map_or(old.len() + terminator.len(), |draft| draft.new.len());
    let terminator = if original.name() == new.name() { terminator.to_vec() } else { new.terminator() };
    let terminator_size = terminator.len().min(room);
    Ok(Line { address, place, stored: [new.encode(&entry.translation)?, terminator].concat(), room, terminator_size })
}

/// Compilers store a string that ends another one only once. `kept` are the strings that stay as they are.
fn refuse_shared_bytes(lines: &[Line], kept: impl Iterator<Item = u32>) -> Result<()> {
    let in_place = lines.iter().filter(|line| line.fits()).map(|line| (line.address, line.room as u32));
    let mut strings: Vec<_> = in_place.chain(kept.map(|address| (address, 0))).collect();
    strings.sort_unstable();
    match strings.array_windows().find(|[(first, room), (second, _)]| *room > second - first) {
        Some([(first, _), (second, _)]) => {
            Err(error!(TextOverflow, "the strings at {} and {} share bytes", Hex(*first), Hex(*second))
                .then("Make the first long enough to be moved to free_space, or remove one from the dump."))
        }
        None => Ok(()),
    }
}

fn plan(
    call: &Call,
    space: &mut Space,
    args: &w::WriteTextArgs,
    dump: &Dump,
    lines: &[Line],
    drafts: &Drafts,
) -> Result<(Vec<Write>, Vec<w::WrittenText>)> {
    let base = args.base.clone().or(Some(Address(dump.base.clone())).filter(|base| !base.0.is_empty()));
    let base = space.optional_address(&base)?.or((!dump.file.is_empty()).then_some(0));
    let mut memory = space.everything()?;
    let mut restored = BTreeMap::new();
    lines.iter().for_each(|line| drafts.take_back_moves(&line.place, line.address, &mut memory, &mut restored));
    let start = lines.iter().map(|line| line.address).min().unwrap_or_default();
    let end = lines.iter().map(|line| line.address + line.room as u32).max().unwrap_or_default();
    let references = space.references(&memory, &(start..end), base)?;
    warn_of_references_inside(call, lines, &references);

    let mut mover = Mover { memory: &memory, references: &references, base: base.unwrap_or(0), free: 0 };
    let long: Vec<_> = lines.iter().filter(|line| !line.fits()).collect();
    if !long.is_empty() {
        let Some(free) = space.optional_address(&args.free_space)? else {
            return Err(move_text::overflow(space, &long)?);
        };
        let size = move_text::size_of(&long) + free.wrapping_neg() % 4;
        let mut there = Span { address: free, bytes: space.read_some(free, size.min(args.free_size.unwrap_or(size)))? };
        for (place, at) in there.bytes.iter_mut().zip(free..) {
            *place = restored.get(&at).copied().unwrap_or(*place);
        }
        drafts.add_others(&lines.iter().map(|line| line.place.as_str()).collect(), &mut there);
        if !args.force || there.bytes.len() < size as usize {
            move_text::check_free(&there, size)?;
        }
        mover.free = free.next_multiple_of(4);
    }
    let (mut writes, mut written) = (Vec::new(), Vec::new());
    for line in lines {
        let (size, budget) = (line.stored.len() - line.terminator_size, line.room - line.terminator_size);
        let mut report = w::WrittenText {
            address: Hex(line.address),
            size: size as u32,
            budget: budget as u32,
            ..Default::default()
        };
        if line.fits() {
            let mut padded = line.stored.clone();
            padded.resize(line.room, 0);
            writes.push(line.write(line.address, padded));
        } else {
            mover.relocate(line, &mut writes, &mut report)?;
        }
        // A reference may be code, but text must not land on any.
        if let (Space::Memory(view), false) = (&mut *space, args.force) {
            let text = report.moved_to.map_or((line.address, line.room), |to| (to.0, line.stored.len()));
            view.guard(text.0, text.1 as u32)?;
        }
        written.push(report);
    }
    Ok((with_restored(restored, writes), written))
}

fn warn_of_references_inside(call: &Call, lines: &[Line], references: &[Reference]) {
    let ends: BTreeMap<u32, u32> =
        lines.iter().filter(|line| line.fits()).map(|line| (line.address, line.address + line.room as u32)).collect();
    let mut inside = references.iter().filter(|it| matches!(it.kind, Kind::Pointer | Kind::Pair { .. }));
    let found =
        inside.find_map(|it| Some((it, ends.range(..it.to).next_back().filter(|(_, end)| it.to + 1 < **end)?.0)));
    if let Some((reference, line)) = found {
        call.notice(format!(
            "{} points at {}, inside the text at {}. If another string starts there, or this one really does, undo.",
            Hex(reference.from),
            Hex(reference.to),
            Hex(*line)
        ));
    }
}
