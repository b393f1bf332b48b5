//! Holds a child's main thread still for a moment, while its other threads go on. Linux only.

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::process::Child;
use std::time::Duration;

const MOST_TRIES: usize = 50;
/// Lets the thread get somewhere else.
const BETWEEN_TRIES: Duration = Duration::from_micros(10);

/// The thread goes on when this is dropped.
pub struct HeldThread {
    pid: Pid,
    /// One that the thread was about to be given.
    signal: i32,
    /// Only the thread that took hold can let go.
    _stays_here: PhantomData<*const ()>,
}

fn ptrace(request: impl Into<i64>, pid: Pid, data: i32) -> io::Result<()> {
    // SAFETY: the requests made here take a number, and touch no memory of ours.
    let result = unsafe { libc::ptrace(request.into() as _, pid.as_raw_pid(), 0usize, data as usize) };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The addresses of the program's own code, without its libraries'.
fn own_code(pid: Pid) -> Option<Range<u64>> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = status.rsplit_once(") ")?.1.split(' ').skip(23).map(|field| field.parse().ok());
    Some(fields.next()??..fields.next()??)
}

impl HeldThread {
    /// Holds it while it is in a library's code. `None` where the system forbids that, or the child has ended.
    ///
    /// The child is borrowed mutably because a wait for its end would take the hold for one.
    pub fn in_a_library(child: &mut Child) -> Option<Self> {
        // Once it has been reaped, its number may be another process's.
        child.try_wait().ok()?.is_none().then_some(())?;
        let pid = Pid::from_child(child);
        let own_code = own_code(pid)?;
        for _ in 0..MOST_TRIES {
            let held = Self::anywhere(pid)?;
            if !own_code.contains(&held.address()?) {
                return Some(held);
            }
            drop(held);
            std::thread::sleep(BETWEEN_TRIES);
        }
        None
    }

    fn anywhere(pid: Pid) -> Option<Self> {
        ptrace(libc::PTRACE_SEIZE, pid, 0).ok()?;
        let mut held = Self { pid, signal: 0, _stays_here: PhantomData };
        ptrace(libc::PTRACE_INTERRUPT, pid, 0).ok()?;
        let wait = |options| rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), options)).ok().flatten();
        // A stop is taken off the child's record, and an end is left there for `Child`.
        wait(WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)?;
        let cause = wait(WaitIdOptions::STOPPED | WaitIdOptions::NOHANG)?.trapping_signal()?;
        held.signal = if cause >> 8 == libc::PTRACE_EVENT_STOP { 0 } else { cause };
        Some(held)
    }

    fn address(&self) -> Option<u64> {
        let place = std::fs::read_to_string(format!("/proc/{}/syscall", self.pid)).ok()?;
        u64::from_str_radix(place.trim_end().rsplit_once(" 0x")?.1, 16).ok()
    }
}

impl Drop for HeldThread {
    fn drop(&mut self) {
        _ = ptrace(libc::PTRACE_DETACH, self.pid, self.signal);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::{Command, Stdio};

    #[test]
    fn a_held_child_stands_still_is_not_taken_for_ended_and_keeps_its_exit_status() {
        let mut child = Command::new("sh").args(["-c", "read line; exit 7"]).stdin(Stdio::piped()).spawn().unwrap();
        let state = format!("/proc/{}/status", child.id());
        match HeldThread::in_a_library(&mut child) {
            Some(_held) => {
                drop(child.stdin.take());
                assert!(std::fs::read_to_string(state).unwrap().contains("tracing stop"));
                assert!(child.try_wait().unwrap().is_none());
            }
            None => {
                assert!(ptrace(libc::PTRACE_SEIZE, Pid::from_child(&child), 0).is_err());
                _ = io::Write::write_all(&mut io::stderr(), b"NOT RUN: needs a system that allows ptrace\n");
            }
        }
        assert_eq!(child.wait().unwrap().code(), Some(7));
        assert!(HeldThread::in_a_library(&mut child).is_none());
    }
}
