//! A model as one more writer.

pub mod judge;
use anyhow::Result;

use crate::ops::{Answer, Call, Ingest, IngestDetails};
use crate::snapshot::Workspace;

pub fn run(_workspace: &Workspace, _request: &Ingest, _call: &Call) -> Result<Answer<IngestDetails>> {
    anyhow::bail!("not built yet")
}
