//! What is to change in each file, and the edits that this comes to once its format has had its say.

use crate::call::Call;
use crate::error::Result;
use crate::media::described::DescribedFile;
use crate::media::disc::{Disc, File};
use crate::media::field::size_fields;
use crate::media::rebuild::Edits;
use crate::media::{Blob, Splice, delta};
use crate::memory::{FileOffset, Overlay, Position};
use crate::psp::executable::Executable;
use crate::psp::revise::Revision;
use crate::text::Encoding;
use std::collections::BTreeMap;

/// How far into a file a word with its size is taken to be part of its header.
const HEADER: u64 = 32;

#[derive(Default)]
pub struct FileEdits {
    pub(super) files: BTreeMap<String, FileEdit>,
    /// For the program that boots, in the addresses that it is loaded to.
    pub program: Revision,
}

#[derive(Default)]
pub(super) struct FileEdit {
    pub bytes: Overlay<FileOffset>,
    /// Some of those are lines that were moved past its end.
    pub has_lines_appended: bool,
    /// For a described file: its encoding, and the new texts by the offsets of the old ones.
    pub texts: Option<(Encoding, BTreeMap<u64, Vec<u8>>)>,
}

impl FileEdits {
    /// How many bytes the lines that were moved past its end take of this file's program.
    pub fn room_taken(&self, file: &File, program: &Executable) -> usize {
        self.files.get(&file.path).and_then(|edit| edit.bytes.end()).map_or(0, |end| end.since(program.room_offset))
    }

    pub fn splices(mut self, call: &Call, disc: &Disc) -> Result<Edits> {
        let main = disc.executable().ok().map(|(file, _)| file.path);
        if let Some(main) = main.clone().filter(|_| !self.program.bytes.is_empty()) {
            self.files.entry(main).or_default();
        }
        let mut edits = Edits::new();
        for (path, edit) in self.files {
            call.check()?;
            let file = disc.find(&path)?;
            let revision =
                if main.as_ref() == Some(&path) { std::mem::take(&mut self.program) } else { Revision::default() };
            edits.insert(path, edit.splice(call, disc, &file, revision).map_err(|error| file.blame(error))?);
        }
        Ok(edits)
    }
}

impl FileEdit {
    fn splice(mut self, call: &Call, disc: &Disc, file: &File, mut revision: Revision) -> Result<Splice> {
        let end = self.bytes.end().unwrap_or_default().0;
        if let Some(program) = (end > file.size() || !revision.bytes.is_empty()).then(|| file.as_program()).flatten() {
            for (offset, run) in self.bytes.runs_in(&(program.room_offset..FileOffset(u64::MAX))) {
                revision.bytes.write(program.room_start().after(offset.since(program.room_offset)), &run);
            }
            let mut bytes = file.bytes()?;
            self.bytes.apply(FileOffset(0), &mut bytes);
            let (bytes, is_pinned) = revision.apply(&program, &bytes)?;
            if is_pinned {
                call.notice(format!(
                    "{} has packed relocations, so the new code works only while it loads at {}, as a game's first \
                     program does.",
                    file.path, program.base
                ));
            }
            return whole(file, bytes.into());
        }
        if self.has_lines_appended {
            self.update_size(call, file, end.next_multiple_of(4))?;
        }
        let splice = Splice::from(&self.bytes);
        let Some((encoding, texts)) = self.texts else { return Ok(splice) };
        let mut written = file.clone();
        written.content = splice.apply(&file.content)?;
        let Some(described) = DescribedFile::open(disc, &written, |_| Ok(Some(encoding)))? else { return Ok(splice) };
        let laid_out = described.splice(&texts)?;
        if self.bytes.is_empty() { Ok(laid_out) } else { whole(file, laid_out.apply(&written.content)?) }
    }

    fn update_size(&mut self, call: &Call, file: &File, size: u64) -> Result<()> {
        self.bytes
            .gaps(&(FileOffset(size - 1)..FileOffset(size)))
            .iter()
            .for_each(|gap| self.bytes.write(gap.start, &[0]));
        let mut header = file.read(FileOffset(0), HEADER)?;
        self.bytes.apply(FileOffset(0), &mut header);
        for field in size_fields(&header, file.size()) {
            // A pointer to the first line past the end has the old size too.
            let is_untouched = self.bytes.runs_in(&FileOffset(field.at).span(4)).is_empty();
            if let Some(stored) = field.encode(size as i64).filter(|_| is_untouched) {
                self.bytes.write(FileOffset(field.at), &stored);
                call.notice(format!("{} has grown, and the {field} that held its size was updated.", file.path));
            }
        }
        Ok(())
    }
}

fn whole(file: &File, new: Blob) -> Result<Splice> {
    let mut splice = Splice::default();
    splice.replace(0..file.size(), delta::in_pieces_of(&file.content, &new)?);
    Ok(splice)
}
