use rustix::process::{Pid, Signal, kill_process_group};
use std::fs::File;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

pub const PYTHONS: &[&str] = &["python3", "python"];
pub const EMULATOR_NAMES: &[&str] =
    &["PPSSPPSDL", "ppsspp", "PPSSPPQt", "ppsspp-sdl", "ppsspp-qt", FLATPAK, "PPSSPPHeadless", "ppsspp-headless"];
/// Its id, and the name of the script that runs it.
const FLATPAK: &str = "org.ppsspp.PPSSPP";

pub fn emulator_folders() -> Vec<PathBuf> {
    let bundle = "Applications/PPSSPPSDL.app/Contents/MacOS";
    let mut folders =
        vec![Path::new("/").join(bundle), "/usr/games".into(), "/usr/local/games".into(), "/opt/ppsspp".into()];
    folders.push("/var/lib/flatpak/exports/bin".into());
    let personal = [bundle, "Applications", "AppImages", ".local/bin", ".local/share/flatpak/exports/bin"];
    folders.extend(std::env::home_dir().into_iter().flat_map(|home| personal.map(|folder| home.join(folder))));
    folders
}

pub fn dosbox_folders() -> Vec<PathBuf> {
    ["/Applications/dosbox-x.app/Contents/MacOS", "/opt/homebrew/bin", "/usr/games"].map(PathBuf::from).into()
}

/// Gives a program a terminal of its own, and returns the other end.
pub fn attach_terminal(command: &mut Command, marked: &File) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{self, OpenptFlags};
    let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC)?;
    pty::grantpt(&ours).and_then(|()| pty::unlockpt(&ours))?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let theirs = rustix::fs::open(pty::ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
    command.stdin(theirs.try_clone()?).stdout(theirs.try_clone()?).stderr(theirs);
    // The terminal takes the place of the log, which must still be inherited.
    let marked = marked.try_clone()?;
    // SAFETY: fcntl may be called between fork and exec.
    unsafe { command.pre_exec(move || Ok(rustix::io::fcntl_setfd(&marked, rustix::io::FdFlags::empty())?)) };
    command.env("TERM", "xterm").env("LINES", "50").env("COLUMNS", "80");
    Ok(ours.into())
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

/// A link never needs it here.
pub fn write_back(_target: &Path, _link: &Path) -> io::Result<()> {
    Ok(())
}

/// Where Claude Desktop may keep its settings.
pub fn claude_desktop_folders() -> Vec<PathBuf> {
    settings_folder().into_iter().map(|settings| settings.join("Claude")).collect()
}

/// Where the user's own PPSSPP may keep its memory stick.
pub fn usual_sticks(_program: &Path) -> Vec<PathBuf> {
    let personal = [".config/ppsspp".into(), format!(".var/app/{FLATPAK}/config/ppsspp")];
    let in_home = std::env::home_dir().into_iter().flat_map(|home| personal.clone().map(|stick| home.join(stick)));
    settings_folder().map(|settings| settings.join("ppsspp")).into_iter().chain(in_home).collect()
}

pub fn private_home(prefix: &str) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(prefix).permissions(std::fs::Permissions::from_mode(0o700)).tempdir()
}

/// A command that runs PPSSPP with its memory stick inside `home`, and the path of that stick. It needs `folders` too.
pub fn private_emulator(program: &Path, home: &Path, folders: &[&Path]) -> io::Result<(Command, PathBuf)> {
    let (settings, stick) = (home.join(".config"), home.join(".config/ppsspp"));
    std::fs::create_dir_all(&stick)?;
    link_folder(&stick, &home.join(".ppsspp"))?;
    if program.ends_with(FLATPAK) {
        // Flatpak needs the real home, and sets the variable itself, so it is set again inside the sandbox.
        let mut command = Command::new("flatpak");
        command.args(["run", "--die-with-parent", "--command=env"]);
        command.args(folders.iter().chain([&home]).map(|folder| format!("--filesystem={}", folder.display())));
        command.args([FLATPAK, &format!("XDG_CONFIG_HOME={}", settings.display()), "PPSSPPSDL"]);
        return Ok((command, stick));
    }
    let mut command = Command::new(program);
    keep_settings_in(&mut command, home);
    Ok((command, stick))
}

/// Has a program take `home` for the user's.
pub fn keep_settings_in(command: &mut Command, home: &Path) {
    // X11 looks for its key in the real home.
    let key =
        std::env::var_os("XAUTHORITY").map(PathBuf::from).or(std::env::home_dir().map(|home| home.join(".Xauthority")));
    command.env("HOME", home).env("XDG_CONFIG_HOME", home.join(".config")).envs(key.map(|key| ("XAUTHORITY", key)));
    // An AppImage cannot mount itself inside a user namespace.
    command.env("APPIMAGE_EXTRACT_AND_RUN", "1").env("TMPDIR", home);
    // macOS keeps the place of a memory stick that was moved in the user's defaults.
    command.env("CFFIXED_USER_HOME", home).env("__CFPREFERENCES_AVOID_DAEMON", "1");
}

pub fn remove_shared_memory(name: &std::ffi::CStr) {
    // SAFETY: the name ends with a zero, and outlives the call.
    unsafe { libc::shm_unlink(name.as_ptr()) };
}

/// If the server dies, the system ends a suspended group that has lost its parent.
pub(super) fn suspend(child: &Child, is_suspended: bool) {
    Tree::of(child).signal(if is_suspended { Signal::STOP } else { Signal::CONT });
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
        self.signal(Signal::KILL);
    }

    fn signal(&self, signal: Signal) {
        if let Some(group) = i32::try_from(self.0).ok().filter(|id| *id > 1).and_then(Pid::from_raw) {
            _ = kill_process_group(group, signal);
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
