//! The statements of a summary that rest on the same lines as one on a subject's page.
//!
//! That one gets the verdict, and its copy is marked with it if it is superseded.

use rustc_hash::FxHashMap;

use crate::analysis::Wiki;
use crate::base::{Lines, RelPath};
use crate::evidence::Check;
use crate::model::PageFile;

/// Their indexes.
pub fn in_summary(wiki: &Wiki, summary: &PageFile) -> Vec<usize> {
    let mut by_document: FxHashMap<RelPath, Vec<Lines>> = FxHashMap::default();
    let mut is_shared = |check: &Check| {
        let (Some(path), Some(lines)) = (check.path(), check.lines) else {
            return false;
        };
        let taken = by_document
            .entry(path.clone())
            .or_insert_with(|| cited_by_subjects(wiki, path));
        taken.iter().any(|it| it.overlaps(lines))
    };
    let mut copies = Vec::new();
    for checked in wiki.checker.check(&wiki.project, summary).iter() {
        if checked.citations.iter().all(&mut is_shared) {
            copies.push(checked.statement);
        }
    }
    copies
}

/// The lines of a document that pages other than summaries cite.
fn cited_by_subjects(wiki: &Wiki, path: &RelPath) -> Vec<Lines> {
    let Some(source) = wiki.project.sources.get(path) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    for file in wiki.pages_that_may_cite(source) {
        if file.is_summary() || wiki.project.retirement(file).is_some() {
            continue;
        }
        let checks = wiki.checker.check(&wiki.project, file);
        let citations = checks.iter().flat_map(|it| &it.citations);
        let own = citations.filter(|check| check.path() == Some(path));
        lines.extend(own.filter_map(|check| check.lines));
    }
    lines
}
