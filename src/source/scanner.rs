//! Finds how the disk differs from a [`Project`]. A first read and a later one take the same path.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::omissions::Omission;
use super::parts::Parts;
use super::reader::{Loaded, Reader};
use super::stamp::{Dependencies, Stamp};
use super::tree::{self, Listing};
use super::watch::Watcher;
use crate::base::{Progress, RelPath, limits};
use crate::model::{Entry, Layout, LeftOut, Project};

/// A running server saves its cache once this many files have changed, not at each edit.
const FILES_PER_SAVE: usize = 20;

/// What is at each path that changed, by path. `None` if it is gone.
pub type Updates = Vec<(RelPath, Option<Entry>)>;

/// One refresh calls `find_changes`, `read_pages`, `read_sources` and `take_updates`, in that order.
pub struct Scanner {
    root: PathBuf,
    cache: Cache,
    watcher: Option<Watcher>,
    /// What the watcher has reported, and no refresh has dealt with. `None` if only a scan can tell.
    touched: Option<BTreeSet<RelPath>>,
    /// Every listed path, with its stamp when it was read. A file with no stamp is read again at the next scan.
    listed: FxHashMap<RelPath, Option<Stamp>>,
    unread: FxHashMap<RelPath, Stamp>,
    /// As of the last scan, if that succeeded.
    unwatched: Option<Unwatched>,
    omissions: Arc<[Omission]>,
    unsaved_files: usize,
    left_out_reads: u64,
    updates: FxHashMap<RelPath, Option<Entry>>,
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
            cache: Cache::open(cache_folder),
            watcher: if watches { Watcher::new(root) } else { None },
            touched: Some(BTreeSet::new()),
            listed: FxHashMap::default(),
            unread: FxHashMap::default(),
            unwatched: None,
            omissions: Arc::default(),
            // The first full read is always saved.
            unsaved_files: FILES_PER_SAVE,
            left_out_reads: 0,
            updates: FxHashMap::default(),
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
        let touched = match self.take_touched() {
            Some(touched) if self.sees_everything() => touched,
            _ => return self.scan_all(&project.layout),
        };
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
                    if self.listed.get(&path) == Some(&Some(stamp)) {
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
        self.scan_parts(project, &parts)
    }

    fn is_omitted_file(&self, path: &RelPath) -> bool {
        let position = self.omissions.binary_search_by(|it| it.path.cmp(path));
        position.is_ok_and(|position| !self.omissions[position].is_folder)
    }

    fn scan_all(&mut self, layout: &Layout) -> Result<()> {
        // If the scan fails, the next call must scan again.
        self.unwatched = None;
        let root_inode = inode(&self.root);
        let tree = tree::list(&self.root, layout, self.watcher.as_ref())?;
        self.omissions = tree.omissions.into();
        self.unwatched = Some(Unwatched {
            git_files: tree.dependencies,
            root_inode,
        });
        let formerly_listed = self.listed.keys().cloned().collect();
        self.take_in(tree.listing, formerly_listed);
        self.cache.retain(|path| self.listed.contains_key(path));
        Ok(())
    }

    fn scan_parts(&mut self, project: &Project, parts: &Parts) -> Result<()> {
        let layout = &project.layout;
        let tree = match tree::list_parts(&self.root, layout, self.watcher.as_ref(), parts) {
            Ok(tree) if self.listed.len() + tree.listing.len() <= limits::FILES => tree,
            _ => return self.scan_all(layout),
        };
        if let Some(unwatched) = &self.unwatched {
            unwatched.git_files.extend(tree.dependencies);
        }
        let others = self.omissions.iter().filter(|it| !parts.contains(&it.path));
        let mut omissions: Vec<Omission> = others.cloned().chain(tree.omissions).collect();
        omissions.sort_by(|a, b| a.path.cmp(&b.path));
        self.omissions = omissions.into();

        let mut formerly_listed = Vec::new();
        for top in parts.tops() {
            formerly_listed.push(top.clone());
            formerly_listed.extend(project.paths_in(top).cloned());
        }
        self.take_in(tree.listing, formerly_listed);
        Ok(())
    }

