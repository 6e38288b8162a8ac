//! BM25 over sources and pages.

use std::path::PathBuf;

pub struct Index {}

impl Index {
    /// Reads nothing yet. `folder` is this project's own in the cache; with none, the index lives in memory.
    pub fn new(_folder: Option<PathBuf>) -> Self {
        Self {}
    }
}
