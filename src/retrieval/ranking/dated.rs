//! The dated passages and statements on a question's subject.
//!
//! Documents don't change: newer ones overrule them. A subject may come up in a hundred meetings,
//! so the newest passage is looked for in all files, and not only in the best.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::candidates::{self, Candidate};
use super::coverage::Coverage;
use super::items::Reader;
use super::model::max;
use super::{Context, RankedPassage, Ranking, Tier, agenda, outdated};
use crate::analysis::dates;
use crate::base::Lines;
use crate::document::Document;
use crate::model::{PageFile, Role, Source};
use crate::page::{markup, sentences};
use crate::retrieval::timeline::{Event, Timeline, Written};
use crate::retrieval::{Question, Search};
use crate::search::bm25::{FileScores, TermSet};

/// A passage is on the subject if it says this much of the question,
const MIN_SHARE: f64 = 0.5;
/// and this part of what the best passage says.
const MIN_SHARE_OF_BEST: f64 = 0.8;
/// To lead an answer it also needs this part of the best passage's BM25, unless it says as much as any.
const MIN_STRENGTH_TO_LEAD: f64 = 0.6;
/// A reversal lacks some of the question's words: "is paused" for "pays". So it is enough that one
/// sentence says this much of it, in two words or more.
const MIN_SHARE_IN_A_SENTENCE: f64 = 0.52;
/// Only the newest so many documents are read for such a sentence.
const MAX_DOCUMENTS_READ: usize = 50;
/// Words within so many lines, or in their heading, speak of one thing.
const LINES_TOGETHER: usize = 3;
/// So many of the best files tell whether the question's words belong together.
const FILES_ASKED: usize = 3;
/// Of a longer passage only the item leads, which would otherwise be lost among the others.
const MAX_LINES_TO_LEAD_WHOLE: u32 = 12;
const IMAGINED_PASSAGES: usize = 30;
/// The most documents that a timeline looks into, newest first.
const MAX_DOCUMENTS: usize = 200;

/// What a passage must reach to be on the subject.
struct Bar {
    coverage: Coverage,
    share: f64,
    bm25: f64,
    /// With this share, it needs no BM25.
    best_share: f64,
    /// The best files have the words together. So a passage that has them far apart, each in
    /// another item of an agenda, has them by chance.
    needs_them_together: bool,
}

struct DatedPassage<'a> {
    source: &'a Source,
    lines: Lines,
    day: &'a str,
    bm25: f64,
}

impl Bar {
    /// By the best passages of the documents and pages among `candidates`.
    fn of(context: &Context, candidates: &[Candidate], min_strength: f64) -> Self {
        let coverage = context
            .coverage
            .among_more(context.search.index, IMAGINED_PASSAGES);
        let files = candidates.iter().filter(|it| it.role() == Role::Document);
        let shares = files.clone().flat_map(|file| {
            let passages = file.passage_scores.iter();
            passages.map(|it| coverage.share(it.terms | file.bm25.title_terms))
        });
        let best_share = max(shares);
        let mut bar = Self {
            coverage,
            best_share,
            needs_them_together: false,
            share: (best_share * MIN_SHARE_OF_BEST).max(MIN_SHARE),
            bm25: max(files.clone().map(|file| file.bm25.best_passage)) * min_strength,
        };
        bar.needs_them_together = files.take(FILES_ASKED).any(|file| {
            let Some(source) = file.source else {
                return false;
            };
            let (index, number) = (context.search.index, file.bm25.number);
            let scores = context.bm25.passages(index, number);
            let reader = Reader::new(source);
            let mut passages = index.passages(number).iter().zip(scores);
            passages.any(|(passage, score)| {
                bar.coverage.share(score.terms | file.bm25.title_terms) >= best_share
                    && bar.is_reached_together(context, reader.text(passage.lines), file.bm25)
            })
        });
        bar
    }

    fn is_reached_together(&self, context: &Context, text: &str, file: &FileScores) -> bool {
        let mut above = file.title_terms;
        let mut last = [above; LINES_TOGETHER];
        for (number, line) in text.lines().enumerate() {
            let terms = context.terms_in_prose(line);
            if markup::heading_level(line).is_some() {
                above |= terms;
            }
            last[number % LINES_TOGETHER] = terms;
            let together = last.iter().fold(above, |all, &terms| all | terms);
            if self.coverage.share(together) >= self.share {
                return true;
            }
        }
        false
    }

