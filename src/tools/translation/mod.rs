//! The tools that translate a game's files, for every family.

pub mod build;
pub mod command_line;
pub mod disc;
mod dump_text;
mod extract;
pub mod file_memory;
mod find_text;
mod font;
mod format;
pub mod gallery;
mod patches;
pub mod picture;
pub mod proof;
mod save_sheet;
pub mod sheet;
mod write_text;

use super::{App, Family};
use crate::build::Changes;
use crate::call::Call;
use crate::contract::{Address, wire as w};
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::memory::{RamAddress, Span};
use crate::patch::{Journal, Sets, Skipped, live};
use crate::project::Project;
use crate::session::{Game, Target};
use crate::translate::Space;
use crate::translate::script::Script;
use std::ops::DerefMut;

pub type Session<F> = crate::session::Session<<F as Translating>::Target>;

/// A game's RAM, which holds still until this is dropped.
pub trait HeldMemory {
    fn ram(&mut self) -> Result<impl Space<Address = RamAddress> + live::Ram>;
    /// Where games keep their data, unless the caller says where.
    fn searched(&mut self, start: &Option<Address>, end: &Option<Address>) -> Result<Span>;
    /// Some of what lies before an address and up to `size` bytes from it, and how many lie before.
    fn around(&mut self, address: &Address, size: u32) -> Result<(Vec<u8>, usize)>;
}

/// What these tools need of a family. One that leaves a default alone leaves that action out in its server.yaml.
pub trait Translating: Sized + 'static {
    type Target: Target;
    /// Tried when a table is proposed.
    const USUAL_ENCODINGS: &[&str];

    fn find_game(project: &Project, given: &str) -> Result<Game>;
    fn hold<'a>(call: &Call, session: &'a Session<Self>) -> Result<impl HeldMemory + use<'a, Self>>;
    /// Whether an emulator is behind it.
    fn is_live(session: &Session<Self>) -> bool;
    /// Whether a search should go to the disc unasked.
    fn has_only_files(session: &Session<Self>) -> bool;
    /// Fills in where the hits in the main program lie once it is loaded.
    fn add_addresses(call: &Call, session: &Session<Self>, disc: &Disc, hits: &mut [w::TextHit]);
    /// The disc tool's actions that must understand the game's program.
    fn about_program(
        app: &App<Self>,
        call: &Call,
        session: &Session<Self>,
        args: &w::DiscArgs,
    ) -> Result<w::DiscOutput>
    where
        Self: Family;

    /// Whether it is a program with nothing to tell its code from its data.
    fn mixes_code_and_text(_: &File) -> bool {
        false
    }

    fn make_readable(_: &Call, _: &Game, _: &Project) -> Result<()> {
        Ok(())
    }

    /// Notes the room that the running game gives the files that have grown.
    fn note_buffers(_: &Call, _: &Session<Self>, _: &Changes) -> Result<()> {
        Ok(())
    }

    /// The strings that the game has been seen to display.
    fn strings_shown(_: &Session<Self>) -> Vec<Vec<u8>> {
        Vec::new()
    }

    fn follow_text(
        _: &App<Self>,
        _: &Call,
        _: &Session<Self>,
        _: (&proof::Proof, &Script),
        _: &w::SheetArgs,
    ) -> Result<w::SheetOutput>
    where
        Self: Family,
    {
        not_offered()
    }

    fn pictures_on_screen(_: &App<Self>, _: &Call, _: &Session<Self>, _first: usize) -> Result<w::PictureOutput>
    where
        Self: Family,
    {
        not_offered()
    }

    /// Returns the file's path, and what it lacks.
    fn export(
        _: &App<Self>,
        _: &Call,
        _: &Session<Self>,
        _: build::Choice,
        _: w::PatchesArgsFormat,
    ) -> Result<(Option<String>, Vec<Skipped>)>
    where
        Self: Family,
    {
        not_offered()
    }
}

fn not_offered<T>() -> Result<T> {
    bail!(ArgsInvalid, "this emulator's tools have no such action")
}

impl<F: Family> App<F> {
    /// The journal, to be added to. The patches of `set` stand in it.
    pub(super) fn journal_to_edit(
        &self,
        call: &Call,
        session: &Session<F>,
        set: Option<&str>,
    ) -> Result<impl DerefMut<Target = Journal> + use<'_, F>> {
        let mut journal = self.journals.edit(call, &self.project, &session.game_id())?;
        journal.choose(Sets::named(set));
        Ok(journal)
    }
}
