//! `lint`.

use anyhow::Result;

use super::{Answer, Call, Lint, LintDetails};
use crate::snapshot::Snapshot;

pub fn run(_snapshot: &Snapshot, _request: &Lint, _call: &Call) -> Result<Answer<LintDetails>> {
    anyhow::bail!("not built yet")
}
