//! Turns a listed file into an entry of the project, with as little reading and parsing as the cache allows.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use super::cache::{self, Cache, Cached};
use super::load::{self, Parsed};
use super::saved_pages::SavedPages;
use super::stamp::Stamp;
use crate::base::{Digest, RelPath, encoding};
use crate::model::{Entry, Layout, LeftOut, Memo, NoMemo, PageFile, Source};

pub struct Reader<'a> {
    root: &'a Path,
    layout: &'a Layout,
    cache: &'a Cache,
    pages: &'a SavedPages,
    memo: Arc<dyn Memo>,
    /// No later than any file is read.
    start: SystemTime,
    files_read: AtomicUsize,
    files_parsed: AtomicUsize,
}

#[derive(Default)]
pub struct Loaded {
    /// `None` if the file is gone.
    pub entry: Option<Entry>,
    /// While the file keeps this stamp, it need not be read again.
    pub stamp: Option<Stamp>,
    pub cached: InCache,
}

/// What the cache has of a file that was loaded.
#[derive(Default)]
pub enum InCache {
    #[default]
    Nothing,
    Current,
    /// It is to have this.
    Due(Box<Cached>),
}

impl Loaded {
    fn new(entry: Entry, stamp: Option<Stamp>) -> Self {
        Self {
            entry: Some(entry),
            stamp,
            cached: InCache::Nothing,
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(
        root: &'a Path,
        layout: &'a Layout,
        cache: &'a Cache,
        pages: &'a SavedPages,
    ) -> Self {
        Self {
            root,
            layout,
            cache,
            pages,
            memo: cache::memo(cache.folder().map(Path::to_owned)),
            start: SystemTime::now(),
            files_read: AtomicUsize::new(0),
            files_parsed: AtomicUsize::new(0),
        }
    }

    pub fn load(&self, path: &RelPath, stamp: Stamp) -> Loaded {
        let settled = stamp.is_settled(self.start).then_some(stamp);
        let limit = match load::size_limit(self.layout, path, stamp.size) {
            Ok(limit) => limit,
            Err(reason) => return Loaded::new(Entry::LeftOut(reason), settled),
        };
        if let Some(cached) = self.cached(path)
            && cached.stamp == Some(stamp)
        {
            return Loaded {
                entry: Some(source_entry(path, stamp, cached)),
                stamp: settled,
                cached: InCache::Current,
            };
        }
        if self.layout.is_page(path)
            && let Some(file) = self.pages.get(path, stamp)
        {
            return Loaded::new(Entry::Page(file), settled);
        }

        self.files_read.fetch_add(1, Ordering::Relaxed);
        let bytes = match load::read(self.root, path, limit) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Loaded::default(),
            Err(error) => {
                let reason = LeftOut::Failed(format!("cannot be read: {}", error.kind()));
                return Loaded::new(Entry::LeftOut(reason), None);
            }
        };
        let digest = Digest::of(&bytes);
        if self.layout.is_page(path) {
            return Loaded::new(page_entry(path, stamp, digest, &bytes), settled);
        }

        let cached = Cached {
            stamp: settled,
            digest,
            is_document: self.layout.is_document(path),
            parsed: self.parse(path, digest, &bytes),
        };
        Loaded {
            entry: Some(source_entry(path, stamp, &cached)),
            stamp: settled,
            cached: InCache::Due(Box::new(cached)),
        }
    }

    pub fn log_work(self) {
        tracing::debug!(
            "sources read: {}, parsed: {}",
            self.files_read.into_inner(),
            self.files_parsed.into_inner()
        );
    }

    /// The cache's entry, unless a change of settings has made the file a different kind of file.
    fn cached(&self, path: &RelPath) -> Option<&'a Cached> {
        let cached = self.cache.get(path)?;
        if self.layout.is_page(path) || cached.is_document != self.layout.is_document(path) {
            return None;
        }
        Some(cached)
    }

    fn parse(&self, path: &RelPath, digest: Digest, bytes: &[u8]) -> Result<Parsed, LeftOut> {
        // A failure may have been the machine's, so touching the file tries again.
        if let Some(cached) = self.cached(path)
            && cached.digest == digest
            && !matches!(cached.parsed, Err(LeftOut::Failed(_)))
        {
            return cached.parsed.clone();
        }
        self.files_parsed.fetch_add(1, Ordering::Relaxed);
        // Hooks keep the outlines only of files that were edited.
        let memo: &dyn Memo = match self.cached(path) {
            Some(_) => &*self.memo,
            None => &NoMemo,
        };
        let parse = || load::parse(self.layout, path, bytes, memo);
        catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| {
            Err(LeftOut::Failed(
                "wikic met a bug of its own while reading it: please report it".into(),
            ))
        })
    }
}

/// The entry of a file that is not on the disk, and so has no time of modification.
pub fn entry_of(layout: &Layout, path: &RelPath, bytes: &[u8]) -> Entry {
    if let Err(reason) = load::size_limit(layout, path, bytes.len() as u64) {
        return Entry::LeftOut(reason);
    }
    let digest = Digest::of(bytes);
    if layout.is_page(path) {
        return page_entry(path, Stamp::default(), digest, bytes);
    }
    let cached = Cached {
        stamp: None,
        digest,
        is_document: layout.is_document(path),
        parsed: load::parse(layout, path, bytes, &NoMemo),
    };
    source_entry(path, Stamp::default(), &cached)
}

fn page_entry(path: &RelPath, stamp: Stamp, digest: Digest, bytes: &[u8]) -> Entry {
    let Some(text) = encoding::decode(bytes) else {
        return Entry::LeftOut(LeftOut::Failed("not text: save it as UTF-8".into()));
    };
    Entry::Page(PageFile::new(path, digest, stamp.modified(), text))
}

fn source_entry(path: &RelPath, stamp: Stamp, cached: &Cached) -> Entry {
    let parsed = match cached.parsed.clone() {
        Ok(parsed) => parsed,
        Err(reason) => return Entry::LeftOut(reason),
    };
    Entry::Source(Arc::new(Source {
        path: path.clone(),
        digest: cached.digest,
        role: parsed.role,
        line_count: parsed.line_count,
        imports_test_name: parsed.imports_test_name,
        modified: stamp.modified(),
        content: parsed.content,
    }))
}
