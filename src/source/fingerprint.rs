//! Tells whether files have changed, without opening the project.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use ignore::WalkBuilder;

use super::load;
use super::stamp::{Stamp, nanoseconds};
use super::tree::{self, Tree};
use crate::base::{Digest, RelPath, encoding, limits};
use crate::code::Language;
use crate::model::{Blob, Layout, LeftOut};

/// One look at the whole tree. A project can be opened from it, with no second look.
pub struct Survey {
    pub(super) tree: Tree,
    /// It differs once any listed file does. `None` while one is so new that an edit might not show.
    pub of_tree: Option<Digest>,
    /// The same for all that is not code, and so for every doc.
    pub of_all_but_code: Option<Digest>,
}

impl Survey {
    pub fn of(root: &Path, layout: &Layout, cache_folder: &Path) -> Result<Self> {
        let tree = tree::list(root, layout, None, Some(cache_folder))?;
        let is_code = |path: &RelPath| Language::of_extension(path.extension()).is_some();
        let (mut code, mut others) = (Fingerprint::new(layout), Fingerprint::new(layout));
        for (path, found) in &tree.listing {
            let part = if is_code(path) {
                &mut code
            } else {
                &mut others
            };
            part.add(path, found);
        }
        let (code, others) = (code.finish(), others.finish());
        Ok(Self {
            of_tree: code.zip(others).map(|(a, b)| Digest::of_parts([a, b])),
            of_all_but_code: others,
            tree,
        })
    }

    /// The listed files that were written at or after `time`.
    pub fn modified_since(&self, time: SystemTime) -> Vec<RelPath> {
        let mut paths = Vec::new();
        for (path, found) in &self.tree.listing {
            if let Ok(stamp) = found
                && stamp.modified() >= nanoseconds(time)
            {
                paths.push(path.clone());
            }
        }
        paths
    }
}

/// A hash of files with their stamps.
struct Fingerprint {
    hasher: DefaultHasher,
    start: SystemTime,
    is_settled: bool,
}

impl Fingerprint {
    fn new(layout: &Layout) -> Self {
        let mut hasher = DefaultHasher::new();
        format!("{layout:?}").hash(&mut hasher);
        Self {
            hasher,
            start: SystemTime::now(),
            is_settled: true,
        }
    }

    fn add(&mut self, path: &RelPath, found: &Result<Stamp, LeftOut>) {
        (path, found).hash(&mut self.hasher);
        if let Ok(stamp) = found {
            self.is_settled &= stamp.is_settled(self.start);
        }
    }

    fn finish(self) -> Option<Digest> {
        let bytes = self.hasher.finish().to_le_bytes();
        self.is_settled.then(|| Digest::of(bytes))
    }
}

/// A source as it is now, in the form of a committed one.
pub fn with_text(root: &Path, path: &RelPath) -> Option<Blob> {
    let bytes = load::read(root, path, limits::SOURCE_BYTES).ok()?;
    Some(Blob {
        digest: Digest::of(&bytes),
        text: encoding::decode(&bytes)?,
    })
}

/// Like [`Survey::of_tree`], for the pages alone.
pub fn of_pages(root: &Path, layout: &Layout) -> Option<Digest> {
    // The wiki's own folder is read even if git ignores it.
    let is_vault = layout.wiki.is_root();
    let walk = WalkBuilder::new(layout.wiki.under(root))
        .parents(is_vault)
        .git_global(is_vault)
        .git_exclude(is_vault)
        .ignore(false)
        .build();
    let mut pages = Vec::new();
    for entry in walk.flatten() {
        let relative = entry.path().strip_prefix(root).ok();
        if let Some(path) = relative.and_then(RelPath::from_relative)
            && layout.is_page(&path)
            && let Some(stamp) = Stamp::of_file(entry.path())
        {
            pages.push((path, stamp));
        }
    }
    pages.sort_by(|(left, _), (right, _)| left.cmp(right));
    let mut fingerprint = Fingerprint::new(layout);
    for (path, stamp) in pages {
        fingerprint.add(&path, &Ok(stamp));
    }
    fingerprint.finish()
}
