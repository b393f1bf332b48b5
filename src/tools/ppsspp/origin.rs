//! Where on the disc some memory came from.

use super::App;
use super::wire as w;
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::media::image::SECTOR;
use crate::media::nested::plain_path;
use crate::memory::{FileOffset, Position, RamAddress};
use crate::patch::locate::{self, FilePlace};
use crate::patch::{Journal, Source};
use crate::ppsspp::target::{Session, View};
use crate::psp::layout::canonical;
use crate::tools::translation::disc::place;
use w::{OriginOutputConfidence as Confidence, OriginOutputMethod as Method};

const MOST_CANDIDATES: usize = 10;
/// How far to each side of changed bytes memory is compared with the file that its tag names.
const AROUND: usize = 256;
const DIFFERENT: &str = "The bytes differ now: fixed up after loading, patched, or overwritten.";

struct Question<'a> {
    disc: &'a Disc,
    address: RamAddress,
    bytes: Vec<u8>,
}

impl Handle<w::OriginArgs> for App {
    fn handle(&self, call: &Call, args: w::OriginArgs) -> Result<w::OriginOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let address = canonical(view.address(&args.address)?);
        view.map()?.check_mapped(address, 1)?;
        if session.target.game.is_none() {
            return by_tag_alone(&mut view, address);
        }
        let disc = session.disc()?;
        let question = Question { disc: &disc, address, bytes: view.read_up_to(address, args.size)? };
        let tag = view.ram()?.source(address)?;
        let mut by_tag = None;
        if let Some(tag) = &tag {
            let journal = self.journals.read(call, &self.project, &session.game_id())?;
            by_tag = question.by_tag(&mut view, &journal, tag)?;
        }
        let by_program = question.by_program(&mut view)?;
        // The game may run on while the disc is searched.
        drop(view);
        let is_certain = |it: &mut w::OriginOutput| it.confidence == Confidence::Certain;
        let mut answer = by_tag
            .take_if(is_certain)
            .or(by_program.filter(|it| tag.is_none() || it.confidence == Confidence::Certain));
        if answer.is_none() {
            answer = question.by_content(call, by_tag)?;
        }
        let Some(answer) = answer else { return Ok(question.unanswered(tag)) };
        // What is remembered here only adds a warning to later builds.
        _ = question.note_buffer(call, &session, &answer);
        Ok(answer)
    }
}

/// For an attached game whose image is not known.
fn by_tag_alone(view: &mut View, address: RamAddress) -> Result<w::OriginOutput> {
    const ADVICE: &str = "Attach again with iso_path to have it looked up on the disc.";
    let unknown = w::OriginOutput {
        address: Hex::of(address),
        method: Method::None,
        confidence: Confidence::None,
        ..Default::default()
    };
    Ok(match view.ram()?.source(address)? {
        Some(Source { file, offset }) => w::OriginOutput {
            file: Some(plain_path(&file)),
            offset: Some(Hex::of(offset)),
            method: if locate::sector_read(&file).is_some() { Method::SectorTag } else { Method::ReadTag },
            confidence: Confidence::Likely,
            note: format!("The game read this file to here, and may have changed the bytes since. {ADVICE}"),
            ..unknown
        },
        None => w::OriginOutput { note: format!("The game read no file to here. {ADVICE}"), ..unknown },
    })
}

