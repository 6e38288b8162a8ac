//! `query`: check the request, parse the question, retrieve, render.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};

use super::change::InHand;
use super::meaning::ByMeaning;
use super::{Answer, Call, Hit, Query, QueryDetails, Reply, Route, reference, render};
use crate::base::{RelPath, limits};
use crate::retrieval::authorship;
use crate::retrieval::ranking::{Ranking, Tier, Weights};
use crate::retrieval::timeline::Timeline;
use crate::retrieval::{Filter, Intent, Lead, LookedUp, Results, Search, When};
use crate::snapshot::Snapshot;

pub(super) const DEFAULT_BUDGET: usize = 3_000;
/// The default where an exact name or a fresh statement answers, and for a list of pages.
const BRIEF_BUDGET: usize = 1_000;
pub(super) const DEFAULT_LIMIT: usize = 10;
const TIMELINE_LIMIT: usize = 25;
const MAX_WORDINGS: usize = 20;

pub fn run(snapshot: &Snapshot, request: &Query, call: &Call) -> Result<Answer<QueryDetails>> {
    answer(
        snapshot,
        request,
        DEFAULT_BUDGET,
        Some(ByMeaning::default()),
        call,
    )
}

/// For a hook: with another default for the budget of a full answer, and with no model to wait for.
pub fn run_within(
    snapshot: &Snapshot,
    request: &Query,
    full_budget: usize,
    call: &Call,
) -> Result<Answer<QueryDetails>> {
    answer(snapshot, request, full_budget, None, call)
}

