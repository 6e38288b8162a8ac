//! What no longer holds, or may not, never leads an answer.

use super::{Context, Tier, Tiered};
use crate::analysis::newer::{self, Pair, Passage};
use crate::authoring::history;
use crate::base::RelPath;
use crate::model::{PageFile, Source};

/// Only so many of the first files can be shown, and so are worth a look.
const MAX_LOOKED_AT: usize = 20;
/// A document is taken to answer with a statement that cites it, if that says this much of the question.
const ANSWERING_SHARE: f64 = 0.5;

/// Moves each file whose answer is outdated below the first that is not, and below what replaces it.
pub(super) fn demote(context: &Context, files: &mut [Tiered]) {
    let end = files.len().min(MAX_LOOKED_AT);
    let files = &mut files[..end];
    let mut outdated = Vec::new();
    for entry in files.iter() {
        if let Some(successors) = successors(context, entry) {
            outdated.push((entry.file.path.clone(), successors));
        }
    }
    let is_current = |path: &RelPath| outdated.iter().all(|(other, _)| other != path);
    // From the last, so that they keep their order.
    for (path, successors) in outdated.iter().rev() {
        let own = files.iter().position(|it| it.file.path == path);
        let successor = files
            .iter()
            .position(|it| successors.contains(it.file.path));
        let below = successor.max(files.iter().position(|it| is_current(it.file.path)));
        if let (Some(own), Some(below)) = (own, below)
            && own < below
        {
            files[own].tier = files[below].tier;
            files[own..=below].rotate_left(1);
        }
    }
}

/// What may replace a file's answer, as far as is known. `None` if that answer is current.
fn successors(context: &Context, entry: &Tiered) -> Option<Vec<RelPath>> {
    let wiki = context.search.wiki;
    let is_named = entry.tier == Tier::Exact;
    let paths = |newer: Vec<&Passage>| -> Vec<RelPath> {
        newer.iter().map(|passage| passage.path.clone()).collect()
    };
    let Some(page) = wiki.project.pages.get(entry.file.path) else {
        if is_named {
            return None;
        }
        return in_document(context, entry.file.source?).map(paths);
    };
    if wiki.project.retirement(page).is_some() {
        let named: Vec<RelPath> = wiki.successors(page).into_iter().cloned().collect();
        return (!is_named || !named.is_empty()).then_some(named);
    }
    let pairs = newer::pairs(wiki, page);
    let statements = &page.page.statements;
    let overruled = history::superseded_elsewhere(wiki, page);
    let has_history = !overruled.is_empty() || statements.iter().any(|it| it.is_history());
    if is_named || (pairs.is_empty() && !has_history) {
        return None;
    }
    let all = (0..statements.len()).map(|index| Said::by(context, page, index, &pairs));
    let best = Said::best(all)?;
    if overruled.iter().any(|(index, _)| *index == best.index) {
        return Some(Vec::new());
    }
    // It is shown after what has replaced it.
    if statements[best.index].is_history() && history::successor(wiki, page, best.index).is_some() {
        return None;
    }
    best.newer.map(paths)
}

/// If the wiki has a document's answer as history or with a `CHECK`, the passages behind that mark.
pub(super) fn in_document<'a>(
    context: &Context<'a, '_>,
    source: &Source,
) -> Option<Vec<&'a Passage>> {
    let wiki = context.search.wiki;
    if !wiki.project.layout.is_document(&source.path) {
        return None;
    }
    let citing = wiki.citing(source, None).into_iter();
    let all = citing.map(|(page, checked)| {
        Said::by(context, page, checked.statement, &newer::pairs(wiki, page))
    });
    let best = Said::best(all).filter(|best| best.share >= ANSWERING_SHARE)?;
    best.newer
}

/// What one statement says of the question.
struct Said<'a> {
    index: usize,
    share: f64,
    /// The passages that speak of it, closest first; none for history. `None` if it is current.
    newer: Option<Vec<&'a Passage>>,
}

impl<'a> Said<'a> {
    fn by(context: &Context, page: &PageFile, index: usize, pairs: &[Pair<'a>]) -> Self {
        let statement = &page.page.statements[index];
        let mut own = pairs.to_vec();
        own.retain(|pair| pair.statement == index && pair.is_related());
        own.sort_by(|left, right| right.score.total_cmp(&left.score));
        let newer: Vec<&'a Passage> = own.iter().map(|pair| pair.passage).collect();
        let terms = context.terms_in_prose(&statement.words);
        Self {
            index,
            share: context.coverage.share(terms),
            newer: (statement.is_history() || !newer.is_empty()).then_some(newer),
        }
    }

    /// Of two that say as much, the current one.
    fn best(all: impl Iterator<Item = Self>) -> Option<Self> {
        all.max_by(|left, right| {
            let by_currency = left.newer.is_none().cmp(&right.newer.is_none());
            left.share.total_cmp(&right.share).then(by_currency)
        })
    }
}
