//! MCP over stdio. The server is the only code that knows rmcp.

pub mod client;
mod server;
mod transport;

pub use server::serve;
