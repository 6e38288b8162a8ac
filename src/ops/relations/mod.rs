//! How code relates: occurrences, callers, implementers, tests and history. `query` and `read_page` share it.

use anyhow::Result;

use super::{Hit, Reply};
use crate::base::RelPath;
use crate::code::Definition;
use crate::model::Source;
use crate::snapshot::Snapshot;

/// Answers a question about structure or history, within `scope`. `None`, with nothing added, if it is not one.
pub fn answer(
    _snapshot: &Snapshot,
    _question: &str,
    _scope: &RelPath,
    _limit: usize,
    _reply: &mut Reply,
) -> Result<Option<Vec<Hit>>> {
    Ok(None)
}

/// Short lines on a file: its users, its tests, what changes with it.
pub fn of_file(_snapshot: &Snapshot, _source: &Source) -> Vec<String> {
    Vec::new()
}

/// Short lines on a symbol: its callers, what it calls, what implements it, its tests, its history.
pub fn of_symbol(_snapshot: &Snapshot, _source: &Source, _definition: &Definition) -> Vec<String> {
    Vec::new()
}
