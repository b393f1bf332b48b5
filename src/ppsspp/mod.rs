//! Everything that knows PPSSPP. Each part imports only those after it: target, launch, debugger, link.

pub mod debugger;
mod game;
pub mod launch;
pub mod link;
pub mod sim;
pub mod target;

pub use crate::session::Game;
pub use game::{DEMO_ISO, EXAMPLE_IDS};