    fn is_reached_by(&self, terms: TermSet, bm25: f64) -> bool {
        let share = self.coverage.share(terms);
        share >= self.share && (bm25 >= self.bm25 || share >= self.best_share)
    }

    fn is_enough_for_a_sentence(&self, terms: TermSet) -> bool {
        self.coverage.count(terms) > 1 && self.coverage.share(terms) >= MIN_SHARE_IN_A_SENTENCE
    }

    fn may_be_reached_in(&self, file: &FileScores) -> bool {
        file.role == Role::Document
            && self.is_reached_by(file.terms | file.title_terms, file.best_passage)
    }

    fn is_reached_by_a_sentence(&self, context: &Context, text: &str) -> bool {
        text.lines().any(|line| {
            let mut own = sentences(line).into_iter();
            own.any(|span| self.is_enough_for_a_sentence(context.terms_in_prose(&line[span])))
        })
    }
}

/// Where documents answer, puts the newest passage on the subject before the best one.
pub(super) fn lead_with_newest<'a>(
    context: &Context<'a, '_>,
    candidates: &[Candidate<'a, '_>],
    ranking: &mut Ranking<'a>,
) {
    let Some(best) = candidates.first() else {
        return;
    };
    if best.role() != Role::Document || ranking.tier() == Tier::Exact {
        return;
    }
    // What is on the subject is told by its words.
    if context
        .meaning
        .as_ref()
        .is_some_and(|it| it.is_main_guide())
    {
        return;
    }
    let bar = Bar::of(context, candidates, MIN_STRENGTH_TO_LEAD);
    if !ranking.is_absent() {
        lead_by_words(context, &bar, ranking);
    }
    let speaks_of_it = |source: &Source, lines: Lines| {
        bar.is_reached_by_a_sentence(context, Reader::new(source).text(lines))
    };
    if let Some(item) =
        agenda::better_lead(context, &bar.coverage, candidates, ranking, speaks_of_it)
        && outdated::in_document(context, item.source).is_none()
    {
        if item.has_title() && item.passage.count() > MAX_LINES_TO_LEAD_WHOLE {
            ranking.lead_with_part(&item.source.path, item.lines);
        } else {
            ranking.lead_with_passage(&item.source.path, item.passage);
        }
    }
}

/// Leads with the newest passage that has about as many of the question's words as the best.
fn lead_by_words<'a>(context: &Context<'a, '_>, bar: &Bar, ranking: &mut Ranking<'a>) {
    let Some(newest) = passages(context, bar, 1).into_iter().next() else {
        return;
    };
    // What overrules that passage may have fewer of the question's words.
    if let Some(newer) = outdated::in_document(context, newest.source) {
        let search = context.search;
        let closest = newer.into_iter().find(|it| search.allows(&it.path));
        if search.filter.is_none()
            && let Some(passage) = closest
        {
            ranking.lead_with_passage(&passage.path, passage.lines);
        }
        return;
    }
    // An undated document may be the newer one.
    let is_older = |passage: Option<&RankedPassage>| {
        let sources = &context.search.wiki.project.sources;
        let document = passage.and_then(|it| sources.get(it.path)?.document());
        passage.zip(document).is_none_or(|(passage, document)| {
            let day = document.date_at(passage.lines.first);
            day.is_some_and(|day| day < newest.day)
        })
    };
    // An answer starts with the best file, which need not have the best passage.
    let best_file = ranking.files.first();
    let of_best_file = best_file.and_then(|file| ranking.best_passage_of(file.path));
    if is_older(ranking.passages.first()) || (of_best_file.is_some() && is_older(of_best_file)) {
        ranking.lead_with_passage(&newest.source.path, newest.lines);
    }
}

pub fn on_subject<'a>(search: &Search<'a>, subject: &Question<'a>) -> Timeline<'a> {
    let context = Context::new(search, subject);
    let mut timeline = Timeline {
        events: Vec::new(),
        term_weights: Some(context.term_weights()),
        undated: Vec::new(),
    };
    // "The latest on the Lisbon office" is not about every office.
    if !context.unknown_words().is_empty() {
        return timeline;
    }
    let candidates = candidates::shortlist(&context);
    let bar = Bar::of(&context, &candidates, 0.0);
    for passage in passages(&context, &bar, MAX_DOCUMENTS) {
        timeline.events.push(Event {
            day: passage.day.to_owned(),
            written: Written::Passage(passage.source, passage.lines),
        });
    }
    for file in &candidates {
        if !bar.may_be_reached_in(file.bm25) {
            continue;
        }
        let is_dated = match search.wiki.project.pages.get(file.path) {
            Some(page) => {
                let events = statements(&context, &bar, page);
                let is_dated = !events.is_empty();
                timeline.events.extend(events);
                is_dated
            }
            None => file.source.and_then(dated_document).is_some(),
        };
        if !is_dated {
            timeline.undated.push(file.path);
        }
    }
    timeline
}

