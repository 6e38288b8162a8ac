//! One `query` over all projects. Their confidences are comparable, so those decide the order and share the budget.

use anyhow::Result;

use super::ties::{self, Place};
use super::{MAX_NAMES, Root, ending_with};
use crate::base::text::list;
use crate::base::tokens;
use crate::ops::query::{self, DEFAULT_BUDGET, DEFAULT_LIMIT};
use crate::ops::{Answer, Call, Hit, Query, QueryDetails, approval};
use crate::retrieval::change::{Asked, Claim};
use crate::retrieval::ranking::MIN_CONFIDENCE;
use crate::snapshot::Snapshot;

/// Any further project gets one line.
const MAX_SHOWN: usize = 3;
/// So does one with less than this share of the best confidence.
const MIN_SHARE_OF_BEST: f64 = 1.0 / 3.0;
/// Less than this shows no code.
const MIN_BUDGET_EACH: usize = 200;
/// Requests between projects are given for this many of each one's hits.
const MAX_TIED_HITS: usize = 3;

/// What one project says alone.
struct Part<'a> {
    root: Root<'a>,
    request: Query,
    answer: Answer<QueryDetails>,
}

impl<'a> Part<'a> {
    fn confidence(&self) -> f64 {
        let details = &self.answer.details;
        if !details.hits.is_empty() || self.subject().is_some() {
            return details.confidence;
        }
        // A list with nothing in it is sure, but worth showing only where no project has more.
        details.confidence.min(MIN_CONFIDENCE / 2.0)
    }

    /// An answer about a definition's callers starts with that definition, which is no hit.
    fn subject(&self) -> Option<Place<'a>> {
        let first_word = self.answer.text.split(' ').next()?;
        Place::of(self.root, first_word).filter(|place| place.source.outline().is_some())
    }

    fn label(&self) -> String {
        match self.root.name {
            Some(name) => format!("@{name}"),
            None => "this project".to_owned(),
        }
    }

    fn places(&self) -> Vec<Place<'a>> {
        let mut places = Vec::from_iter(self.subject());
        for hit in self.answer.details.hits.iter().take(MAX_TIED_HITS) {
            if let Some(source) = self.root.snapshot.project.source(hit.path.as_str()) {
                places.push(Place {
                    root: self.root,
                    source,
                    lines: hit.lines,
                });
            }
        }
        places
    }

    /// Within `room` tokens and `limit` files.
    fn shown(&self, room: usize, limit: usize, call: &Call) -> Result<Answer<QueryDetails>> {
        let is_all = self.answer.details.hits.len() <= limit;
        let mut answer = self.root.answer(None, room, |budget| {
            if budget.is_none() && is_all {
                return Ok(self.answer.clone());
            }
            let request = Query {
                // With none, an exact name still gets a brief answer.
                budget: budget.or(self.request.budget),
                limit: Some(limit),
                ..self.request.clone()
            };
            query::run(self.root.snapshot, &request, call)
        })?;
        for hit in &mut answer.details.hits {
            hit.path = self.root.path(&hit.path);
            hit.text = self.root.text(&hit.text);
        }
        Ok(answer)
    }
}

pub fn query(snapshot: &Snapshot, request: &Query, call: &Call) -> Result<Answer<QueryDetails>> {
    if snapshot.mounts.is_empty() {
        return query::run(snapshot, request, call);
    }
    let mut parts = Vec::new();
    for (root, request) in addressed(snapshot, request) {
        let answer = query::run(root.snapshot, &request, call)?;
        parts.push(Part {
            root,
            request,
            answer,
        });
    }
    parts.sort_by(|a, b| b.confidence().total_cmp(&a.confidence()));

    let budget = request.budget.unwrap_or(DEFAULT_BUDGET);
    let limit = request.limit.unwrap_or(match request.question {
        Some(_) => DEFAULT_LIMIT,
        None => usize::MAX,
    });
    let most = MAX_SHOWN.min(limit).min(budget / MIN_BUDGET_EACH);
    let best = parts.first().map_or(0.0, Part::confidence);
    let least = MIN_CONFIDENCE.max(best * MIN_SHARE_OF_BEST);
    let worthy = parts.iter().filter(|part| part.confidence() >= least);
    let (shown, others) = parts.split_at(worthy.count().min(most).max(1));

    let places: Vec<Place> = shown.iter().flat_map(Part::places).collect();
    let ending = [ties::lines(snapshot, &places), elsewhere(others, best)].join("\n");
    ending_with(ending.trim(), request.budget, DEFAULT_BUDGET, |_, room| {
        joined(shown, room, limit, call)
    })
}

