//! `wikic doctor`.

use anyhow::Result;

use super::{Output, Shell};
use crate::install::doctor;
use crate::ops::Answer;

/// Check the root, the cache, the pointer, each registration and the model settings
#[derive(clap::Args)]
#[command(
    after_help = "It starts the server as each client would, sends nothing to a model, and exits with 1 if a \
                        check fails."
)]
pub struct Args {}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let details = doctor::run(&shell.workspace, &shell.call());
        let lines: Vec<String> = details
            .checks
            .iter()
            .map(|it| {
                format!(
                    "{:<5} {}: {}",
                    if it.ok { "ok" } else { "error" },
                    it.name,
                    it.message
                )
            })
            .collect();
        let failed = details.checks.iter().any(|it| !it.ok);
        Output::new(
            &Answer {
                text: lines.join("\n"),
                notices: Vec::new(),
                cursor: None,
                details,
            },
            failed,
        )
    }
}
