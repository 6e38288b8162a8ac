//! The project as a hook sees it: through the saved table where that is still right, and else opened.

use std::fs::File;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::thread;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::STACK_BYTES;
use super::protocol::Dialect;
use super::table::{Statement, Table};
use crate::base::{Digest, Silent};
use crate::drift::Subjects;
use crate::model::{Layout, Memo};
use crate::ops::{self, Actor, Answer, Call, Caller, Query, QueryDetails, ReadIndex};
use crate::snapshot::{Location, Snapshot, Workspace};
use crate::source;
use crate::source::fingerprint::{self, Survey};

const TABLE_FILE: &str = "hook-table";
const INDEX_FILE: &str = "hook-index";
const SUBJECTS_FILE: &str = "hook-subjects";
/// The dot keeps it from being shared with a worktree.
const LOCK_FILE: &str = ".hook-lock";

/// Each value is made when it is first needed, and from those above it.
pub struct Project {
    pub root: PathBuf,
    pub layout: Layout,
    named_wiki: Option<String>,
    cache_folder: PathBuf,
    pub memo: Arc<dyn Memo>,
    has_saved_table: bool,
    saved_table: Table,
    /// Fingerprints are taken before the snapshot, so that an edit in between cannot pass for a part of it.
    pages: OnceLock<Option<Digest>>,
    survey: OnceLock<Result<Survey>>,
    snapshot: OnceLock<Result<Snapshot>>,
    updated_table: OnceLock<Table>,
}

/// A process of its own that fills the cache, so that nobody waits for it.
pub struct Preparation(Result<Command>);

impl Project {
    /// Reads only the settings and the table.
    pub fn at(root: PathBuf, named_wiki: Option<String>) -> Result<Self> {
        let layout = source::find_layout(&root, named_wiki.as_deref())?;
        let cache_folder = source::cache_folder(&root)
            .context("no folder for the cache can be written: set WIKIC_CACHE_DIR")?;
        let memo = source::memo(Some(cache_folder.clone()));
        let table: Option<Table> = memo.load(TABLE_FILE, Digest::default());
        Ok(Self {
            root,
            layout,
            named_wiki,
            cache_folder,
            memo,
            has_saved_table: table.is_some(),
            saved_table: table.unwrap_or_default(),
            pages: OnceLock::new(),
            survey: OnceLock::new(),
            snapshot: OnceLock::new(),
            updated_table: OnceLock::new(),
        })
    }

    pub fn cache_folder(&self) -> &Path {
        &self.cache_folder
    }

    pub fn has_cache(&self) -> bool {
        self.has_saved_table || source::is_cache_filled(&self.cache_folder)
    }

    /// It also brings the table up to date, so that what is stale by now is not blamed on a later edit.
    pub fn index(&self) -> Result<String> {
        let index = || {
            self.remembered(INDEX_FILE, self.survey()?.of_tree, |snapshot| {
                Ok(ops::read_index::run(snapshot, &ReadIndex::default())?.text)
            })
        };
        let (index, _) = side_by_side(index, || self.table())?;
        Ok(index)
    }

    pub fn query(&self, query: &Query, budget: usize) -> Result<Answer<QueryDetails>> {
        let call = Call {
            caller: Caller::Chat,
            progress: &Silent,
            model: None,
            actor: Actor::LOCAL,
        };
        ops::query::run_within(self.snapshot()?, query, budget, &call)
    }

    /// The statements that `is_wanted` accepts, with their marks as of now.
    pub fn statements(&self, is_wanted: impl Fn(&Statement) -> bool) -> Result<Vec<&Statement>> {
        // Any file may bear on a statement, as by a new override. So only the lack of one is known without a survey.
        let pages = self.saved_table.pages;
        if self.updated_table.get().is_none()
            && !self.saved_table.statements().any(&is_wanted)
            && pages.is_some()
            && pages == self.pages_fingerprint()
        {
            return Ok(Vec::new());
        }
        let statements = self.table()?.statements();
        Ok(statements.filter(|it| is_wanted(it)).collect())
    }

