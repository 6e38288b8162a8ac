//! `wikic read-page`.

use anyhow::Result;

use super::{Output, Shell};
use crate::ops::{ReadPage, Request};

const EXAMPLES: &str = "\
Examples:
  wikic read-page architecture
  wikic read-page src/http.py                  Its outline, users and tests, and what the wiki says of it
  wikic read-page 'src/http.py#Client.fetch'   Its code and callers";

/// Show a page, a document, a file's outline or a symbol's code
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A page's path, title or alias, with #section if wanted; or a folder, file, file#Symbol or file:line
    #[arg(required_unless_present = "page_flag")]
    page: Option<String>,
    #[arg(long = "page", hide = true, conflicts_with = "page")]
    page_flag: Option<String>,
    /// The most tokens to print [default: 1500]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Go on where an answer was cut
    #[arg(long)]
    cursor: Option<String>,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let Self {
            page,
            page_flag,
            budget,
            cursor,
        } = self;
        shell.output(&Request::ReadPage(ReadPage {
            page: page.or(page_flag).unwrap_or_default(),
            budget,
            cursor,
        }))
    }
}
