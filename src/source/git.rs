//! History, through git2. Where it cannot open a repository, there is none, and `limit` says why.

use std::collections::BinaryHeap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use git2::{ObjectType, Oid, Tree, TreeEntry};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::additions::CachedAdditions;
use super::checkout::Checkout;
use super::renames::{self, Blob};
use super::repositories::Repositories;
use super::{documents, load};
use crate::base::text::{clip, one_line};
use crate::base::{Digest, RelPath, limits, lock, secrets};
use crate::model::{Commit, History, HistoryLimit, Memo, Rename};

const RECENT_MEMO: &str = "recent-commits";
const ADDED_MEMO: &str = "added-files";
const RECENT_COMMITS: usize = 400;
/// How far back the history is searched.
pub(super) const SEARCHED_COMMITS: usize = 3_000;
const MAX_PATHS_PER_COMMIT: usize = 1_000;
const MAX_SUBJECT_CHARS: usize = 120;
const MAX_BODY_CHARS: usize = 1_000;

pub struct Git {
    pub(super) repositories: Repositories,
    recent: Mutex<Option<RecentCommits>>,
    memo: Arc<dyn Memo>,
    pub(super) additions: CachedAdditions,
    /// Of a commit that changes only the rest of a monorepo, it gives no message.
    pub keeps_to_root: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct RecentCommits {
    head: String,
    /// See [`Repository::extent`].
    extent: Digest,
    commits: Arc<[Commit]>,
}

impl Git {
    pub fn new(root: &Path, memo: Arc<dyn Memo>) -> Self {
        Self {
            repositories: Repositories::new(root),
            recent: Mutex::default(),
            memo,
            additions: CachedAdditions::default(),
            keeps_to_root: false,
        }
    }

    /// True if that cannot be told.
    fn is_tracked(&self, path: &RelPath) -> bool {
        let is_in_head = self.repositories.with(|repository| {
            let head = repository.find("HEAD")?;
            Some(repository.object_at(&head, path).is_some())
        });
        is_in_head.unwrap_or(true)
    }
}

impl History for Git {
    fn recent(&self) -> Arc<[Commit]> {
        let recent = self.repositories.with(|repository| {
            let head = repository.git.head().ok()?.target()?.to_string();
            let extent = repository.extent();
            let in_memory = lock(&self.recent).clone();
            let known = in_memory
                .filter(|known| known.extent == extent)
                .or_else(|| self.memo.load(RECENT_MEMO, extent));
            let recent = match known {
                Some(known) if known.head == head => known,
                _ => {
                    let known = known.map(|known| known.commits).unwrap_or_default();
                    let recent = RecentCommits {
                        head,
                        extent,
                        commits: repository.recent(&known),
                    };
                    self.memo.save(RECENT_MEMO, extent, &recent);
                    recent
                }
            };
            *lock(&self.recent) = Some(recent.clone());
            Some(recent.commits)
        });
        recent.unwrap_or_default()
    }

    fn commit(&self, revision: &str) -> Option<Commit> {
        self.repositories.with(|repository| {
            let found = repository.find(revision)?;
            let mut commit = repository.describe(&found);
            let is_part = !repository.prefix.as_os_str().is_empty();
            if self.keeps_to_root && is_part && !repository.changes(&found, &RelPath::root()) {
                commit.subject = "a change outside this project".to_owned();
                commit.body.clear();
            }
            Some(commit)
        })
    }

    fn text_at(&self, commit: &str, path: &RelPath, is_document: bool) -> Option<String> {
        let bytes = self.repositories.with(|repository| {
            let id = repository.object_at(&repository.find(commit)?, path)?;
            Some(repository.git.find_blob(id).ok()?.content().to_vec())
        })?;
        if is_document {
            Some(documents::read(path, &bytes).ok()?.markdown.to_string())
        } else {
            load::refuse_lfs_pointer(&bytes).ok()?;
            load::text_of(&bytes)
        }
    }

