//! How the names of the working tree differ from those of a commit.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::ledger::Losses;
use super::vocabulary::{Key, Standing, Vocabulary};
use super::{Caches, Subjects};
use crate::base::{Digest, RelPath};
use crate::model::{ObjectId, Project, Source};

/// A file of a commit.
#[derive(Serialize, Deserialize)]
pub struct Committed {
    path: RelPath,
    blob: ObjectId,
    /// Known only for a file whose names count.
    digest: Option<Digest>,
}

#[derive(Default)]
pub struct Change {
    /// The commit that the working tree is compared with. With none, nothing differs.
    pub base: Option<ObjectId>,
    /// What the project's own files have lost since.
    pub losses: Losses,
    /// The files that are new, and the edited ones whose names count. Sorted.
    pub written: Vec<RelPath>,
    /// A hash of all that differs.
    pub digest: Digest,
    /// The names in the written files, and in those that are there but are not read, and so are taken to be as committed.
    pub names: FxHashSet<Key>,
    /// The names that some file has, and did not have.
    gained: FxHashSet<Key>,
    /// The names that some file of the project's own has lost.
    lost: FxHashSet<Key>,
    /// The outermost definitions of the written files, with the hashes of those.
    definitions: FxHashMap<Key, Vec<Digest>>,
    deleted: Vec<RelPath>,
}

impl Change {
    pub fn read(caches: &Caches, project: &Project, base: ObjectId) -> Self {
        let mut change = Self {
            base: Some(base),
            ..Self::default()
        };
        let committed = files_of(caches, base);
        let is_sparse = project.history.is_partial();
        // Both lists are sorted, so one pass pairs them.
        let mut sources = project.sources.iter().peekable();
        let mut new: Vec<&RelPath> = Vec::new();
        for file in committed.iter() {
            while let Some((path, _)) = sources.next_if(|(path, _)| **path < file.path) {
                new.push(path);
            }
            let source = sources.next_if(|(path, _)| **path == file.path);
            change.compare(
                caches,
                project,
                file,
                source.map(|(_, source)| &**source),
                is_sparse,
            );
        }
        new.extend(sources.map(|(path, _)| path));
        let others = project.pages.keys().chain(project.left_out.keys());
        new.extend(others.filter(|path| {
            committed
                .binary_search_by_key(path, |file| &file.path)
                .is_err()
        }));
        for path in new {
            change.gained.extend(Key::of_path(path));
            if let Some(names) = change.add_written(caches, project, path) {
                change.gained.extend(names.keys());
            }
        }
        change.losses.sort();
        change.lost = change.losses.keys().collect();
        change.written.sort();
        let digest = |path: &RelPath| project.source(path.as_str()).map(|source| source.digest);
        let digests: Vec<Option<Digest>> = change.written.iter().map(digest).collect();
        let is_uncommitted = caches.past.resolve("HEAD") == Some(base);
        change.digest =
            Digest::of_value(&(&change.written, digests, &change.deleted, is_uncommitted));
        change
    }

    fn compare(
        &mut self,
        caches: &Caches,
        project: &Project,
        file: &Committed,
        source: Option<&Source>,
        is_sparse: bool,
    ) {
        let path = &file.path;
        if source.is_some_and(|source| file.digest.is_none_or(|digest| digest == source.digest)) {
            return;
        }
        let is_there = source.is_some()
            || project.pages.contains_key(path)
            || project.left_out.contains_key(path)
            || project.texts.is_present(path)
            || (is_sparse && project.history.is_not_checked_out(path));
        if !is_there {
            self.losses.add_deleted(path);
            self.deleted.push(path.clone());
        }
        let Some(old) = file.vocabulary(caches) else {
            return;
        };
        let new = match source {
            Some(_) => self.add_written(caches, project, path),
            None => (!is_there).then(Arc::default),
        };
        let Some(new) = new else {
            return self.names.extend(old.keys());
        };
        self.gained.extend(new.without(&old));
        if Standing::of(path).is_traced() {
            self.losses.add(path, old.without(&new));
        }
    }

