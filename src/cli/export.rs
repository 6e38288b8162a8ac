//! `wikic export`.

use std::path::PathBuf;

use anyhow::Result;

use super::{Output, Shell};
use crate::base::text::count;
use crate::ops::Answer;
use crate::view::{self, Contents};

/// Write the wiki as a static site, with search, an llms.txt, and each page as markdown
#[derive(clap::Args)]
#[command(
    after_help = "The site holds only the wiki and the excerpts that it cites, unless you add more.\n\nExamples:\n  wikic export ../site\n  wikic export ../site --source --documents"
)]
pub struct Args {
    /// A new or empty folder, or one that this command made
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Add every file of the repository that is read, but for the documents
    #[arg(long)]
    source: bool,
    /// Add the text of the documents
    #[arg(long)]
    documents: bool,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let contents = Contents {
            source: self.source,
            documents: self.documents,
        };
        let answer = shell.workspace.with(shell.call().progress, |snapshot| {
            let exported = view::export(snapshot, &self.folder, contents)?;
            let notices = snapshot.notices();
            let mut text = format!(
                "Wrote {} to {}, in {}. {}",
                count(exported.pages, "page"),
                self.folder.display(),
                count(exported.files, "file"),
                exported.checked
            );
            for notice in &notices {
                text += &format!("\nNote: {notice}");
            }
            Ok(Answer {
                text,
                notices,
                cursor: None,
                details: exported,
            })
        })?;
        Output::new(&answer, false)
    }
}
