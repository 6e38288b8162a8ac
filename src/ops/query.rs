//! `query`: check the request, parse the question, retrieve, render.

mod show;
mod weights;

use anyhow::{Result, bail, ensure};

use super::change::InHand;
use super::meaning::ByMeaning;
use super::{Answer, Call, Query, QueryDetails, Route, reference};
use crate::base::{RelPath, limits};
use crate::retrieval::authorship::{self, Authored};
use crate::retrieval::names;
use crate::retrieval::timeline::Timeline;
use crate::retrieval::{Filter, Intent, Lead, Results, Search, When};
use crate::search::Index;
use crate::snapshot::Snapshot;

pub(super) const DEFAULT_BUDGET: usize = 3_000;
pub(super) const DEFAULT_LIMIT: usize = 10;
const TIMELINE_LIMIT: usize = 25;
const MAX_WORDINGS: usize = 20;

/// What a question leads to, before any text is made of it.
pub enum Found<'a> {
    /// Those at or below a path that a filter accepts.
    Pages(&'a Filter, &'a RelPath),
    /// With the most events to show.
    Timeline(Timeline<'a>, usize),
    Change(InHand<'a>, &'a Index),
    Searched(Box<Searched<'a>>),
}

pub struct Searched<'a> {
    pub search: &'a Search<'a>,
    pub intent: &'a Intent<'a>,
    pub results: Results<'a>,
    /// What a person whom the question names has written.
    pub authored: Vec<Authored<'a>>,
    /// The change that a part of the question is about.
    pub in_hand: Option<InHand<'a>>,
}

/// For a front end that makes no text of it. `take` also gets the notices.
pub fn find<T>(
    snapshot: &Snapshot,
    request: &Query,
    call: &Call,
    take: impl FnOnce(Found, Vec<String>) -> Result<T>,
) -> Result<T> {
    retrieve(snapshot, request, Some(ByMeaning::default()), call, take)
}

pub fn run(snapshot: &Snapshot, request: &Query, call: &Call) -> Result<Answer<QueryDetails>> {
    find(snapshot, request, call, |found, notices| {
        show::answer(snapshot, request, found, notices, DEFAULT_BUDGET)
    })
}

/// For a hook: with another default for the budget of a full answer, with less that is unlikely, and with no model
/// to wait for.
pub fn run_within(
    snapshot: &Snapshot,
    request: &Query,
    full_budget: usize,
    call: &Call,
) -> Result<Answer<QueryDetails>> {
    retrieve(snapshot, request, None, call, |mut found, notices| {
        if let Found::Searched(searched) = &mut found
            && let Some(ranking) = &mut searched.results.ranking
        {
            ranking.show_only_likely();
        }
        show::answer(snapshot, request, found, notices, full_budget)
    })
}

fn retrieve<T>(
    snapshot: &Snapshot,
    request: &Query,
    by_meaning: Option<ByMeaning>,
    call: &Call,
    take: impl FnOnce(Found, Vec<String>) -> Result<T>,
) -> Result<T> {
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

    if text.is_empty() {
        let Some(filter) = filter else {
            bail!("`question` is missing: give some words or an identifier, or a `filter`");
        };
        if filter.is_on_dates_only() {
            let timeline = Timeline::of_period(snapshot, &filter, &scope);
            let limit = request.limit.unwrap_or(usize::MAX);
            return take(Found::Timeline(timeline, limit), notices);
        }
        return take(Found::Pages(&filter, &scope), notices);
    }

    let intent = Intent::parse(text, &request.also, &snapshot.root);
    let mut in_hand = InHand::find(snapshot, request, &intent, &scope)?;
    let index = snapshot.search(call.progress)?;
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
    if let Some(change) = in_hand.take_if(|change| change.is_all) {
        return take(Found::Change(change, &index), notices);
    }

    let weights = weights::chosen()?;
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
            return take(Found::Timeline(timeline, limit), notices);
        }
    }
    let mut results = search.run(&intent);

    let authored = authorship::find(&snapshot.project, text, &scope);
    if !index.is_complete() {
        notices.push("incomplete: the search index is still being built. Ask again shortly".into());
    }
    notices.extend(by_meaning.as_ref().and_then(ByMeaning::notice));
    // What a person wrote is an answer, whether or not anything else speaks of them.
    if !authored.is_empty() && results.is_empty() {
        results.ranking = None;
    }
    if results.is_empty() && in_hand.is_none() {
        notices.extend(gaps(snapshot, &scope));
    }
    if let Some(name) = intent.related_name()
        && results.looked_up.is_empty()
        && names::subject(snapshot, name).is_none()
        && !names::means_something(snapshot, name)
    {
        notices.push(format!("no definition or file is named {name}"));
    }
    if request.since.is_some() && in_hand.is_none() {
        notices.push("`since` is not used: it is for the question \"my changes\"".into());
    }
    notices.extend(super::approval::notices_of_question(snapshot, text));
    let searched = Searched {
        search: &search,
        intent: &intent,
        results,
        authored,
        in_hand,
    };
    take(Found::Searched(Box::new(searched)), notices)
}

impl Searched<'_> {
    pub fn confidence(&self) -> f64 {
        match self.authored[..] {
            [] => (self.results.confidence() * 1_000.0).round() / 1_000.0,
            _ => 1.0,
        }
    }
}

/// "Not here" is true only of what is read.
fn gaps(snapshot: &Snapshot, scope: &RelPath) -> Option<String> {
    let mut gaps = snapshot.gaps(scope);
    gaps.retain(|gap| gap.kind.may_hide_answer());
    // Every answer has a notice of this one already.
    if let Some(noted) = snapshot.gap_of_missing_code() {
        gaps.retain(|gap| gap.kind != noted.kind);
    }
    if gaps.is_empty() {
        return None;
    }
    let gaps: Vec<String> = gaps.iter().map(|gap| gap.describe(2)).collect();
    Some(format!("not searched: {}", gaps.join("; ")))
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
