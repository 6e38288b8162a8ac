//! What version control knows. Outside a repository the history is empty, and everything else still works.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Additions;
use crate::base::RelPath;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

/// A file that a commit moved, perhaps with an edit.
pub struct Rename {
    pub from: RelPath,
    pub to: RelPath,
}

/// Why some or all of the history cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub enum HistoryLimit {
    NoRepository,
    NoCommit,
    Shallow,
    /// With the cause and the remedy.
    Unreadable(String),
}

impl fmt::Display for HistoryLimit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoRepository => write!(
                out,
                "there is no history, since the root is in no git repository"
            ),
            Self::NoCommit => write!(
                out,
                "there is no history, since the branch has no commit yet"
            ),
            Self::Shallow => write!(
                out,
                "this clone is shallow: `git fetch --unshallow` gets the older history"
            ),
            Self::Unreadable(why) => write!(out, "the history cannot be read: {why}"),
        }
    }
}

/// The recent commits to the files that `is_wanted` accepts, newest first, also from before they were renamed.
/// Each comes with those of its files, by their present names.
pub fn commits_to<'a>(
    history: &'a dyn History,
    recent: &'a [Commit],
    is_wanted: impl Fn(&RelPath) -> bool + 'a,
) -> impl Iterator<Item = (&'a Commit, Vec<RelPath>)> + 'a {
    // What each name stood for at the commit in hand, where that is not the file that has it now.
    let mut meanings: BTreeMap<RelPath, Option<RelPath>> = BTreeMap::new();
    recent.iter().filter_map(move |commit| {
        let mut present_names = BTreeMap::new();
        for path in &commit.paths {
            match meanings.get(path) {
                Some(present) => {
                    present_names.extend(present.clone().map(|present| (path, present)))
                }
                None if is_wanted(path) => present_names.extend([(path, path.clone())]),
                None => {}
            }
        }
        present_names.first_key_value()?;
        let touched: Vec<&RelPath> = present_names.keys().copied().collect();
        for Rename { from, to } in history.renames(commit, &touched) {
            // The file that had this name until now is not the one that took the name later.
            present_names.remove(&from);
            meanings.insert(from, present_names.get(&to).cloned());
            meanings.insert(to, None);
        }
        present_names.first_key_value()?;
        Some((commit, present_names.into_values().collect()))
    })
}

pub trait History: Additions + Send + Sync {
    /// The latest commits that touch the root, newest first. Their number is bounded, so this stays quick.
    fn recent(&self) -> Arc<[Commit]>;

    /// The commit that `revision` names, if this clone has it.
    fn commit(&self, revision: &str) -> Option<Commit>;

    /// The text of `path` as of a commit, decoded and masked as sources are.
    fn text_at(&self, commit: &str, path: &RelPath, is_document: bool) -> Option<String>;

    /// The ids of up to `limit` commits that changed or deleted `path`, newest first. It looks further back than `recent`.
    fn versions(&self, path: &RelPath, limit: usize) -> Vec<String>;

    /// The moves in `commit` that are from or to one of `paths`, and perhaps others.
    fn renames(&self, _commit: &Commit, _paths: &[&RelPath]) -> Vec<Rename> {
        Vec::new()
    }

    /// The files that HEAD has and `commit` lacks, without those that were only moved.
    fn added_since(&self, _commit: &str) -> Vec<RelPath> {
        Vec::new()
    }

    /// `None` if the whole history can be read.
    fn limit(&self) -> Option<HistoryLimit> {
        None
    }

    /// Why `commit` finds nothing for `revision`.
    fn why_not_found(&self, revision: &str) -> String {
        match self.limit() {
            Some(limit @ HistoryLimit::Unreadable(_)) => limit.to_string(),
            Some(limit @ HistoryLimit::Shallow) => {
                format!("there is no commit `{revision}`, and {limit}")
            }
            _ => format!("this clone has no commit `{revision}`: take the id from `git log`"),
        }
    }

    /// Whether `path`, a file or folder, belongs to the project but is not in this working tree: it lies outside
    /// a sparse checkout, or in a submodule that was not fetched.
    fn is_not_checked_out(&self, path: &RelPath) -> bool;

    /// Whether this is a sparse checkout, which shows only a part of the project.
    fn is_partial(&self) -> bool;
}
