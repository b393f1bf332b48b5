//! The command line and private settings that an emulator is launched with.

use super::program::Program;
use super::saves::{SharedSaves, write_saves};
use super::{Core, Setup, Start};
use crate::platform;
use crate::ppsspp::DEMO_ISO;
use crate::project::files;
use std::path::Path;
use std::process::Command;

const HEADLESS_MAC_ADDRESS: &str = "12:34:56:78:9A:BC";

/// Some games bind their saves to it.
fn users_mac_address(program: &Program, saves_folder: &Path) -> Option<String> {
    let Program::Ppsspp(path) = program else { return None };
    let sticks = saves_folder.ancestors().nth(2).map(Path::to_owned).into_iter().chain(platform::usual_sticks(path));
    sticks.filter_map(|stick| files::read_text(&stick.join("PSP/SYSTEM/ppsspp.ini")).ok()?).find_map(|settings| {
        let value = settings.lines().find_map(|line| line.strip_prefix("MacAddress")?.trim().strip_prefix('='))?.trim();
        (value.len() == HEADLESS_MAC_ADDRESS.len()).then(|| value.into())
    })
}

impl Setup {
    /// Fills `home`. The game saves to `saves_folder`, unless `start` has saves of its own.
    pub(super) fn command(
        &self,
        home: &Path,
        port: u16,
        start: &Start,
        saves_folder: &Path,
    ) -> std::io::Result<(Command, Option<SharedSaves>)> {
        let (Setup { program, game, is_software, .. }, core) = (self, &start.core);
        let (mut command, stick) = match program {
            Program::Ppsspp(path) => {
                let given = [game.path.as_deref(), start.state.as_deref()].into_iter().flatten();
                let folders: Vec<_> = given.filter_map(Path::parent).chain([saves_folder]).collect();
                platform::private_emulator(path, home, &folders)?
            }
            Program::Simulator => {
                let mut command = Command::new(std::env::current_exe()?);
                command.arg("sim").arg("--memstick").arg(home.join("stick"));
                (command, home.join("stick"))
            }
        };
        // PPSSPP gives a game local times.
        command.env("TZ", "UTC0");
        let system = stick.join("PSP").join("SYSTEM");
        let saves = stick.join("PSP").join("SAVEDATA");
        std::fs::create_dir_all(&system)?;
        let shared_saves = match &start.saves {
            Some(private) => write_saves(&saves, private).map(|()| None)?,
            None => Some(SharedSaves::link(saves_folder, saves)?),
        };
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
            let mac = users_mac_address(program, saves_folder).unwrap_or(HEADLESS_MAC_ADDRESS.into());
            let settings = format!(
                include_str!("ppsspp.ini"),
                port = port,
                shared = shared,
                core = core,
                software = software,
                mac = mac
            );
            std::fs::write(system.join("ppsspp.ini"), settings)?;
            std::fs::write(system.join("FailedGraphicsBackends.txt"), "IGNORE")?;
        }
        command.args(start.state.iter().map(|state| format!("--state={}", state.display())));
        match &game.path {
            Some(path) => command.arg(path),
            None => std::fs::write(home.join("demo.iso"), DEMO_ISO).map(|()| command.arg(home.join("demo.iso")))?,
        };
        Ok((command, shared_saves))
    }
}
