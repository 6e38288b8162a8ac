//! Other projects, which are read beside this one. A file of the mount `api` is `@api/path`.

use std::sync::Arc;

use super::Project;
use crate::base::RelPath;

pub type SharedProject = Arc<dyn AsRef<Project> + Send + Sync>;

pub trait Mounts: Send + Sync {
    /// As it was when the running call began, or later. `None` if nothing is mounted under this name.
    fn project(&self, name: &str) -> Option<SharedProject>;
}

pub struct NoMounts;

impl Mounts for NoMounts {
    fn project(&self, _: &str) -> Option<SharedProject> {
        None
    }
}

/// `api` and `src/auth.py`, for `@api/src/auth.py`.
pub fn split_mount(reference: &str) -> Option<(&str, &str)> {
    let named = reference.strip_prefix('@')?;
    Some(named.split_once(['/', '\\']).unwrap_or((named, "")))
}

/// What other projects call a file of the mount `name`.
pub fn mounted_path(name: &str, path: &RelPath) -> RelPath {
    RelPath::root().child(&format!("@{name}/{}", path.as_str()))
}
