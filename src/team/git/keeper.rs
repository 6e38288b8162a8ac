//! The threads that pull and push the project, and follow its mounts.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;

use super::remote::Upstream;
use super::{Repository, Turn, merge};
use crate::base::{Silent, lock};
use crate::ops::{self, Actor, Call, Caller};
use crate::snapshot::Workspace;
use crate::source::Mount;
use crate::store::Store;

/// How long a server that is told to stop goes on trying to push.
const LAST_PUSH_PATIENCE: Duration = Duration::from_secs(5);
/// Another server may push between our fetch and our push.
const PUSH_ATTEMPTS: usize = 3;
/// How `Status::problems` names the project itself.
const PROJECT: &str = "project";

pub struct Keeper {
    work: Arc<Work>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

#[derive(Clone, Default, Serialize)]
pub struct Status {
    /// The commits that wait for a push.
    unpushed: usize,
    /// When the project and its remote were last the same, in RFC 3339.
    last_synced: Option<String>,
    /// Why the last attempt failed, for the project and for each `@mount`.
    pub problems: BTreeMap<String, String>,
}

struct Work {
    repository: Arc<Repository>,
    workspace: Arc<Workspace>,
    mounts: Vec<Mount>,
    stopping_since: OnceLock<Instant>,
    status: Mutex<Status>,
}

impl Keeper {
    /// With no `interval`, it only commits what it finds, now and when it stops.
    pub fn start(
        repository: &Arc<Repository>,
        workspace: &Arc<Workspace>,
        mounts: &[Mount],
        interval: Option<Duration>,
    ) -> Result<Self> {
        let work = Arc::new(Work {
            repository: Arc::clone(repository),
            workspace: Arc::clone(workspace),
            mounts: mounts.to_vec(),
            stopping_since: OnceLock::new(),
            status: Mutex::default(),
        });
        let (_, layout) = workspace.locate()?;
        ensure!(
            !repository.ignores(&layout.log())?,
            "git ignores {}, so no change would be committed: stop ignoring the wiki, or leave out --commit and --sync-every",
            layout.log()
        );
        // Nobody may read a tree that a killed server left half moved.
        let turn = repository.turn()?;
        work.note(PROJECT, work.commit_leftovers(&turn));
        let mut threads = Vec::new();
        if let Some(interval) = interval {
            // Apart, so that a mount's remote cannot delay the project's push.
            for keep in [Work::keep_project, Work::keep_mounts] {
                let work = Arc::clone(&work);
                threads.push(std::thread::Builder::new().spawn(move || keep(&work, interval))?);
            }
        }
        Ok(Self {
            work,
            threads: Mutex::new(threads),
        })
    }

    pub fn status(&self) -> Status {
        self.work.update_status(|status| status.clone())
    }

    /// Returns after a last commit, and a last attempt to push.
    pub fn stop(&self) {
        let work = &self.work;
        work.stopping_since.get_or_init(Instant::now);
        let mut threads = lock(&self.threads);
        threads.iter().for_each(|thread| thread.thread().unpark());
        for thread in threads.drain(..) {
            let _ = thread.join();
        }
        let turn = work.repository.turn();
        if let Err(error) = turn.and_then(|turn| work.commit_leftovers(&turn)) {
            work.note(PROJECT, Err(error));
        }
    }
}

impl Work {
    fn keep_project(&self, interval: Duration) {
        while !self.is_stopping() {
            self.attempt(PROJECT, || self.exchange());
            std::thread::park_timeout(interval);
        }
        self.attempt(PROJECT, || self.exchange());
    }

    fn keep_mounts(&self, interval: Duration) {
        while !self.is_stopping() {
            for mount in self.mounts.iter().take_while(|_| !self.is_stopping()) {
                self.attempt(&format!("@{}", mount.name), || self.follow(mount));
            }
            std::thread::park_timeout(interval);
        }
    }

    /// A panic must not end the thread, and with it all pushes.
    fn attempt(&self, name: &str, step: impl FnOnce() -> Result<()>) {
        let outcome = catch_unwind(AssertUnwindSafe(step));
        let bug = |_| Err(anyhow!("wikic met a bug of its own: please report it"));
        self.note(name, outcome.unwrap_or_else(bug));
    }

    fn is_stopping(&self) -> bool {
        self.stopping_since.get().is_some()
    }

    fn must_stop(&self) -> bool {
        let since = self.stopping_since.get();
        since.is_some_and(|since| since.elapsed() > LAST_PUSH_PATIENCE)
    }

