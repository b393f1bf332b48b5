//! Has PPSSPP decrypt a game's program, which the project then keeps.

use crate::bytes::little_endian;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::ppsspp::Game;
use crate::ppsspp::debugger::{Debugger, Move};
use crate::ppsspp::game::decrypted_path;
use crate::ppsspp::launch::program::Program;
use crate::ppsspp::launch::{Core, DEFAULT_CLOCK, Emulator, Setup};
use crate::project::{Project, files};
use crate::psp::decrypter::Decrypter;
use crate::session::{new_id, registry};
use std::path::PathBuf;
use std::sync::Arc;

impl Game {
    /// Where the plain program is kept. `None` if the disc's own is plain.
    pub fn decrypt(&self, call: &Call, project: &Project) -> Result<Option<PathBuf>> {
        let disc = self.disc(project)?;
        disc.check_not_store_title()?;
        let Some(encrypted) = disc.encrypted_program() else { return Ok(None) };
        let path = decrypted_path(project, encrypted)?;
        if !path.exists() {
            let decrypter = Decrypter::of(&encrypted.bytes()?)?;
            files::replace(&path, &decrypter.executable_in(run(call, project, &decrypter)?)?)?;
        }
        Ok(Some(path))
    }

    /// Decrypts the program if the disc has no plain one.
    pub fn make_readable(&self, call: &Call, project: &Project) -> Result<()> {
        if self.disc(project)?.executable().is_ok() { Ok(()) } else { self.decrypt(call, project).map(drop) }
    }
}

fn run(call: &Call, project: &Project, decrypter: &Decrypter) -> Result<Vec<u8>> {
    let Some(program @ Program::Ppsspp(_)) = Program::find(project)? else {
        bail!(PpssppNotFound, "the program is encrypted, and PPSSPP, which decrypts it, was not found");
    };
    let folder = tempfile::tempdir().map_err(Error::file("a temporary folder".as_ref()))?;
    let game = Game::at(Some(folder.path().join("decrypter.elf")), "decrypter".into());
    game.path.iter().try_for_each(|path| files::replace(path, &decrypter.elf))?;
    let id = new_id("decrypt");
    let emulator = Arc::new(Emulator::new(
        project,
        &id,
        Setup { program, game, core: Some(Core::Interpreter), is_software: true },
    )?);
    let debugger = Debugger::new(emulator.clone(), Some(emulator.clone()), Default::default());
    let outcome = emulator.boot(&debugger, call, emulator.setup.start(DEFAULT_CLOCK)).and_then(|mut cpu| {
        cpu.stepper()?.step(Move::To(decrypter.done))?;
        let size = little_endian(&cpu.memory().read(decrypter.size, 4)?);
        if size == 0 { Ok(Vec::new()) } else { cpu.memory().read(decrypter.data, size) }
    });
    emulator.end();
    registry::remove(&id);
    outcome
}