/// As [`addressed`], with each mount by its name.
pub fn projects_asked<'a>(
    snapshot: &'a Snapshot,
    request: &Query,
) -> Vec<(Option<&'a str>, Query)> {
    let roots = addressed(snapshot, request).into_iter();
    roots.map(|(root, request)| (root.name, request)).collect()
}

/// The projects that a request is for, each with the request in its own terms. There is at least one.
fn addressed<'a>(snapshot: &'a Snapshot, request: &Query) -> Vec<(Root<'a>, Query)> {
    let mut question = request.question.clone().unwrap_or_default();
    let mut roots: Vec<Root> = Vec::new();
    for mount in snapshot.mounts.iter() {
        let prefix = format!("@{}/", mount.name);
        // In quotes, it is more likely a package's name that is looked for.
        if question.contains(&prefix) && !question.contains('"') {
            question = question.replace(&prefix, "");
            roots.push(Root::of(snapshot, &prefix).0);
        }
    }
    let is_about_change = request.since.is_some()
        || Asked::parse(&question, |_| false).is_some_and(|asked| asked.claim == Claim::Sure);
    let scope = request
        .path
        .as_deref()
        .filter(|path| !path.trim().is_empty());
    let (scope_root, path) = Root::of_scope(snapshot, scope);
    if path.is_some() || (roots.is_empty() && is_about_change) {
        roots = vec![scope_root];
    } else if roots.is_empty() {
        roots = Root::all(snapshot);
    }
    let request = Query {
        question: Some(question),
        path,
        ..request.clone()
    };
    let with_request = |root| (root, request.clone());
    roots.into_iter().map(with_request).collect()
}

/// Each part has a share by its confidence, and what one leaves goes to the next.
fn joined(
    parts: &[Part],
    mut room: usize,
    mut limit: usize,
    call: &Call,
) -> Result<Answer<QueryDetails>> {
    let mut whole: Option<Answer<QueryDetails>> = None;
    let mut hits: Vec<(f64, Hit)> = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let later = parts.len() - index - 1;
        let total: f64 = parts[index..].iter().map(Part::confidence).sum();
        let share = |all: usize, least_each: usize| match later {
            0 => all,
            _ => ((all as f64 * part.confidence() / total) as usize)
                .min(all.saturating_sub(later * least_each))
                .max(least_each),
        };
        // What a part says of "no file" holds only for its own project.
        let heading = match parts {
            [_] => String::new(),
            _ => format!("## In {}\n", part.label()),
        };
        let own_room = share(room, MIN_BUDGET_EACH / 2).saturating_sub(tokens::estimate(&heading));
        let mut answer = part.shown(own_room, share(limit, 1), call)?;
        answer.text.insert_str(0, &heading);
        room = room.saturating_sub(tokens::estimate(&answer.text) + 2);
        limit = limit.saturating_sub(answer.details.hits.len()).max(1);

        let ranked = std::mem::take(&mut answer.details.hits)
            .into_iter()
            .zip(1..);
        hits.extend(ranked.map(|(hit, rank)| (part.confidence() / f64::from(rank), hit)));
        match &mut whole {
            Some(whole) => {
                whole.text += &format!("\n\n{}", answer.text);
                whole.notices.append(&mut answer.notices);
            }
            None => whole = Some(answer),
        }
    }
    let mut whole = whole.unwrap_or_default();
    hits.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    whole.details.hits = hits.into_iter().map(|(_, hit)| hit).collect();
    Ok(whole)
}

/// What is said of the projects that are not shown.
fn elsewhere(others: &[Part], best: f64) -> String {
    let mut lines = Vec::new();
    if best < MIN_CONFIDENCE && !others.is_empty() {
        let names = list(others.iter().map(Part::label), MAX_NAMES);
        lines.push(format!("Also searched, with no better match: {names}"));
    }
    let having = others
        .iter()
        .filter(|part| part.confidence() >= MIN_CONFIDENCE);
    let places = having.filter_map(|part| {
        let hit = part.answer.details.hits.first()?;
        Some(format!("{}:{}", part.root.path(&hit.path), hit.lines))
    });
    let places = list(places, DEFAULT_LIMIT);
    if !places.is_empty() {
        lines.push(format!("In other repositories: {places}"));
    }
    // What is not yet read, cannot be read or waits as a draft may have been the answer.
    for part in others {
        let snapshot = part.root.snapshot;
        let mut notices = snapshot.notices();
        if part.root.name.is_none() {
            let question = part.request.question.as_deref().unwrap_or_default();
            notices.extend(approval::notices_of_question(snapshot, question));
        }
        for notice in notices {
            lines.push(format!("Note, of {}: {notice}", part.label()));
        }
    }
    lines.join("\n")
}
