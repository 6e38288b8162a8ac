//! Keeps a [`Project`] equal to the disk. A first read and a later one take the same path.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Instant, SystemTime};

use anyhow::Result;
use rayon::prelude::*;

use super::cache::{Cache, Cached};
use super::stamp::Stamp;
use super::watch::Watcher;
use super::{load, tree};
use crate::base::{Digest, Progress, RelPath, encoding};
use crate::model::{Content, Entry, Layout, LeftOut, PageFile, Project, Role, Source};

/// A running server saves its cache once this many files have changed, not at each edit.
const FILES_A_SAVE: usize = 20;

pub struct Scanner {
    root: PathBuf,
    cache: Cache,
    watcher: Option<Watcher>,
    /// Every listed path, with the stamp that vouches for what the project holds of it.
    known: BTreeMap<RelPath, Option<Stamp>>,
    unread: BTreeMap<RelPath, Stamp>,
    /// Files that were touched, and that a scan then found to be ignored.
    ignored: BTreeSet<RelPath>,
    /// As of the last whole scan.
    unwatched: Option<Unwatched>,
    unsaved: usize,
}

/// What can change with no event in a watched folder.
#[derive(PartialEq)]
struct Unwatched {
    outer_ignore_files: Vec<Option<Stamp>>,
    /// Another folder takes the root's path when one above it is renamed or mounted over.
    root: Option<u64>,
}

#[derive(Default)]
struct Work {
    read: AtomicUsize,
    parsed: AtomicUsize,
}

struct Loaded {
    entry: Option<Entry>,
    stamp: Option<Stamp>,
    cached: Option<Cached>,
}

impl Scanner {
    pub fn new(root: &Path, cache_folder: Option<PathBuf>, watches: bool) -> Self {
        let watcher = watches.then(Watcher::new).flatten();
        let (known, unread, ignored) = Default::default();
        Self {
            root: root.to_owned(),
            cache: Cache::open(cache_folder),
            watcher,
            known,
            unread,
            ignored,
            unwatched: None,
            unsaved: FILES_A_SAVE,
        }
    }

    /// The files that are listed but not read yet.
    pub fn unread(&self) -> usize {
        self.unread.len()
    }

    /// Finds what changed, and reads the pages among it.
    pub fn look(&mut self, project: &mut Project, progress: &dyn Progress) -> Result<()> {
        let stamp = |path: &Path| {
            fs::symlink_metadata(path)
                .ok()
                .filter(|found| found.is_file())
                .map(|found| Stamp::of(&found))
        };
        let unwatched = Some(Unwatched {
            outer_ignore_files: tree::outer_ignore_files(&self.root)
                .iter()
                .map(|file| stamp(file))
                .collect(),
            root: fs::metadata(&self.root)
                .ok()
                .map(|found| Stamp::of(&found).inode),
        });
        let touched = self
            .watcher
            .as_ref()
            .and_then(Watcher::drain)
            .filter(|_| self.unwatched == unwatched);
        let mut strangers = BTreeSet::new();
        let mut needs_scan = touched.is_none();
        for path in touched.into_iter().flatten() {
            needs_scan |= tree::is_ignore_file(path.name());
            let is_listed_file =
                project.sources.contains_key(&path) || project.pages.contains_key(&path);
            match stamp(&path.under(&self.root)) {
                Some(stamp) if is_listed_file => drop(self.unread.insert(path, stamp)),
                _ if self.known.contains_key(&path) => needs_scan = true,
                _ if self.ignored.contains(&path)
                    || fs::symlink_metadata(path.under(&self.root)).is_err() => {}
                _ => drop(strangers.insert(path)),
            }
        }
        if needs_scan || !strangers.is_empty() {
            self.unwatched = None;
            self.scan(project)?;
            self.unwatched = unwatched;
            // A file that vanished before the scan was not ignored by it.
            strangers
                .retain(|path| !self.known.contains_key(path) && path.under(&self.root).exists());
            self.ignored = strangers;
        }
        self.read(project, progress, None, true)
    }

    fn scan(&mut self, project: &mut Project) -> Result<()> {
        let listing = tree::list(&self.root, &project.layout, self.watcher.as_ref())?;
        for (gone, _) in self
            .known
            .extract_if(.., |path, _| !listing.contains_key(path))
        {
            self.unread.remove(&gone);
            project.set(&gone, None);
        }
        self.cache.retain(|path| listing.contains_key(path));
        for (path, listed) in listing {
            let vouching = self.known.entry(path.clone()).or_default();
            match listed {
                Ok(stamp) if *vouching == Some(stamp) => {}
                Ok(stamp) => drop(self.unread.insert(path, stamp)),
                Err(reason) => {
                    *vouching = None;
                    self.unread.remove(&path);
                    project.set(&path, Some(Entry::LeftOut(reason)));
                }
            }
        }
        Ok(())
    }

