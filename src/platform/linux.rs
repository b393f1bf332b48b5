//! Runs the emulator in a network namespace that has only loopback.
//!
//! A socket stays in the namespace that it was made in. A helper enters a new one, hands the server some
//! unconnected sockets and then becomes the emulator, so nothing else can reach the debugger and no relay slows it.

use super::Process;
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
    SocketFlags, SocketType,
};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, SocketAddrV4, TcpStream};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::linux::net::TcpStreamExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

/// How often one emulator can be connected to.
const SOCKETS: usize = 16;

/// A delayed ACK would hold up PPSSPP's next packet for 40 ms.
pub fn acknowledge_now(stream: &TcpStream) {
    _ = stream.set_quickack(true);
}

pub(super) fn end_with_parent(command: &mut Command) {
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?))
    };
}

pub struct PrivateNetwork(Vec<OwnedFd>);

impl PrivateNetwork {
    pub fn spawn(emulator: &Command, log: &File) -> io::Result<(Process, Self)> {
        let (ours, theirs) = UnixStream::pair()?;
        // Still valid after the program on disk has been replaced by an upgrade.
        let mut helper = Command::new("/proc/self/exe");
        helper.arg("confine").arg("--").arg(emulator.get_program()).args(emulator.get_args());
        helper.envs(emulator.get_envs().filter_map(|(name, value)| Some((name, value?))));
        helper.stdin(OwnedFd::from(theirs)).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let process = Process::spawn(helper)?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(SOCKETS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        net::recvmsg(&ours, &mut [IoSliceMut::new(&mut [0])], &mut control, net::RecvFlags::CMSG_CLOEXEC)?;
        match control.drain().next() {
            Some(RecvAncillaryMessage::ScmRights(sockets)) => Ok((process, Self(sockets.collect()))),
            _ => Err(io::Error::other("this system does not let users make a network namespace")),
        }
    }

    pub fn connect(&mut self, port: u16) -> io::Result<TcpStream> {
        let socket = self.0.pop().ok_or_else(|| io::Error::other("it has dropped too many connections; reset it"))?;
        match net::connect(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, port)) {
            Ok(()) => Ok(socket.into()),
            Err(refused) => {
                self.0.push(socket);
                Err(refused.into())
            }
        }
    }
}

/// The helper. It returns only on failure.
pub fn enter_private_network(emulator: &[OsString]) -> io::Result<()> {
    let checked = |result| if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    let user = rustix::process::getuid().as_raw();
    let group = rustix::process::getgid().as_raw();
    // SAFETY: these flags leave the file descriptor table alone, and the process has one thread.
    let unshare = |flags| checked(unsafe { libc::unshare(flags) });
    if unshare(libc::CLONE_NEWNET).is_err() {
        unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNET)?;
        std::fs::write("/proc/self/setgroups", "deny")?;
        std::fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        std::fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    let new_socket = |_| net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None);
    let sockets = (0..SOCKETS).map(new_socket).collect::<Result<Vec<_>, _>>()?;
    // SAFETY: all zeros is a valid `ifreq`, and it outlives the call that reads it.
    checked(unsafe {
        let mut loopback: libc::ifreq = std::mem::zeroed();
        loopback.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        loopback.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(sockets[0].as_raw_fd(), libc::SIOCSIFFLAGS as _, &loopback)
    })?;
    let borrowed: Vec<_> = sockets.iter().map(AsFd::as_fd).collect();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(SOCKETS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&borrowed));
    net::sendmsg(io::stdin(), &[IoSlice::new(&[0])], &mut control, net::SendFlags::empty())?;
    let (program, arguments) = emulator.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    Err(Command::new(program).args(arguments).stdin(Stdio::null()).exec())
}
