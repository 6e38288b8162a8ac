//! `read_page`.

use anyhow::Result;

mod wiki_page;

use super::{Answer, PageDetails, ReadPage};
use crate::snapshot::Snapshot;

pub fn run(_snapshot: &Snapshot, _request: &ReadPage) -> Result<Answer<PageDetails>> {
    anyhow::bail!("not built yet")
}
