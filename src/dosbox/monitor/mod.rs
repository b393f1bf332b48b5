//! The resident monitor: its binary, its shared block, and the link to it.

pub mod layout;
mod link;

pub use link::Link;

pub const BINARY: &[u8] = include_bytes!("monitor.com");

#[allow(dead_code, clippy::all)]
pub mod events {
    include!(concat!(env!("OUT_DIR"), "/dosbox_events.rs"));
}

pub trait Packet {
    const OPCODE: u8;
    fn numbers(&self) -> Vec<u32>;
}
