//! One state of the project, with all that is derived from it.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::base::{Compared, LatestBase};
use crate::analysis::Wiki;
use crate::base::text::{count, list};
use crate::base::{Progress, lock};
use crate::drift::Detector;
use crate::model::{Layout, LeftOut, Project, Role, RoleCorrections, Schema};
use crate::search::{Index, Meaning};
use crate::source::{self, DiskTexts, Git, GitPast, Updates};
use crate::store::Store;

/// A folder with at least one file of code for this many pages is not taken for a wiki.
const PAGES_PER_CODE_FILE: usize = 5;

/// It never changes while a call holds it. A clone shares the files' contents and the derived values.
#[derive(Clone)]
pub struct Version {
    pub root: PathBuf,
    pub wiki: Wiki,
    pub store: Store,
    /// Keeps each vector by its text, so all versions share it.
    pub meaning: Arc<Meaning>,
    /// How many files are listed, and not yet read.
    pub unread: usize,
    /// What is not even listed. See [`Version::gaps`].
    pub(super) omissions: Arc<[source::Omission]>,
    roles: RoleCorrections,
    /// This version's search index, once it is finished.
    index: OnceLock<Arc<Index>>,
    /// The index that any version built last, from which the next one starts. It is locked only while indexing.
    latest_index: Arc<Mutex<Arc<Index>>>,
    pub(super) latest_base: Arc<LatestBase>,
}

impl Deref for Version {
    type Target = Wiki;

    fn deref(&self) -> &Wiki {
        &self.wiki
    }
}

impl Version {
    pub(super) fn empty(
        root: PathBuf,
        layout: Layout,
        cache_folder: Option<PathBuf>,
        is_server: bool,
        is_shared: bool,
    ) -> Self {
        let store = Store::new(&root, &layout.wiki);
        let texts = Arc::new(DiskTexts(root.clone()));
        let memo = source::memo(cache_folder.clone());
        let mut history = Git::new(&root, Arc::clone(&memo));
        history.keeps_to_root = is_shared;
        let mut wiki = Wiki::new(Project::new(layout, texts, Arc::new(history)));
        let past = GitPast::new(&root, cache_folder.clone(), is_server);
        wiki.drift = Arc::new(Detector::new(Arc::new(past)));
        wiki.project.memo = memo;
        wiki.project.today = today;
        let meaning = Arc::new(Meaning::new(cache_folder.clone()));
        let index = Index::new(cache_folder, source::build_id());
        Self {
            root,
            wiki,
            store,
            meaning,
            unread: 0,
            omissions: Arc::default(),
            roles: RoleCorrections::default(),
            index: OnceLock::new(),
            latest_index: Arc::new(Mutex::new(Arc::new(index))),
            latest_base: Arc::default(),
        }
    }

    /// Turns this version into the next one.
    pub(super) fn advance(&mut self, updates: Updates, unread: usize) {
        self.roles.apply(&mut self.wiki.project, updates);
        self.wiki.forget_outdated();
        self.unread = unread;
        self.index = OnceLock::new();
    }

    /// A copy that may take another course than the disk. What versions otherwise share is keyed by
    /// generations and marks, which the two would count alike.
    pub(super) fn fork(&self) -> Self {
        let index = Arc::clone(&lock(&self.latest_index));
        let mut fork = self.clone();
        fork.latest_index = Arc::new(Mutex::new(index));
        fork.latest_base = Arc::default();
        fork.wiki.drift = Arc::new(self.drift.fork());
        fork
    }

    pub(super) fn search_index(
        &self,
        progress: &dyn Progress,
        deadline: Option<Instant>,
    ) -> Result<Arc<Index>> {
        if let Some(index) = self.index.get() {
            return Ok(Arc::clone(index));
        }
        // An update that panicked has left the index marked as incomplete, so the next one repairs it.
        let mut latest = lock(&self.latest_index);
        if !latest.is_up_to_date(&self.project) {
            Arc::make_mut(&mut latest).update(&self.project, progress, deadline)?;
        }
        if latest.is_up_to_date(&self.project) {
            self.index.get_or_init(|| Arc::clone(&latest));
        }
        Ok(Arc::clone(&latest))
    }

    /// How this version differs from where HEAD parted from `since`, or else from HEAD.
    pub fn compare(&self, since: Option<&str>) -> Result<Compared> {
        let since = since.map(str::trim).filter(|since| !since.is_empty());
        self.latest_base.compare(self, since)
    }

    pub(super) fn ensure_usable(&self) -> Result<()> {
        self.ensure_known_format()?;
        self.ensure_wiki_is_not_code()
    }

    fn ensure_known_format(&self) -> Result<()> {
        let Some(format) = self.project.schema_field("wikic_format") else {
            return Ok(());
        };
        let number = match format.as_str() {
            Some(text) => text.parse().ok(),
            None => format.as_u64(),
        };
        ensure!(
            number.is_some_and(|number| number <= Schema::FORMAT),
            "{} has wikic_format {format}, and this wikic reads up to {}: upgrade wikic",
            self.project.layout.schema(),
            Schema::FORMAT
        );
        Ok(())
    }

    /// A project may have a package called `wiki`, which must not be filled with pages.
    fn ensure_wiki_is_not_code(&self) -> Result<()> {
        let project = &self.project;
        let folder = &project.layout.wiki;
        let has_index = project.pages.contains_key(&project.layout.index());
        if folder.is_root() || project.is_saved() || has_index {
            return Ok(());
        }
        let code: Vec<_> = project
            .sources_in(folder)
            .filter(|source| source.role == Role::Code && source.outline().is_some())
            .collect();
        if let Some(example) = code.first()
            && code.len() * PAGES_PER_CODE_FILE >= project.pages.len()
        {
            bail!(
                "{folder}/ holds program code ({}), so it is not a wiki: choose another folder with --wiki DIR, or with wiki = \"DIR\" in wikic.toml",
                example.path
            );
        }
        Ok(())
    }

    /// What makes every answer from this version incomplete.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        if self.unread > 0 {
            notices.push(format!(
                "incomplete: the first compile is still running, with {} to go. Ask again shortly",
                count(self.unread, "file")
            ));
        }
        let failed: Vec<_> = self
            .project
            .left_out
            .iter()
            .filter(|(_, reason)| matches!(reason, LeftOut::Failed(_)))
            .map(|(path, _)| path)
            .collect();
        if !failed.is_empty() {
            notices.push(format!(
                "incomplete: could not read {}; lint says why",
                list(failed, 2)
            ));
        }
        if let Some(gap) = self.gap_of_missing_code() {
            notices.push(format!("not read: {}", gap.describe(3)));
        }
        notices
    }
}

pub fn today() -> String {
    jiff::ZonedDateTime::now().date().to_string()
}
