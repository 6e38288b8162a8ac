//! A git2 handle serves one thread at a time, so each lookup borrows its own and a long one blocks no other.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::git::Repository;
use crate::base::lock;

pub(super) struct Repositories {
    pub root: PathBuf,
    idle: Mutex<Vec<Repository>>,
}

impl Repositories {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            idle: Mutex::default(),
        }
    }

    /// `None` too if there is no repository.
    pub fn with<T>(&self, work: impl FnOnce(&Repository) -> Option<T>) -> Option<T> {
        let idle = lock(&self.idle).pop();
        let repository = idle.or_else(|| Repository::open(&self.root))?;
        let result = work(&repository);
        lock(&self.idle).push(repository);
        result
    }
}
