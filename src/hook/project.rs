//! The project as a hook sees it: through the saved table where that is still right, and else opened.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::protocol::Dialect;
use super::table::{Statement, Table};
use crate::base::{Digest, RelPath, Silent};
use crate::drift::Subjects;
use crate::model::{Layout, Memo};
use crate::ops::{self, Actor, Answer, Call, Caller, Query, QueryDetails, ReadIndex};
use crate::snapshot::{Location, Snapshot, Workspace};
use crate::source::{self, fingerprint};

const TABLE_FILE: &str = "hook-table";
const SUBJECTS_FILE: &str = "hook-subjects";
/// The dot keeps it from being shared with a worktree.
const LOCK_FILE: &str = ".hook-lock";

pub struct Project {
    pub root: PathBuf,
    pub layout: Layout,
    named_wiki: Option<String>,
    cache_folder: PathBuf,
    memo: Arc<dyn Memo>,
    table: Table,
    has_saved_table: bool,
    /// The table has been brought up to date with `snapshot`.
    is_table_current: bool,
    /// Fingerprints are taken before the snapshot, so that an edit in between cannot pass for a part of it.
    pages: OnceCell<Option<Digest>>,
    tree: OnceCell<Option<Digest>>,
    snapshot: OnceCell<Snapshot>,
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
            table: table.unwrap_or_default(),
            is_table_current: false,
            pages: OnceCell::new(),
            tree: OnceCell::new(),
            snapshot: OnceCell::new(),
        })
    }

    pub fn cache_folder(&self) -> &Path {
        &self.cache_folder
    }

    pub fn has_cache(&self) -> bool {
        self.has_saved_table || source::is_cache_filled(&self.cache_folder)
    }

    pub fn index(&mut self) -> Result<String> {
        if self.is_tree_unchanged()
            && let Some(index) = &self.table.index
        {
            return Ok(index.clone());
        }
        let index = ops::read_index::run(self.snapshot()?, &ReadIndex::default())?.text;
        self.update_table(Some(index.clone()))?;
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
    pub fn statements(
        &mut self,
        is_wanted: impl Fn(&Statement) -> bool,
    ) -> Result<Vec<&Statement>> {
        if !self.is_table_current && !self.is_table_right_about(&is_wanted) {
            self.update_table(None)?;
        }
        let statements = self.table.statements();
        Ok(statements.filter(|it| is_wanted(it)).collect())
    }

    /// Makes sure of all of the table, and not only of the statements that are asked for.
    pub fn catch_up(&mut self) -> Result<()> {
        if self.is_table_current {
            return Ok(());
        }
        self.update_table(None)
    }

    pub fn subjects_of_docs(&self) -> Result<Subjects> {
        let docs = fingerprint::of_all_but_code(&self.root, &self.layout);
        if let Some(subjects) = docs.and_then(|docs| self.memo.load(SUBJECTS_FILE, docs)) {
            return Ok(subjects);
        }
        // A doc may have changed since a snapshot that is older than the fingerprint.
        let is_snapshot_newer = self.snapshot.get().is_none();
        let snapshot = self.snapshot()?;
        let subjects = snapshot.drift.subjects(&snapshot.project);
        if is_snapshot_newer && let Some(docs) = docs {
            self.memo.save(SUBJECTS_FILE, docs, &subjects);
        }
        Ok(subjects)
    }

    pub fn snapshot(&self) -> Result<&Snapshot> {
        if let Some(snapshot) = self.snapshot.get() {
            return Ok(snapshot);
        }
        self.pages_fingerprint();
        self.tree.get_or_init(|| None);
        let workspace = Workspace::new(Location {
            root: Some(self.root.clone()),
            wiki: self.named_wiki.clone(),
            // Reading them would make every prompt wait.
            mounts: Vec::new(),
            is_shared: false,
        });
        let snapshot = workspace.with(&Silent, |snapshot| Ok(snapshot.clone()))?;
        // Freeing a large project takes time, and the process is about to end.
        std::mem::forget(workspace);
        Ok(self.snapshot.get_or_init(|| snapshot))
    }

    /// Does nothing if another process is at it.
    pub fn prepare(mut self) -> Result<()> {
        let lock = File::create(self.cache_folder.join(LOCK_FILE))?;
        if lock.try_lock().is_err() {
            return Ok(());
        }
        self.tree_fingerprint();
        self.subjects_of_docs()?;
        let snapshot = self.snapshot()?.clone();
        snapshot.search(&Silent)?;
        self.index()?;
        snapshot.drift.since(&snapshot.project, "HEAD");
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

    fn is_table_right_about(&self, is_wanted: impl Fn(&Statement) -> bool) -> bool {
        if self.table.pages.is_none() || self.table.pages != self.pages_fingerprint() {
            return false;
        }
        let mut inputs: BTreeMap<&RelPath, Option<Digest>> = BTreeMap::new();
        let mut is_self_contained = true;
        for statement in self.table.statements().filter(|it| is_wanted(it)) {
            is_self_contained &= statement.is_self_contained;
            inputs.extend(
                statement
                    .inputs
                    .iter()
                    .map(|(path, digest)| (path, *digest)),
            );
        }
        let is_unchanged = |(path, digest)| fingerprint::of_file(&self.root, path) == digest;
        inputs.into_iter().all(is_unchanged) && (is_self_contained || self.is_tree_unchanged())
    }

    fn is_tree_unchanged(&self) -> bool {
        let now = self.tree_fingerprint();
        now.is_some() && now == self.table.tree
    }

    fn pages_fingerprint(&self) -> Option<Digest> {
        *self
            .pages
            .get_or_init(|| fingerprint::of_pages(&self.root, &self.layout))
    }

    fn tree_fingerprint(&self) -> Option<Digest> {
        *self
            .tree
            .get_or_init(|| fingerprint::of_tree(&self.root, &self.layout))
    }

    fn update_table(&mut self, index: Option<String>) -> Result<()> {
        let snapshot = self.snapshot()?.clone();
        self.table.update(&snapshot);
        self.table.pages = self.pages_fingerprint();
        // With no new fingerprint, the old one and its index stay: the tree may well be the same.
        if let Some(tree) = self.tree_fingerprint()
            && (index.is_some() || self.table.tree != Some(tree))
        {
            self.table.tree = Some(tree);
            self.table.index = index;
        }
        self.is_table_current = true;
        self.memo.save(TABLE_FILE, Digest::default(), &self.table);
        Ok(())
    }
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
