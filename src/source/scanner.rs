//! Finds how the disk differs from a [`Project`]. A first read and a later one take the same path.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use super::cache::Cache;
use super::fingerprint::Survey;
use super::omissions::Omission;
use super::parts::Parts;
use super::reader::{InCache, Loaded, Reader};
use super::saved_pages::SavedPages;
use super::stamp::{Dependencies, Stamp};
use super::tree::{self, Listing};
use super::watch::Watcher;
use crate::base::{Progress, RelPath, limits};
use crate::model::{Entry, Layout, LeftOut, Project};

/// A running server saves its cache once this many files have changed, not at each edit.
const FILES_PER_SAVE: usize = 20;

/// What is at each path that changed, by path. `None` if it is gone.
pub type Updates = Vec<(RelPath, Option<Entry>)>;

/// Paths with their stamps when they were read. A file with no stamp is read again at the next scan.
type Stamps = BTreeMap<RelPath, Option<Stamp>>;

/// One refresh finds the changes or takes a survey, and then calls `read_pages`, `read_sources`, `take_updates` and
/// `save_during`, in that order.
pub struct Scanner {
    root: PathBuf,
    cache: Cache,
    /// Until the pages are first read.
    saved_pages: SavedPages,
    watcher: Option<Watcher>,
    /// What the watcher has reported, and no refresh has dealt with. `None` if only a scan can tell.
    touched: Option<BTreeSet<RelPath>>,
    /// Each listed path is in one of these two.
    read: Stamps,
    unread: BTreeMap<RelPath, Stamp>,
    /// How many of the files read so far are in the cache. `None` once that has dropped those which are gone.
    cached_files: Option<usize>,
    /// As of the last scan, if that succeeded.
    unwatched: Option<Unwatched>,
    omissions: Arc<[Omission]>,
    unsaved_files: usize,
    left_out_reads: u64,
    updates: Updates,
}

/// What can change with no event in a watched folder.
struct Unwatched {
    git_files: Dependencies,
    /// Another folder takes the root's path when one above it is renamed or mounted over.
    root_inode: Option<u64>,
}

impl Unwatched {
    fn is_unchanged(&self, root: &Path) -> bool {
        self.root_inode == inode(root) && self.git_files.are_unchanged()
    }
}

fn inode(folder: &Path) -> Option<u64> {
    Some(Stamp::of(folder, &fs::metadata(folder).ok()?).inode)
}

impl Scanner {
    pub fn new(root: &Path, cache_folder: Option<PathBuf>, watches: bool) -> Self {
        Self {
            root: root.to_owned(),
            saved_pages: SavedPages::load(cache_folder.as_deref()),
            cache: Cache::open(cache_folder),
            watcher: if watches { Watcher::new(root) } else { None },
            touched: Some(BTreeSet::new()),
            read: BTreeMap::new(),
            unread: BTreeMap::new(),
            cached_files: Some(0),
            unwatched: None,
            omissions: Arc::default(),
            // The first full read is always saved.
            unsaved_files: FILES_PER_SAVE,
            left_out_reads: 0,
            updates: Vec::new(),
        }
    }

    /// How many files are listed but not read yet.
    pub fn unread(&self) -> usize {
        self.unread.len()
    }

    /// Goes up whenever a file that is left out may have changed, which the project does not show.
    pub fn left_out_reads(&self) -> u64 {
        self.left_out_reads
    }

    /// What the last scan did not list.
    pub fn omissions(&self) -> &Arc<[Omission]> {
        &self.omissions
    }

    /// Whether nothing else has changed since the last refresh. The next one still finds all that has.
    pub fn has_changed_only(&mut self, is_expected: impl Fn(&RelPath) -> bool) -> bool {
        self.touched = self.take_touched();
        let touched = self.touched.as_ref();
        touched.is_some_and(|touched| touched.iter().all(is_expected))
            && self.unread.is_empty()
            && self.sees_everything()
    }

    fn take_touched(&mut self) -> Option<BTreeSet<RelPath>> {
        let earlier = self.touched.replace(BTreeSet::new());
        let mut touched = self.watcher.as_ref()?.drain()?;
        touched.extend(earlier?);
        Some(touched)
    }

    fn sees_everything(&self) -> bool {
        let unwatched = self.unwatched.as_ref();
        unwatched.is_some_and(|known| known.is_unchanged(&self.root))
    }

    /// Finds the files to read: where the watcher saw a change if it sees everything, and else in the whole tree.
    pub fn find_changes(&mut self, project: &Project) -> Result<()> {
        match self.take_touched() {
            Some(touched) if self.sees_everything() => self.look_at(project, touched),
            _ => self.scan_all(&project.layout),
        }
    }

    /// The same for a call that has scanned the tree, and has since `written` these files. It need not scan again.
    pub fn find_own_changes(&mut self, project: &Project, written: &[RelPath]) -> Result<()> {
        if self.watcher.is_some() || self.unwatched.is_none() {
            return self.find_changes(project);
        }
        self.look_at(project, written.iter().cloned().collect())
    }

