//! `wikic read-index`.

use anyhow::Result;

use super::{Output, Shell};
use crate::ops::{ReadIndex, Request};

/// Show the map of the project, or of one folder
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wikic read-index\n  wikic read-index src/http")]
pub struct Args {
    /// A wiki or source folder [default: the root]
    path: Option<String>,
    #[arg(long = "path", hide = true, conflicts_with = "path")]
    path_flag: Option<String>,
    /// The most tokens to print [default: 400 at the root, else 800]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Go on where an answer was cut
    #[arg(long)]
    cursor: Option<String>,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        shell.output(&Request::ReadIndex(ReadIndex {
            path: self.path.or(self.path_flag),
            budget: self.budget,
            cursor: self.cursor,
        }))
    }
}
