//! `wikic completions`.

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, Output};

const EXAMPLES: &str = "\
Examples:
  source <(wikic completions bash)
  wikic completions fish > ~/.config/fish/completions/wikic.fish";

/// Print a script that completes wikic's verbs and flags in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Result<Output> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "wikic", &mut script);
        Output::text(String::from_utf8(script)?)
    }
}
