//! `wikic read-page`.

use anyhow::Result;

use super::{Output, Shell};
use crate::ops::{ReadPage, Request};

const EXAMPLES: &str = "\
Examples:
  wikic read-page architecture
  wikic read-page src/http.py                  Its code or outline, users and tests, and what the wiki says of it
  wikic read-page 'src/http.py#Client.fetch'   Its code and callers
  wikic read-page src/http.py:10-40 Cache      Several at once, sharing the budget";

/// Show pages, documents, files or symbols
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// One or more of: a page's path, title or alias, with #section if wanted; a folder, file, file#Symbol or file:line
    #[arg(required_unless_present = "page_flags")]
    page: Vec<String>,
    #[arg(long = "page", alias = "pages", hide = true)]
    page_flags: Vec<String>,
    /// The most tokens to print [default: 3000]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Go on where an answer was cut
    #[arg(long)]
    cursor: Option<String>,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        shell.output(&Request::ReadPage(ReadPage {
            page: String::new(),
            pages: [self.page_flags, self.page].concat(),
            budget: self.budget,
            cursor: self.cursor,
        }))
    }
}
