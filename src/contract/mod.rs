//! The generated surface and the one path that every call takes. Nothing here knows an emulator.

mod arguments;
mod catalog;
pub mod diff;
mod evidence;
mod gate;
pub mod json;
mod policy;
pub mod surface;

pub use arguments::Checker;
pub use catalog::{Catalog, Effect, Spec};
pub use evidence::Evidence;
pub use gate::{Gate, Host, invoke};
pub use policy::Policy;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::memory::Position;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::fmt;

/// The types of the tools that every family has.
#[allow(dead_code, clippy::all)]
pub mod wire {
    include!(concat!(env!("OUT_DIR"), "/common_wire.rs"));
}

pub trait Arguments: Serialize + DeserializeOwned {
    type Output: Serialize;
    /// Without its family's prefix.
    const TOOL: &str;

    /// Whether the action has what the schema's `x-needs` asks for.
    fn check(&self) -> Result<(), Missing> {
        Ok(())
    }
}

/// An argument that an action cannot do without.
#[derive(Debug)]
pub struct Missing {
    /// Such as "action save".
    pub subject: &'static str,
    /// A name, or alternatives with `|` between them.
    pub need: &'static str,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} needs `{}`", self.subject, self.need.replace('|', "` or `"))
    }
}

impl From<Missing> for Error {
    fn from(missing: Missing) -> Self {
        error!(ArgsInvalid, "{missing}")
    }
}

pub fn needed<T: Clone>(value: &Option<T>, subject: &'static str, need: &'static str) -> Result<T, Missing> {
    value.clone().ok_or(Missing { subject, need })
}

pub trait Given {
    fn is_given(&self) -> bool;
}

impl<T> Given for Option<T> {
    fn is_given(&self) -> bool {
        self.is_some()
    }
}

impl<T> Given for Vec<T> {
    fn is_given(&self) -> bool {
        !self.is_empty()
    }
}

/// A size whose default is 0.
impl Given for u32 {
    fn is_given(&self) -> bool {
        *self != 0
    }
}

#[diagnostic::on_unimplemented(
    message = "the tool that takes `{A}` has no handler",
    note = "implement `Handle<{A}>` in src/tools"
)]
pub trait Handle<A: Arguments> {
    fn handle(&self, call: &Call, args: A) -> Result<A::Output>;
}

pub fn run<A: Arguments, H: Handle<A>>(handlers: &H, call: &Call, arguments: Value) -> Result<Value> {
    let args: A = serde_json::from_value(arguments).map_err(|error| error!(ArgsInvalid, "{error}"))?;
    args.check()?;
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

impl Hex {
    /// No file or image that is opened has offsets beyond 32 bits.
    pub fn of(place: impl Position) -> Self {
        Self(place.number() as u32)
    }
}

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

/// A number that is written without a fraction if it has none.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Value")]
pub struct Number(pub f64);

impl From<Number> for Value {
    fn from(Number(number): Number) -> Self {
        // JSON has no infinity or NaN.
        match if number.is_finite() { number } else { 0.0 } {
            whole if whole.fract() == 0.0 && whole.abs() < 1e15 => (whole as i64).into(),
            other => other.into(),
        }
    }
}
