//! The actions that write pages.

use anyhow::Result;

use super::Plan;
use crate::ops::{Action, Ingest};
use crate::snapshot::Snapshot;

/// Plans `write`, `edit`, `append`, `confirm`, `move`, `merge`, `delete` or `undo`.
pub fn plan(_snapshot: &Snapshot, _action: Action, _request: &Ingest) -> Result<Plan> {
    anyhow::bail!("not built yet")
}

/// Sync's care for one page's citations: follows evidence that moved, and records footnotes typed by hand.
/// Returns the new text, if there is anything to change.
pub fn mend_citations(_snapshot: &Snapshot, _file: &crate::model::PageFile) -> Option<String> {
    None
}
