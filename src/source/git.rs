//! History, through git2. Where it cannot open a repository, there is none.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use git2::{ObjectType, Oid, Repository, Tree};

use super::checkout::Checkout;
use super::{documents, load};
use crate::base::text::{clip, one_line};
use crate::base::{RelPath, limits, secrets};
use crate::model::{Commit, History};

const RECENT_COMMITS: usize = 400;
/// How far back the versions of one file are looked for.
const SEARCHED_COMMITS: usize = 3_000;

pub struct Git {
    root: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    opened: Option<Opened>,
    recent: Option<(Oid, Arc<[Commit]>)>,
}

struct Opened {
    repository: Repository,
    /// The root, from the top of the working tree.
    prefix: PathBuf,
}

impl Git {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            state: Mutex::default(),
        }
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Opened, &mut Option<(Oid, Arc<[Commit]>)>) -> Option<T>,
    ) -> Option<T> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let State { opened, recent } = &mut *state;
        if opened.is_none() {
            let repository = Repository::discover(&self.root).ok()?;
            let prefix = self
                .root
                .strip_prefix(dunce::canonicalize(repository.workdir()?).ok()?)
                .ok()?
                .to_owned();
            *opened = Some(Opened { repository, prefix });
        }
        work(opened.as_ref()?, recent)
    }
}

impl Opened {
    /// First parents and merged ones, newest first. git2's own sorted walk would read the whole history first.
    fn ancestry(&self) -> impl Iterator<Item = git2::Commit<'_>> {
        let head = self
            .repository
            .head()
            .and_then(|head| head.peel_to_commit())
            .ok();
        let mut queue: std::collections::BinaryHeap<_> = head
            .iter()
            .map(|it| (it.time().seconds(), it.id()))
            .collect();
        let mut seen = rustc_hash::FxHashSet::default();
        std::iter::from_fn(move || {
            let commit = self.repository.find_commit(queue.pop()?.1).ok()?;
            queue.extend(
                commit
                    .parents()
                    .filter(|it| seen.insert(it.id()))
                    .map(|it| (it.time().seconds(), it.id())),
            );
            Some(commit)
        })
    }

    fn id_at(&self, commit: &git2::Commit, path: &Path) -> Option<Oid> {
        let path = self.prefix.join(path).components().collect::<PathBuf>();
        if path.as_os_str().is_empty() {
            Some(commit.tree_id())
        } else {
            Some(commit.tree().ok()?.get_path(&path).ok()?.id())
        }
    }

    fn describe(&self, commit: &git2::Commit) -> Commit {
        let mut paths = Vec::new();
        let tree = |commit: &git2::Commit| {
            self.repository
                .find_tree(self.id_at(commit, Path::new(""))?)
                .ok()
        };
        if let (1, Ok(parent)) = (commit.parent_count(), commit.parent(0)) {
            self.differences(&RelPath::root(), tree(&parent), tree(commit), &mut paths);
        } else if commit.parent_count() == 0 && !self.repository.is_shallow() {
            self.differences(&RelPath::root(), None, tree(commit), &mut paths);
        }
        let message = secrets::mask(&String::from_utf8_lossy(commit.message_bytes())).into_owned();
        let (subject, body) = message.split_once('\n').unwrap_or((&message, ""));
        let is_credit = |line: &&str| {
            line.split_once(": ").is_some_and(|(key, person)| {
                key.to_ascii_lowercase().ends_with("-by")
                    && !key.contains(' ')
                    && person.trim_end().ends_with('>')
            })
        };
        let body = body
            .lines()
            .filter(|line| !is_credit(line))
            .collect::<Vec<_>>()
            .join("\n");
        let local_time = commit
            .time()
            .seconds()
            .saturating_add(i64::from(commit.time().offset_minutes()) * 60);
        let date = jiff::Timestamp::from_second(local_time)
            .unwrap_or_default()
            .strftime("%Y-%m-%d")
            .to_string();
        Commit {
            id: commit.id().to_string(),
            date,
            subject: clip(&one_line(subject), 120),
            body: clip(body.trim(), 1_000),
            paths,
        }
    }

    /// Compares trees only, so a partial clone needs no file's content.
    fn differences(
        &self,
        folder: &RelPath,
        old: Option<Tree>,
        new: Option<Tree>,
        paths: &mut Vec<RelPath>,
    ) {
        if paths.len() > 1_000 || folder.parts().count() > limits::FOLDER_DEPTH {
            return;
        }
        let removed = old.iter().flatten().filter(|it| {
            new.as_ref()
                .is_none_or(|new| new.get_name_bytes(it.name_bytes()).is_none())
        });
        let changed = new.iter().flatten().filter(|it| {
            old.as_ref()
                .and_then(|old| old.get_name_bytes(it.name_bytes()))
                .is_none_or(|before| before.id() != it.id())
        });
        for entry in changed.chain(removed) {
            let path = folder.child(&String::from_utf8_lossy(entry.name_bytes()));
            let below = |tree: &Option<Tree>| {
                self.repository
                    .find_tree(tree.as_ref()?.get_name_bytes(entry.name_bytes())?.id())
                    .ok()
            };
            match entry.kind() {
                Some(ObjectType::Tree) if path != *folder => {
                    self.differences(&path, below(&old), below(&new), paths)
                }
                _ => paths.push(path),
            }
        }
    }

    fn find(&self, revision: &str) -> Option<git2::Commit<'_>> {
        self.repository
            .revparse_single(revision)
            .ok()?
            .peel_to_commit()
            .ok()
    }
}

