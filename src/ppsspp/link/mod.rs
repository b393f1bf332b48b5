//! PPSSPP's WebSocket debugger: the generated requests and a connection that pipelines them.

mod connection;
mod raw_text;

pub use connection::{Endpoint, Link, Pending};

use crate::memory::{Position, RamAddress};
use serde::{Serialize, de::DeserializeOwned};
use std::time::Duration;

#[allow(dead_code, clippy::all)]
pub mod events {
    include!(concat!(env!("OUT_DIR"), "/ppsspp_events.rs"));
}

impl events::CpuStatusReply {
    pub fn pc(&self) -> RamAddress {
        RamAddress(self.pc)
    }
}

impl events::Extent {
    pub fn range(&self) -> std::ops::Range<RamAddress> {
        RamAddress(self.address).span(self.size as usize)
    }
}

pub trait Request: Serialize {
    const EVENT: &str;
    const TIMEOUT: Duration;
    /// False if success is silent.
    const IS_ANSWERED: bool;
    type Reply: DeserializeOwned;
}

pub trait Broadcast: DeserializeOwned {
    const EVENT: &str;

    fn read(message: &serde_json::Value) -> Option<Self> {
        (message["event"] == Self::EVENT).then(|| Self::deserialize(message).ok())?
    }
}
