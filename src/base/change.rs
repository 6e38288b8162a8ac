//! A change to the user's tree, as a value: a dry run prints it, and `store` applies it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Digest, RelPath};

#[derive(Clone, Debug, Default)]
pub struct Change {
    /// What the change does, in a few words; `undo` repeats it.
    pub summary: String,
    pub files: BTreeMap<RelPath, FileChange>,
    /// The new pages among them that hold nothing but compiled facts, and so are not worth a wait for the disk.
    pub rebuildable: BTreeSet<RelPath>,
    /// Set by the store on a change that reverts an earlier one: the number of that one.
    pub undoes: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct FileChange {
    /// The digest of the bytes that the change starts from; `None` if the file must not exist.
    pub before: Option<Digest>,
    /// The new bytes; `None` removes the file.
    pub after: Option<Vec<u8>>,
}