    fn look_at(&mut self, project: &Project, touched: BTreeSet<RelPath>) -> Result<()> {
        let mut parts = Parts::default();
        for path in touched {
            if tree::is_rule_file(path.name()) || path.is_root() {
                return self.scan_all(&project.layout);
            }
            let stamp = Stamp::of_file(&path.under(&self.root));
            let is_in_project =
                project.sources.contains_key(&path) || project.pages.contains_key(&path);
            match stamp {
                Some(stamp) if is_in_project => {
                    // On Windows, a write that puts the file's time back leaves the stamp as it was.
                    if self.read.remove(&path) == Some(Some(stamp)) {
                        self.cache.remove(&path);
                    }
                    self.unread.insert(path, stamp);
                }
                // A log that grows is still ignored.
                Some(_) if self.is_omitted_file(&path) => {}
                _ => parts.insert(path),
            }
        }
        if parts.tops().next().is_none() {
            return Ok(());
        }
        self.scan_parts(&project.layout, &parts)
    }

    fn is_omitted_file(&self, path: &RelPath) -> bool {
        let position = self.omissions.binary_search_by(|it| it.path.cmp(path));
        position.is_ok_and(|position| !self.omissions[position].is_folder)
    }

    fn scan_all(&mut self, layout: &Layout) -> Result<()> {
        // If the scan fails, the next call must scan again.
        self.unwatched = None;
        let root_inode = inode(&self.root);
        let tree = tree::list(
            &self.root,
            layout,
            self.watcher.as_ref(),
            self.cache.folder(),
        )?;
        self.omissions = tree.omissions.into();
        self.unwatched = Some(Unwatched {
            git_files: tree.dependencies,
            root_inode,
        });
        self.take_in_all(tree.listing);
        Ok(())
    }

    /// In place of a scan of the whole tree.
    pub fn take_survey(&mut self, survey: &Survey) {
        self.unwatched = None;
        self.omissions = survey.tree.omissions.as_slice().into();
        self.take_in_all(survey.tree.listing.clone());
    }

    fn take_in_all(&mut self, listing: Listing) {
        let mut before = std::mem::take(&mut self.read);
        let unread = std::mem::take(&mut self.unread).into_keys();
        add_all(&mut before, unread.map(|path| (path, None)).collect());
        self.take_in(listing, before);
    }

    fn scan_parts(&mut self, layout: &Layout, parts: &Parts) -> Result<()> {
        let listed = self.read.len() + self.unread.len();
        let tree = match tree::list_parts(&self.root, layout, self.watcher.as_ref(), parts) {
            Ok(tree) if listed + tree.listing.len() <= limits::FILES => tree,
            _ => return self.scan_all(layout),
        };
        if let Some(unwatched) = &self.unwatched {
            unwatched.git_files.extend(tree.dependencies);
        }
        let others = self.omissions.iter().filter(|it| !parts.contains(&it.path));
        let mut omissions: Vec<Omission> = others.cloned().chain(tree.omissions).collect();
        omissions.sort_by(|a, b| a.path.cmp(&b.path));
        self.omissions = omissions.into();

        let mut before = Stamps::new();
        for top in parts.tops() {
            before.extend(take_within(&mut self.read, top));
            let unread = take_within(&mut self.unread, top).into_iter();
            before.extend(unread.map(|(path, _)| (path, None)));
        }
        self.take_in(tree.listing, before);
        Ok(())
    }

    /// Puts `listing` in the place of what was listed `before`. Both are sorted, so one pass compares them.
    fn take_in(&mut self, listing: Listing, before: Stamps) {
        let mut before = before.into_iter().peekable();
        let (mut read, mut unread) = (Vec::new(), Vec::new());
        for (path, found) in listing {
            while let Some((gone, _)) = before.next_if(|(old, _)| *old < path) {
                self.forget(gone);
            }
            let old = before.next_if(|(old, _)| *old == path);
            let stamp_when_read = old.and_then(|(_, stamp)| stamp);
            match found {
                Ok(stamp) if stamp_when_read == Some(stamp) => read.push((path, Some(stamp))),
                Ok(stamp) => unread.push((path, stamp)),
                Err(reason) => {
                    read.push((path.clone(), None));
                    self.updates.push((path, Some(Entry::LeftOut(reason))));
                }
            }
        }
        for (gone, _) in before {
            self.forget(gone);
        }
        add_all(&mut self.read, read);
        add_all(&mut self.unread, unread);
    }

    fn forget(&mut self, path: RelPath) {
        self.cache.remove(&path);
        self.updates.push((path, None));
    }

    /// Reads every changed page, however long it takes.
    pub fn read_pages(&mut self, layout: &Layout, progress: &dyn Progress) {
        let saved = std::mem::take(&mut self.saved_pages);
        let reader = Reader::new(&self.root, layout, &self.cache, &saved);
        let pages = self.unread.extract_if(.., |path, _| layout.is_page(path));
        let pages: Vec<(RelPath, Stamp)> = pages.collect();
        let loaded = read_all(&reader, &pages, progress, || true);
        let mut files = Vec::new();
        for loaded in loaded.iter().flatten() {
            if let Some(Entry::Page(file)) = &loaded.entry
                && let Some(stamp) = loaded.stamp
            {
                files.push((&**file, stamp));
            }
        }
        drop(reader);
        saved.replace(files);
        self.record(pages, loaded);
    }

