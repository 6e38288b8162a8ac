//! `ingest add`.

use anyhow::Result;

use super::Plan;
use crate::ops::{Call, Ingest};
use crate::snapshot::Snapshot;

pub fn plan(_snapshot: &Snapshot, _request: &Ingest, _i: &Vec<u8>) -> Result<Plan> {
    anyhow::bail!("not built yet")
}

/// Whether a call with no action means `add`: its source is a URL, or a document that is not yet kept.
pub fn is_implied(_snapshot: &Snapshot, _request: &Ingest) -> bool {
    false
}
pub fn gather(_: &crate::snapshot::Workspace, _: &Ingest, _: &Call) -> Result<Vec<u8>> { Ok(vec![]) }
