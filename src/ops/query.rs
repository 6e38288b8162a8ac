//! `query`: check the request, parse the question, retrieve, render.

use anyhow::{Result, bail, ensure};

use super::{Answer, Call, Query, QueryDetails, Reply, Route, reference, render};
use crate::base::limits;
use crate::retrieval::{Filter, Intent, Lead, Results, Search};
use crate::snapshot::Snapshot;

const DEFAULT_BUDGET: usize = 1_000;
const DEFAULT_LIMIT: usize = 10;

pub fn run(snapshot: &Snapshot, request: &Query, call: &Call) -> Result<Answer<QueryDetails>> {
    let text = request.question.as_deref().unwrap_or_default().trim();
    let filter = match request.filter.as_deref() {
        Some(filter) if !filter.trim().is_empty() => Some(Filter::parse(filter)?),
        _ => None,
    };
    ensure!(
        text.len() <= limits::QUESTION_BYTES,
        "the question is over the limit of {} KiB: send its most telling part",
        limits::QUESTION_BYTES / 1024
    );
    ensure!(
        request.limit != Some(0),
        "`limit` is 0: give at least 1, or leave it out"
    );
    let scope = reference::scope(snapshot, request.path.as_deref())?;
    let mut reply = Reply::new(request.budget.unwrap_or(DEFAULT_BUDGET), snapshot.notices())?;

    if text.is_empty() {
        let Some(filter) = filter else {
            bail!("`question` is missing: give some words or an identifier, or a `filter`");
        };
        let limit = request.limit.unwrap_or(usize::MAX);
        let hits = render::listing::pages(snapshot, &filter, &scope, limit, &mut reply);
        return Ok(reply.finish(QueryDetails {
            route: Route::Index,
            hits,
        }));
    }

    let index = snapshot.search(call.progress)?;
    if !index.is_complete() {
        reply.notice("incomplete: the search index is still being built. Ask again shortly");
    }
    let search = Search {
        wiki: snapshot,
        index: &index,
        scope: &scope,
        filter: filter.as_ref(),
        lead: match request.route.unwrap_or_default() {
            Route::Auto => Lead::Auto,
            Route::Index => Lead::Index,
            Route::Search => Lead::Bm25,
        },
        limit: request.limit.unwrap_or(DEFAULT_LIMIT),
    };
    let intent = Intent::parse(text, &snapshot.root);
    let (route, hits) = match search.run(&intent) {
        Results::Relations(relations) => {
            let lines = render::relations::lines(snapshot, &relations, &scope, reply.room());
            (
                Route::Index,
                render::push_lines(&mut reply, lines, search.limit),
            )
        }
        Results::Occurrences(occurrences) => {
            let lines = render::occurrences::lines(snapshot, &occurrences, reply.room());
            (
                Route::Search,
                render::push_lines(&mut reply, lines, search.limit),
            )
        }
        Results::Ranked(ranking) => {
            let route = if ranking.is_led_by_index {
                Route::Index
            } else {
                Route::Search
            };
            (
                route,
                render::hits::push(snapshot, &ranking, text, &scope, &mut reply),
            )
        }
    };
    Ok(reply.finish(QueryDetails { route, hits }))
}
