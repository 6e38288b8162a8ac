//! `wikic init`.

use anyhow::Result;

use super::{Output, Shell};
use crate::base::RelPath;
use crate::ops::{Details, ingest};

const WORKFLOW_PATH: &str = ".github/workflows/wikic.yml";
const WORKFLOW: &str = include_str!("workflow.yml");

/// Save the wiki, and point to it from AGENTS.md and CLAUDE.md
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wikic init\n  wikic init --wiki docs/wiki --dry-run\n  wikic init --workflow"
)]
pub struct Args {
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write a GitHub workflow that checks pull requests and keeps the wiki current
    #[arg(long)]
    workflow: bool,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let mut extra_files = Vec::new();
        if self.workflow {
            extra_files.push((
                RelPath::root().child(WORKFLOW_PATH),
                WORKFLOW.replace("{version}", env!("CARGO_PKG_VERSION")),
            ));
        }
        let answer = ingest::init(&shell.workspace, self.dry_run, &extra_files, &shell.call())?;
        Output::of(&answer.map(Details::Ingest))
    }
}
