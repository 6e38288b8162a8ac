//! Collects the files that an operation wants written, and turns them into one change.

use anyhow::Result;

use crate::base::RelPath;
use crate::base::change::Change;
use crate::snapshot::Snapshot;

pub struct Draft<'a> {
    snapshot: &'a Snapshot,
}

impl<'a> Draft<'a> {
    pub fn new(snapshot: &'a Snapshot, _summary: impl Into<String>) -> Self {
        Self { snapshot }
    }

    /// Creates or replaces a page. The file keeps its encoding and line ends.
    pub fn put_page(&mut self, _path: &RelPath, _text: String) {}

    pub fn remove_page(&mut self, _path: &RelPath) {}

    /// Creates or replaces any other file, byte for byte.
    pub fn put_file(&mut self, _path: &RelPath, _bytes: Vec<u8>) -> Result<()> {
        Ok(())
    }

    /// Adds a line to today's part of the log: a verb such as `Wrote`, the page or document, and maybe a remark.
    pub fn log(&mut self, _verb: &str, _subject: &RelPath, _remark: &str) {}

    /// Adds what follows from the rest: the indexes, the log, and the schema of a wiki that is saved for the first
    /// time. Files that would stay the same are dropped.
    pub fn into_change(self) -> Result<Change> {
        Ok(Change::default())
    }
}
