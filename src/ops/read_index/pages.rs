//! The written pages, as lines of an index.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::base::RelPath;
use crate::base::text::clip;
use crate::compile::index;
use crate::model::PageFile;
use crate::page::markup::portable_name;
use crate::snapshot::Snapshot;

/// A page with text that someone wrote.
pub struct WrittenPage<'a> {
    pub file: &'a PageFile,
    stale_count: usize,
}

impl WrittenPage<'_> {
    pub fn label(&self, snapshot: &Snapshot) -> String {
        let label = page_label(snapshot, &self.file.path, self.stale_count);
        match snapshot.project.retirement(self.file) {
            Some(reason) => format!("{label} (STALE: {reason})"),
            None => label,
        }
    }

    pub fn line(&self, snapshot: &Snapshot, max_length: usize) -> String {
        let label = self.label(snapshot);
        match self.description() {
            Some(description) => format!("- {label}: {}", clip(&description, max_length)),
            None => format!("- {label}"),
        }
    }

    /// The page's description, or else its title, unless that repeats the name of its file.
    fn description(&self) -> Option<String> {
        if let Some(description) = index::description(self.file) {
            return Some(description);
        }
        let title = self.file.title();
        if portable_name(&title) == portable_name(self.file.path.stem()) {
            return None;
        }
        Some(title)
    }
}

/// The written pages among `files`: stale ones first, then in the plan's order, then the most linked.
pub fn written_pages<'a>(
    snapshot: &'a Snapshot,
    files: impl Iterator<Item = &'a PageFile>,
) -> Vec<WrittenPage<'a>> {
    let mut pages: Vec<WrittenPage> = files
        .filter(|file| !snapshot.project.layout.is_reserved(&file.path))
        .filter(|file| file.page.block.is_none() || file.page.has_written_text())
        .map(|file| WrittenPage {
            file,
            stale_count: snapshot.stale_count(file),
        })
        .collect();
    pages.sort_by_cached_key(|page| {
        let backlink_count = snapshot.backlinks().linking_to(&page.file.path).count();
        let position = snapshot.plan().position(&page.file.path);
        (page.stale_count == 0, position, Reverse(backlink_count))
    });
    pages
}

/// `concepts/tax`, or `concepts/tax (2 STALE)`.
pub fn page_label(snapshot: &Snapshot, path: &RelPath, stale_count: usize) -> String {
    let name = snapshot.project.layout.page_name(path);
    match stale_count {
        0 => name.to_string(),
        _ => format!("{name} ({stale_count} STALE)"),
    }
}

#[derive(Default)]
struct FolderCounts {
    pages: usize,
    stale: usize,
}

/// The folders of the wiki directly in `folder`, each with its numbers of pages and of stale statements.
pub fn folder_labels(folder: &RelPath, pages: &[WrittenPage]) -> Vec<String> {
    let mut counts_by_name: BTreeMap<&str, FolderCounts> = BTreeMap::new();
    for page in pages {
        if let Some(relative) = page.file.path.below(folder)
            && let Some((name, _)) = relative.split_once('/')
        {
            let counts = counts_by_name.entry(name).or_default();
            counts.pages += 1;
            counts.stale += page.stale_count;
        }
    }
    let mut folders: Vec<_> = counts_by_name.into_iter().collect();
    folders.sort_by_key(|(_, counts)| (counts.stale == 0, Reverse(counts.pages)));
    folders
        .into_iter()
        .map(|(name, FolderCounts { pages, stale })| match stale {
            0 => format!("{name}/ ({pages})"),
            _ => format!("{name}/ ({pages}, {stale} STALE)"),
        })
        .collect()
}
