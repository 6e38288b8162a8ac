//! Relevance feedback: prose that shares its rare words with the best prose is likely to answer too.

use std::collections::BTreeMap;

use super::Context;
use super::candidates::Candidate;
use crate::base::words;
use crate::search::bm25::{Scores, idf};

const PASSAGES: usize = 5;
const TERMS: usize = 20;
/// A term of more passages than this tells little, and scoring them would be most of a query's cost.
const MAX_PASSAGES_PER_TERM: usize = 2_000;
/// With fewer files to choose from, the best ones are most of them.
const MIN_CANDIDATES: usize = 20;

/// The scores of the telling terms of the best passages. `None` unless those are all pages or documents.
/// `files` are sorted.
pub(super) fn scores(context: &Context, files: &[Candidate]) -> Option<Scores> {
    if files.len() < MIN_CANDIDATES {
        return None;
    }
    let index = context.search.index;
    let mut frequencies: BTreeMap<String, f64> = BTreeMap::new();
    for (rank, file) in (1..).zip(&files[..PASSAGES]) {
        let terms = terms_of_best_passage(context, file)?;
        let length = terms.split_whitespace().count() as f64;
        for term in terms.split_whitespace() {
            *frequencies.entry(term.to_owned()).or_default() +=
                1.0 / (length * f64::from(rank).sqrt());
        }
    }
    let mut terms: Vec<(String, f64)> = frequencies.into_iter().collect();
    // Looking a term up has a cost, so only the frequent ones are weighed by their rarity.
    terms.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    terms.truncate(TERMS * 3);
    let mut weighed = Vec::new();
    for (term, frequency) in terms {
        let Some(holders) = index.count_passages(&term, MAX_PASSAGES_PER_TERM) else {
            continue;
        };
        let idf = idf(holders, index.totals.passages);
        weighed.push((frequency * idf, (term, frequency)));
    }
    weighed.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    Some(Scores::of(
        index,
        weighed.into_iter().take(TERMS).map(|(_, term)| term),
    ))
}

fn terms_of_best_passage(context: &Context, file: &Candidate) -> Option<String> {
    let text = match file.source {
        Some(source) => source.document()?.markdown.as_str(),
        None => context
            .search
            .wiki
            .project
            .pages
            .get(file.path)?
            .page
            .text
            .as_str(),
    };
    let mut terms = String::new();
    for (_, line) in file.passages.get(file.best)?.lines.of(text) {
        let is_footnote = line.starts_with("[^");
        words::each_word(line, |word| {
            if !is_footnote && word.len() > 2 && !words::is_stop_word(word) {
                words::push_terms(word, &mut terms);
            }
        });
    }
    Some(terms)
}
