//! An MCP server for debugging, reverse-engineering and translating PSP and DOS games. See docs/architecture.md.

#[macro_use]
mod error;

mod build;
mod bytes;
mod call;
mod cli;
mod contract;
mod dos;
mod dosbox;
#[cfg(test)]
mod fixtures;
mod font;
mod mcp;
mod media;
mod memory;
mod patch;
mod picture;
mod platform;
mod ppsspp;
mod project;
mod psp;
mod search;
mod session;
mod text;
mod tools;
mod translate;

fn main() -> std::process::ExitCode {
    cli::main::<tools::Ppsspp, tools::Dosbox, _>(ppsspp::sim::run)
}