    fn versions(&self, path: &RelPath, limit: usize) -> Vec<String> {
        let versions = self.repositories.with(|repository| {
            let ids = repository
                .ancestry()
                .take(SEARCHED_COMMITS)
                .filter(|commit| repository.changes(commit, path))
                .take(limit)
                .map(|commit| commit.id().to_string());
            Some(ids.collect())
        });
        versions.unwrap_or_default()
    }

    fn renames(&self, commit: &Commit, paths: &[&RelPath]) -> Vec<Rename> {
        self.repositories
            .with(|repository| repository.renames(commit, paths))
            .unwrap_or_default()
    }

    fn added_since(&self, commit: &str) -> Vec<RelPath> {
        let added = self.repositories.with(|repository| {
            let (old, new) = (repository.find(commit)?, repository.find("HEAD")?);
            let ids = [old.id(), new.id()];
            let extent = repository.extent();
            let key = Digest::of_parts([ids[0].as_bytes(), ids[1].as_bytes(), extent.as_ref()]);
            if let Some(known) = self.memo.load::<Vec<RelPath>>(ADDED_MEMO, key) {
                return Some(known);
            }
            let added = repository.added_between(&old, &new);
            self.memo.save(ADDED_MEMO, key, &added);
            Some(added)
        });
        added.unwrap_or_default()
    }

    fn limit(&self) -> Option<HistoryLimit> {
        let Some(checkout) = Checkout::around(&self.repositories.root) else {
            return Some(HistoryLimit::NoRepository);
        };
        let git = match git2::Repository::discover(&self.repositories.root) {
            Ok(git) => git,
            Err(error) => return Some(HistoryLimit::Unreadable(why_unreadable(&checkout, &error))),
        };
        match git.head().and_then(|head| head.peel_to_commit()) {
            Ok(_) if git.is_shallow() => Some(HistoryLimit::Shallow),
            Ok(_) => None,
            Err(error) if error.code() == git2::ErrorCode::UnbornBranch => {
                Some(HistoryLimit::NoCommit)
            }
            Err(error) => Some(HistoryLimit::Unreadable(why_unreadable(&checkout, &error))),
        }
    }

    fn is_not_checked_out(&self, path: &RelPath) -> bool {
        let Some(checkout) = Checkout::around(&self.repositories.root) else {
            return false;
        };
        let file = path.under(&self.repositories.root);
        if checkout.is_in_unfetched_submodule(&file) {
            return true;
        }
        checkout.may_leave_out(&file) && !file.exists() && self.is_tracked(path)
    }

    fn is_partial(&self) -> bool {
        Checkout::around(&self.repositories.root).is_some_and(|checkout| checkout.is_sparse())
    }
}

/// A repository, seen from the project's root.
pub(super) struct Repository {
    pub(super) git: git2::Repository,
    /// The root, from the top of the working tree.
    pub(super) prefix: PathBuf,
}

impl Repository {
    pub(super) fn open(root: &Path) -> Option<Self> {
        // Hashing each object again would double the cost of reading it. This holds for the whole process.
        git2::opts::strict_hash_verification(false);
        let git = git2::Repository::discover(root).ok()?;
        let working_tree = dunce::canonicalize(git.workdir()?).ok()?;
        let prefix = root.strip_prefix(working_tree).ok()?.to_owned();
        Some(Self { git, prefix })
    }

    pub(super) fn find(&self, revision: &str) -> Option<git2::Commit<'_>> {
        let object = self.git.revparse_single(revision).ok()?;
        object.peel_to_commit().ok()
    }

    /// Besides a commit's id, this decides what it is seen to change: the root, and where a shallow clone ends.
    fn extent(&self) -> Digest {
        let ends = fs::read(self.git.commondir().join("shallow")).unwrap_or_default();
        Digest::of_parts([self.prefix.as_os_str().as_encoded_bytes(), &ends])
    }

