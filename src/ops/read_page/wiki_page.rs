//! Shows a page of the wiki, or one of its sections.

use anyhow::Result;

use crate::model::PageFile;
use crate::ops::{Answer, PageDetails, Reply};
use crate::snapshot::Snapshot;

/// `file` is the page with its compiled block as of now; it may not have been saved yet.
pub fn show(
    _snapshot: &Snapshot,
    _file: &PageFile,
    _section: Option<&str>,
    _cursor: Option<&str>,
    _reply: Reply,
) -> Result<Answer<PageDetails>> {
    anyhow::bail!("not built yet")
}
