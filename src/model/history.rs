//! What version control knows. Outside a repository the history is empty, and everything else still works.

use std::sync::Arc;

use crate::base::RelPath;

#[derive(Clone, Debug, PartialEq)]
pub struct Commit {
    pub id: String,
    /// `YYYY-MM-DD`.
    pub date: String,
    pub subject: String,
    pub body: String,
    /// The files below the root that it changed; none for a merge, or where its parent is missing.
    pub paths: Vec<RelPath>,
}

impl Commit {
    pub fn short_id(&self) -> &str {
        self.id.get(..8).unwrap_or(&self.id)
    }
}

pub trait History: Send + Sync {
    /// The latest commits that touch the root, newest first. Their number is bounded, so this stays quick.
    fn recent(&self) -> Arc<[Commit]>;

    /// The commit that `revision` names, if this clone has it.
    fn commit(&self, revision: &str) -> Option<Commit>;

    /// The text of `path` as of a commit, decoded and masked as sources are.
    fn text_at(&self, commit: &str, path: &RelPath, is_document: bool) -> Option<String>;

    /// The ids of up to `limit` commits that changed or deleted `path`, newest first. It looks further back than `recent`.
    fn versions(&self, path: &RelPath, limit: usize) -> Vec<String>;

    /// Whether `path`, a file or folder, belongs to the project but is not in this working tree: it lies outside
    /// a sparse checkout, or in a submodule that was not fetched.
    fn is_not_checked_out(&self, path: &RelPath) -> bool;

    /// Whether this is a sparse checkout, which shows only a part of the project.
    fn is_partial(&self) -> bool;
}