    /// Comparing trees is dear, so the `known` commits are not described again.
    fn recent(&self, known: &[Commit]) -> Arc<[Commit]> {
        let known: FxHashMap<&str, &Commit> = known.iter().map(|it| (&*it.id, it)).collect();
        let describe = |commit: git2::Commit| match known.get(&*commit.id().to_string()) {
            Some(&known) => known.clone(),
            None => self.describe(&commit),
        };
        self.ancestry()
            .take(SEARCHED_COMMITS)
            .map(describe)
            .filter(|commit| !commit.paths.is_empty())
            .take(RECENT_COMMITS)
            .collect()
    }

    /// HEAD and all its ancestors, newest first. git2's own sorted walk would read the whole history first.
    pub(super) fn ancestry(&self) -> impl Iterator<Item = git2::Commit<'_>> {
        let mut queue = BinaryHeap::new();
        if let Ok(head) = self.git.head().and_then(|head| head.peel_to_commit()) {
            queue.push((head.time().seconds(), head.id()));
        }
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let (_, id) = queue.pop()?;
            let commit = self.git.find_commit(id).ok()?;
            for parent in commit.parents() {
                if seen.insert(parent.id()) {
                    queue.push((parent.time().seconds(), parent.id()));
                }
            }
            Some(commit)
        })
    }

    /// The blob or tree at `path` in a commit.
    pub(super) fn object_at(&self, commit: &git2::Commit, path: &RelPath) -> Option<Oid> {
        // Collecting the components drops the trailing slash that joining an empty path leaves.
        let path: PathBuf = self.prefix.join(path.as_str()).components().collect();
        if path.as_os_str().is_empty() {
            return Some(commit.tree_id());
        }
        Some(commit.tree().ok()?.get_path(&path).ok()?.id())
    }

    /// Whether `path` differs from what it is in every parent of the commit.
    fn changes(&self, commit: &git2::Commit, path: &RelPath) -> bool {
        let object = self.object_at(commit, path);
        if commit.parent_count() == 0 {
            return object.is_some();
        }
        commit
            .parents()
            .all(|parent| self.object_at(&parent, path) != object)
    }

    fn renames(&self, commit: &Commit, paths: &[&RelPath]) -> Option<Vec<Rename>> {
        let new = self.git.find_commit(commit.id.parse().ok()?).ok()?;
        let old = new.parent(0).ok()?;
        let mut added = self.only_in(&new, &old, paths.iter().copied());
        // One of them that is gone may have become any of the new files.
        if !self.only_in(&old, &new, paths.iter().copied()).is_empty() {
            added = self.only_in(&new, &old, &commit.paths);
        }
        added.first()?;
        let removed = self.only_in(&old, &new, &commit.paths);
        Some(renames::find(&self.git, &added, &removed))
    }

    fn added_between(&self, old: &git2::Commit, new: &git2::Commit) -> Vec<RelPath> {
        let (old_tree, new_tree) = (self.root_tree(old), self.root_tree(new));
        let mut paths = Vec::new();
        self.diff_trees(
            &RelPath::root(),
            old_tree.as_ref(),
            new_tree.as_ref(),
            &mut paths,
        );
        let added = self.only_in(new, old, &paths);
        let moves = renames::find(&self.git, &added, &self.only_in(old, new, &paths));
        let added = added.into_iter().map(|blob| blob.path);
        added
            .filter(|path| moves.iter().all(|rename| rename.to != *path))
            .collect()
    }

    /// Those of `paths` that one commit has and the other lacks.
    fn only_in<'a>(
        &self,
        has: &git2::Commit,
        lacks: &git2::Commit,
        paths: impl IntoIterator<Item = &'a RelPath>,
    ) -> Vec<Blob> {
        let mut blobs = Vec::new();
        for path in paths {
            if self.object_at(lacks, path).is_none()
                && let Some(id) = self.object_at(has, path)
            {
                let path = path.clone();
                blobs.push(Blob { path, id });
            }
        }
        blobs
    }

    pub(super) fn describe(&self, commit: &git2::Commit) -> Commit {
        let message = String::from_utf8_lossy(commit.message_bytes());
        let message = secrets::mask(&message);
        let (subject, body) = message.split_once('\n').unwrap_or((&message, ""));
        let body: Vec<&str> = body.lines().filter(|line| !is_credit(line)).collect();
        Commit {
            id: commit.id().to_string(),
            date: local_date(commit.time()),
            subject: clip(&one_line(subject), MAX_SUBJECT_CHARS),
            body: clip(body.join("\n").trim(), MAX_BODY_CHARS),
            paths: self.changed_paths(commit),
        }
    }

    /// A merge has none. Nor has the oldest commit of a shallow clone, which only seems to add every file.
    fn changed_paths(&self, commit: &git2::Commit) -> Vec<RelPath> {
        let old = match (commit.parent_count(), commit.parent(0)) {
            (1, Ok(parent)) => self.root_tree(&parent),
            (0, _) if !self.git.is_shallow() => None,
            _ => return Vec::new(),
        };
        let new = self.root_tree(commit);
        let mut paths = Vec::new();
        self.diff_trees(&RelPath::root(), old.as_ref(), new.as_ref(), &mut paths);
        paths
    }

    pub(super) fn root_tree(&self, commit: &git2::Commit) -> Option<Tree<'_>> {
        let id = self.object_at(commit, &RelPath::root())?;
        self.git.find_tree(id).ok()
    }

    /// Compares trees only, so a partial clone needs no file's content.
    fn diff_trees(
        &self,
        folder: &RelPath,
        old: Option<&Tree>,
        new: Option<&Tree>,
        paths: &mut Vec<RelPath>,
    ) {
        if paths.len() > MAX_PATHS_PER_COMMIT || folder.parts().count() > limits::FOLDER_DEPTH {
            return;
        }
        let added_or_changed = new
            .into_iter()
            .flatten()
            .filter(|entry| counterpart(old, entry) != Some(entry.id()));
        let removed = old
            .into_iter()
            .flatten()
            .filter(|entry| counterpart(new, entry).is_none());
        for entry in added_or_changed.chain(removed) {
            let path = folder.child(&String::from_utf8_lossy(entry.name_bytes()));
            if entry.kind() == Some(ObjectType::Tree) && path != *folder {
                let subtree =
                    |tree: Option<&Tree>| self.git.find_tree(counterpart(tree, &entry)?).ok();
                self.diff_trees(&path, subtree(old).as_ref(), subtree(new).as_ref(), paths);
            } else {
                paths.push(path);
            }
        }
    }
}

