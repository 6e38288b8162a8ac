//! Sources and pages as of now, kept current incrementally.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use crate::analysis::Wiki;
use crate::base::text::{count, list};
use crate::base::{Progress, Silent};
use crate::model::{Layout, LeftOut, Project, Role, Schema};
use crate::search;
use crate::source::{self, DiskTexts, Git, Scanner};
use crate::store::Store;

/// A server answers with what it knows by then, well before a client gives up.
const SERVER_PATIENCE: Duration = Duration::from_secs(30);
/// Work in the background holds up a call for about this long.
const WARMING_STEP: Duration = Duration::from_millis(500);

/// What the user said about where the project is.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub root: Option<PathBuf>,
    pub wiki: Option<String>,
}

/// One project over time. Calls take turns at it.
pub struct Workspace {
    location: Location,
    /// How long a call may spend on catching up. Only a server has a limit, and only it watches the tree.
    patience: Option<Duration>,
    state: Mutex<Option<(Scanner, Snapshot)>>,
}

pub struct Snapshot {
    pub root: PathBuf,
    pub wiki: Wiki,
    pub store: Store,
    /// Files that are listed, and not yet read.
    pub unread: usize,
    search: Mutex<search::Index>,
    deadline: Option<Instant>,
}

impl Deref for Snapshot {
    type Target = Wiki;

    fn deref(&self) -> &Wiki {
        &self.wiki
    }
}

impl Workspace {
    /// Reads nothing, and so cannot fail: a wrong location is reported by each call.
    pub fn new(location: Location) -> Self {
        Self {
            location,
            patience: None,
            state: Mutex::default(),
        }
    }

    pub fn for_server(location: Location) -> Self {
        let patience = std::env::var("WIKIC_PATIENCE_MS")
            .ok()
            .and_then(|it| it.parse().ok())
            .map_or(SERVER_PATIENCE, Duration::from_millis);
        Self {
            patience: Some(patience),
            ..Self::new(location)
        }
    }

    pub fn locate(&self) -> Result<(PathBuf, Layout)> {
        let root = source::find_root(self.location.root.as_deref())?;
        let layout = source::find_layout(&root, self.location.wiki.as_deref())?;
        Ok((root, layout))
    }

    /// Brings the snapshot up to date with the disk, and lends it to `work`.
    pub fn with<T>(
        &self,
        progress: &dyn Progress,
        work: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        self.within(self.patience, progress, work)
    }

    /// Reads and indexes the whole project in steps, between which calls are answered.
    pub fn warm_up(&self) {
        let step = |now: &Snapshot| Ok(now.unread == 0 && now.search(&Silent)?.is_complete());
        while self
            .within(self.patience.map(|it| it.min(WARMING_STEP)), &Silent, step)
            .is_ok_and(|is_done| !is_done)
        {
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn within<T>(
        &self,
        patience: Option<Duration>,
        progress: &dyn Progress,
        work: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        let mut state = self.state.lock().unwrap_or_else(|poisoned| {
            // A panic may have left the snapshot half updated.
            self.state.clear_poison();
            let mut state = poisoned.into_inner();
            *state = None;
            state
        });
        let deadline = patience.map(|patience| Instant::now() + patience);
        let (root, layout) = self.locate()?;
        state.take_if(|(_, snapshot)| snapshot.root != root || snapshot.project.layout != layout);
        let (scanner, snapshot) = state.get_or_insert_with(|| self.open(root, layout));
        let guard = snapshot.store.read_guard()?;
        let looked = scanner.look(&mut snapshot.wiki.project, progress);
        drop(guard);
        let read = looked
            .and_then(|()| scanner.read_sources(&mut snapshot.wiki.project, progress, deadline));
        snapshot.wiki.forget_outdated();
        read?;
        (snapshot.unread, snapshot.deadline) = (scanner.unread(), deadline);
        snapshot.ensure_usable()?;
        work(snapshot)
    }

    fn open(&self, root: PathBuf, layout: Layout) -> (Scanner, Snapshot) {
        // Tests that run in process must stay out of the user's cache folder.
        let cache = if cfg!(test) {
            None
        } else {
            source::cache_folder(&root)
        };
        let store = Store::new(&root, &layout.wiki);
        let project = Project::new(
            layout,
            Arc::new(DiskTexts(root.clone())),
            Arc::new(Git::new(&root)),
        );
        let search = Mutex::new(search::Index::new(cache.clone(), source::program_seal()));
        (
            Scanner::new(&root, cache, self.patience.is_some()),
            Snapshot {
                root,
                wiki: Wiki::new(project),
                store,
                unread: 0,
                search,
                deadline: None,
            },
        )
    }
}

impl Snapshot {
    fn ensure_usable(&self) -> Result<()> {
        let (project, layout) = (&self.project, &self.project.layout);
        if let Some(format) = project.schema_field("wikic_format") {
            let is_known = format
                .as_u64()
                .or_else(|| format.as_str()?.parse().ok())
                .is_some_and(|format| format <= Schema::FORMAT);
            ensure!(
                is_known,
                "{} has wikic_format {format}, and this wikic reads up to {}: upgrade wikic",
                layout.schema(),
                Schema::FORMAT
            );
        }
        let mut code = project
            .sources_in(&layout.wiki)
            .filter(|it| it.role == Role::Code && it.outline().is_some())
            .peekable();
        let is_wiki = layout.wiki.is_root()
            || project.is_saved()
            || project.pages.contains_key(&layout.index());
        if let Some(file) = code
            .peek()
            .map(|it| it.path.clone())
            .filter(|_| !is_wiki && code.count() * 5 >= project.pages.len())
        {
            bail!(
                "{}/ holds program code ({file}), so it is not a wiki: choose another folder with --wiki DIR, or with wiki = \"DIR\" in wikic.toml",
                layout.wiki
            );
        }
        Ok(())
    }

    /// The search index, brought up to date as far as time allows.
    pub fn search(&self, progress: &dyn Progress) -> Result<MutexGuard<'_, search::Index>> {
        let mut index = self
            .search
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        index.update(&self.project, progress, self.deadline)?;
        Ok(index)
    }

    /// What makes every answer from this snapshot incomplete.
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
            .filter(|(_, why)| matches!(why, LeftOut::Failed(_)))
            .map(|(path, _)| path)
            .collect();
        if !failed.is_empty() {
            notices.push(format!(
                "incomplete: could not read {}; lint says why",
                list(failed, 2)
            ));
        }
        notices
    }
}
