//! wikic compiles a repository and its documents into a markdown wiki, and serves it over MCP.
//!
//! The product is the `wikic` binary; the library exports only its entry point.
//! `docs/architecture.md` is the map of the modules.

mod analysis;
mod authoring;
mod base;
mod cli;
mod code;
mod compile;
mod document;
mod drift;
mod eval;
mod evidence;
mod generate;
mod graph;
mod hook;
mod http;
mod install;
mod lint;
mod llm;
mod manifest;
mod mcp;
mod model;
mod ops;
mod page;
#[cfg(test)]
mod properties;
mod retrieval;
mod search;
mod server;
mod session;
mod snapshot;
#[cfg(test)]
mod snapshots;
mod source;
mod store;
mod tasks;
mod team;
mod view;

/// Runs the command line of this process, and returns its exit code.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
