//! A ranking as text.

use super::{Reply, history, snippet};
use crate::analysis::Wiki;
use crate::authoring::shown;
use crate::base::text::{clip, list, one_line};
use crate::base::{RelPath, tokens};
use crate::ops::Hit;
use crate::retrieval::excerpt::FULL_DETAIL;
use crate::retrieval::ranking::{Ranked, Ranking, weights};

/// How many lines of its passage each of the first hits shows.
const DETAIL: [usize; 3] = [FULL_DETAIL, 4, 3];

pub fn push(
    wiki: &Wiki,
    ranking: &Ranking,
    question: &str,
    scope: &RelPath,
    reply: &mut Reply,
) -> Vec<Hit> {
    if !ranking.unknown_words.is_empty() {
        reply.notice(format!(
            "no file has these words: {}",
            list(&ranking.unknown_words, 5)
        ));
    }
    let commits: Vec<String> = ranking.commits.iter().map(history::with_body).collect();
    let hits = reply.ending_with(&commits.join("\n"), |reply| show(wiki, ranking, reply));
    if hits.is_empty() && commits.is_empty() {
        let place = if scope.is_root() {
            String::new()
        } else {
            format!(" in {scope}")
        };
        let question = clip(&one_line(question), 80);
        reply.push(&format!(
            "Nothing found for \"{question}\"{place}. Try other words, or read_index."
        ));
    }
    hits
}

/// Every hit gets a line, and the first ones as much more as is left.
fn show(wiki: &Wiki, ranking: &Ranking, reply: &mut Reply) -> Vec<Hit> {
    let snippet = |hit: &Ranked, detail: usize| {
        snippet::of(wiki, hit, &ranking.worth, detail).map(|it| Hit {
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
        .and_then(|it| Some((wiki.project.source(it.path.as_str())?, it.lines)))
    {
        for (file, it) in wiki
            .citing(source, Some(lines))
            .iter()
            .filter(|(file, _)| hits.iter().all(|hit| hit.path != file.path))
            .take(2)
        {
            reply.try_push(&format!(
                "Written, {}: {}",
                wiki.project.layout.page_name(&file.path),
                shown::statement(&wiki.project, file, it.statement, std::slice::from_ref(it))
            ));
        }
    }
    hits
}
