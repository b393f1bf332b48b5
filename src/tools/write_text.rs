//! Writing translations: in place where they fit, and otherwise moved and repointed.

use super::dump_file::{Dump, Entry};
use super::dump_text::{LONGEST_STRING, guess_encoding};
use super::space::Space;
use super::{App, cap, given, needed};
use crate::bytes::until_nul;
use crate::call::Call;
use crate::contract::{Address, Handle, Hex, wire as w};
use crate::error::{Error, Result, excerpt};
use crate::project::patches::Change;
use crate::psp::Span;
use crate::psp::xrefs::{Kind, repointed_pair};
use crate::text::Encoding;
use std::collections::BTreeMap;

/// How far after a text free space for it is looked for.
const NEARBY: u32 = 64 * 1024;

/// One string to write. `stored` ends with its terminator.
struct Line {
    address: u32,
    stored: Vec<u8>,
    /// The bytes that its place has, terminator included.
    room: usize,
    terminator_size: usize,
}

impl Handle<w::WriteTextArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteTextArgs) -> Result<w::WriteTextOutput> {
        let dump = match given(&args.dump) {
            Some(path) => Dump::load(&self.project.input_path(path, &self.project.output_folder("text"))?)?,
            None => {
                let (place, translation) =
                    (needed(args.address.clone(), "address")?.0, needed(args.text.clone(), "text")?);
                Dump::new(
                    String::new(),
                    args.file.clone().unwrap_or_default(),
                    String::new(),
                    vec![Entry { place, translation, ..Default::default() }],
                )
            }
        };
        let (translated, skipped): (Vec<_>, Vec<_>) =
            dump.entries.iter().partition(|entry| !entry.translation.is_empty() || args.dump.is_none());
        let Some(first) = translated.first() else {
            bail!(ArgsInvalid, "none of the dump's {} entries has a translation", skipped.len())
        };
        let session = self.sessions.get(&args.session_id)?;
        let mut space = Space::open(&session, call, Some(dump.file.as_str()).filter(|file| !file.is_empty()))?;
        let first_address = space.address(&Address(first.place.clone()))?;
        let original = match Some(dump.encoding.as_str()).filter(|name| !name.is_empty()).or(given(&args.encoding)) {
            Some(name) => self.project.encoding(name)?,
            None => guess_encoding(until_nul(&space.read_some(first_address, LONGEST_STRING)?)),
        };
        let encoding = given(&args.encoding).map_or(Ok(original.clone()), |name| self.project.encoding(name))?;
        let with_hint = |error: Error| {
            if matches!(encoding, Encoding::Ascii) {
                error.then("Name the game's encoding with `encoding`.")
            } else {
                error
            }
        };
        // All at once, so that the error names every missing character.
        encoding
            .encode(&translated.iter().map(|entry| entry.translation.as_str()).collect::<Vec<_>>().join("{}"))
            .map_err(with_hint)?;

        let history = space.history()?;
        let lines = translated
            .iter()
            .map(|entry| {
                call.check().and_then(|()| measure(&mut space, entry, &original, &encoding, &history, args.force))
            })
            .collect::<Result<Vec<_>>>()?;
        refuse_shared_bytes(&lines)?;
        let (mut writes, mut written) = (Vec::new(), Vec::new());
        let mut mover = None;
        for line in &lines {
            let (size, budget) =
                ((line.stored.len() - line.terminator_size) as u32, (line.room - line.terminator_size) as u32);
            let mut report = w::WrittenText { address: Hex(line.address), size, budget, ..Default::default() };
            if size <= budget {
                let mut padded = line.stored.clone();
                padded.resize(line.room, 0);
                writes.push((line.address, padded));
            } else {
                let mover = match &mut mover {
                    Some(mover) => mover,
                    None => mover.insert(Mover::new(&mut space, &args, &dump, &lines)?),
                };
                mover.relocate(line, &mut writes, &mut report)?;
            }
            written.push(report);
        }
        if let (Space::Memory(view), false) = (&mut space, args.force) {
            writes.iter().try_for_each(|(address, bytes)| view.guard(*address, bytes.len() as u32))?;
        }
        writes.extend(
            mover
                .into_iter()
                .flat_map(|mover| mover.words)
                .map(|(address, word)| (address, word.to_le_bytes().to_vec())),
        );
        let patch_id = space.patch(&format!("write_text: {}", excerpt(&first.translation, 60)), &writes)?;
        let (count, truncated) = (written.len() as u32, cap(&mut written, 50));
        Ok(w::WriteTextOutput {
            patch_id,
            encoding: encoding.name().into(),
            written,
            count,
            skipped: skipped.len() as u32,
            truncated,
        })
    }
}

