//! The section of the docs whose heading is the question: word for word, or for "how do I" nearly so.
//!
//! Its text often lies in subsections, which BM25 scores apart from that heading.

use std::collections::BTreeSet;

use super::Ranked;
use super::weights::WEIGHTS;
use crate::analysis::Wiki;
use crate::base::words;
use crate::model::Role;
use crate::page::Page;
use crate::retrieval::question::Question;

/// Only this many hits are read.
const READ_HITS: usize = 10;
const MOST_BYTES: usize = 200_000;

/// Raises the first `hits` that have such a section, and makes it their best passage.
pub fn raise(wiki: &Wiki, question: &Question, hits: &mut [Ranked]) {
    let typed = question.text.trim_end_matches('?');
    let is_verbatim = |title: &str| {
        typed.matches(' ').count() > 1 && title.trim_end_matches('?').eq_ignore_ascii_case(typed)
    };
    let asked: BTreeSet<u32> = words::hashed_stems(question.text).into_iter().collect();
    for hit in hits.iter_mut().take(READ_HITS) {
        let docs = wiki
            .project
            .source(hit.path.as_str())
            .filter(|it| matches!(it.role, Role::Docs | Role::Document));
        let Some(text) = docs
            .and_then(|it| wiki.project.text(it))
            .filter(|it| it.len() < MOST_BYTES)
        else {
            continue;
        };
        if !question.asks_how_to()
            && !text
                .lines()
                .any(|it| is_verbatim(it.trim_matches(['#', ' '])))
        {
            continue;
        }
        let page = Page::parse(text.to_string());
        // A heading may leave out one word of a longer question, such as its verb, and has none of its own.
        let headed = page
            .sections
            .iter()
            .map(|it| (words::hashed_stems(&it.title), it))
            .filter(|(own, _)| {
                own.len() >= 2
                    && own.len() + 1 >= asked.len()
                    && own.iter().all(|stem| asked.contains(stem))
            });
        let nearest = || {
            headed
                .rev()
                .max_by_key(|(own, _)| own.len())
                .map(|(_, it)| it)
        };
        if let Some(section) = page
            .sections
            .iter()
            .find(|it| is_verbatim(&it.title))
            .or_else(nearest)
        {
            hit.score += WEIGHTS.described;
            hit.passages
                .insert(0, (page.line_index.lines(&section.span), None));
        }
    }
}