    /// Reads the sources that `look` found changed, as far as time allows. The rest are left out until then.
    pub fn read_sources(
        &mut self,
        project: &mut Project,
        progress: &dyn Progress,
        deadline: Option<Instant>,
    ) -> Result<()> {
        self.read(project, progress, deadline, false)?;
        self.unread
            .keys()
            .for_each(|path| project.set(path, Some(Entry::LeftOut(LeftOut::Unread))));
        if self.unread.is_empty() && (self.watcher.is_none() || self.unsaved >= FILES_A_SAVE) {
            self.cache.save();
            self.unsaved = 0;
        }
        progress.check()
    }

    fn read(
        &mut self,
        project: &mut Project,
        progress: &dyn Progress,
        deadline: Option<Instant>,
        pages: bool,
    ) -> Result<()> {
        let (layout, work) = (&project.layout, Work::default());
        let wanted: Vec<_> = self
            .unread
            .iter()
            .filter(|(path, _)| layout.is_page(path) == pages)
            .collect();
        let is_late = || {
            !pages
                && (progress.is_cancelled()
                    || deadline.is_some_and(|deadline| Instant::now() > deadline))
        };
        let done = AtomicUsize::new(0);
        let loaded = wanted
            .par_iter()
            .with_max_len(16)
            .filter(|_| !is_late())
            .map(|&(path, &stamp)| {
                let loaded = self.load(layout, path, stamp, &work);
                progress.report(
                    "reading files",
                    done.fetch_add(1, Ordering::Relaxed) + 1,
                    wanted.len(),
                );
                (path.clone(), loaded)
            });
        for (
            path,
            Loaded {
                entry,
                stamp,
                cached,
            },
        ) in loaded.collect::<Vec<_>>()
        {
            project.set(&path, entry);
            self.unread.remove(&path);
            self.unsaved += usize::from(cached.is_some());
            cached
                .into_iter()
                .for_each(|cached| self.cache.put(path.clone(), cached));
            self.known.insert(path, stamp);
        }
        if !pages {
            tracing::debug!(
                "sources read: {}, parsed: {}",
                work.read.into_inner(),
                work.parsed.into_inner()
            );
        }
        Ok(())
    }

    fn load(&self, layout: &Layout, path: &RelPath, stamp: Stamp, work: &Work) -> Loaded {
        let settled = stamp.is_settled(SystemTime::now()).then_some(stamp);
        let left_out = |reason| Loaded {
            entry: Some(Entry::LeftOut(reason)),
            stamp: settled,
            cached: None,
        };
        let limit = match load::limit(layout, path, stamp.size) {
            Ok(limit) => limit,
            Err(reason) => return left_out(reason),
        };
        let is_document = layout.is_document(path);
        let cached = self
            .cache
            .get(path)
            .filter(|it| it.is_document == is_document && !layout.is_page(path));
        if let Some(cached) = cached.filter(|it| it.stamp == Some(stamp)) {
            return Loaded {
                entry: Some(source(path, stamp, cached)),
                stamp: settled,
                cached: None,
            };
        }
        work.read.fetch_add(1, Ordering::Relaxed);
        let bytes = match load::read(&self.root, path, limit) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Loaded {
                    entry: None,
                    stamp: None,
                    cached: None,
                };
            }
            Err(error) => {
                return Loaded {
                    stamp: None,
                    ..left_out(LeftOut::Failed(format!("cannot be read: {}", error.kind())))
                };
            }
        };
        let digest = Digest::of(&bytes);
        if layout.is_page(path) {
            let Some(text) = encoding::decode(&bytes) else {
                return left_out(LeftOut::Failed("not text: save it as UTF-8".into()));
            };
            return Loaded {
                entry: Some(Entry::Page(PageFile::new(
                    path,
                    digest,
                    stamp.modified(),
                    text,
                ))),
                stamp: settled,
                cached: None,
            };
        }
        // A failure may have been the machine's, so touching the file tries again.
        let known = cached
            .filter(|it| it.digest == digest && !matches!(it.parsed, Err(LeftOut::Failed(_))));
        let parsed = known.map(|it| it.parsed.clone()).unwrap_or_else(|| {
            work.parsed.fetch_add(1, Ordering::Relaxed);
            let outcome = std::panic::catch_unwind(|| load::parse(layout, path, &bytes));
            outcome.unwrap_or_else(|_| {
                Err(LeftOut::Failed(
                    "wikic met a bug of its own while reading it: please report it".into(),
                ))
            })
        });
        let cached = Cached {
            stamp: settled,
            digest,
            is_document,
            parsed,
        };
        Loaded {
            entry: Some(source(path, stamp, &cached)),
            stamp: settled,
            cached: Some(cached),
        }
    }
}

fn source(path: &RelPath, stamp: Stamp, cached: &Cached) -> Entry {
    let load::Parsed {
        line_count,
        content,
    } = match cached.parsed.clone() {
        Ok(parsed) => parsed,
        Err(reason) => return Entry::LeftOut(reason),
    };
    let role = if cached.is_document {
        Role::Document
    } else {
        Role::of(path, matches!(content, Content::Code(..)))
    };
    Entry::Source(Arc::new(Source {
        path: path.clone(),
        digest: cached.digest,
        role,
        line_count,
        modified: stamp.modified(),
        content,
    }))
}
