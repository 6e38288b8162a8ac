//! `wikic init`.

use anyhow::Result;

use super::{Output, Shell};
use crate::ops::{Ingest, Request};

/// Save the wiki, and point to it from AGENTS.md and CLAUDE.md
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wikic init\n  wikic init --wiki docs/wiki --dry-run")]
pub struct Args {
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        shell.output(&Request::Ingest(Ingest { dry_run: self.dry_run, ..Ingest::default() }))
    }
}
