//! The watcher on macOS and Windows. Their events come late, but in order. So `drain` makes a file of its own, the
//! marker, and waits for that file's event: every earlier one has then arrived.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};

use crate::base::RelPath;

/// The marker must be below the root to keep its place among the events. These folders hold nothing of the user's.
const MARKER_FOLDERS: [&str; 2] = [".git", "wiki/.wikic"];
const MARKER_PREFIX: &str = "wikic-marker-";
/// A scan is quicker than waiting longer.
const MARKER_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Watcher {
    marker_folder: PathBuf,
    shared: Arc<(Mutex<Events>, Condvar)>,
    /// Events stop when it is dropped.
    _source: RecommendedWatcher,
}

#[derive(Default)]
struct Events {
    /// Those that are listed. What happens in any other, such as a build's output, is not kept.
    folders: HashSet<RelPath>,
    touched: BTreeSet<RelPath>,
    needs_scan: bool,
    /// The name of the marker that is waited for.
    awaited: Option<String>,
}

impl Watcher {
    /// `None` if the root cannot be watched.
    pub fn new(root: &Path) -> Option<Self> {
        let mut folders = MARKER_FOLDERS.iter().map(|name| root.join(name));
        let marker_folder = folders.find(|folder| folder.is_dir())?;
        if !is_local(root) {
            return None;
        }
        let shared = Arc::new((Mutex::new(Events::default()), Condvar::new()));
        let (sink, top) = (Arc::clone(&shared), root.to_owned());
        let take_in = move |event: notify::Result<Event>| {
            let (events, marker_arrived) = &*sink;
            if let Ok(mut events) = events.lock() {
                match event {
                    Ok(event) if !event.need_rescan() => events.add(&top, &event),
                    _ => events.needs_scan = true,
                }
                marker_arrived.notify_all();
            }
        };
        // Without the mask, wikic's own reads would be events.
        let config = Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_follow_symlinks(false);
        let mut source = RecommendedWatcher::new(take_in, config).ok()?;
        source.watch(root, RecursiveMode::Recursive).ok()?;
        Some(Self {
            marker_folder,
            shared,
            _source: source,
        })
    }

    /// Call it before listing the folder.
    pub fn watch(&self, _folder: &Path, name: &RelPath) {
        if let Ok(mut events) = self.shared.0.lock() {
            events.folders.insert(name.clone());
        }
    }

    /// The files and folders touched since the last call. `None` if only a scan of the whole tree can tell.
    pub fn drain(&self) -> Option<BTreeSet<RelPath>> {
        let (events, marker_arrived) = &*self.shared;
        // The lock is taken first, so that the marker's event finds it awaited.
        let mut events = events.lock().ok()?;
        let marker = tempfile::Builder::new()
            .prefix(MARKER_PREFIX)
            .tempfile_in(&self.marker_folder)
            .ok()?;
        events.awaited = Some(marker.path().file_name()?.to_str()?.to_owned());
        let is_waiting = |events: &mut Events| events.awaited.is_some() && !events.needs_scan;
        let (mut events, wait) = marker_arrived
            .wait_timeout_while(events, MARKER_TIMEOUT, is_waiting)
            .ok()?;

        let touched = std::mem::take(&mut events.touched);
        let needs_scan = std::mem::take(&mut events.needs_scan);
        if needs_scan || wait.timed_out() || has_change_of_case(&touched) {
            return None;
        }
        Some(touched)
    }
}

impl Events {
    fn add(&mut self, root: &Path, event: &Event) {
        for path in &event.paths {
            let below_root = path.strip_prefix(root).ok();
            match below_root.and_then(RelPath::from_relative) {
                Some(path) if !may_be_listed_otherwise(&path) => self.add_path(path, event.kind),
                _ => self.needs_scan = true,
            }
        }
    }

    fn add_path(&mut self, path: RelPath, kind: EventKind) {
        if path.name().starts_with(MARKER_PREFIX) {
            self.awaited.take_if(|awaited| awaited == path.name());
        }
        // Windows also reports the folder of each file that comes or goes, the marker's among them.
        let is_folder = self.folders.contains(&path) || MARKER_FOLDERS.contains(&path.as_str());
        let is_about_entries = is_folder && kind == EventKind::Modify(ModifyKind::Any);
        if !is_about_entries && self.folders.contains(&path.folder()) {
            self.touched.insert(path);
        }
    }
}

/// Windows may report a file by its short name, such as `SETTIN~1.JSO`.
fn may_be_listed_otherwise(path: &RelPath) -> bool {
    let mut after_tildes = path.as_str().split('~').skip(1);
    path.as_str().contains(char::is_control)
        || after_tildes.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// After `Api.py` is renamed to `api.py`, a file system that ignores case still finds both.
fn has_change_of_case(touched: &BTreeSet<RelPath>) -> bool {
    let mut seen = HashSet::new();
    !touched
        .iter()
        .all(|path| seen.insert(path.as_str().to_lowercase()))
}

/// What another machine changes on a shared drive gives no event.
#[cfg(target_os = "macos")]
fn is_local(root: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(root).is_ok_and(|file_system| file_system.f_flags & MNT_LOCAL != 0)
}

/// The root is canonical, so on a shared drive it starts with the server's name.
#[cfg(not(target_os = "macos"))]
fn is_local(root: &Path) -> bool {
    use std::path::{Component, Prefix};
    match root.components().next() {
        Some(Component::Prefix(prefix)) => {
            !matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..))
        }
        _ => true,
    }
}
