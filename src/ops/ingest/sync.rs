//! `ingest sync`.

use anyhow::Result;

use super::Plan;
use crate::ops::Ingest;
use crate::snapshot::Snapshot;

pub fn plan(_snapshot: &Snapshot, _request: &Ingest) -> Result<Plan> {
    anyhow::bail!("not built yet")
}
