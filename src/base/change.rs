//! A change to the user's tree, as a value: a dry run prints it, and `store` applies it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Digest, RelPath};

#[derive(Clone, Debug, Default)]
pub struct Change {
    /// What the change does, in a few words; `undo` repeats it.
    pub summary: String,
    pub files: BTreeMap<RelPath, FileChange>,
    /// New pages that hold only compiled facts. They can be compiled again after a crash, so
    /// the store does not sync them to disk.
    pub rebuildable: BTreeSet<RelPath>,
    /// For an undo, the number of the change that it reverts. The store sets it.
    pub undoes: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct FileChange {
    /// The digest of the bytes that the change starts from; `None` if the file must not exist.
    pub before: Option<Digest>,
    /// The new bytes; `None` removes the file.
    pub after: Option<Vec<u8>>,
}

impl Change {
    /// Adds a change that starts from what this one leaves. A file that ends as it began drops out.
    pub fn follow_with(&mut self, next: Self) {
        for (path, mut file) in next.files {
            if let Some(earlier) = self.files.remove(&path) {
                file.before = earlier.before;
            }
            self.rebuildable.remove(&path);
            if file.before != file.after.as_ref().map(Digest::of) {
                self.files.insert(path, file);
            }
        }
        self.rebuildable.extend(next.rebuildable);
    }
}
