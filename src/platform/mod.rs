//! Everything that differs between operating systems.

#[cfg(target_os = "linux")]
mod held_thread;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod not_linux;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use held_thread::HeldThread;
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use not_linux::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

use std::io;
use std::process::{Child, Command};
use std::sync::mpsc;

/// A child process and its descendants, which end when this is dropped or the server dies.
pub struct Process {
    pub child: Child,
    tree: Tree,
    /// Linux ends a child with the thread that started it, so that thread lives as long as this does.
    _keeper: mpsc::Sender<()>,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        isolate(&mut command);
        end_with_parent(&mut command);
        let (report, spawned) = mpsc::channel();
        let (_keeper, released) = mpsc::channel();
        std::thread::Builder::new().stack_size(256 * 1024).spawn(move || {
            let child = command.spawn();
            drop(command);
            _ = report.send(child);
            _ = released.recv();
        })?;
        let child = spawned.recv().map_err(io::Error::other)??;
        Ok(Self { tree: Tree::of(&child), child, _keeper })
    }

    pub fn suspend(&self, is_suspended: bool) {
        suspend(&self.child, is_suspended);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.tree.end();
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
