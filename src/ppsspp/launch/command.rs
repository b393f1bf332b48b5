//! The command line and private settings that an emulator is launched with.

use super::program::Program;
use super::saves::write_saves;
use super::{Core, Setup, Start};
use crate::platform;
use crate::ppsspp::DEMO_ISO;
use std::path::Path;
use std::process::Command;

impl Setup {
    /// Fills `home`. The game saves to `saves_folder`, unless `start` has saves of its own.
    pub(super) fn command(
        &self,
        home: &Path,
        port: u16,
        start: &Start,
        saves_folder: &Path,
    ) -> std::io::Result<Command> {
        let Setup { program, game, core, is_software } = self;
        let (mut command, stick) = match program {
            Program::Ppsspp(path) => platform::private_emulator(path, home)?,
            Program::Simulator => {
                let mut command = Command::new(std::env::current_exe()?);
                command.arg("sim").arg("--memstick").arg(home.join("stick"));
                (command, home.join("stick"))
            }
        };
        let system = stick.join("PSP").join("SYSTEM");
        let saves = stick.join("PSP").join("SAVEDATA");
        std::fs::create_dir_all(&system)?;
        match &start.saves {
            Some(private) => write_saves(&saves, private)?,
            None => std::fs::create_dir_all(saves_folder).and_then(|()| platform::link_folder(saves_folder, &saves))?,
        }
        if program.is_headless() {
            let core = match core {
                Core::Interpreter => "-i",
                Core::Jit => "-j",
                Core::Ir => "--ir",
            };
            command
                .arg(format!("--debugger={port}"))
                .args([core, if *is_software { "--graphics=software" } else { "--graphics=gles" }]);
        } else {
            // A windowed build also shares the recent games with the network, unless given a folder to share instead.
            let nothing = home.join("empty");
            std::fs::create_dir(&nothing)?;
            let shared = nothing.display();
            let core = *core as u8;
            let software = if *is_software { "True" } else { "False" };
            let settings =
                format!(include_str!("ppsspp.ini"), port = port, shared = shared, core = core, software = software);
            std::fs::write(system.join("ppsspp.ini"), settings)?;
            std::fs::write(system.join("FailedGraphicsBackends.txt"), "IGNORE")?;
        }
        command.args(start.state.iter().map(|state| format!("--state={}", state.display())));
        match &game.path {
            Some(path) => command.arg(path),
            None => std::fs::write(home.join("demo.iso"), DEMO_ISO).map(|()| command.arg(home.join("demo.iso")))?,
        };
        Ok(command)
    }
}
