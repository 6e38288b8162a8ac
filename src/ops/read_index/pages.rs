//! The written pages, as lines of an index.

use std::collections::BTreeMap;

use crate::base::RelPath;
use crate::base::text::clip;
use crate::compile::index;
use crate::model::PageFile;
use crate::page::markup::portable_name;
use crate::snapshot::Snapshot;

/// The written pages, stale ones first, then those most linked.
pub fn written<'a>(
    snapshot: &'a Snapshot,
    pages: impl Iterator<Item = &'a PageFile>,
) -> Vec<(&'a PageFile, usize)> {
    let own = pages.filter(|it| {
        !snapshot.project.layout.is_reserved(&it.path)
            && (it.page.block.is_none() || it.page.has_written_text())
    });
    let mut pages: Vec<_> = own.map(|it| (it, snapshot.stale_count(it))).collect();
    pages.sort_by_cached_key(|(file, stale)| {
        (
            *stale == 0,
            std::cmp::Reverse(snapshot.backlinks().linking_to(&file.path).count()),
        )
    });
    pages
}

pub fn page_name(snapshot: &Snapshot, (file, stale): &(&PageFile, usize)) -> String {
    format!(
        "{}{}",
        snapshot.project.layout.page_name(&file.path),
        if *stale > 0 {
            format!(" ({stale} STALE)")
        } else {
            String::new()
        }
    )
}

pub fn page_line(snapshot: &Snapshot, page: &(&PageFile, usize), most_chars: usize) -> String {
    let title =
        Some(page.0.title()).filter(|it| portable_name(it) != portable_name(page.0.path.stem()));
    let about = index::description(page.0)
        .or(title)
        .map(|it| format!(": {}", clip(&it, most_chars)));
    format!(
        "- {}{}",
        page_name(snapshot, page),
        about.unwrap_or_default()
    )
}

/// The folders of the wiki directly in `folder`, each with its numbers of pages and of stale statements.
pub fn page_folders(folder: &RelPath, pages: &[(&PageFile, usize)]) -> Vec<String> {
    let mut folders: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for (name, stale) in pages
        .iter()
        .filter_map(|(file, stale)| Some((file.path.below(folder)?.split_once('/')?.0, stale)))
    {
        let counts = folders.entry(name).or_default();
        *counts = (counts.0 + 1, counts.1 + stale);
    }
    let mut folders: Vec<_> = folders.into_iter().collect();
    folders.sort_by_key(|(_, (pages, stale))| (*stale == 0, std::cmp::Reverse(*pages)));
    folders
        .into_iter()
        .map(|(name, (pages, stale))| {
            format!(
                "{name}/ ({pages}{})",
                if stale > 0 {
                    format!(", {stale} STALE")
                } else {
                    String::new()
                }
            )
        })
        .collect()
}
