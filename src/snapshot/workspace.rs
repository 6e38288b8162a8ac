//! Catches up with the disk at the start of each call, and publishes the result as the next version.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::mounts::Peers;
use super::{Mounted, Snapshot, Version};
use crate::base::{Progress, RelPath, Silent};
use crate::model::{Entry, Layout, Role, Source};
use crate::source::fingerprint::Survey;
use crate::source::{self, Mount, Scanner, Updates};

/// A server answers with what it knows by then, well before a client gives up.
const SERVER_TIME_LIMIT: Duration = Duration::from_secs(30);
/// Warming up holds up a call for about this long.
const WARM_UP_STEP: Duration = Duration::from_millis(500);
/// A mutex is not fair: without a pause between steps, a waiting call might never get it.
const WARM_UP_PAUSE: Duration = Duration::from_millis(2);

/// What the user said about where the project is.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub root: Option<PathBuf>,
    pub wiki: Option<String>,
    pub mounts: Vec<Mount>,
    /// It is served to people who may see nothing outside it.
    pub is_shared: bool,
}

/// One project over time. Calls take turns to refresh it, and then run side by side.
pub struct Workspace {
    location: Location,
    /// How long a call may spend on catching up. Only a server has a limit, and only it watches the tree.
    time_limit: Option<Duration>,
    state: Arc<Mutex<Option<State>>>,
    /// By name. `None` for one that is this project itself, as the user's settings may name it.
    mounts: Vec<(String, Option<Workspace>)>,
    peers: Arc<Peers>,
}

pub(super) struct State {
    scanner: Scanner,
    pub latest: Arc<Version>,
}

