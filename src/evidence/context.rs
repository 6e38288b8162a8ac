//! The state of one check.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::version::{FileVersion, VersionCache};
use crate::base::{Digest, RelPath};
use crate::model::{Project, Source};

/// Reads the project for one check, and notes what the result depends on.
pub struct CheckContext<'a> {
    pub project: &'a Project,
    versions: &'a VersionCache,
    /// The sources that were read.
    pub inputs: BTreeMap<RelPath, Digest>,
    /// Evidence was searched for away from its address, so any source may affect the result.
    pub has_searched: bool,
    /// False if the result can change while no source does, as when a cited commit is fetched.
    pub is_cacheable: bool,
}

impl<'a> CheckContext<'a> {
    pub fn new(project: &'a Project, versions: &'a VersionCache) -> Self {
        Self {
            project,
            versions,
            inputs: BTreeMap::new(),
            has_searched: false,
            is_cacheable: true,
        }
    }

    /// For a check in another project.
    pub fn for_project<'b>(&'b self, project: &'b Project) -> CheckContext<'b> {
        CheckContext::new(project, self.versions)
    }

    /// The text and tokens of `source`. `None` if the file has been edited since it was scanned.
    pub fn version(&mut self, source: &Source) -> Option<Arc<FileVersion>> {
        self.inputs.insert(source.path.clone(), source.digest);
        let version = self.versions.get(self.project, source);
        if version.is_none() {
            self.is_cacheable = false;
        }
        version
    }

    /// Like `version`, for the source at `path` if there is one.
    pub fn version_at(&mut self, path: &RelPath) -> Option<Arc<FileVersion>> {
        self.version(self.project.source(path.as_str())?)
    }
}