    /// All of it is as of now, and not only some statements.
    pub fn table(&self) -> Result<&Table> {
        let (tree, pages) = (self.survey()?.of_tree, self.pages_fingerprint());
        if tree.is_some() && (tree, pages) == (self.saved_table.tree, self.saved_table.pages) {
            return Ok(&self.saved_table);
        }
        let snapshot = self.snapshot()?;
        Ok(self.updated_table.get_or_init(|| {
            let mut table = self.saved_table.updated(snapshot);
            table.pages = pages;
            table.tree = tree;
            self.memo.save(TABLE_FILE, Digest::default(), &table);
            table
        }))
    }

    pub fn subjects_of_docs(&self) -> Result<Subjects> {
        self.remembered(SUBJECTS_FILE, self.survey()?.of_all_but_code, |snapshot| {
            Ok(snapshot.drift.subjects(&snapshot.project))
        })
    }

    /// The value that was saved with this fingerprint, or else one made from the project.
    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        fingerprint: Option<Digest>,
        make: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = fingerprint.and_then(|key| self.memo.load(name, key)) {
            return Ok(value);
        }
        let value = make(self.snapshot()?)?;
        if let Some(key) = fingerprint {
            self.memo.save(name, key, &value);
        }
        Ok(value)
    }

    pub fn survey(&self) -> Result<&Survey> {
        shared(self.survey.get_or_init(|| {
            let survey = || Survey::of(&self.root, &self.layout, &self.cache_folder);
            let (survey, _) = side_by_side(survey, || Ok(self.pages_fingerprint()))?;
            Ok(survey)
        }))
    }

    pub fn snapshot(&self) -> Result<&Snapshot> {
        let survey = self.survey()?;
        shared(self.snapshot.get_or_init(|| {
            let workspace = Workspace::new(Location::default());
            let (root, layout) = (self.root.clone(), self.layout.clone());
            let inputs = self.saved_table.inputs();
            let snapshot = workspace.snapshot_of(root, layout, survey, |source| {
                inputs
                    .get(&source.path)
                    .is_some_and(|digest| *digest != source.digest)
            });
            // Freeing a large project takes time, and the process is about to end.
            std::mem::forget(workspace);
            snapshot
        }))
    }

    /// Does nothing if another process is at it.
    pub fn prepare(self) -> Result<()> {
        let lock = File::create(self.cache_folder.join(LOCK_FILE))?;
        if lock.try_lock().is_err() {
            return Ok(());
        }
        self.subjects_of_docs()?;
        let snapshot = self.snapshot()?;
        snapshot.search(&Silent)?;
        self.index()?;
        snapshot.drift.since(&snapshot.project, "HEAD");
        snapshot.drift.warm_up(&snapshot.project);
        Ok(())
    }

    pub fn preparation(&self, dialect: Dialect) -> Preparation {
        let command = std::env::current_exe().map(|program| {
            let mut command = Command::new(program);
            command.args(["hook", dialect.name(), "--prepare", "--root"]);
            command.arg(&self.root);
            command.args(self.named_wiki.iter().map(|wiki| format!("--wiki={wiki}")));
            command
        });
        Preparation(command.context("cannot find wikic's own program"))
    }

    fn pages_fingerprint(&self) -> Option<Digest> {
        *self
            .pages
            .get_or_init(|| fingerprint::of_pages(&self.root, &self.layout))
    }
}

/// Runs both at once. Neither runs in rayon's pool, whose threads must not wait for a value that needs them.
pub fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let second = builder.spawn_scoped(scope, second)?;
        let first = first();
        let second = second.join().unwrap_or_else(|panic| resume_unwind(panic));
        Ok((first?, second?))
    })
}

fn shared<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}

impl Preparation {
    pub fn start(self) -> Result<()> {
        let mut command = self.0?;
        // A client waits for whatever holds the hook's pipes, and may end its whole group.
        command.stdin(Stdio::null());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().context("cannot start to fill the cache")?;
        Ok(())
    }
}