fn answer(
    snapshot: &Snapshot,
    request: &Query,
    full_budget: usize,
    by_meaning: Option<ByMeaning>,
    call: &Call,
) -> Result<Answer<QueryDetails>> {
    let text = question_of(request);
    let mut filter = match request.filter.as_deref() {
        Some(filter) if !filter.trim().is_empty() => Some(Filter::parse(filter)?),
        _ => None,
    };
    ensure_within_limits(request, text)?;
    let scope = reference::scope(snapshot, request.path.as_deref())?;
    let when = When::asked(snapshot, text, super::today().parse()?);
    let text = when.as_ref().map_or(text, |when| when.subject.as_str());
    let mut notices = snapshot.notices();
    if let Some(period) = when.as_ref().and_then(|when| when.period) {
        filter = Some(filter.unwrap_or_default().within(period));
        notices.push(format!("only what is dated {period}"));
    }
    let reply_within = |default| Reply::new(request.budget.unwrap_or(default), notices.clone());

    if text.is_empty() {
        let Some(filter) = filter else {
            bail!("`question` is missing: give some words or an identifier, or a `filter`");
        };
        let limit = request.limit.unwrap_or(usize::MAX);
        if filter.is_on_dates_only() {
            let timeline = Timeline::of_period(snapshot, &filter, &scope);
            return Ok(show_timeline(
                snapshot,
                &timeline,
                limit,
                reply_within(full_budget)?,
            ));
        }
        let mut reply = reply_within(BRIEF_BUDGET)?;
        let hits = render::listing::pages(snapshot, &filter, &scope, limit, &mut reply);
        return Ok(reply.finish(QueryDetails::from_index(hits)));
    }

    let intent = Intent::parse(text, &request.also, &snapshot.root);
    let in_hand = InHand::find(snapshot, request, &intent, &scope)?;
    let index = snapshot.search(call.progress)?;
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
    if let Some(change) = in_hand.as_ref().filter(|change| change.is_all) {
        let mut reply = reply_within(full_budget)?;
        let hits = distinct(change.push(snapshot, &index, &mut reply), limit);
        return Ok(reply.finish(QueryDetails::from_index(hits)));
    }

    let weights = weights()?;
    let nearness = || by_meaning.as_ref()?.nearness(snapshot, text, request, call);
    let search = Search {
        nearness: &nearness,
        wiki: snapshot,
        index: &index,
        weights: &weights,
        scope: &scope,
        filter: filter.as_ref(),
        lead: match request.route.unwrap_or_default() {
            Route::Auto => Lead::Auto,
            Route::Index => Lead::Index,
            Route::Search => Lead::Bm25,
        },
        limit,
    };
    if when.as_ref().is_some_and(|when| when.wants_timeline) {
        let timeline = Timeline::of_subject(&search, &intent.question);
        if !timeline.events.is_empty() {
            let limit = request.limit.unwrap_or(TIMELINE_LIMIT);
            return Ok(show_timeline(
                snapshot,
                &timeline,
                limit,
                reply_within(full_budget)?,
            ));
        }
    }
    let mut results = search.run(&intent);

    let authored = authorship::find(&snapshot.project, text, &scope);
    let is_brief = in_hand.is_none()
        && authored.is_empty()
        && results.looked_up.is_empty()
        && results
            .ranking
            .as_ref()
            .is_some_and(Ranking::is_answered_briefly);
    let mut reply = reply_within(if is_brief { BRIEF_BUDGET } else { full_budget })?;
    if !index.is_complete() {
        reply.notice("incomplete: the search index is still being built. Ask again shortly");
    }
    if let Some(notice) = by_meaning.as_ref().and_then(ByMeaning::notice) {
        reply.notice(notice);
    }
    // What a person wrote is an answer, whether or not anything else speaks of them.
    if !authored.is_empty() && results.is_empty() {
        results.ranking = None;
    }
    if results.is_empty() && in_hand.is_none() {
        note_gaps(snapshot, &scope, &mut reply);
    }
    if request.since.is_some() && in_hand.is_none() {
        reply.notice("`since` is not used: it is for the question \"my changes\"");
    }
    for notice in super::approval::notices_of_question(snapshot, text) {
        reply.notice(notice);
    }
    let mut hits =
        in_hand.map_or_else(Vec::new, |change| change.push(snapshot, &index, &mut reply));
    hits.extend(render::authorship::push(snapshot, &authored, &mut reply));
    let without_results = reply.clone();
    let mut found = push_results(&search, &intent, &results, &mut reply);
    // Only the text tells whether it shows a doc, and a notice is paid for before the text.
    if let Some(notice) =
        render::unchecked::after_showing(snapshot, found.iter().map(|hit| &hit.path))
    {
        reply = without_results;
        reply.notice(notice);
        found = push_results(&search, &intent, &results, &mut reply);
    }
    hits.extend(found);
    let hits = distinct(hits, limit);
    let mut answer = reply.finish(QueryDetails {
        route: route_taken(search.lead, &results),
        hits,
        confidence: match authored[..] {
            [] => (results.confidence() * 1_000.0).round() / 1_000.0,
            _ => 1.0,
        },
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
    Ok(answer)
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

/// "Not here" is true only of what is read.
fn note_gaps(snapshot: &Snapshot, scope: &RelPath, reply: &mut Reply) {
    let mut gaps = snapshot.gaps(scope);
    gaps.retain(|gap| gap.kind.may_hide_answer());
    // Every answer has a notice of this one already.
    if let Some(noted) = snapshot.gap_of_missing_code() {
        gaps.retain(|gap| gap.kind != noted.kind);
    }
    if !gaps.is_empty() {
        let gaps: Vec<String> = gaps.iter().map(|gap| gap.describe(2)).collect();
        reply.notice(format!("not searched: {}", gaps.join("; ")));
    }
}

/// `since` alone asks for the change.
fn question_of(request: &Query) -> &str {
    let text = request.question.as_deref().unwrap_or_default().trim();
    if text.is_empty() && request.since.is_some() && request.filter.is_none() {
        return "my changes";
    }
    text
}

fn ensure_within_limits(request: &Query, text: &str) -> Result<()> {
    ensure!(
        text.len() + request.also.iter().map(String::len).sum::<usize>() <= limits::QUESTION_BYTES,
        "the question is over the limit of {} KiB: send its most telling part",
        limits::QUESTION_BYTES / 1024
    );
    ensure!(
        request.also.len() <= MAX_WORDINGS,
        "`also` is over the limit of {MAX_WORDINGS} wordings: send the best few"
    );
    ensure!(
        request.limit != Some(0),
        "`limit` is 0: give at least 1, or leave it out"
    );
    Ok(())
}

/// Cross-validation tries other weights than the fitted ones, through `WIKIC_WEIGHTS`.
fn weights() -> Result<Cow<'static, Weights>> {
    let Ok(text) = std::env::var("WIKIC_WEIGHTS") else {
        return Ok(Cow::Borrowed(Weights::fitted()));
    };
    let weights = Weights::parse(&text)
        .context("WIKIC_WEIGHTS is not a text like weights.toml: correct or unset it")?;
    Ok(Cow::Owned(weights))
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
