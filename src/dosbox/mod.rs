//! Everything that knows DOSBox-X. Each part imports only those after it: target, machine, launch, monitor.

pub mod launch;
pub mod machine;
pub mod monitor;
pub mod target;
