//! `wikic install`.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Output, Shell};
use crate::install;

/// Register the server and its hooks with your coding agents
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wikic install\n  wikic install claude-code cursor --dry-run\n  wikic install --remove"
)]
pub struct Args {
    /// claude-code, cursor, vscode, codex, gemini or claude-desktop [default: those that are found]
    #[arg(value_name = "CLIENT")]
    clients: Vec<String>,
    /// Register a shared server at this address, as wikic-team; its token comes from WIKIC_TOKEN
    #[arg(long)]
    url: Option<String>,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave the hooks out, or take them out
    #[arg(long)]
    no_hooks: bool,
    /// Take the registration out again
    #[arg(long)]
    remove: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Installed {
    /// The files written or removed; in a dry run, those that would be.
    changed: Vec<String>,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let options = install::Options {
            root: &shell.root()?,
            wiki: shell.location.wiki.as_deref(),
            url: self.url.as_deref(),
            has_hooks: !self.no_hooks,
            removes: self.remove,
            is_dry_run: self.dry_run,
        };
        let install::Report { text, changed } = install::run(&self.clients, &options)?;
        Output::with_details(text, Installed { changed }, false)
    }
}
