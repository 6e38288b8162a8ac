//! The only writer of files in the user's tree.
//!
//! A change first saves a journal of what its files held, then puts each new version beside its file, and only then
//! renames them into place. It is done when the journal becomes an undo record. A journal that is found later is
//! what a crash left, and is rolled back.

mod confine;
mod disk;
mod lock;
mod record;
#[cfg(test)]
mod tests;
mod transaction;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result, ensure};

use crate::base::change::{Change, FileChange};
use crate::base::{Digest, RelPath, lock, text};
use confine::Tree;
use lock::Lock;
use record::Records;

/// In the wiki's folder: the lock, the journal and the undo history.
const STATE_FOLDER: &str = ".wikic";

#[derive(Clone)]
pub struct Store {
    root: PathBuf,
    wiki: RelPath,
    /// What [`Store::read`] gives in place of what is on the disk. `None` is a removed file.
    staged: BTreeMap<RelPath, Option<Vec<u8>>>,
    /// The files of the change that this store, or a clone of it, is applying now.
    under_way: Arc<Mutex<Vec<RelPath>>>,
}

/// While it lives, its change is known to be under way.
pub struct UnderWay<'a>(&'a Store);

/// While it lives, no change is half applied. Drop it before applying one, which would wait for it.
pub struct Guard {
    _lock: Option<Lock>,
}

/// A file is no longer what a change started from. The caller may read again and retry.
#[derive(Debug, thiserror::Error)]
#[error("{0} was changed by someone else meanwhile, so nothing was written: try again")]
pub struct Conflict(pub RelPath);

impl Store {
    /// Does not touch the disk.
    pub fn new(root: &Path, wiki: &RelPath) -> Self {
        Self {
            root: root.to_owned(),
            wiki: wiki.clone(),
            staged: BTreeMap::new(),
            under_way: Arc::default(),
        }
    }

    /// From now on, reads answer as if the change had been applied. Does not touch the disk.
    pub fn stage(&mut self, change: &Change) {
        for (path, file) in &change.files {
            self.staged.insert(path.clone(), file.after.clone());
        }
    }

    /// Waits for any writer to finish, and rolls back a change that a crash interrupted. It creates
    /// no file in a project where nothing was ever saved.
    pub fn read_guard(&self) -> Result<Guard> {
        let tree = Tree::open(&self.root)?;
        // A writer needs the state folder, so if that is unusable there is no writer to wait for.
        let Ok(state) = tree.state_folder(&self.wiki) else {
            return Ok(Guard { _lock: None });
        };
        let Some(lock) = Lock::shared(tree.root(), &state)? else {
            return Ok(Guard { _lock: None });
        };
        if Records::new(&state, lock.identity()).journal().is_none() {
            return Ok(Guard { _lock: Some(lock) });
        }
        drop(lock);
        self.write_guard()
    }

    /// Keeps readers and writers out, while another program changes the wiki's files.
    pub fn write_guard(&self) -> Result<Guard> {
        let tree = Tree::open(&self.root)?;
        let state = tree.state_folder(&self.wiki)?;
        let lock = Lock::exclusive(tree.root(), &state)?;
        transaction::recover(&tree, &Records::new(&state, lock.identity()))?;
        Ok(Guard { _lock: Some(lock) })
    }

    /// What a folder holds on the disk, in order; nothing if it is a link or does not exist.
    pub fn names_in(&self, folder: &RelPath) -> Vec<String> {
        let folder = folder.under(&self.root);
        if folder.is_symlink() {
            return Vec::new();
        }
        let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut names = Vec::from_iter(entries.filter_map(|it| it.file_name().into_string().ok()));
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        names
    }

    /// The bytes of a file inside the root; `None` if there is none.
    pub fn read(&self, path: &RelPath) -> Result<Option<Vec<u8>>> {
        if let Some(staged) = self.staged.get(path) {
            return Ok(staged.clone());
        }
        let tree = Tree::open(&self.root)?;
        tree.read(&tree.resolve(path)?)
    }

    /// Applies the whole change, or nothing of it.
    pub fn apply(&self, change: &Change) -> Result<()> {
        if change.files.is_empty() {
            return Ok(());
        }
        let tree = Tree::open(&self.root)?;
        let files = tree.resolve_all(change)?;
        let state = tree.state_folder(&self.wiki)?;
        let lock = Lock::exclusive(tree.root(), &state)?;
        let records = Records::new(&state, lock.identity());
        transaction::recover(&tree, &records)?;
        let record = transaction::prepare(&tree, &records, change, &files)?;
        let _under_way = self.announce(files.keys().cloned().collect());
        transaction::apply(&tree, &records, &record, change, &files)
    }

    /// For files that were found as their change expects them, under the writer's lock.
    pub fn announce(&self, files: Vec<RelPath>) -> UnderWay<'_> {
        *self.under_way() = files;
        UnderWay(self)
    }

    /// Whether it is the change under way, and nothing else, that has touched `path`.
    pub fn is_touching(&self, path: &RelPath) -> bool {
        let is_own = |file: &RelPath| !path.is_root() && file.is_within(path);
        let files = self.under_way();
        !files.is_empty() && (path.name().starts_with(STATE_FOLDER) || files.iter().any(is_own))
    }

    pub fn is_applying(&self) -> bool {
        !self.under_way().is_empty()
    }

    fn under_way(&self) -> MutexGuard<'_, Vec<RelPath>> {
        lock(&self.under_way)
    }

    /// The change that reverts the last one, with that one's summary.
    pub fn undo(&self) -> Result<Change> {
        const NOTHING_TO_UNDO: &str =
            "there is nothing to undo: no recent change was made by wikic in this working tree";
        let tree = Tree::open(&self.root)?;
        let state = tree.state_folder(&self.wiki)?;
        let lock = Lock::shared(tree.root(), &state)?.context(NOTHING_TO_UNDO)?;
        let (number, record) = Records::new(&state, lock.identity())
            .last()
            .context(NOTHING_TO_UNDO)?;
        let mut edited = Vec::new();
        for entry in &record.entries {
            if tree.read(&tree.resolve(&entry.path)?)?.map(Digest::of) != entry.after {
                edited.push(&entry.path);
            }
        }
        ensure!(
            edited.is_empty(),
            "cannot undo \"{}\": {} changed since, and that would be lost. Revert it with `edit` or `write` instead",
            record.summary,
            text::list(edited, 5)
        );
        let mut files = BTreeMap::new();
        for entry in record.entries {
            let reversed = FileChange {
                before: entry.after,
                after: entry.before,
            };
            files.insert(entry.path, reversed);
        }
        Ok(Change {
            summary: record.summary,
            files,
            undoes: Some(number),
            ..Change::default()
        })
    }
}

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        self.0.under_way().clear();
    }
}