    /// Reads the changed sources as far as time allows. The rest are left out until a later call.
    pub fn read_sources(
        &mut self,
        layout: &Layout,
        progress: &dyn Progress,
        deadline: Option<Instant>,
    ) {
        let reader = Reader::new(&self.root, layout, &self.cache, &self.saved_pages);
        let sources = Vec::from_iter(std::mem::take(&mut self.unread));
        let has_time = || {
            !progress.is_cancelled() && deadline.is_none_or(|deadline| Instant::now() <= deadline)
        };
        let loaded = read_all(&reader, &sources, progress, has_time);
        reader.log_work();
        self.record(sources, loaded);

        if self.unread.is_empty()
            && let Some(cached_files) = self.cached_files.take()
            && cached_files != self.cache.file_count()
        {
            self.cache.retain(|path| self.read.contains_key(path));
        }
    }

    /// Saves the cache if that is due, while `work` runs.
    pub fn save_during(&mut self, work: impl FnOnce()) {
        let is_due = self.watcher.is_none() || self.unsaved_files >= FILES_PER_SAVE;
        if !is_due || !self.unread.is_empty() {
            return work();
        }
        self.unsaved_files = 0;
        if self.cache.is_saved() {
            return work();
        }
        std::thread::scope(|scope| {
            // With no thread to be had, a later refresh saves.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || self.cache.save());
            work();
        });
    }

    /// What must be set in `project` for it to match the disk. A file that was read again and is the same is not in it.
    pub fn take_updates(&mut self, project: &Project) -> Updates {
        let mut updates: Updates = std::mem::take(&mut self.updates);
        let is_left_out =
            |(_, entry): &(_, Option<Entry>)| matches!(entry, Some(Entry::LeftOut(_)));
        self.left_out_reads += u64::from(updates.iter().any(is_left_out));
        updates.retain(|(path, entry)| !project.already_has(path, entry.as_ref()));
        updates.sort_by(|(a, _), (b, _)| a.cmp(b));
        updates
    }

    /// `loaded` has an item for each of `files`.
    fn record(&mut self, files: Vec<(RelPath, Stamp)>, loaded: Vec<Option<Loaded>>) {
        let (mut read, mut unread) = (Vec::with_capacity(files.len()), Vec::new());
        self.updates.reserve(files.len());
        for ((path, stamp), loaded) in files.into_iter().zip(loaded) {
            let Some(loaded) = loaded else {
                unread.push((path.clone(), stamp));
                let entry = Entry::LeftOut(LeftOut::Unread);
                self.updates.push((path, Some(entry)));
                continue;
            };
            if let Some(count) = &mut self.cached_files {
                *count += usize::from(!matches!(loaded.cached, InCache::Nothing));
            }
            if let InCache::Due(cached) = loaded.cached {
                self.cache.put(path.clone(), *cached);
                self.unsaved_files += 1;
            }
            if loaded.entry.is_some() {
                read.push((path.clone(), loaded.stamp));
            }
            self.updates.push((path, loaded.entry));
        }
        add_all(&mut self.read, read);
        add_all(&mut self.unread, unread);
    }
}

/// A map is far quicker to build whole than entry by entry, unless the entries are few.
fn add_all<T>(map: &mut BTreeMap<RelPath, T>, entries: Vec<(RelPath, T)>) {
    if entries.len() > map.len() {
        map.append(&mut entries.into_iter().collect());
    } else {
        map.extend(entries);
    }
}

/// Removes what is at `top` and below it.
fn take_within<T>(map: &mut BTreeMap<RelPath, T>, top: &RelPath) -> Vec<(RelPath, T)> {
    let later = map.range::<RelPath, _>(top..).map(|(path, _)| path);
    let near = later.take_while(|path| path.as_str().starts_with(top.as_str()));
    let paths: Vec<RelPath> = near.filter(|path| path.is_within(top)).cloned().collect();
    paths
        .iter()
        .filter_map(|path| map.remove_entry(path))
        .collect()
}

/// Reads files in parallel. Those that it reaches once `has_time` is false get `None`.
fn read_all(
    reader: &Reader,
    files: &[(RelPath, Stamp)],
    progress: &dyn Progress,
    has_time: impl Fn() -> bool + Sync,
) -> Vec<Option<Loaded>> {
    let done = AtomicUsize::new(0);
    let read = |(path, stamp): &(RelPath, Stamp)| {
        if !has_time() {
            return None;
        }
        let loaded = reader.load(path, *stamp);
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        // Nearly every file of a warm start is in the cache, and a report costs as much as to take it from there.
        if !matches!(loaded.cached, InCache::Current) || done == files.len() {
            progress.report("reading files", done, files.len());
        }
        Some(loaded)
    };
    files.par_iter().with_max_len(16).map(read).collect()
}
