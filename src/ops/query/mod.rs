//! `query`.

use anyhow::Result;

use super::{Answer, Call, Query, QueryDetails};
use crate::snapshot::Snapshot;

pub fn run(_snapshot: &Snapshot, _request: &Query, _call: &Call) -> Result<Answer<QueryDetails>> {
    anyhow::bail!("not built yet")
}