/// Where a refresh looks for changes.
#[derive(Clone, Copy)]
enum Look<'a> {
    Everywhere,
    AtSurvey(&'a Survey),
    AtOwnWrites(&'a [RelPath]),
}

impl Workspace {
    /// Reads nothing, and so cannot fail: a wrong location is reported by each call.
    pub fn new(location: Location) -> Self {
        Self::with_mounts(location, None)
    }

    pub fn for_server(location: Location) -> Self {
        Self::with_mounts(location, Some(source::patience(SERVER_TIME_LIMIT)))
    }

    fn with_mounts(location: Location, time_limit: Option<Duration>) -> Self {
        let alone = |location| Self {
            location,
            time_limit,
            state: Arc::default(),
            mounts: Vec::new(),
            peers: Arc::default(),
        };
        let mut home = alone(location.clone());
        let mut peers = Peers::default();
        for Mount { name, folder } in location.mounts {
            let root = source::find_root(Some(&folder)).ok();
            let is_home =
                root.is_some() && root == source::find_root(location.root.as_deref()).ok();
            let mount = (!is_home).then(|| {
                alone(Location {
                    root: Some(folder),
                    is_shared: location.is_shared,
                    ..Location::default()
                })
            });
            let state = &mount.as_ref().unwrap_or(&home).state;
            peers.0.push((name.clone(), Arc::downgrade(state)));
            home.mounts.push((name, mount));
        }
        home.peers = Arc::new(peers);
        for mount in home
            .mounts
            .iter_mut()
            .filter_map(|(_, mount)| mount.as_mut())
        {
            mount.peers = Arc::clone(&home.peers);
        }
        home
    }

    pub fn has_mount(&self, name: &str) -> bool {
        self.mounts.iter().any(|(known, _)| known == name)
    }

    pub fn locate(&self) -> Result<(PathBuf, Layout)> {
        let root = source::find_root(self.location.root.as_deref())?;
        let layout = source::find_layout(&root, self.location.wiki.as_deref())?;
        Ok((root, layout))
    }

    /// Runs `work`, under no lock, on a snapshot that has every edit finished before this call.
    pub fn with<T>(
        &self,
        progress: &dyn Progress,
        work: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        self.with_look(Look::Everywhere, progress, work)
    }

    /// Like [`Workspace::with`], for a call that has had a snapshot and has since `written` these files.
    pub fn after_writing<T>(
        &self,
        written: &[RelPath],
        work: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        self.with_look(Look::AtOwnWrites(written), &Silent, work)
    }

    fn with_look<T>(
        &self,
        look: Look,
        progress: &dyn Progress,
        work: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        let mut snapshot = self.snapshot(look, progress, self.time_limit)?;
        if !self.mounts.is_empty() {
            self.add_mounts(&mut snapshot, progress)?;
        }
        work(&snapshot)
    }

    /// The project as it was found by a `survey` of `root` with this `layout`. It has no mounts.
    ///
    /// The sources that are `to_check` are parsed while the tables of names are built, which takes only one thread.
    pub fn snapshot_of(
        &self,
        root: PathBuf,
        layout: Layout,
        survey: &Survey,
        to_check: impl Fn(&Source) -> bool,
    ) -> Result<Snapshot> {
        let mut guard = self.lock();
        let state = guard.insert(self.open(root, layout));
        let updates = state.read(&Silent, None, Look::AtSurvey(survey))?;
        let (checker, empty) = (
            &Arc::clone(&state.latest.checker),
            &state.latest.project.clone(),
        );
        rayon::in_place_scope(|scope| {
            for (_, entry) in &updates {
                // The other roles may still be corrected.
                if let Some(Entry::Source(source)) = entry
                    && source.role == Role::Code
                    && to_check(source)
                {
                    let source = Arc::clone(source);
                    scope.spawn(move |_| checker.parse_ahead(empty, &source));
                }
            }
            state.publish(updates);
        });
        handle_on(Arc::clone(&state.latest), None)
    }

    /// They share what is left of the call's time. One that cannot be read does not fail the call.
    fn add_mounts(&self, home: &mut Snapshot, progress: &dyn Progress) -> Result<()> {
        let (mut mounts, mut failures) = (Vec::new(), Vec::new());
        for (name, workspace) in &self.mounts {
            let name = name.clone();
            let Some(workspace) = workspace else {
                let snapshot = home.clone();
                mounts.push(Mounted { name, snapshot });
                continue;
            };
            let time_left = home
                .deadline
                .map(|deadline| deadline.saturating_duration_since(Instant::now()));
            match workspace.snapshot(Look::Everywhere, progress, time_left) {
                Ok(snapshot) => mounts.push(Mounted { name, snapshot }),
                Err(error) => {
                    progress.check()?;
                    // What was read before must not pass for current.
                    *workspace.lock() = None;
                    let is_there = workspace
                        .location
                        .root
                        .as_ref()
                        .is_some_and(|root| root.is_dir());
                    let cause = if is_there {
                        format!("{error:#}")
                    } else {
                        "its folder is not there: restore it, or correct the mount".to_owned()
                    };
                    failures.push(format!("@{name} is not mounted: {cause}"));
                }
            }
        }
        home.mounts = mounts.into();
        home.mount_failures = failures.into();
        Ok(())
    }

    /// Reads and indexes the whole project in steps, between which calls are answered.
    pub fn warm_up(&self) {
        while let Ok(false) = self.warm_up_step() {
            std::thread::sleep(WARM_UP_PAUSE);
        }
        if let Ok(snapshot) = self.snapshot(Look::Everywhere, &Silent, self.time_limit) {
            // Each takes a pass over all files, which the first `lint` would wait for.
            snapshot.links();
            snapshot.conflicted_copies();
            snapshot.drift.warm_up(&snapshot.project);
        }
        for mount in self.mounts.iter().filter_map(|(_, mount)| mount.as_ref()) {
            mount.warm_up();
        }
    }

    /// Returns whether everything is read and indexed.
    fn warm_up_step(&self) -> Result<bool> {
        let time_limit = self.time_limit.map(|limit| limit.min(WARM_UP_STEP));
        let snapshot = self.snapshot(Look::Everywhere, &Silent, time_limit)?;
        Ok(snapshot.unread == 0 && snapshot.search(&Silent)?.is_complete())
    }

    fn snapshot(
        &self,
        look: Look,
        progress: &dyn Progress,
        time_limit: Option<Duration>,
    ) -> Result<Snapshot> {
        let mut guard = self.lock();
        let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let (root, layout) = self.locate()?;
        guard.take_if(|state| state.latest.root != root || state.latest.project.layout != layout);
        let state = guard.get_or_insert_with(|| self.open(root, layout));
        state.refresh(progress, deadline, look)?;
        let version = Arc::clone(&state.latest);
        drop(guard);
        handle_on(version, deadline)
    }

    fn lock(&self) -> MutexGuard<'_, Option<State>> {
        self.state.lock().unwrap_or_else(|poisoned| {
            // A refresh that panicked may be half done, so start over.
            self.state.clear_poison();
            let mut state = poisoned.into_inner();
            *state = None;
            state
        })
    }

    fn open(&self, root: PathBuf, layout: Layout) -> State {
        // Tests that run in process must stay out of the user's cache folder.
        let cache_folder = if cfg!(test) {
            None
        } else {
            source::cache_folder(&root)
        };
        let is_server = self.time_limit.is_some();
        let scanner = Scanner::new(&root, cache_folder.clone(), is_server);
        let mut version = Version::empty(
            root,
            layout,
            cache_folder,
            is_server,
            self.location.is_shared,
        );
        version.wiki.project.mounts = self.peers.clone();
        State {
            scanner,
            latest: Arc::new(version),
        }
    }
}

