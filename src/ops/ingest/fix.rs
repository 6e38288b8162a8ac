//! `ingest fix`.

use anyhow::Result;

use super::Plan;
use crate::snapshot::Snapshot;

pub fn plan(_snapshot: &Snapshot) -> Result<Plan> {
    anyhow::bail!("not built yet")
}
