//! The project as it was at an earlier commit, and how the working tree differs from that.
//!
//! git is asked once for each commit. After that, a diff compares the digests of two projects in memory.

mod blobs;
mod compare;
mod rewind;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use git2::{Oid, RepositoryState};
use rustc_hash::FxHashMap;

use self::blobs::Blobs;
use self::compare::Unread;
use super::git::Repository;
use super::stamp::Stamp;
use crate::base::RelPath;
use crate::base::text::{clip, list, nearest, one_line};
use crate::model::{History, HistoryLimit};

const DEEPEN: &str =
    "this is a shallow clone: run `git fetch --unshallow`, or check out with `fetch-depth: 0`";

pub struct Baseline {
    root: PathBuf,
    repository: Repository,
    /// `None` before the first commit.
    commit: Option<Oid>,
    blobs: Blobs,
    /// Whether each file that has no digest, such as a lock file, was as in the commit while it had this stamp.
    compared: FxHashMap<RelPath, (Stamp, bool)>,
    unread: Unread,
}

impl Baseline {
    /// It stands before the first commit until it is moved.
    pub fn open(root: &Path, history: &dyn History) -> Result<Self> {
        if let Some(limit @ HistoryLimit::Unreadable(_)) = history.limit() {
            bail!("there is nothing to compare the project with, since {limit}");
        }
        let repository = Repository::open(root).context(
            "the project is in no git repository, so there is nothing to compare it with: run `git init`, and commit",
        )?;
        Ok(Self {
            root: root.to_owned(),
            repository,
            commit: None,
            blobs: Blobs::default(),
            compared: FxHashMap::default(),
            unread: Unread::default(),
        })
    }

    /// Moves to where HEAD parted from `since`, or else to HEAD. Returns whether that is another commit.
    pub fn move_to(&mut self, since: Option<&str>) -> Result<bool> {
        let commit = match since {
            Some(since) => Some(self.merge_base(since)?),
            None => self.commit_named("HEAD"),
        };
        if commit == self.commit {
            return Ok(false);
        }
        self.blobs = match commit {
            Some(commit) => Blobs::of(&self.repository, commit)?,
            None => Blobs::default(),
        };
        self.commit = commit;
        self.compared.clear();
        self.unread = Unread::default();
        Ok(true)
    }

    fn commit_named(&self, revision: &str) -> Option<Oid> {
        Some(self.repository.find(revision)?.id())
    }

    fn merge_base(&self, since: &str) -> Result<Oid> {
        let git = &self.repository.git;
        let shown = clip(&one_line(since), 60);
        let Some(head) = self.commit_named("HEAD") else {
            bail!("the repository has no commit yet, so there is no `{shown}`: leave `since` out");
        };
        // A checkout in CI has other branches only as its remote's.
        let other = self
            .commit_named(since)
            .or_else(|| self.commit_named(&format!("origin/{since}")))
            .ok_or_else(|| self.unknown_revision(&shown))?;
        // In a merge, the working tree already holds the other side.
        let mut commits = vec![other, head];
        commits.extend(self.commit_named("MERGE_HEAD"));
        git.merge_base_many(&commits).map_err(|_| {
            let remedy = if git.is_shallow() {
                DEEPEN
            } else {
                "give a revision that HEAD descends from"
            };
            anyhow!("`{shown}` and HEAD have no commit in common; {remedy}")
        })
    }

    fn unknown_revision(&self, shown: &str) -> anyhow::Error {
        let git = &self.repository.git;
        let references = git.references().into_iter().flatten().flatten();
        let names: Vec<String> = references
            .map(|reference| String::from_utf8_lossy(reference.shorthand_bytes()).into_owned())
            .collect();
        let similar = nearest(shown, names.iter().map(String::as_str), 3);
        // A name that is missing from a shallow clone is more likely unfetched than misspelt.
        let remedy = if git.is_shallow() {
            DEEPEN.to_owned()
        } else if !similar.is_empty() {
            format!("did you mean {}?", list(similar, 3))
        } else {
            "give a branch, a tag or a commit, such as HEAD~1".to_owned()
        };
        anyhow!("`since` is `{shown}`, which names no commit of this repository; {remedy}")
    }

    fn operation(&self) -> Option<&'static str> {
        use RepositoryState::*;
        match self.repository.git.state() {
            Clean | Bisect => None,
            Merge => Some("merge"),
            Revert | RevertSequence => Some("revert"),
            CherryPick | CherryPickSequence => Some("cherry-pick"),
            Rebase | RebaseInteractive | RebaseMerge | ApplyMailbox | ApplyMailboxOrRebase => {
                Some("rebase")
            }
        }
    }

    fn conflicts(&self) -> Vec<RelPath> {
        let Some(index) = self.index() else {
            return Vec::new();
        };
        let conflicts = index.conflicts().into_iter().flatten().flatten();
        conflicts
            .filter_map(|conflict| {
                let entry = conflict.our.or(conflict.their)?;
                let path = Path::new(str::from_utf8(&entry.path).ok()?);
                RelPath::from_relative(path.strip_prefix(&self.repository.prefix).ok()?)
            })
            .collect()
    }

    /// git's index as it is on disk. `None` if it is of a kind that git2 cannot read.
    fn index(&self) -> Option<git2::Index> {
        let mut index = self.repository.git.index().ok()?;
        index.read(false).ok()?;
        Some(index)
    }

    /// From the top of the working tree.
    fn git_path(&self, path: &RelPath) -> PathBuf {
        self.repository.prefix.join(path.as_str())
    }

    /// Whether git would take a file that the commit lacks for a new one. The wiki and `raw/` are read
    /// even if they are ignored.
    fn is_new(&self, path: &RelPath) -> bool {
        let git_path = self.git_path(path);
        let is_ignored = self.repository.git.is_path_ignored(&git_path);
        let is_staged = || {
            self.index()
                .is_some_and(|it| it.get_path(&git_path, 0).is_some())
        };
        let is_clone =
            |folder: RelPath| !folder.is_root() && folder.under(&self.root).join(".git").exists();
        !self.blobs.is_in_submodule(path)
            && (!is_ignored.unwrap_or(false) || is_staged())
            && !path.ancestors().any(is_clone)
    }
}
