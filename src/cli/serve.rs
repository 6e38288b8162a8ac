//! `wikic serve`.

use anyhow::Result;

use super::{Output, Shell};

/// Serve the five tools over MCP, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Clients start this themselves: `wikic install` registers it with them.")]
pub struct Args {}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        crate::mcp::serve(shell.location.clone())?;
        Ok(Output::Nothing)
    }
}
