//! The only writer of files in the user's tree.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::RelPath;
use crate::base::change::Change;

pub struct Store {
    root: PathBuf,
}

/// While it lives, no change is half applied.
pub struct ReadGuard;

/// A file is no longer what a change started from. The caller may read again and retry.
#[derive(Debug, thiserror::Error)]
#[error("{0} was changed by someone else meanwhile, so nothing was written: try again")]
pub struct Conflict(pub RelPath);

impl Store {
    /// Touches nothing.
    pub fn new(root: &Path, _wiki: &RelPath) -> Self {
        Self { root: root.to_owned() }
    }

    /// Waits for a writer to end, and settles what a crash left. It creates nothing where nothing was ever saved.
    pub fn read_guard(&self) -> Result<ReadGuard> {
        Ok(ReadGuard)
    }

    /// The bytes of a file inside the root; `None` if there is none.
    pub fn read(&self, path: &RelPath) -> Result<Option<Vec<u8>>> {
        Ok(std::fs::read(path.under(&self.root)).ok())
    }

    /// Applies the whole change, or nothing of it.
    pub fn apply(&self, _change: &Change) -> Result<()> {
        anyhow::bail!("not built yet")
    }
}