impl Question<'_> {
    fn answer(
        &self,
        file: &File,
        offset: FileOffset,
        method: Method,
        confidence: Confidence,
        note: &str,
    ) -> w::OriginOutput {
        w::OriginOutput {
            address: Hex::of(self.address),
            file: Some(file.path.clone()),
            offset: Some(Hex::of(offset)),
            sector: self.disc.position(&file.content).map(|start| (start + offset.0).0 / SECTOR),
            method,
            confidence,
            note: note.into(),
            ..Default::default()
        }
    }

    /// The emulator keeps a tag after the game has put other data there, so one counts only if its file bears it out.
    fn by_tag(&self, view: &mut View, journal: &Journal, tag: &Source) -> Result<Option<w::OriginOutput>> {
        let Some(FilePlace { file, offset }) = locate::resolve(self.disc, tag)? else { return Ok(None) };
        let stored = file.read(offset, self.bytes.len() as u64)?;
        let is_same = !stored.is_empty() && self.bytes.starts_with(&stored);
        if !is_same && !self.is_mostly(view, journal, &file, offset)? {
            return Ok(None);
        }
        let (file, offset, packed) = self.disc.innermost(file, offset);
        let method = if locate::sector_read(&tag.file).is_some() { Method::SectorTag } else { Method::ReadTag };
        let (confidence, note) =
            if is_same { (Confidence::Certain, "The bytes match.") } else { (Confidence::Likely, DIFFERENT) };
        let packed = packed.map(|member| format!(" They are the packed form of {}.", member.path)).unwrap_or_default();
        Ok(Some(self.answer(&file, offset, method, confidence, &format!("{note}{packed}"))))
    }

    /// Whether most of the memory around the address is still the file's. Zeros agree too easily to count.
    fn is_mostly(&self, view: &mut View, journal: &Journal, file: &File, offset: FileOffset) -> Result<bool> {
        let before = AROUND.min(offset.0 as usize);
        let start = self.address - before as u32;
        let stored = file.read(FileOffset(offset.0 - before as u64), (before + AROUND) as u64)?;
        let mut held = view.read_up_to(start, stored.len() as u32)?;
        for change in journal.patches().iter().rev().flat_map(|it| it.patch.changes()) {
            let at = change
                .site
                .ram_address()
                .filter(|at| at.since(start) < held.len() && start.since(*at) < change.new.len());
            let Some(at) = at else { continue };
            if view.read_up_to(at, change.new.len() as u32)? == *change.new {
                crate::memory::copy_overlap(at, change.original(), start, &mut held);
            }
        }
        let agrees = |from: usize, size: usize| {
            let pairs = stored.iter().zip(&held).skip(from).take(size).filter(|pair| *pair != (&0, &0));
            2 * pairs.clone().filter(|(stored, held)| stored == held).count() > pairs.count()
        };
        // A table whose offsets were made into pointers differs all through, but keeps the low bits of each.
        let words =
            |bytes: &[u8]| crate::bytes::words(bytes.get(before..).unwrap_or_default()).take(2).collect::<Vec<_>>();
        let base = (self.address - offset.0 as u32).0;
        let is_fixed_up =
            words(&stored).iter().zip(words(&held)).any(|(stored, held)| stored.wrapping_add(base) == held);
        Ok(is_fixed_up || agrees(before, self.bytes.len()) || agrees(0, stored.len()) && agrees(before, AROUND))
    }

    /// Only what the program's file stores, and not its zeroed data, which a game fills from elsewhere.
    fn by_program(&self, view: &mut View) -> Result<Option<w::OriginOutput>> {
        let Ok((file, program)) = self.disc.executable_as_loaded(&*view.layout()?) else { return Ok(None) };
        Ok(program.file_offset(self.address).map(|offset| {
            let loaded = program.memory.from(self.address);
            match self.bytes.starts_with(&loaded[..loaded.len().min(self.bytes.len())]) {
                true => self.answer(&file, offset, Method::Executable, Confidence::Certain, "The bytes match."),
                false => self.answer(&file, offset, Method::Executable, Confidence::Likely, DIFFERENT),
            }
        }))
    }

    fn by_content(&self, call: &Call, by_tag: Option<w::OriginOutput>) -> Result<Option<w::OriginOutput>> {
        let is_telling = self.bytes.iter().any(|byte| *byte != self.bytes[0]);
        let (found, is_complete) =
            if is_telling { self.disc.find_content(call, &self.bytes, MOST_CANDIDATES)? } else { (Vec::new(), true) };
        if !is_complete {
            call.notice("Time ran out before all of the disc was searched.");
        }
        Ok(match (&found[..], by_tag) {
            ([(file, offset)], _) if is_complete => Some(self.answer(
                file,
                *offset,
                Method::Content,
                Confidence::Likely,
                "These bytes occur once on the disc.",
            )),
            ([(file, offset), ..], None) => {
                let doubt = "The bytes may occur more than once; try a larger `size`.";
                let candidates = found.iter().map(|(file, offset)| place(file, *offset)).collect();
                Some(w::OriginOutput {
                    candidates,
                    ..self.answer(file, *offset, Method::Content, Confidence::Ambiguous, doubt)
                })
            }
            (_, by_tag) => by_tag,
        })
    }

    fn unanswered(&self, tag: Option<Source>) -> w::OriginOutput {
        let note = match tag.filter(|tag| matches!(locate::resolve(self.disc, tag), Ok(None))) {
            Some(tag) => format!("Read from {} at 0x{:X}.", tag.file, tag.offset),
            None => {
                "Not found on the disc: the game computed them, or unpacked them in a way of its own. Trace the write \
                     for the packed copy; format propose then finds the compression."
                    .into()
            }
        };
        let (method, confidence) = (Method::None, Confidence::None);
        w::OriginOutput { address: Hex::of(self.address), method, confidence, note, ..Default::default() }
    }

    fn note_buffer(&self, call: &Call, session: &Session, answer: &w::OriginOutput) -> Result<()> {
        let is_loaded_file = answer.method != Method::Executable && answer.confidence != Confidence::Ambiguous;
        let Some((path, offset)) = answer.file.as_ref().zip(answer.offset).filter(|_| is_loaded_file) else {
            return Ok(());
        };
        let (file, start) = (self.disc.find(path)?, self.address - offset.0);
        let mut view = session.hold(call)?;
        // A game may load only a part of a file.
        let last = FileOffset(file.size().saturating_sub(16));
        if view.read(start.after(last.0 as usize), (file.size() - last.0) as u32)? == file.read(last, 16)? {
            view.note_buffer(self.disc, &file, start, false)?;
        }
        Ok(())
    }
}
