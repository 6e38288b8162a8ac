//! The project as one call sees it: immutable, and shared with every other call until something changes on disk.

mod base;
mod gaps;
mod mounts;
mod staging;
#[cfg(test)]
mod tests;
mod version;
mod workspace;

use std::ops::Deref;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

pub use base::Compared;
pub use mounts::Mounted;
pub use version::{Version, today};
pub use workspace::{Location, Workspace};

use crate::base::Progress;
use crate::search;

/// One call's handle on a [`Version`]. Holding it blocks nothing.
#[derive(Clone)]
pub struct Snapshot {
    version: Arc<Version>,
    /// When this call must stop indexing and answer with what there is.
    deadline: Option<Instant>,
    /// Those of a mount are empty.
    pub mounts: Arc<[Mounted]>,
    /// A notice for each mount that cannot be read.
    mount_failures: Arc<[String]>,
    /// The snapshot of the disk, if this one has changes that are not saved yet.
    saved: Option<Arc<Snapshot>>,
}

impl Snapshot {
    /// The search index of this version, as complete as the call's deadline allows.
    pub fn search(&self, progress: &dyn Progress) -> Result<Arc<search::Index>> {
        self.version.search_index(progress, self.deadline)
    }
}

impl Deref for Snapshot {
    type Target = Version;

    fn deref(&self) -> &Version {
        &self.version
    }
}
