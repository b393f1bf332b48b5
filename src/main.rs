//! An MCP server for debugging, reverse-engineering and translating PSP games. See docs/architecture.md.

#[macro_use]
mod error;

mod bytes;
mod call;
mod cli;
mod contract;
mod debugger;
mod mcp;
mod platform;
mod ppsspp;
mod project;
mod psp;
mod session;
mod sim;
mod text;
mod tools;

fn main() -> std::process::ExitCode {
    cli::main()
}
