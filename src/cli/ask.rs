//! `wikic ask`.

use anyhow::Result;

use super::{Output, Shell};
use crate::generate::ask;

/// Have the configured model answer from the wiki, with checked citations
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wikic ask \"why are retries capped?\" --model gpt-5-mini\n  wikic ask \"how does a request flow?\" --save"
)]
pub struct Args {
    question: String,
    /// File the answer under syntheses/
    #[arg(long)]
    save: bool,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let answer = ask::run(&shell.workspace, &self.question, self.save, &shell.call())?;
        Output::new(&answer, false)
    }
}