impl History for Git {
    fn recent(&self) -> Arc<[Commit]> {
        let recent = self.with(|git, known| {
            let head = git.repository.head().ok()?.target()?;
            if known.as_ref().is_none_or(|(id, _)| *id != head) {
                let commits = git
                    .ancestry()
                    .take(SEARCHED_COMMITS)
                    .map(|commit| git.describe(&commit));
                *known = Some((
                    head,
                    commits
                        .filter(|commit| !commit.paths.is_empty())
                        .take(RECENT_COMMITS)
                        .collect(),
                ));
            }
            known.as_ref().map(|(_, commits)| commits.clone())
        });
        recent.unwrap_or_default()
    }

    fn commit(&self, revision: &str) -> Option<Commit> {
        self.with(|git, _| Some(git.describe(&git.find(revision)?)))
    }

    fn text_at(&self, commit: &str, path: &RelPath, is_document: bool) -> Option<String> {
        let bytes = self.with(|git, _| {
            let blob = git
                .repository
                .find_blob(git.id_at(&git.find(commit)?, Path::new(path.as_str()))?)
                .ok()?;
            Some(blob.content().to_vec())
        })?;
        if is_document {
            documents::read(path, &bytes).ok().map(|it| it.markdown)
        } else {
            load::text_of(&bytes)
        }
    }

    fn versions(&self, path: &RelPath, most: usize) -> Vec<String> {
        let versions = self.with(|git, _| {
            let id = |commit: &git2::Commit| git.id_at(commit, Path::new(path.as_str()));
            let changing = git.ancestry().take(SEARCHED_COMMITS).filter(|commit| {
                let own = id(commit);
                (own.is_some() || commit.parent_count() > 0)
                    && commit.parents().all(|parent| id(&parent) != own)
            });
            Some(
                changing
                    .take(most)
                    .map(|commit| commit.id().to_string())
                    .collect(),
            )
        });
        versions.unwrap_or_default()
    }

    fn is_not_checked_out(&self, path: &RelPath) -> bool {
        let Some(checkout) = Checkout::around(&self.root) else {
            return false;
        };
        let full = path.under(&self.root);
        let is_tracked = || {
            self.with(|git, _| {
                Some(
                    git.id_at(&git.find("HEAD")?, Path::new(path.as_str()))
                        .is_some(),
                )
            })
            .unwrap_or(true)
        };
        checkout.is_in_unfetched_submodule(&full)
            || (checkout.may_leave_out(&full) && !full.exists() && is_tracked())
    }

    fn is_partial(&self) -> bool {
        Checkout::around(&self.root).is_some_and(|it| it.is_sparse())
    }
}
