//! The handlers: wire types in, one call down, wire types out.

mod common;
mod ppsspp;

pub use common::{App, BuildRequest, Caller, CheckRequest, Family};
pub use ppsspp::Ppsspp;
