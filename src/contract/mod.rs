//! The generated surface and the one path that every call takes. Nothing here knows the PSP.

mod arguments;
pub mod diff;
mod evidence;
mod gate;
mod policy;
pub mod surface;

pub use arguments::Checker;
pub use evidence::Evidence;
pub use gate::{Gate, Host, invoke};
pub use policy::Policy;

use crate::call::Call;
use crate::error::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::fmt;

#[allow(dead_code, clippy::all)]
pub mod wire {
    include!(concat!(env!("OUT_DIR"), "/wire.rs"));
}

pub trait Arguments: DeserializeOwned {
    type Output: Serialize;
}

#[diagnostic::on_unimplemented(
    message = "the tool that takes `{A}` has no handler",
    note = "implement `Handle<{A}>` in src/tools"
)]
pub trait Handle<A: Arguments> {
    fn handle(&self, call: &Call, args: A) -> Result<A::Output>;
}

pub struct Spec {
    pub name: &'static str,
    pub description: &'static str,
    pub toolset: &'static str,
    effect: Effect,
    effect_by_action: &'static [(&'static str, Effect)],
    never_refused: &'static [&'static str],
    errors: &'static [&'static str],
    pub example: &'static str,
    /// JSON text, like the two published schemas, so that starting the server parses nothing.
    strict_input: &'static str,
    input: &'static str,
    output: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    Read,
    Control,
    Run,
    Write,
    Script,
}

impl Spec {
    pub fn named(name: &str) -> Option<&'static Self> {
        wire::TOOLS.iter().find(|spec| spec.name == name)
    }

    pub fn strict_input(&self) -> Value {
        serde_json::from_str(self.strict_input).unwrap_or_default()
    }

    fn effect_of(&self, action: &str) -> Effect {
        self.effect_by_action.iter().find(|(name, _)| *name == action).map_or(self.effect, |(_, effect)| *effect)
    }

    fn effects(&self) -> impl Iterator<Item = Effect> {
        self.effect_by_action.iter().map(|(_, effect)| *effect).chain([self.effect])
    }
}

fn run<A: Arguments, H: Handle<A>>(handlers: &H, call: &Call, arguments: Value) -> Result<Value> {
    let args = serde_json::from_value(arguments).map_err(|error| error!(ArgsInvalid, "{error}"))?;
    Ok(to_value(&handlers.handle(call, args)?))
}

pub fn to_value(value: &impl Serialize) -> Value {
    // Only a map whose keys are not strings can fail, and no schema gives one.
    serde_json::to_value(value).unwrap_or_default()
}

/// An address as the caller wrote it. Only a session can say what it means.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Address(pub String);

/// A 32-bit number that is written `0x%08X`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hex(pub u32);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "0x{:08X}", self.0)
    }
}

impl From<Hex> for String {
    fn from(hex: Hex) -> Self {
        hex.to_string()
    }
}

impl TryFrom<String> for Hex {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u32::from_str_radix(text.trim_start_matches("0x"), 16).map(Self)
    }
}
