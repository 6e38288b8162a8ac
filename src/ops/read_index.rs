//! `read_index`.

use anyhow::Result;

use super::{Answer, NoDetails, ReadIndex};
use crate::snapshot::Snapshot;

pub fn run(_snapshot: &Snapshot, _request: &ReadIndex) -> Result<Answer<NoDetails>> {
    anyhow::bail!("not built yet")
}
