//! One line of a journal.

use crate::error::Result;
use crate::patch::{Patch, Placing};
use serde::{Deserialize, Serialize};
use std::time::UNIX_EPOCH;

pub const VERSION: u32 = 2;

/// `P` is a patch when an entry is read, and a reference to one when it is written.
#[derive(Serialize, Deserialize)]
pub struct Entry<P> {
    version: u32,
    pub key: String,
    /// One more than any that its writer had seen. A patch's number is its id.
    pub number: u32,
    /// Unix time in milliseconds, but always later than any that its writer had seen, whatever their clocks said.
    pub time: u64,
    pub action: Action<P>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action<P> {
    Patch(P),
    /// With the patch's key.
    Undo(String),
    Redo(String),
    Amend(String, Box<Amendment>),
}

/// All that can be changed about a patch afterwards.
#[derive(Clone, Serialize, Deserialize)]
pub struct Amendment {
    pub name: Option<String>,
    pub set: Option<String>,
    pub placing: Option<Placing>,
}

impl Amendment {
    pub fn of(patch: &Patch) -> Self {
        Self { name: patch.name.clone(), set: patch.set.clone(), placing: patch.placing.clone() }
    }

    pub(super) fn apply(self, patch: &mut Patch) {
        (patch.name, patch.set, patch.placing) = (self.name, self.set, self.placing);
    }
}

impl<P> Entry<P> {
    pub fn new(key: String, number: u32, time: u64, action: Action<P>) -> Self {
        Self { version: VERSION, key, number, time, action }
    }

    /// A new entry, to follow the latest number and time.
    pub fn after(number: u32, time: u64, action: Action<P>) -> Result<Self> {
        let key = getrandom::u64().map_err(|error| error!(Internal, "no randomness: {error}"))?;
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let used_up = || error!(ConfigInvalid, "the journal has an entry numbered {number}, and none can follow it");
        let number = number.checked_add(1).ok_or_else(used_up)?;
        Ok(Self::new(format!("{key:016x}"), number, now.max(time.saturating_add(1)), action))
    }
}

impl Entry<Patch> {
    pub fn is_well_formed(&self) -> bool {
        match &self.action {
            Action::Patch(patch) => patch.changes().all(|change| change.is_well_formed()),
            Action::Undo(_) | Action::Redo(_) | Action::Amend(..) => true,
        }
    }
}
