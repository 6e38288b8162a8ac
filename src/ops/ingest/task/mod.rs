//! `ingest task` and `ingest finish`.

use anyhow::Result;

use super::Plan;
use crate::ops::{Answer, Ingest, IngestDetails, Reply};
use crate::snapshot::Snapshot;

pub fn hand_out(_snapshot: &Snapshot, _request: &Ingest, _reply: Reply) -> Result<Answer<IngestDetails>> {
    anyhow::bail!("not built yet")
}

pub fn plan_finish(_snapshot: &Snapshot, _request: &Ingest) -> Result<Plan> {
    anyhow::bail!("not built yet")
}

/// The pending tasks in order, each as its id and a few words on it.
pub fn pending(_snapshot: &Snapshot) -> Vec<(String, String)> {
    Vec::new()
}
