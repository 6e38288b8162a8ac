//! Git's objects through git2, and the cache of what was learned from them.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use git2::{FileMode, ObjectType, Oid, Tree, TreeEntry};

use super::background::Background;
use super::cache_file;
use super::git::Repository;
use super::repositories::Repositories;
use crate::base::{Digest, RelPath, encoding, limits};
use crate::model::{Blob, FileChange, ObjectId, Past, Work};

pub struct GitPast {
    repositories: Repositories,
    cache_folder: Option<PathBuf>,
    /// Only a server has one.
    background: Option<Background>,
}

impl GitPast {
    pub fn new(root: &Path, cache_folder: Option<PathBuf>, is_server: bool) -> Self {
        Self {
            repositories: Repositories::new(root),
            cache_folder,
            background: is_server.then(Background::default),
        }
    }

    fn cache_file(&self, name: &str) -> Option<PathBuf> {
        Some(self.cache_folder.as_ref()?.join(format!("past-{name}")))
    }

    fn try_save(&self, name: &str, bytes: &[u8]) -> Option<()> {
        cache_file::write(&self.cache_file(name)?, Digest::default(), bytes)
    }
}

impl Past for GitPast {
    fn resolve(&self, revision: &str) -> Option<ObjectId> {
        self.repositories
            .with(|handle| object_id(handle.find(revision)?.id()))
    }

    fn parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        let parents = self.repositories.with(|handle| {
            let commit = handle.git.find_commit(oid(commit)?).ok()?;
            commit
                .parents()
                .map(|parent| object_id(parent.id()))
                .collect()
        });
        parents.unwrap_or_default()
    }

    fn changes(&self, old: Option<ObjectId>, new: ObjectId) -> Vec<FileChange> {
        let mut changes = Vec::new();
        self.repositories.with(|handle| {
            let root = RelPath::root();
            let old = old.and_then(|old| handle.object_in(old, &root));
            handle.diff(&root, old, handle.object_in(new, &root), &mut changes)
        });
        changes
    }

    fn object_at(&self, commit: ObjectId, path: &RelPath) -> Option<ObjectId> {
        self.repositories
            .with(|handle| object_id(handle.object_in(commit, path)?))
    }

    fn read(&self, blob: ObjectId) -> Option<Blob> {
        self.repositories.with(|handle| {
            let blob = handle.git.find_blob(oid(blob)?).ok()?;
            let bytes = blob.content();
            let mut text = None;
            if bytes.len() as u64 <= limits::SOURCE_BYTES {
                text = encoding::decode(bytes);
            }
            Some(Blob {
                digest: Digest::of(bytes),
                text: text.unwrap_or_default(),
            })
        })
    }

    fn is_shallow(&self) -> bool {
        self.repositories
            .with(|handle| Some(handle.git.is_shallow()))
            == Some(true)
    }

    fn is_ignored(&self, path: &RelPath) -> bool {
        let is_ignored = self.repositories.with(|handle| {
            let file = handle.prefix.join(path.as_str());
            // A rule for folders matches only what is known to be one.
            let in_folder = file.join("_");
            let is_ignored = |path| handle.git.is_path_ignored(path).unwrap_or(false);
            Some(is_ignored(file) || is_ignored(in_folder))
        });
        is_ignored == Some(true)
    }

    fn load(&self, name: &str) -> Option<Bytes> {
        cache_file::read(&self.cache_file(name)?, Digest::default())
    }

    fn save(&self, name: &str, bytes: &[u8]) {
        let saved = self.try_save(name, bytes).is_some();
        tracing::trace!(name, saved, "cache of the past");
    }

    fn has_background(&self) -> bool {
        self.background.is_some()
    }

    fn run_aside(&self, work: Work, is_patient: bool) {
        match &self.background {
            Some(background) => background.run(work, is_patient),
            None => work(),
        }
    }
}

impl Repository {
    fn object_in(&self, commit: ObjectId, path: &RelPath) -> Option<Oid> {
        self.object_at(&self.git.find_commit(oid(commit)?).ok()?, path)
    }

    /// Adds the files that differ between two versions of `folder`.
    fn diff(
        &self,
        folder: &RelPath,
        old: Option<Oid>,
        new: Option<Oid>,
        changes: &mut Vec<FileChange>,
    ) -> Option<()> {
        if old == new || folder.parts().count() > limits::FOLDER_DEPTH {
            return Some(());
        }
        let find = |id: Option<Oid>| id.map(|id| self.git.find_tree(id)).transpose().ok();
        let (old, new) = (find(old)?, find(new)?);
        for (old, new) in differing_entries(old.as_ref(), new.as_ref()) {
            let entry = old.as_ref().or(new.as_ref())?;
            let path = folder.child(&String::from_utf8_lossy(entry.name_bytes()));
            if path == *folder {
                continue;
            }
            let is_folder = entry.kind() == Some(ObjectType::Tree);
            let (old, new) = (old.map(|old| old.id()), new.map(|new| new.id()));
            if is_folder {
                self.diff(&path, old, new, changes);
            } else {
                let (old, new) = (old.and_then(object_id), new.and_then(object_id));
                changes.push(FileChange { path, old, new });
            }
        }
        Some(())
    }
}

type EntryPair<'a> = (Option<TreeEntry<'a>>, Option<TreeEntry<'a>>);

/// Both trees are in git's order, so one pass over each will do.
fn differing_entries<'a>(old: Option<&'a Tree>, new: Option<&'a Tree>) -> Vec<EntryPair<'a>> {
    let mut old = old.into_iter().flatten().peekable();
    let mut new = new.into_iter().flatten().peekable();
    let mut pairs = Vec::new();
    loop {
        match (old.peek(), new.peek()) {
            (None, None) => return pairs,
            (Some(_), None) => pairs.push((old.next(), None)),
            (None, Some(_)) => pairs.push((None, new.next())),
            (Some(a), Some(b)) => match sort_key(a).cmp(sort_key(b)) {
                Ordering::Less => pairs.push((old.next(), None)),
                Ordering::Greater => pairs.push((None, new.next())),
                Ordering::Equal if a.id() == b.id() => drop((old.next(), new.next())),
                Ordering::Equal => pairs.push((old.next(), new.next())),
            },
        }
    }
}

/// Git sorts a folder as if its name ended with a slash.
fn sort_key<'a>(entry: &'a TreeEntry) -> impl Iterator<Item = u8> + 'a {
    let is_folder = entry.filemode() == i32::from(FileMode::Tree);
    let name = entry.name_bytes().iter().copied();
    name.chain(is_folder.then_some(b'/'))
}

fn oid(id: ObjectId) -> Option<Oid> {
    Oid::from_bytes(&id.0).ok()
}

fn object_id(oid: Oid) -> Option<ObjectId> {
    Some(ObjectId(oid.as_bytes().try_into().ok()?))
}
