//! Makes the answer of what a question has found.

use anyhow::Result;

use super::{DEFAULT_LIMIT, Found, Searched};
use crate::ops::{Answer, Hit, Query, QueryDetails, Reply, Route, render};
use crate::retrieval::ranking::{Ranking, Tier};
use crate::retrieval::timeline::Timeline;
use crate::retrieval::{Intent, Lead, LookedUp, Results, Search};
use crate::snapshot::Snapshot;

/// The default where an exact name or a fresh statement answers, and for a list of pages.
const BRIEF_BUDGET: usize = 1_000;

/// `full_budget` is the default for an answer that is not brief.
pub fn answer(
    snapshot: &Snapshot,
    request: &Query,
    found: Found,
    notices: Vec<String>,
    full_budget: usize,
) -> Result<Answer<QueryDetails>> {
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
    let reply_within = |default| Reply::new(request.budget.unwrap_or(default), notices);
    Ok(match found {
        Found::Pages(filter, scope) => {
            let limit = request.limit.unwrap_or(usize::MAX);
            let mut reply = reply_within(BRIEF_BUDGET)?;
            let hits = render::listing::pages(snapshot, filter, scope, limit, &mut reply);
            reply.finish(QueryDetails::from_index(hits))
        }
        Found::Timeline(timeline, limit) => {
            show_timeline(snapshot, &timeline, limit, reply_within(full_budget)?)
        }
        Found::Change(change, index) => {
            let mut reply = reply_within(full_budget)?;
            let hits = distinct(change.push(snapshot, index, &mut reply), limit);
            reply.finish(QueryDetails::from_index(hits))
        }
        Found::Searched(searched) => {
            let budget = if searched.is_brief() {
                BRIEF_BUDGET
            } else {
                full_budget
            };
            show_searched(snapshot, request, &searched, reply_within(budget)?)
        }
    })
}

impl Searched<'_> {
    fn is_brief(&self) -> bool {
        let ranking = self.results.ranking.as_ref();
        self.in_hand.is_none()
            && self.authored.is_empty()
            && self.results.looked_up.is_empty()
            && ranking.is_some_and(Ranking::is_answered_briefly)
    }
}

fn show_searched(
    snapshot: &Snapshot,
    request: &Query,
    searched: &Searched,
    mut reply: Reply,
) -> Answer<QueryDetails> {
    let Searched {
        search,
        intent,
        results,
        authored,
        in_hand,
    } = searched;
    let mut hits = match in_hand {
        Some(change) => change.push(snapshot, search.index, &mut reply),
        None => Vec::new(),
    };
    hits.extend(render::authorship::push(snapshot, authored, &mut reply));
    let without_results = reply.clone();
    let mut found = push_results(search, intent, results, &mut reply);
    // Only the text tells whether it shows a doc, and a notice is paid for before the text.
    if let Some(notice) =
        render::unchecked::after_showing(snapshot, found.iter().map(|hit| &hit.path))
    {
        reply = without_results;
        reply.notice(notice);
        found = push_results(search, intent, results, &mut reply);
    }
    hits.extend(found);
    let hits = distinct(hits, search.limit);
    let mut answer = reply.finish(QueryDetails {
        route: route_taken(search.lead, results),
        hits,
        confidence: searched.confidence(),
        ..QueryDetails::default()
    });
    if let Some(ranking) = &results.ranking
        && request.explain
    {
        let explanation = render::explanation::of(&intent.question, ranking);
        answer.text += &format!(
            "\n\n{}",
            render::explanation::text(&explanation, search.limit)
        );
        answer.details.explanation = Some(explanation);
    }
    answer
}

fn show_timeline(
    snapshot: &Snapshot,
    timeline: &Timeline,
    limit: usize,
    mut reply: Reply,
) -> Answer<QueryDetails> {
    let timeline = render::timeline::push(snapshot, timeline, limit, &mut reply);
    let hits = timeline.iter().map(|dated| dated.hit.clone()).collect();
    reply.finish(QueryDetails {
        timeline,
        ..QueryDetails::from_index(distinct(hits, limit))
    })
}

/// What was looked up comes first. It shares the room equally with whatever else there is.
fn push_results(
    search: &Search,
    intent: &Intent,
    results: &Results,
    reply: &mut Reply,
) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut parts_left = results.looked_up.len() + usize::from(results.ranking.is_some());
    for looked_up in &results.looked_up {
        let room = reply.room() / parts_left;
        parts_left -= 1;
        let lines = match looked_up {
            LookedUp::Relations(relations) => {
                render::relations::lines(search.wiki, relations, search.scope, room)
            }
            LookedUp::Routes(listing) => render::routes::lines(search.wiki, listing),
            LookedUp::Occurrences(occurrences) => {
                render::occurrences::lines(search.wiki, occurrences, room)
            }
        };
        hits.extend(render::push_lines(reply, lines, room));
    }
    if let Some(ranking) = &results.ranking {
        hits.extend(render::ranked::push(
            search,
            &intent.question,
            ranking,
            reply,
        ));
    }
    hits
}

/// The first hit in each of up to `limit` files.
fn distinct(hits: Vec<Hit>, limit: usize) -> Vec<Hit> {
    let mut distinct: Vec<Hit> = Vec::new();
    for hit in hits {
        if distinct.len() < limit && distinct.iter().all(|earlier| earlier.path != hit.path) {
            distinct.push(hit);
        }
    }
    distinct
}

fn route_taken(lead: Lead, results: &Results) -> Route {
    let is_by_index = match (lead, results.looked_up.first(), &results.ranking) {
        (Lead::Index, ..) | (_, Some(LookedUp::Relations(_) | LookedUp::Routes(_)), _) => true,
        (Lead::Auto, None, Some(ranking)) => ranking.tier() != Tier::Scored,
        _ => false,
    };
    if is_by_index {
        Route::Index
    } else {
        Route::Search
    }
}
