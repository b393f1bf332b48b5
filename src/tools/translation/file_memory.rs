//! Reading and writing a disc file as if it were memory. A write waits in the journal for a build.

use super::disc::check_changeable;
use super::{App, Family, Session};
use crate::call::Call;
use crate::error::Result;
use crate::memory::{FileOffset, Position};
use crate::patch::{Change, Drafts, Journal, Patch, Site};
use crate::session::Target;
use crate::translate::{FileSpace, Space};
use std::sync::LazyLock;

/// With the changes that are waiting for it, unless the session's image has been built with them.
pub fn file_to_read<'a>(
    session: &crate::session::Session<impl Target>,
    journal: &'a Journal,
    name: &str,
) -> Result<FileSpace<'a>> {
    static NONE: LazyLock<Drafts> = LazyLock::new(Drafts::default);
    let file = session.disc_to_read(&journal.drafts().replacements)?.find_unpacked(name)?;
    file.doubt().into_iter().for_each(crate::call::notice);
    Ok(FileSpace::new(file, if session.is_of_copy() { &NONE } else { journal.drafts() }))
}

impl<F: Family> App<F> {
    /// Adds the write to `patch`, and returns a summary.
    pub(in crate::tools) fn write_to_disc_file(
        &self,
        call: &Call,
        session: &Session<F>,
        (name, offset): (&str, FileOffset),
        bytes: Vec<u8>,
        patch: Patch,
        force: bool,
    ) -> Result<String> {
        let mut journal = self.journal_to_edit(call, session, patch.set.as_deref())?;
        let file = session.disc_to_change(&journal.drafts().replacements)?.find_unpacked(name)?;
        check_changeable(&file)?;
        if session.is_of_copy() && session.disc()?.find_unpacked(name)?.size() != file.size() {
            call.notice(
                "This session's image is a built copy, and the offset was taken as one in the original's file.",
            );
        }
        let mut space = FileSpace::new(file, journal.drafts());
        let (path, size) = (space.file.path.clone(), space.size());
        if offset.after(bytes.len()).0 > size && (!force || space.is_program() || offset.0 > size + (1 << 20)) {
            let next = if space.is_program() {
                "A program grows by assemble's `source`."
            } else {
                "Pass force: true to add to its end."
            };
            return Err(error!(AddrInvalid, "{path} ends at 0x{size:X}").then(next));
        }
        let mut old = if offset.0 < size { space.read(offset, bytes.len())? } else { Vec::new() };
        old.resize(bytes.len(), 0);
        let mut original = space.file.read(offset, bytes.len() as u64)?;
        original.resize(bytes.len(), 0);
        let count = bytes.len();
        let change = Change::new(Site::in_file(&path, offset), old, bytes).with_original(original);
        let id = journal.add(call, Patch { writes: vec![change], ..patch })?.id;
        session.note_original(call);
        Ok(format!("Wrote {count} bytes at {path}+0x{offset:X} as patch {id}, for patches build"))
    }
}
