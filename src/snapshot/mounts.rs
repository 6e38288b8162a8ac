//! The projects that are mounted beside a workspace's own. Each is a workspace, with its own cache.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use super::workspace::State;
use super::{Snapshot, Version};
use crate::model::{Mounts, Project, SharedProject, split_mount};

#[derive(Clone)]
pub struct Mounted {
    pub name: String,
    pub snapshot: Snapshot,
}

/// Lets each project of a workspace cite the others. It is weak, because their states hold it.
#[derive(Default)]
pub(super) struct Peers(pub Vec<(String, Weak<Mutex<Option<State>>>)>);

impl Mounts for Peers {
    fn project(&self, name: &str) -> Option<SharedProject> {
        let (_, state) = self.0.iter().find(|(known, _)| known == name)?;
        let state = state.upgrade()?;
        let version = Arc::clone(&state.lock().ok()?.as_ref()?.latest);
        Some(version)
    }
}

impl AsRef<Project> for Version {
    fn as_ref(&self) -> &Project {
        &self.project
    }
}

impl Snapshot {
    /// The mount that `@api/src/auth.py` is in, and the rest of that reference. A file of the project's own
    /// that has the same name goes first.
    pub fn mount_of<'r>(&self, reference: &'r str) -> Option<(&Mounted, &'r str)> {
        let reference = reference.trim().trim_matches('`');
        let (name, rest) = split_mount(reference)?;
        let file = reference.split(['#', ':']).next()?;
        if self.project.source(file).is_some() {
            return None;
        }
        let mount = self.mounts.iter().find(|mount| mount.name == name)?;
        Some((mount, rest))
    }

    /// Each once, though it have two names, and never the project itself.
    pub fn other_projects(&self) -> Vec<&Mounted> {
        let mut roots: Vec<&PathBuf> = vec![&self.root];
        let mut others = Vec::new();
        for mount in self.mounts.iter() {
            if !roots.contains(&&mount.snapshot.root) {
                roots.push(&mount.snapshot.root);
                others.push(mount);
            }
        }
        others
    }

    /// What makes every answer incomplete.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = self.version.notices();
        notices.extend_from_slice(&self.mount_failures);
        notices
    }
}
