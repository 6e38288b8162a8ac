//! A query with a filter and no question.

use super::filter::Filter;
use crate::base::text::{clip, count};
use crate::base::{Lines, RelPath, tokens};
use crate::compile::index;
use crate::ops::{Answer, Hit, QueryDetails, Reply, Route};
use crate::snapshot::Snapshot;

pub fn pages(
    snapshot: &Snapshot,
    filter: &Filter,
    scope: &RelPath,
    limit: usize,
    mut reply: Reply,
) -> Answer<QueryDetails> {
    let pages: Vec<_> = snapshot
        .project
        .content_pages()
        .filter(|it| it.path.is_within(scope) && filter.accepts(it))
        .collect();
    reply.push(&if pages.is_empty() {
        "Nothing found: no page matches the filter.".to_owned()
    } else {
        format!("{}:", count(pages.len(), "page"))
    });
    let mut hits = Vec::new();
    for file in pages.iter().take(limit) {
        let stale = Some(snapshot.stale_count(file))
            .filter(|it| *it > 0)
            .map(|it| format!(" ({it} STALE)"))
            .unwrap_or_default();
        let text = format!(
            "- {}{}{stale}: {}",
            snapshot.project.layout.page_name(&file.path),
            filter.shown(file),
            clip(
                &index::description(file).unwrap_or_else(|| file.title()),
                90
            )
        );
        if reply.room() < tokens::estimate(&text) + 20 || !reply.try_push(&text) {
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
    reply.finish(QueryDetails {
        route: Route::Index,
        hits,
    })
}
