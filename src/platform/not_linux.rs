//! Other systems have no private networks and no immediate ACK, and hold no thread.

use std::ffi::OsString;
use std::io;
use std::net::TcpStream;
use std::process::Command;

pub fn acknowledge_now(_: &TcpStream) {}
pub(super) fn end_with_parent(_: &mut Command) {}

pub enum HeldThread {}

impl HeldThread {
    pub fn in_a_library(_: &mut std::process::Child) -> Option<Self> {
        None
    }
}

pub enum PrivateNetwork {}

impl PrivateNetwork {
    pub fn spawn(_: &Command, _: &std::fs::File) -> io::Result<(super::Process, Self)> {
        Err(io::Error::other("this system has no network namespaces"))
    }

    pub fn connect(&mut self, _: u16) -> io::Result<TcpStream> {
        match *self {}
    }
}

pub fn enter_private_network(_: &[OsString]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
