//! What the translation tools get from a PSP game.

use super::wire as w;
use super::{App, Ppsspp, played, program};
use crate::build::Changes;
use crate::call::Call;
use crate::contract::{Address, Hex};
use crate::error::Result;
use crate::media::disc::Disc;
use crate::memory::{FileOffset, RamAddress, Span};
use crate::patch::{Skipped, live};
use crate::ppsspp::Game;
use crate::ppsspp::target::{Machine, Psp, Session, View};
use crate::project::Project;
use crate::tools::translation::build::Choice;
use crate::tools::translation::proof::Proof;
use crate::tools::translation::{HeldMemory, Translating};
use crate::translate::Space;
use crate::translate::script::Script;

impl HeldMemory for View<'_> {
    fn ram(&mut self) -> Result<impl Space<Address = RamAddress> + live::Ram> {
        View::ram(self)
    }

    fn searched(&mut self, start: &Option<Address>, end: &Option<Address>) -> Result<Span> {
        let range = self.range(start, end)?;
        self.span(range)
    }

    fn around(&mut self, address: &Address, size: u32) -> Result<(Vec<u8>, usize)> {
        let (address, map) = (self.address(address)?, self.map()?);
        map.check_mapped(address, 1)?;
        let before = (1..=20).rev().map(|bits| 1u32 << bits).find(|size| map.room(address - *size - 3) > *size + 3);
        let before = before.map_or(0, |size| size + address.0 % 4);
        Ok((self.read_up_to(address - before, before + size)?, before as usize))
    }
}

impl Translating for Ppsspp {
    type Target = Psp;
    const USUAL_ENCODINGS: &[&str] = &["cp932", "utf-16le"];

    fn find_game(project: &Project, given: &str) -> Result<Game> {
        Game::find(project, given)
    }

    fn hold<'a>(call: &Call, session: &'a Session) -> Result<impl HeldMemory + use<'a>> {
        session.hold(call)
    }

    fn is_live(session: &Session) -> bool {
        session.debugger().is_ok()
    }

    fn has_only_files(session: &Session) -> bool {
        match &session.target.machine {
            Machine::Image(image) => image.memory.is_err() || !image.layout.modules.is_empty(),
            _ => false,
        }
    }

    fn add_addresses(call: &Call, session: &Session, disc: &Disc, hits: &mut [w::TextHit]) {
        let programs = disc.programs();
        if !hits.iter().any(|hit| programs.iter().any(|program| hit.file.as_ref() == Some(&program.path))) {
            return;
        }
        let layout = session.hold(call).and_then(|mut view| view.layout()).unwrap_or_default();
        let Ok((file, program)) = disc.executable_as_loaded(&layout) else { return };
        let loaded = |offset: Option<Hex>| program.address(FileOffset(offset?.0.into())).map(Hex::of);
        for hit in hits.iter_mut().filter(|hit| hit.file.as_ref() == Some(&file.path)) {
            (hit.address, hit.start_address) = (loaded(hit.offset), loaded(hit.start));
        }
    }

    fn about_program(app: &App, call: &Call, session: &Session, args: &w::DiscArgs) -> Result<w::DiscOutput> {
        match args.action {
            w::DiscArgsAction::DumpModule => app.dump_module(call, session, args.path.as_deref()),
            w::DiscArgsAction::Decrypt => app.decrypt(call, session),
            _ => Ok(program::info(&session.bare_disc()?)),
        }
    }

    fn make_readable(call: &Call, game: &Game, project: &Project) -> Result<()> {
        game.make_readable(call, project)
    }

    fn note_buffers(call: &Call, session: &Session, changes: &Changes) -> Result<()> {
        session.hold(call)?.note_buffers(call, &session.disc()?, changes.grown.keys())
    }

    fn strings_shown(session: &Session) -> Vec<Vec<u8>> {
        played::strings(session)
    }

    fn follow_text(
        app: &App,
        call: &Call,
        session: &Session,
        (proof, script): (&Proof, &Script),
        args: &w::SheetArgs,
    ) -> Result<w::SheetOutput> {
        match args.action {
            w::SheetArgsAction::Watch => app.watch_text(call, session, script, args),
            _ => app.lines_seen(call, session, proof, script, args.cursor as usize),
        }
    }

    fn pictures_on_screen(app: &App, call: &Call, session: &Session, first: usize) -> Result<w::PictureOutput> {
        app.pictures_on_screen(call, session, first)
    }

    fn export(
        app: &App,
        call: &Call,
        session: &Session,
        choice: Choice,
        format: w::PatchesArgsFormat,
    ) -> Result<(Option<String>, Vec<Skipped>)> {
        app.export(call, session, choice, format)
    }
}
