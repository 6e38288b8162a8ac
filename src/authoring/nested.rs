//! The pages of another wiki below the root. They are read as sources, and keep their marks.

use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::footnotes::footnote_line;
use crate::analysis::Wiki;
use crate::base::{Lines, RelPath};
use crate::evidence::Citation;
use crate::model::{PageFile, Project};
use crate::page::{Footnote, Page, markup};

/// The lines of each stale statement of the source at `path`, with the reason.
pub fn stale_statements(wiki: &Wiki, path: &RelPath) -> Vec<(Lines, String)> {
    let Some(file) = as_page(&wiki.project, path) else {
        return Vec::new();
    };
    let page = &file.page;
    let mut stale = Vec::new();
    for checked in wiki.check(&file).iter() {
        if let Some(reason) = checked.staleness() {
            let span = &page.statements[checked.statement].span;
            stale.push((page.line_index.lines(span), reason));
        }
    }
    stale
}

/// The page with each target as seen from this project's root.
fn as_page(project: &Project, path: &RelPath) -> Option<Arc<PageFile>> {
    let has_log = |folder: RelPath| project.sources.contains_key(&folder.child("log.md"));
    if path.extension() != "md" || !path.ancestors().any(has_log) {
        return None;
    }
    let page = Page::parse(project.text_at(path.as_str())?.to_string());
    let footnotes = page.footnotes.iter();
    let edits =
        footnotes.filter_map(|footnote| Some((footnote.span.clone(), rebased(path, footnote)?)));
    let text = markup::spliced(&page.text, edits.collect());
    Some(PageFile::unsaved(path, text))
}

/// A saved footnote names its file from its own wiki's root, and links to it from the page.
fn rebased(page: &RelPath, footnote: &Footnote) -> Option<String> {
    let mut citation = Citation::read(&footnote.content);
    let (_, link) = footnote.content.split_once("](")?;
    let (address, _) = link.split_once(')')?;
    let file = page
        .folder()
        .join(&percent_decode_str(address).decode_utf8().ok()?)?;
    citation.target = citation.target.with_path(file);
    Some(footnote_line(&footnote.label, &citation.saved(page)))
}
