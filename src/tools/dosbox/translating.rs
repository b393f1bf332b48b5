//! What the translation tools get from a DOS game.

use super::wire as w;
use super::{App, Dosbox};
use crate::call::Call;
use crate::contract::{Address, Hex};
use crate::dos::{Far, Memory, SYSTEM};
use crate::dosbox::target::{Dos, Ram, Session, game};
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::memory::{RamAddress, Span};
use crate::patch::live;
use crate::project::Project;
use crate::session::Game;
use crate::tools::translation::{HeldMemory, Translating};
use crate::translate::Space;

const EXTENDED: u32 = 0x10_0000;

impl HeldMemory for Ram<'_> {
    fn ram(&mut self) -> Result<impl Space<Address = RamAddress> + live::Ram> {
        Ok(self)
    }

    fn searched(&mut self, start: &Option<Address>, end: &Option<Address>) -> Result<Span> {
        let mut linear = |it: &Option<Address>| it.as_ref().map(|address| self.linear(&address.0)).transpose();
        let (start, end) = (linear(start)?.unwrap_or_default(), linear(end)?);
        let machine = self.machine()?;
        let end = end.map_or(machine.memory_size(), |end| end.0);
        let size = end.checked_sub(start.0).ok_or_else(|| error!(ArgsInvalid, "the end is before the start"))?;
        if end > machine.memory_size() {
            bail!(AddrInvalid, "memory ends at 0x{:08X}", machine.memory_size());
        }
        let mut bytes = Vec::new();
        for (at, size, is_searched) in machine.searched_parts(Far::of(start.0), size)? {
            bytes.extend(if is_searched { machine.read(at, size as usize)? } else { vec![0; size as usize] });
        }
        // The monitor's buffers hold copies of the game's bytes.
        let own = machine.monitor_range();
        let [from, to] = [own.start, own.end].map(|it| (it.clamp(start.0, end) - start.0) as usize);
        bytes[from..to].fill(0);
        Ok(Span { address: start, bytes })
    }

    fn around(&mut self, address: &Address, size: u32) -> Result<(Vec<u8>, usize)> {
        let at = self.linear(&address.0)?.0;
        let machine = self.machine()?;
        let (floor, end) = if at < SYSTEM { (0, SYSTEM) } else { (at.min(EXTENDED), machine.memory_size()) };
        let start = at.saturating_sub(1 << 20).max(floor);
        let size = end.min(at.saturating_add(size)).saturating_sub(start).max(at - start + 1);
        Ok((machine.read(Far::of(start), size as usize)?, (at - start) as usize))
    }
}

impl Translating for Dosbox {
    type Target = Dos;
    const USUAL_ENCODINGS: &[&str] = &["big5", "cp932", "cp437", "cp437$"];

    fn find_game(project: &Project, given: &str) -> Result<Game> {
        game::find(project, given)
    }

    fn hold<'a>(call: &Call, session: &'a Session) -> Result<impl HeldMemory + use<'a>> {
        session.ram(call)
    }

    fn is_live(session: &Session) -> bool {
        session.target.running.is_some()
    }

    fn has_only_files(session: &Session) -> bool {
        session.target.running.is_none()
    }

    fn mixes_code_and_text(file: &File) -> bool {
        file.is_dos_program()
    }

    fn add_addresses(_: &Call, session: &Session, _: &Disc, hits: &mut [w::TextHit]) {
        let Some(running) = &session.target.running else { return };
        let loaded = |offset: Option<Hex>| running.program.address(running.psp, offset?.0).map(Hex);
        for hit in hits.iter_mut().filter(|hit| hit.file.as_ref() == Some(&running.path)) {
            (hit.address, hit.start_address) = (loaded(hit.offset), loaded(hit.start));
        }
    }

    fn about_program(_: &App, _: &Call, session: &Session, _: &w::DiscArgs) -> Result<w::DiscOutput> {
        let disc = session.bare_disc()?;
        let first = || disc.files.iter().find(|file| file.is_dos_program()).map(|file| file.path.clone());
        Ok(w::DiscOutput {
            id: Some(session.game_id()),
            format: Some(disc.format().into()),
            size: Some(disc.files.iter().map(File::size).sum()),
            count: disc.files.len() as u32,
            executable: session.target.running.as_ref().map(|running| running.path.clone()).or_else(first),
            ..Default::default()
        })
    }
}