/// The cause, and the remedy.
fn why_unreadable(checkout: &Checkout, error: &git2::Error) -> String {
    let message = error.message();
    if error.code() == git2::ErrorCode::Owner {
        "the repository belongs to another user. If you trust it, run `git config --global --add safe.directory` with its full path".into()
    } else if checkout.common_folder().join("reftable").is_dir() {
        "the repository keeps its refs as a reftable, which wikic cannot read. `git refs migrate --ref-format=files` converts it".into()
    } else if message.contains("sha256") || message.contains("objectformat") {
        "the repository uses SHA-256, which wikic cannot read. Use `git log` for its history".into()
    } else if !checkout.is_repository() {
        "`.git` leads to no repository. If this is a worktree that was moved, run `git worktree repair`".into()
    } else {
        format!("{message}. `git fsck` may tell more")
    }
}

/// The object that `tree` has under the name of `entry`.
fn counterpart(tree: Option<&Tree>, entry: &TreeEntry) -> Option<Oid> {
    Some(tree?.get_name_bytes(entry.name_bytes())?.id())
}

/// A line such as `Signed-off-by: Name <address>`.
fn is_credit(line: &str) -> bool {
    let Some((key, person)) = line.split_once(": ") else {
        return false;
    };
    key.to_ascii_lowercase().ends_with("-by")
        && !key.contains(' ')
        && person.trim_end().ends_with('>')
}

/// The date in the committer's time zone.
fn local_date(time: git2::Time) -> String {
    let offset = i64::from(time.offset_minutes()) * 60;
    jiff::Timestamp::from_second(time.seconds().saturating_add(offset))
        .unwrap_or_default()
        .strftime("%Y-%m-%d")
        .to_string()
}
