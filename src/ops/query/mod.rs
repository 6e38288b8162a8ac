//! `query`.

mod exact;
mod feedback;
pub mod filter;
mod listing;
mod mentions;
mod prose;
mod question;
mod rank;
mod reasons;
mod scorer;
mod sections;
mod snippet;
mod substance;
mod tables;
mod weights;

use anyhow::{Result, ensure};

use super::{Answer, Call, Hit, Query, QueryDetails, Reply, Route, reference, relations};
use crate::authoring::shown;
use crate::base::text::{clip, list, one_line};
use crate::base::{RelPath, limits, tokens};
use crate::snapshot::Snapshot;
use filter::Filter;
use question::{Question, Wish};
use rank::Ranked;

const BUDGET: usize = 1_000;
const LIMIT: usize = 10;
/// How many lines of its passage each of the first hits shows.
const DETAIL: [usize; 3] = [snippet::FULL_DETAIL, 4, 3];

pub fn run(snapshot: &Snapshot, request: &Query, call: &Call) -> Result<Answer<QueryDetails>> {
    let text = request.question.as_deref().unwrap_or_default().trim();
    let filter = request
        .filter
        .as_deref()
        .filter(|it| !it.trim().is_empty())
        .map(Filter::parse)
        .transpose()?;
    ensure!(
        text.len() <= limits::QUESTION_BYTES,
        "the question is over the limit of {} KiB: send its most telling part",
        limits::QUESTION_BYTES / 1024
    );
    ensure!(
        request.limit != Some(0),
        "`limit` is 0: give at least 1, or leave it out"
    );
    let (project, scope) = (
        &snapshot.project,
        reference::scope(snapshot, request.path.as_deref())?,
    );
    let mut reply = Reply::new(request.budget.unwrap_or(BUDGET), snapshot.notices())?;
    if text.is_empty() {
        let filter = filter.ok_or_else(|| {
            anyhow::anyhow!(
                "`question` is missing: give some words or an identifier, or a `filter`"
            )
        })?;
        return Ok(listing::pages(
            snapshot,
            &filter,
            &scope,
            request.limit.unwrap_or(usize::MAX),
            reply,
        ));
    }
    let (index, limit, route) = (
        snapshot.search(call.progress)?,
        request.limit.unwrap_or(LIMIT),
        request.route.unwrap_or_default(),
    );
    if !index.is_complete() {
        reply.notice("incomplete: the search index is still being built. Ask again shortly");
    }
    if let Some((route, hits)) = (filter.is_none() && route == Route::Auto)
        .then(|| relations::answer(snapshot, &index, text, &scope, limit, &mut reply))
        .flatten()
    {
        return Ok(reply.finish(QueryDetails { route, hits }));
    }
    let is_wanted = |path: &RelPath| {
        path.is_within(&scope)
            && filter
                .as_ref()
                .is_none_or(|filter| project.pages.get(path).is_some_and(|it| filter.accepts(it)))
    };
    let question = Question::parse(text);
    let mut ranking = rank::rank(snapshot, &index, &question, &is_wanted);
    let exact = exact::hit(snapshot, &index, &question, &ranking.hits, &is_wanted)
        .filter(|_| route != Route::Search);
    let is_small = project
        .content_pages()
        .nth(project.layout.settings.search.threshold)
        .is_none();
    let is_by_index = exact.is_some()
        || (is_small && ranking.hits.first().is_some_and(|it| it.title_share > 0.6));
    let route = if route != Route::Auto {
        route
    } else if is_by_index {
        Route::Index
    } else {
        Route::Search
    };
    if let Some(mut exact) = exact {
        let same = ranking
            .hits
            .iter()
            .position(|it| it.path == exact.path)
            .map(|at| ranking.hits.remove(at));
        exact
            .passages
            .extend(same.into_iter().flat_map(|it| it.passages));
        exact::keep_holders(&index, text, &mut ranking.hits);
        ranking.hits.insert(0, exact);
    }
    ranking.hits.truncate(limit);
    if !question.is_report() && !ranking.hits.is_empty() && index.is_complete() {
        let unknown = list(
            question.unknown_words(|term| ranking.worth.contains_key(term)),
            5,
        );
        if !unknown.is_empty() {
            reply.notice(format!("no file has these words: {unknown}"));
        }
    }
    let commits = if question.wish == Some(Wish::Cause) {
        relations::history::matching(snapshot, &question.stems, &scope)
    } else {
        String::new()
    };
    let hits = reply.ending_with(&commits, |reply| show(snapshot, &ranking, reply));
    if hits.is_empty() && commits.is_empty() {
        let place = if scope.is_root() {
            String::new()
        } else {
            format!(" in {scope}")
        };
        reply.push(&format!(
            "Nothing found for \"{}\"{place}. Try other words, or read_index.",
            clip(&one_line(text), 80)
        ));
    }
    Ok(reply.finish(QueryDetails { route, hits }))
}