/// Compilers store a string that ends another one only once.
fn refuse_shared_bytes(lines: &[Line]) -> Result<()> {
    let mut in_place: Vec<_> = lines.iter().filter(|line| line.stored.len() <= line.room).collect();
    in_place.sort_by_key(|line| line.address);
    match in_place.windows(2).find(|pair| pair[0].room > (pair[1].address - pair[0].address) as usize) {
        Some(pair) => Err(error!(
            TextOverflow,
            "the strings at {} and {} share bytes",
            Hex(pair[0].address),
            Hex(pair[1].address)
        )
        .then("Translate only one of them, or make one long enough to be moved to free_space.")),
        None => Ok(()),
    }
}

fn measure(
    space: &mut Space,
    entry: &Entry,
    original: &Encoding,
    encoding: &Encoding,
    history: &[(u32, Change)],
    force: bool,
) -> Result<Line> {
    let address = space.address(&Address(entry.place.clone()))?;
    let bytes = space.read_some(address, LONGEST_STRING)?;
    let (old, Some(terminator)) = original.split_string(&bytes) else {
        bail!(ArgsInvalid, "the string at {} has no terminator in {}", Hex(address), original.name())
    };
    // An earlier, shorter translation does not shrink the place, nor make the dump stale.
    let earlier =
        history.iter().find(|(at, change)| *at == address && bytes.starts_with(&change.new)).map(|(_, change)| change);
    let source = original.encode(&entry.text)?;
    if !entry.text.is_empty() && old != source && earlier.is_none() && !force {
        let found = excerpt(&original.decode(old), 40);
        return Err(error!(
            VerifyMismatch,
            "{} holds {found:?}, not the dump's {:?}",
            entry.place,
            excerpt(&entry.text, 40)
        )
        .then("Go to the scene where it was dumped."));
    }
    let room = earlier.map_or(old.len() + terminator.len(), |change| change.new.len());
    let terminator = if original.name() == encoding.name() { terminator.to_vec() } else { encoding.terminator() };
    Ok(Line {
        address,
        terminator_size: terminator.len().min(room),
        stored: [encoding.encode(&entry.translation)?, terminator].concat(),
        room,
    })
}

/// Says by how much each line is too long, and where `size` bytes for them might be had.
fn overflow(space: &mut Space, long: &[&Line], size: u32) -> Result<Error> {
    let excess = |line: &&Line| {
        let (excess, budget) = (line.stored.len() - line.room, line.room - line.terminator_size);
        format!("{} by {excess} bytes (budget {budget})", Hex(line.address))
    };
    let listed = excerpt(&long.iter().map(excess).collect::<Vec<_>>().join(", "), 2000);
    let error = error!(TextOverflow, "nothing was written; too long: {listed}");
    let last = long.iter().map(|line| line.address & !3).max().unwrap_or_default();
    let after = space.read_some(last, NEARBY + size)?;
    // The run's first word is left, since it may end the string before it.
    let run = memchr::memmem::find(&after, &vec![0; size as usize + 7]).map(|at| (at as u32).next_multiple_of(4) + 4);
    Ok(match run {
        Some(offset) => error.then(format!(
            "Shorten it, or give free_space. The nearest zeros that would do are at {}; check that the game does not \
             use them.",
            Hex(last + offset)
        )),
        None => error,
    })
}

