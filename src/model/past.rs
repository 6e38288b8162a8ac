//! Git's objects as they are stored, for work that must read many of them, and a place to keep what it finds.

use std::fmt;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::base::{Digest, RelPath};

/// Names a commit, or one version of a file or folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId(pub [u8; 20]);

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

/// A file that differs between two commits. A side is `None` where the file does not exist.
pub struct FileChange {
    pub path: RelPath,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

/// One version of a file.
pub struct Blob {
    /// The hash of its bytes, as a source has it.
    pub digest: Digest,
    /// Not masked, so never to be shown. Empty if the file is binary or very large.
    pub text: String,
}

pub type Work = Box<dyn FnOnce() + Send>;

/// Each method's default is the answer outside a repository.
pub trait Past: Send + Sync {
    /// The commit that `revision` names.
    fn resolve(&self, _revision: &str) -> Option<ObjectId> {
        None
    }

    /// Those that this clone has, the first parent first.
    fn parents(&self, _commit: ObjectId) -> Vec<ObjectId> {
        Vec::new()
    }

    /// The files below the root that differ. With no `old` commit, all files of the `new` one.
    fn changes(&self, _old: Option<ObjectId>, _new: ObjectId) -> Vec<FileChange> {
        Vec::new()
    }

    /// The file or folder at `path` in a commit.
    fn object_at(&self, _commit: ObjectId, _path: &RelPath) -> Option<ObjectId> {
        None
    }

    /// `None` if this clone lacks it.
    fn read(&self, _blob: ObjectId) -> Option<Blob> {
        None
    }

    fn is_shallow(&self) -> bool {
        false
    }

    /// Whether git would ignore a file or folder at `path`, as it does the output of a build.
    fn is_ignored(&self, _path: &RelPath) -> bool {
        false
    }

    /// What was last saved under `name`, unless the cache has lost it.
    fn load(&self, _name: &str) -> Option<Bytes> {
        None
    }

    fn save(&self, _name: &str, _bytes: &[u8]) {}

    /// Whether work can go on after an answer is given, as in a server.
    fn has_background(&self) -> bool {
        false
    }

    /// Does `work`. A server does it in the background, one piece of work at a time,
    /// and waits for it only a moment, or if `is_patient` as long as a client will.
    fn run_aside(&self, work: Work, _is_patient: bool) {
        work();
    }
}

/// The past of a project that has none.
pub struct NoPast;

impl Past for NoPast {}