fn handle_on(version: Arc<Version>, deadline: Option<Instant>) -> Result<Snapshot> {
    version.ensure_usable()?;
    Ok(Snapshot {
        version,
        deadline,
        mounts: Arc::default(),
        mount_failures: Arc::default(),
        saved: None,
    })
}

impl State {
    fn refresh(
        &mut self,
        progress: &dyn Progress,
        deadline: Option<Instant>,
        look: Look,
    ) -> Result<()> {
        // A change of our own that is not finished need not be in the answer, so no call waits for its disk.
        let store = &self.latest.store;
        if store.is_applying()
            && self
                .scanner
                .has_changed_only(|path| store.is_touching(path))
        {
            return progress.check();
        }
        let updates = self.read(progress, deadline, look)?;
        self.publish(updates);
        progress.check()
    }

    fn read(
        &mut self,
        progress: &dyn Progress,
        deadline: Option<Instant>,
        look: Look,
    ) -> Result<Updates> {
        let project = &self.latest.project;
        // Pages are read under the store's lock, so that no change to the wiki is seen half applied.
        let guard = self.latest.store.read_guard()?;
        match look {
            Look::Everywhere => self.scanner.find_changes(project)?,
            Look::AtSurvey(survey) => self.scanner.take_survey(survey),
            Look::AtOwnWrites(written) => self.scanner.find_own_changes(project, written)?,
        }
        self.scanner.read_pages(&project.layout, progress);
        drop(guard);
        self.scanner
            .read_sources(&project.layout, progress, deadline);
        Ok(self.scanner.take_updates(project))
    }

    fn publish(&mut self, updates: Updates) {
        let unread = self.scanner.unread();
        self.scanner.save_during(|| {
            if !updates.is_empty() || unread != self.latest.unread {
                // This copies the version only if another call still holds it.
                Arc::make_mut(&mut self.latest).advance(updates, unread);
            }
        });
        if *self.scanner.omissions() != self.latest.omissions {
            Arc::make_mut(&mut self.latest).omissions = Arc::clone(self.scanner.omissions());
        }
        let left_out_reads = &self.latest.latest_base.left_out_reads;
        left_out_reads.store(self.scanner.left_out_reads(), Ordering::Relaxed);
    }
}