/// Hands out free space, and gathers the words that must change to point there.
struct Mover {
    memory: Span,
    references: Vec<crate::psp::xrefs::Reference>,
    free: std::ops::Range<u32>,
    base: u32,
    words: BTreeMap<u32, u32>,
}

impl Mover {
    fn new(space: &mut Space, args: &w::WriteTextArgs, dump: &Dump, lines: &[Line]) -> Result<Self> {
        let long: Vec<_> = lines.iter().filter(|line| line.stored.len() > line.room).collect();
        let size: u32 = long.iter().map(|line| line.stored.len().next_multiple_of(4) as u32).sum();
        let Some(start) = space.optional_address(&args.free_space)? else { return Err(overflow(space, &long, size)?) };
        let needed = start.next_multiple_of(4) - start + size;
        let there = space.read_some(start, needed.min(args.free_size.unwrap_or(needed)))?;
        let empty =
            there.iter().take_while(|byte| args.force || **byte == there[0] && matches!(**byte, 0 | 0xFF)).count();
        if empty < needed as usize {
            return Err(error!(TextOverflow, "{needed} bytes are needed and {} has {empty} free", Hex(start))
                .then("Give other free space: a long run of zeros."));
        }
        let base = args.base.clone().or(Some(Address(dump.base.clone())).filter(|base| !base.0.is_empty()));
        let base = space.optional_address(&base)?.or((!dump.file.is_empty()).then_some(0));
        let (first, last) =
            long.iter().fold((u32::MAX, 0), |(first, last), line| (first.min(line.address), last.max(line.address)));
        let memory = space.everything()?;
        let references = space.references(&memory, &(first..last + 1), base)?;
        Ok(Self {
            memory,
            references,
            free: start.next_multiple_of(4)..start + needed,
            base: base.unwrap_or(0),
            words: BTreeMap::new(),
        })
    }

    /// The old text stays, for whatever points into the middle of it.
    fn relocate(&mut self, line: &Line, writes: &mut Vec<(u32, Vec<u8>)>, report: &mut w::WrittenText) -> Result<()> {
        let target = self.free.start;
        self.free.start += line.stored.len().next_multiple_of(4) as u32;
        let stuck = |why: String| {
            error!(TextOverflow, "the text at {} cannot be moved: {why}", Hex(line.address))
                .then("Shorten it, or see ppsspp_xrefs.")
        };
        for reference in self.references.iter().filter(|it| it.to == line.address && it.kind != Kind::Stack) {
            let old = self.memory.instruction(reference.from).unwrap_or_default();
            let word = match reference.kind {
                Kind::Pointer => old.word & 0x4000_0000 | target,
                Kind::Offset => target.wrapping_sub(self.base),
                Kind::Pair { lui, is_shared } => {
                    let old_lui = self.memory.word(lui).unwrap_or_default();
                    let (new_lui, low) = repointed_pair(old_lui, old, target);
                    if new_lui != old_lui && is_shared {
                        return Err(stuck(format!(
                            "the lui at {} serves other addresses too, so the free space must share its upper half",
                            Hex(lui)
                        )));
                    }
                    self.words.extend((new_lui != old_lui).then_some((lui, new_lui)));
                    low
                }
                _ => {
                    return Err(stuck(format!(
                        "the {} reference at {} cannot be rewritten",
                        reference.kind.name(),
                        Hex(reference.from)
                    )));
                }
            };
            self.words.insert(reference.from, word);
            report.repointed.push(Hex(reference.from));
        }
        if report.repointed.is_empty() {
            return Err(stuck(
                "nothing was found that points at it (offset tables need `base`; a moved text must be undone first)"
                    .into(),
            ));
        }
        report.moved_to = Some(Hex(target));
        writes.push((target, line.stored.clone()));
        Ok(())
    }
}