fn dated_document(source: &Source) -> Option<&Document> {
    source.document().filter(|document| document.date.is_some())
}

/// The best passage of each day in each document, newest first. They are at least the newest `wanted`.
fn passages<'a>(context: &Context<'a, '_>, bar: &Bar, wanted: usize) -> Vec<DatedPassage<'a>> {
    let search = context.search;
    let mut files: Vec<(&Source, &FileScores)> = Vec::new();
    // Few are looked into, so they are not all sorted.
    let mut newest_first = BinaryHeap::new();
    for file in context.bm25.files() {
        if (bar.may_be_reached_in(file) || bar.is_enough_for_a_sentence(file.terms))
            && let Some(source) = search
                .wiki
                .project
                .sources
                .get(search.index.path(file.number))
            && let Some(document) = dated_document(source)
            && search.allows(&source.path)
        {
            newest_first.push((document.date.as_deref(), Reverse(&source.path), files.len()));
            files.push((source, file));
        }
    }

    let mut found: Vec<DatedPassage> = Vec::new();
    let mut looked_into = 0;
    while let Some((day, _, position)) = newest_first.pop() {
        let (source, file) = files[position];
        // No passage is newer than its document.
        let last_wanted = found.get(wanted - 1).map(|passage| passage.day);
        if last_wanted > day {
            break;
        }
        looked_into += 1;
        let reads = looked_into <= MAX_DOCUMENTS_READ;
        if reads || bar.may_be_reached_in(file) {
            found.extend(passages_of(context, bar, source, file, reads));
        }
        found.sort_by(|a, b| b.day.cmp(a.day).then(b.bm25.total_cmp(&a.bm25)));
        found.truncate(wanted);
    }
    found
}

fn passages_of<'a>(
    context: &Context,
    bar: &Bar,
    source: &'a Source,
    file: &FileScores,
    reads_sentences: bool,
) -> Vec<DatedPassage<'a>> {
    let Search { index, filter, .. } = *context.search;
    let scores = context.bm25.passages(index, file.number);
    let reader = Reader::new(source);
    let mut found = Vec::new();
    for (passage, score) in index.passages(file.number).iter().zip(scores) {
        let lines = passage.lines;
        let is_scattered = || {
            reads_sentences
                && bar.needs_them_together
                && !bar.is_reached_together(context, reader.text(lines), file)
        };
        let is_on_subject = (bar.is_reached_by(score.terms | file.title_terms, score.bm25)
            && !is_scattered())
            || (reads_sentences
                && bar.is_enough_for_a_sentence(score.terms)
                && bar.is_reached_by_a_sentence(context, reader.text(lines)));
        if !score.terms.is_empty()
            && is_on_subject
            && let Some(day) = source.document().and_then(|it| it.date_at(lines.first))
            && filter.is_none_or(|filter| filter.accepts_day(day))
        {
            let bm25 = score.bm25;
            found.push(DatedPassage {
                source,
                lines,
                day,
                bm25,
            });
        }
    }
    found.sort_by(|a, b| b.day.cmp(a.day).then(b.bm25.total_cmp(&a.bm25)));
    found.dedup_by_key(|passage| passage.day);
    found
}

/// The dated statements of a page that are on the subject, together with its title.
fn statements<'a>(context: &Context, bar: &Bar, file: &'a PageFile) -> Vec<Event<'a>> {
    let Search { wiki, filter, .. } = *context.search;
    let title = context.terms_in(&file.title());
    let mut events = Vec::new();
    for (index, statement) in file.page.statements.iter().enumerate() {
        let terms = title | context.terms_in_prose(&statement.words);
        if (bar.coverage.share(terms) >= bar.share || bar.is_enough_for_a_sentence(terms))
            && let Some(day) = dates::of_statement_or_page(wiki, file, index)
            && filter.is_none_or(|filter| filter.accepts_day(&day))
        {
            let written = Written::Statement(file, index);
            events.push(Event { day, written });
        }
    }
    events
}
