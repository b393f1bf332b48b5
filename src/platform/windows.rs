use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

pub const PYTHONS: &[&str] = &["py", "python"];
pub const EMULATOR_NAMES: &[&str] = &["PPSSPPWindows64", "PPSSPPWindowsARM64", "PPSSPPWindows", "PPSSPPHeadless"];

pub fn emulator_folders() -> Vec<PathBuf> {
    let places = [
        ("ProgramFiles", "PPSSPP"),
        ("ProgramFiles(x86)", "PPSSPP"),
        ("LOCALAPPDATA", "Programs/PPSSPP"),
        ("USERPROFILE", "scoop/apps/ppsspp/current"),
    ];
    places
        .into_iter()
        .filter_map(|(variable, rest)| Some(PathBuf::from(std::env::var_os(variable)?).join(rest)))
        .collect()
}

pub fn dosbox_folders() -> Vec<PathBuf> {
    let places = [("ProgramFiles", "DOSBox-X"), ("USERPROFILE", "scoop/apps/dosbox-x/current")];
    let under = |(variable, rest)| Some(PathBuf::from(std::env::var_os(variable)?).join(rest));
    places.into_iter().filter_map(under).chain([r"C:\DOSBox-X".into()]).collect()
}

/// Has a program take `home` for the user's, if it asks the environment.
pub fn keep_settings_in(command: &mut Command, home: &Path) {
    command.env("LOCALAPPDATA", home).env("APPDATA", home);
}

/// DOSBox-X opens a console of its own here, which we cannot type in.
pub fn attach_terminal(_: &mut Command, _marked: &File) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn is_memory_fault(status: ExitStatus) -> bool {
    const ACCESS_VIOLATION: u32 = 0xC000_0005;
    status.code() == Some(ACCESS_VIOLATION as i32)
}

/// Where desktop programs keep their settings.
pub fn settings_folder() -> Option<PathBuf> {
    std::env::var_os("APPDATA").map(PathBuf::from)
}

/// Where Claude Desktop may keep its settings. The Store's build has them inside its package's folder.
pub fn claude_desktop_folders() -> Vec<PathBuf> {
    let packages =
        std::env::var_os("LOCALAPPDATA").and_then(|local| std::fs::read_dir(Path::new(&local).join("Packages")).ok());
    let claudes =
        packages.into_iter().flatten().flatten().filter(|it| it.file_name().to_string_lossy().contains("Claude"));
    let roaming = claudes.map(|package| package.path().join("LocalCache/Roaming")).chain(settings_folder());
    roaming.map(|folder| folder.join("Claude")).collect()
}

/// Where the user's own PPSSPP may keep its memory stick.
pub fn usual_sticks(program: &Path) -> Vec<PathBuf> {
    let documents = std::env::home_dir().map(|home| home.join("Documents/PPSSPP"));
    [program.with_file_name("memstick")].into_iter().chain(documents).collect()
}

/// The firewall asks once for each path that a program has, so the first free one of a few fixed names is taken.
pub fn private_home(prefix: &str) -> io::Result<tempfile::TempDir> {
    let numbered = |number| tempfile::Builder::new().prefix(&format!("{prefix}{number}")).rand_bytes(0).tempdir().ok();
    (1..=64).find_map(numbered).map_or_else(|| tempfile::Builder::new().prefix(prefix).tempdir(), Ok)
}

/// Windows drops it with its last user.
pub fn remove_shared_memory(_: &std::ffi::CStr) {}

pub(super) fn suspend(child: &Child, is_suspended: bool) {
    #[link(name = "ntdll")]
    unsafe extern "system" {
        fn NtSuspendProcess(process: RawHandle) -> i32;
        fn NtResumeProcess(process: RawHandle) -> i32;
    }
    // SAFETY: the handle is open for as long as `child` lives.
    unsafe {
        if is_suspended { NtSuspendProcess(child.as_raw_handle()) } else { NtResumeProcess(child.as_raw_handle()) }
    };
}

/// A junction, which unlike a symbolic link needs no privilege. Where there can be none, as to a network drive, a copy.
pub fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    junction::create(target, link).or_else(|_| copy_newer(target, link))
}

/// Gives `target` what was written to `link`, if that is a copy.
pub fn write_back(target: &Path, link: &Path) -> io::Result<()> {
    if link.is_symlink() { Ok(()) } else { copy_newer(link, target) }
}

fn copy_newer(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::create_dir_all(to)?;
    for entry in std::fs::read_dir(from)? {
        let (source, modified) = (entry?.path(), |path: &Path| path.metadata().and_then(|it| it.modified()).ok());
        let copy = to.join(source.file_name().unwrap_or_default());
        if source.is_dir() {
            copy_newer(&source, &copy)?;
        } else if modified(&source) > modified(&copy) {
            std::fs::copy(&source, &copy)?;
        }
    }
    Ok(())
}

/// A command that runs PPSSPP with its memory stick inside `home`, and the path of that stick.
///
/// Releases keep the stick beside the program unless `installed.txt` is there, so the program is mirrored without it.
pub fn private_emulator(program: &Path, home: &Path, _folders: &[&Path]) -> io::Result<(Command, PathBuf)> {
    let folder = program.parent().unwrap_or(Path::new("."));
    for entry in std::fs::read_dir(folder)? {
        let source = entry?.path();
        let mirror = home.join(source.file_name().unwrap_or_default());
        if source.ends_with("assets") {
            link_folder(&source, &mirror)?;
        } else if source == program || source.extension().is_some_and(|it| it.eq_ignore_ascii_case("dll")) {
            std::fs::hard_link(&source, &mirror).or_else(|_| std::fs::copy(&source, &mirror).map(drop))?;
        }
    }
    let mut command = Command::new(home.join(program.file_name().unwrap_or_default()));
    command.current_dir(home);
    Ok((command, home.join("memstick")))
}

/// Keeps the child out of our console, and from our pipes: whoever reads those would wait for it to end.
pub fn isolate(command: &mut Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    const HANDLE_FLAG_INHERIT: u32 = 1;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it only changes a flag, and fails for a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NO_WINDOW);
}

/// A job object, which Windows ends when its last handle closes.
pub(super) struct Tree(Option<win32job::Job>);

impl Tree {
    pub fn of(child: &Child) -> Self {
        let job = win32job::Job::create_with_limit_info(win32job::ExtendedLimitInfo::new().limit_kill_on_job_close());
        Self(job.ok().filter(|job| job.assign_process(child.as_raw_handle() as isize).is_ok()))
    }

    pub fn end(&mut self) {
        self.0.take();
    }
}

// The job object leaves no orphans to find.
pub fn mark_while_inherited(_: &File) {}
pub fn end_orphan(_: u32, _: &Path) {}

pub async fn termination_request() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
