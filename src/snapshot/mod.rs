//! Sources and pages as of now, kept current incrementally.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;

use crate::base::Progress;
use crate::evidence::Checker;
use crate::model::Project;
use crate::search;
use crate::store::Store;

/// What the user said about where the project is.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub root: Option<PathBuf>,
    pub wiki: Option<String>,
}

/// One project over time. Calls take turns at it.
pub struct Workspace {}

pub struct Snapshot {
    pub root: PathBuf,
    pub project: Project,
    pub checker: Checker,
    pub search: Mutex<search::Index>,
    pub store: Store,
}

impl Workspace {
    /// Reads nothing, and so cannot fail: a wrong location is reported by each call.
    pub fn new(_location: Location) -> Self {
        Self {}
    }

    /// Brings the snapshot up to date with the disk, and lends it to `work`.
    pub fn with<T>(&self, _progress: &dyn Progress, _work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        anyhow::bail!("not built yet")
    }
}

impl Snapshot {
    /// What makes every answer from this snapshot incomplete.
    pub fn notices(&self) -> Vec<String> {
        Vec::new()
    }
}
