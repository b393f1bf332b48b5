//! Writing translations: in place where they fit, and otherwise moved and repointed.

use super::drafts::Drafts;
use super::dump_file::{Dump, Entry};
use super::dump_text::LONGEST_STRING;
use super::space::Space;
use super::wire as w;
use super::{App, cap, move_text};
use crate::call::Call;
use crate::contract::{Address, Handle, Hex};
use crate::error::{Result, excerpt};
use crate::project::patches::LineId;
use crate::text::{Encoding, guess};

const MOST_LISTED: usize = 50;

/// One string to write. `stored` ends with its terminator.
pub struct Line {
    pub address: u32,
    pub id: LineId,
    pub stored: Vec<u8>,
    /// The bytes that its place has, terminator included.
    pub room: usize,
    pub terminator_size: usize,
}

impl Line {
    pub fn fits(&self) -> bool {
        self.stored.len() <= self.room
    }
}

/// A line as the game has it.
struct Original {
    address: u32,
    id: LineId,
    bytes: Vec<u8>,
    /// The caller may know it by a translation, and not by these bytes.
    is_translated: bool,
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
        let session = self.sessions.get(call, &args.session_id)?;
        let mut space = Space::open(&session, call, Some(dump.file.as_str()).filter(|file| !file.is_empty()))?;
        let drafts = space.drafts()?;
        let encodings = self.encodings(&args, &dump, &translated, &original(&mut space, first, &drafts)?.bytes)?;
        let mut lines = Vec::new();
        for entry in &translated {
            call.check()?;
            lines.push(measure(original(&mut space, entry, &drafts)?, entry, &encodings, args.force)?);
        }
        let kept = skipped.iter().filter_map(|entry| space.address(&Address(entry.place.clone())).ok());
        refuse_shared_bytes(&lines, kept)?;

        let base = args.base.clone().or(Some(Address(dump.base.clone())).filter(|base| !base.0.is_empty()));
        let request = move_text::Request {
            lines: &lines,
            drafts: &drafts,
            base: space.optional_address(&base)?.or((!dump.file.is_empty()).then_some(0)),
            free_space: space.optional_address(&args.free_space)?,
            free_size: args.free_size,
            force: args.force,
        };
        let (writes, mut written) = move_text::plan(call, &mut space, request)?;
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
        if let Some(path) = args.dump.as_deref() {
            return Dump::load(&self.project.input_path(path, &self.project.output_folder("text"))?);
        }
        let place = args.address.clone().unwrap_or_default().0;
        let entry = Entry { place, translation: args.text.clone().unwrap_or_default(), ..Default::default() };
        Ok(Dump::new(String::new(), args.file.clone().unwrap_or_default(), String::new(), vec![entry]))
    }

    /// Fails if the new one cannot write all the translations.
    fn encodings(
        &self,
        args: &w::WriteTextArgs,
        dump: &Dump,
        translated: &[&Entry],
        first: &[u8],
    ) -> Result<Encodings> {
        let original = match Some(dump.encoding.as_str()).filter(|name| !name.is_empty()).or(args.encoding.as_deref()) {
            Some(name) => self.project.encoding(name)?,
            None => guess(|encoding| encoding.split_string(first).0.into()),
        };
        let new = args.encoding.as_deref().map_or(Ok(original.clone()), |name| self.project.encoding(name))?;
        // All at once, so that the error names every missing character.
        match new.encode(&translated.iter().map(|entry| entry.translation.as_str()).collect::<Vec<_>>().join("{}")) {
            Err(error) if matches!(new, Encoding::Ascii) => {
                Err(error.then("Name the game's encoding with `encoding`."))
            }
            outcome => outcome.map(|_| Encodings { original, new }),
        }
    }
}

/// A translation stands for its line, also where it was moved to.
fn original(space: &mut Space, entry: &Entry, drafts: &Drafts) -> Result<Original> {
    let mut address = space.address(&Address(entry.place.clone()))?;
    let mut bytes = space.read_some(address, LONGEST_STRING)?;
    let translated = drafts.line_at(address, &bytes);
    if let Some(line) = translated {
        address = space.address(&Address(line.place.clone()))?;
        bytes = space.read_some(address, LONGEST_STRING)?;
    }
    let id = space.line_id(address)?;
    if let Some(draft) = drafts.text(&id).filter(|draft| draft.address == address && bytes.starts_with(&draft.new)) {
        bytes.splice(..draft.new.len(), draft.original.iter().copied());
    }
    Ok(Original { address, id, bytes, is_translated: translated.is_some() })
}

fn measure(original: Original, entry: &Entry, encodings: &Encodings, force: bool) -> Result<Line> {
    let Original { address, id, bytes, is_translated } = original;
    let Encodings { original, new } = encodings;
    let (old, Some(terminator)) = original.split_string(&bytes) else {
        bail!(ArgsInvalid, "the string at {} has no terminator in {}", Hex(address), original.name())
    };
    if !entry.text.is_empty() && !is_translated && !force && old != original.encode(&entry.text)? {
        let (found, expected) = (excerpt(&original.decode(old), 40), excerpt(&entry.text, 40));
        return Err(error!(VerifyMismatch, "{} holds {found:?}, not the dump's {expected:?}", entry.place)
            .then("Go to the scene where it was dumped."));
    }
    let room = old.len() + terminator.len();
    let terminator = if original.name() == new.name() { terminator.to_vec() } else { new.terminator() };
    let terminator_size = terminator.len().min(room);
    Ok(Line { address, id, stored: [new.encode(&entry.translation)?, terminator].concat(), room, terminator_size })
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