    /// Returns the names of the file, if they count.
    fn add_written(
        &mut self,
        caches: &Caches,
        project: &Project,
        path: &RelPath,
    ) -> Option<Arc<Vocabulary>> {
        self.written.push(path.clone());
        let source = project.source(path.as_str())?;
        if Standing::of(path) == Standing::None {
            return None;
        }
        let names = caches.vocabulary_of(project, source)?;
        self.names.extend(names.keys());
        let definitions = source
            .outline()
            .into_iter()
            .flat_map(|outline| &outline.definitions);
        for definition in definitions.filter(|definition| definition.parent.is_none()) {
            let files = self.definitions.entry(Key::word(definition.name()));
            files.or_default().push(source.digest);
        }
        Some(names)
    }

    pub fn has_written(&self, path: &RelPath) -> bool {
        self.written.binary_search(path).is_ok()
    }

    pub fn has_gained(&self, key: Key) -> bool {
        self.gained.contains(&key)
    }

    pub fn has_lost(&self, key: Key) -> bool {
        self.lost.contains(&key)
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.deleted.is_empty()
    }

    /// The part of the change that can matter to a doc.
    pub fn bearing_on(&self, subjects: &Subjects) -> Bearing {
        let keys = || subjects.named.iter().chain(&subjects.copied).copied();
        let lost = keys().filter(|key| self.has_lost(*key));
        let lost = lost.map(|key| Digest::of_value(&(key, Vec::from_iter(self.losses.files(key)))));
        let originals = subjects
            .copied
            .iter()
            .filter_map(|key| self.definitions.get(key));
        Bearing {
            lost: lost.collect(),
            gained: keys().filter(|key| self.has_gained(*key)).collect(),
            originals: originals.flatten().copied().collect(),
        }
    }
}

/// Which of a doc's names files have lost and gained, and the edited files from which it may have copied.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Bearing {
    /// For each name, a hash of it and of the files that lost it.
    lost: Vec<Digest>,
    gained: Vec<Key>,
    originals: Vec<Digest>,
}

impl Bearing {
    pub fn can_make_false(&self) -> bool {
        !self.lost.is_empty() || !self.originals.is_empty()
    }
}

impl Committed {
    fn vocabulary(&self, caches: &Caches) -> Option<Arc<Vocabulary>> {
        let read = || Some(caches.past.read(self.blob)?.text.into());
        caches.vocabulary(&self.path, self.digest?, read)
    }
}

pub fn all_files(project: &Project) -> impl Iterator<Item = &RelPath> {
    let read = project.sources.keys().chain(project.pages.keys());
    read.chain(project.left_out.keys())
}

/// Whether `files_of` would be quick.
pub fn is_listed(caches: &Caches, commit: ObjectId) -> bool {
    caches.commits.get(Digest::of_value(&commit)).is_some()
}

/// Sorted by path.
pub fn files_of(caches: &Caches, commit: ObjectId) -> Arc<Vec<Committed>> {
    caches.commits.get_or(Digest::of_value(&commit), || {
        let files = caches.past.changes(None, commit).into_par_iter();
        let committed = files.filter_map(|file| {
            let blob = file.new?;
            Some(Committed {
                digest: digest(caches, &file.path, blob),
                path: file.path,
                blob,
            })
        });
        let mut committed: Vec<Committed> = committed.collect();
        committed.sort_by(|a, b| a.path.cmp(&b.path));
        committed
    })
}

fn digest(caches: &Caches, path: &RelPath, blob: ObjectId) -> Option<Digest> {
    if Standing::of(path) == Standing::None {
        return None;
    }
    *caches.digests.get_or(Digest::of_value(&blob), || {
        let blob = caches.past.read(blob)?;
        // The working tree most likely has the same text, which need not be read twice.
        caches.vocabulary(path, blob.digest, || Some(blob.text.into()));
        Some(blob.digest)
    })
}
