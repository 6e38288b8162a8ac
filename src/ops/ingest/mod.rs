//! `ingest`, the only tool that writes. An action plans a change; this module applies it and reports.

pub mod add;
mod fix;
mod sync;
pub mod task;
pub mod writing;

use anyhow::Result;

use super::{Action, Answer, Call, Ingest, IngestDetails, PathReason};
use crate::base::change::Change;
use crate::snapshot::{Snapshot, Workspace};

/// What an action would do. Planning writes nothing, so a dry run is a plan that is not applied.
#[derive(Debug, Default)]
pub struct Plan {
    pub change: Change,
    /// What to tell the caller, most important first; a cut falls between items.
    pub report: Vec<String>,
    pub notices: Vec<String>,
    pub skipped: Vec<PathReason>,
    pub failed: Vec<PathReason>,
}

pub fn run(_workspace: &Workspace, _request: &Ingest, _call: &Call) -> Result<Answer<IngestDetails>> {
    anyhow::bail!("not built yet")
}