    /// What an editor or the command line changed, and what a killed server had saved.
    fn commit_leftovers(&self, turn: &Turn) -> Result<()> {
        turn.commit(
            &self.workspace,
            &[],
            "Save the changes found in the wiki",
            None,
        )
    }

    fn exchange(&self) -> Result<()> {
        self.commit_leftovers(&self.repository.turn()?)?;
        let must_stop = || self.must_stop();
        let Some(upstream) = Upstream::of(&self.repository, &must_stop)? else {
            return Ok(());
        };
        let outcome = self.pull_and_push(&upstream);
        let unpushed = upstream.unpushed().unwrap_or_default();
        self.update_status(|status| {
            status.unpushed = unpushed;
            if outcome.is_ok() {
                status.last_synced = Some(jiff::Timestamp::now().to_string());
            }
        });
        outcome
    }

    fn pull_and_push(&self, upstream: &Upstream) -> Result<()> {
        let mut outcome = Ok(());
        for _ in 0..PUSH_ATTEMPTS {
            let theirs = upstream.fetch()?;
            if let Some(theirs) = &theirs
                && !self.repository.is_ancestor(theirs, "HEAD")?
            {
                self.take_in(theirs)?;
            }
            if self.repository.commit_id("HEAD")? == theirs {
                return Ok(());
            }
            outcome = upstream.push();
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn take_in(&self, theirs: &str) -> Result<()> {
        let repository = &*self.repository;
        let turn = repository.turn()?;
        self.commit_leftovers(&turn)?;
        let (root, layout) = self.workspace.locate()?;
        let ours = repository.commit_id("HEAD")?;
        let ours =
            ours.context("the clone has no commit, and its remote has: run `git pull` once")?;
        let is_behind = repository.is_ancestor(&ours, theirs)?;
        let target = if is_behind {
            theirs.to_owned()
        } else {
            merge::commit(repository, &layout, &ours, theirs)?
        };
        let guard = Store::new(&root, &layout.wiki).write_guard()?;
        turn.move_to(&target)?;
        drop(guard);
        if !is_behind {
            self.tidy(&turn);
        }
        Ok(())
    }

    /// A merge leaves the indexes out of order. The merge is whole without this, so a failure stops no push.
    fn tidy(&self, turn: &Turn) {
        let call = Call {
            caller: Caller::Shell,
            progress: &Silent,
            model: None,
            actor: Actor::LOCAL,
        };
        let tidied = ops::ingest::tidy(&self.workspace, &call)
            .and_then(|_| turn.commit(&self.workspace, &[], "Tidy the wiki after a merge", None));
        if let Err(error) = tidied {
            tracing::warn!("the wiki was merged, but not tidied: {error:#}");
        }
    }

    /// Only ever forward: a mount is read-only, and may be someone's checkout.
    fn follow(&self, mount: &Mount) -> Result<()> {
        if !mount
            .folder
            .ancestors()
            .any(|folder| folder.join(".git").exists())
        {
            return Ok(());
        }
        let repository = Repository::around(&mount.folder)?;
        // The folder may only happen to lie in a checkout, such as one of a home folder.
        let tracked = format!("HEAD:{}", repository.root.as_str());
        if !repository.root.is_root() && repository.commit_id(&tracked)?.is_none() {
            return Ok(());
        }
        if repository.git_folder == self.repository.git_folder {
            return Ok(());
        }
        let must_stop = || self.is_stopping();
        let upstream = Upstream::of(&repository, &must_stop)?;
        let Some(theirs) = upstream.map(|it| it.fetch()).transpose()?.flatten() else {
            return Ok(());
        };
        let turn = repository.turn()?;
        if repository.is_ancestor(&theirs, "HEAD")? {
            return Ok(());
        }
        ensure!(
            repository.is_ancestor("HEAD", &theirs)?,
            "it has commits that its remote lacks, so it is not moved: reset it to the remote's branch"
        );
        turn.move_to(&theirs)
    }

    /// A problem is logged when it starts, and not at each attempt.
    fn note(&self, name: &str, outcome: Result<()>) {
        self.update_status(|status| match outcome {
            Ok(()) => drop(status.problems.remove(name)),
            Err(error) => {
                let problem = format!("{error:#}");
                if status.problems.get(name) != Some(&problem) {
                    tracing::warn!("{name} is not in step, and is tried again: {problem}");
                    status.problems.insert(name.to_owned(), problem);
                }
            }
        });
    }

    fn update_status<T>(&self, update: impl FnOnce(&mut Status) -> T) -> T {
        update(&mut lock(&self.status))
    }
}
