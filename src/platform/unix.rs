use rustix::process::{Pid, Signal, kill_process_group};
use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

pub const PYTHONS: &[&str] = &["python3", "python"];
pub const EMULATOR_NAMES: &[&str] =
    &["PPSSPPSDL", "ppsspp", "PPSSPPQt", "ppsspp-sdl", "ppsspp-qt", "PPSSPPHeadless", "ppsspp-headless"];

pub fn emulator_folders() -> Vec<PathBuf> {
    let bundle = "Applications/PPSSPPSDL.app/Contents/MacOS";
    let mut folders =
        vec![Path::new("/").join(bundle), "/usr/games".into(), "/usr/local/games".into(), "/opt/ppsspp".into()];
    folders.extend(std::env::home_dir().map(|home| home.join(bundle)));
    folders
}

pub fn is_memory_fault(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGSEGV)
}

/// Where desktop programs keep their settings.
pub fn settings_folder() -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).or(std::env::home_dir().map(|home| home.join(usual)))
}

pub fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// A command that runs PPSSPP with its memory stick inside `home`, and the path of that stick.
pub fn private_emulator(program: &Path, home: &Path) -> io::Result<(Command, PathBuf)> {
    let stick = home.join(".config/ppsspp");
    std::fs::create_dir_all(&stick)?;
    link_folder(&stick, &home.join(".ppsspp"))?;
    let mut command = Command::new(program);
    // X11 looks for its key in the real home.
    let key =
        std::env::var_os("XAUTHORITY").map(PathBuf::from).or(std::env::home_dir().map(|home| home.join(".Xauthority")));
    command.env("HOME", home).env("XDG_CONFIG_HOME", home.join(".config")).envs(key.map(|key| ("XAUTHORITY", key)));
    Ok((command, stick))
}

/// Gives the child a process group of its own.
pub fn isolate(command: &mut Command) {
    command.process_group(0);
}

pub(super) struct Tree(u32);

impl Tree {
    pub fn of(child: &Child) -> Self {
        Self(child.id())
    }

    pub fn end(&mut self) {
        if let Some(group) = i32::try_from(self.0).ok().filter(|id| *id > 1).and_then(Pid::from_raw) {
            _ = kill_process_group(group, Signal::KILL);
        }
    }
}

/// The lock lasts for as long as any process has this open file, which shows that an emulator's id is still its own.
pub fn mark_while_inherited(log: &File) {
    _ = log.try_lock();
}

pub fn end_orphan(id: u32, log: &Path) {
    if File::open(log).is_ok_and(|log| matches!(log.try_lock(), Err(std::fs::TryLockError::WouldBlock))) {
        Tree(id).end();
    }
}

pub async fn termination_request() {
    use tokio::signal::unix::{SignalKind, signal};
    match (signal(SignalKind::terminate()), signal(SignalKind::interrupt()), signal(SignalKind::hangup())) {
        (Ok(mut a), Ok(mut b), Ok(mut c)) => {
            _ = tokio::select! { x = a.recv() => x, x = b.recv() => x, x = c.recv() => x };
        }
        _ => std::future::pending().await,
    }
}
