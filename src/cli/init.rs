//! `wikic init`.

use anyhow::Result;

use super::{Output, Shell};
use crate::base::RelPath;
use crate::ops::{Details, ingest};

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
    /// Also write a GitHub workflow that keeps the wiki current by pull request
    #[arg(long)]
    workflow: bool,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let workflow = self.workflow.then(|| {
            (
                RelPath::root().child(".github/workflows/wikic.yml"),
                WORKFLOW.to_owned(),
            )
        });
        Output::of(
            &ingest::init(
                &shell.workspace,
                self.dry_run,
                workflow.as_slice(),
                &shell.call(),
            )?
            .map(Details::Ingest),
        )
    }
}