/// Every hit gets a line, and the first ones as much more as is left.
fn show(snapshot: &Snapshot, ranking: &rank::Ranking, reply: &mut Reply) -> Vec<Hit> {
    let snippet = |hit: &Ranked, detail: usize| {
        snippet::of(snapshot, hit, &ranking.worth, detail).map(|it| Hit {
            path: hit.path.clone(),
            lines: it.lines,
            text: it.text,
        })
    };
    let cost = |hit: &Hit| tokens::estimate(&hit.text) + 3;
    let (mut shown, mut room): (Vec<(&Ranked, Hit)>, usize) =
        (Vec::new(), reply.room().saturating_sub(15));
    let mut grow = |old: usize, new: &Hit| {
        (room + old)
            .checked_sub(cost(new))
            .map(|left| room = left)
            .is_some()
    };
    for (ranked, hit) in ranking
        .hits
        .iter()
        .filter_map(|it| Some((it, snippet(it, 0)?)))
    {
        if !grow(0, &hit) && !shown.is_empty() {
            break;
        }
        shown.push((ranked, hit));
    }
    let details = DETAIL.into_iter().map(Some).chain(std::iter::repeat(None));
    // What the question names has no score to compare with.
    let best = ranking
        .hits
        .iter()
        .map(|it| it.score)
        .find(|score| *score < f64::MAX)
        .unwrap_or(0.0);
    for ((ranked, hit), detail) in shown.iter_mut().zip(details) {
        let detail = detail.filter(|_| ranked.score >= best * weights::DETAILED_SHARE);
        let Some(detail) = detail.or((!ranked.reasons.is_empty()).then_some(1)) else {
            continue;
        };
        if let Some(fuller) = [detail, detail / 2, 1]
            .into_iter()
            .filter_map(|detail| snippet(ranked, detail))
            .find(|it| grow(cost(hit), it))
        {
            *hit = fuller;
        }
    }
    let hits: Vec<Hit> = shown.into_iter().map(|(_, hit)| hit).collect();
    hits.iter().for_each(|hit| {
        reply.push(&if hit.text.contains('\n') {
            format!("{}\n", hit.text)
        } else {
            hit.text.clone()
        })
    });
    if hits.len() < ranking.hits.len() {
        reply.try_push(&format!(
            "[{} more: raise budget]",
            ranking.hits.len() - hits.len()
        ));
    }
    // What is written about the best hit, unless its page is a hit already.
    if let Some((source, lines)) = hits
        .first()
        .and_then(|it| Some((snapshot.project.source(it.path.as_str())?, it.lines)))
    {
        for (file, it) in snapshot
            .citing(source, Some(lines))
            .iter()
            .filter(|(file, _)| hits.iter().all(|hit| hit.path != file.path))
            .take(2)
        {
            reply.try_push(&format!(
                "Written, {}: {}",
                snapshot.project.layout.page_name(&file.path),
                shown::statement(
                    &snapshot.project,
                    file,
                    it.statement,
                    std::slice::from_ref(it)
                )
            ));
        }
    }
    hits
}