    /// Whatever was `formerly_listed`, and is not in `listing`, is gone.
    fn take_in(&mut self, listing: Listing, formerly_listed: Vec<RelPath>) {
        for path in formerly_listed {
            if !listing.contains_key(&path) && self.listed.remove(&path).is_some() {
                self.unread.remove(&path);
                self.cache.remove(&path);
                self.updates.insert(path, None);
            }
        }
        if self.listed.is_empty() {
            self.listed.reserve(listing.len());
            self.unread.reserve(listing.len());
        }
        for (path, found) in listing {
            let stamp_when_read = self.listed.entry(path.clone()).or_default();
            match found {
                Ok(stamp) if *stamp_when_read == Some(stamp) => {}
                Ok(stamp) => {
                    self.unread.insert(path, stamp);
                }
                Err(reason) => {
                    *stamp_when_read = None;
                    self.unread.remove(&path);
                    self.updates.insert(path, Some(Entry::LeftOut(reason)));
                }
            }
        }
    }

    /// Reads every changed page, however long it takes.
    pub fn read_pages(&mut self, layout: &Layout, progress: &dyn Progress) {
        let reader = Reader::new(&self.root, layout, &self.cache);
        let pages = self.unread_where(|path| layout.is_page(path));
        let loaded = read_all(&reader, &pages, progress, || true);
        self.record(loaded);
    }

    /// Reads the changed sources as far as time allows. The rest are left out until a later call.
    pub fn read_sources(
        &mut self,
        layout: &Layout,
        progress: &dyn Progress,
        deadline: Option<Instant>,
    ) {
        let reader = Reader::new(&self.root, layout, &self.cache);
        let sources = self.unread_where(|path| !layout.is_page(path));
        let has_time = || {
            !progress.is_cancelled() && deadline.is_none_or(|deadline| Instant::now() <= deadline)
        };
        let loaded = read_all(&reader, &sources, progress, has_time);
        reader.log_work();
        self.record(loaded);

        // Going through a hash map costs as much as its capacity.
        self.unread.shrink_to_fit();
        for path in self.unread.keys() {
            let entry = Entry::LeftOut(LeftOut::Unread);
            self.updates.insert(path.clone(), Some(entry));
        }
        let is_save_due = self.watcher.is_none() || self.unsaved_files >= FILES_PER_SAVE;
        if self.unread.is_empty() && is_save_due {
            self.cache.save();
            self.unsaved_files = 0;
        }
    }

    /// What must be set in `project` for it to match the disk. A file that was read again and is the same is not in it.
    pub fn take_updates(&mut self, project: &Project) -> Updates {
        let mut updates: Updates = std::mem::take(&mut self.updates).into_iter().collect();
        let is_left_out =
            |(_, entry): &(_, Option<Entry>)| matches!(entry, Some(Entry::LeftOut(_)));
        self.left_out_reads += u64::from(updates.iter().any(is_left_out));
        updates.retain(|(path, entry)| !project.already_has(path, entry.as_ref()));
        updates.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        updates
    }

    fn unread_where(&self, is_wanted: impl Fn(&RelPath) -> bool) -> Vec<(&RelPath, &Stamp)> {
        self.unread
            .iter()
            .filter(|(path, _)| is_wanted(path))
            .collect()
    }

    fn record(&mut self, files: Vec<(RelPath, Loaded)>) {
        self.updates.reserve(files.len());
        for (path, loaded) in files {
            self.unread.remove(&path);
            if let Some(cached) = loaded.to_cache {
                self.cache.put(path.clone(), cached);
                self.unsaved_files += 1;
            }
            match loaded.entry {
                Some(_) => self.listed.insert(path.clone(), loaded.stamp),
                None => self.listed.remove(&path),
            };
            self.updates.insert(path, loaded.entry);
        }
    }
}

/// Reads files in parallel, and skips those that it reaches once `has_time` is false.
fn read_all(
    reader: &Reader,
    files: &[(&RelPath, &Stamp)],
    progress: &dyn Progress,
    has_time: impl Fn() -> bool + Sync,
) -> Vec<(RelPath, Loaded)> {
    let done = AtomicUsize::new(0);
    let read = |&(path, stamp): &(&RelPath, &Stamp)| {
        if !has_time() {
            return None;
        }
        let loaded = reader.load(path, *stamp);
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress.report("reading files", done, files.len());
        Some((path.clone(), loaded))
    };
    files.par_iter().with_max_len(16).filter_map(read).collect()
}
