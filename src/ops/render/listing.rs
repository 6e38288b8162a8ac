//! The pages that a filter selects, for a query with no question.

use super::Reply;
use super::line::CUT_NOTICE_TOKENS;
use crate::analysis::Wiki;
use crate::base::text::{clip, count};
use crate::base::{Lines, RelPath, tokens};
use crate::compile::index;
use crate::model::PageFile;
use crate::ops::Hit;
use crate::retrieval::Filter;

pub fn pages(
    wiki: &Wiki,
    filter: &Filter,
    scope: &RelPath,
    limit: usize,
    reply: &mut Reply,
) -> Vec<Hit> {
    let pages: Vec<&PageFile> = wiki
        .project
        .content_pages()
        .filter(|file| file.path.is_within(scope) && filter.accepts(wiki, file))
        .collect();
    if pages.is_empty() {
        reply.push("Nothing found: no page matches the filter.");
        return Vec::new();
    }
    reply.push(&format!("{}:", count(pages.len(), "page")));
    let mut hits = Vec::new();
    for file in pages.iter().take(limit) {
        let text = entry(wiki, filter, file);
        if reply.room() < tokens::estimate(&text) + CUT_NOTICE_TOKENS || !reply.try_push(&text) {
            break;
        }
        hits.push(Hit {
            path: file.path.clone(),
            lines: Lines::one(1),
            text,
        });
    }
    if hits.len() < pages.len() {
        reply.push(&format!(
            "[{} more: narrow the filter, or raise budget and limit]",
            pages.len() - hits.len()
        ));
    }
    hits
}

fn entry(wiki: &Wiki, filter: &Filter, file: &PageFile) -> String {
    let mut text = format!("- {}", wiki.project.layout.page_name(&file.path));
    for (key, values) in filter.compared_values(wiki, file) {
        text += &format!(" ({key} {})", values.join(", "));
    }
    text + &about(wiki, file)
}

/// What follows a page's name in a list: how much of it is stale, and its description.
pub(super) fn about(wiki: &Wiki, file: &PageFile) -> String {
    let text = match wiki.stale_count(file) {
        0 => String::new(),
        stale => format!(" ({stale} STALE)"),
    };
    let description = index::description(file).unwrap_or_else(|| file.title());
    format!("{text}: {}", clip(&description, 90))
}
