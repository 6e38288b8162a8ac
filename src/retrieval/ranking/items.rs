//! The items of a dated passage, and how much of a question each says.
//!
//! One passage of minutes may hold a whole agenda, which has the words of almost any question, each in
//! another item. What speaks of one thing is a heading or a list item with all that stands under it.

use rustc_hash::FxHashMap;

use super::Context;
use super::candidates::Candidate;
use super::coverage::Coverage;
use crate::base::Lines;
use crate::base::text::{LineIndex, has_words};
use crate::model::Source;
use crate::page::markup::heading_level;
use crate::search::bm25::TermSet;

const MAX_PASSAGES_READ: usize = 40;
/// A word below the title counts for this much of one in it.
const BODY_WEIGHT: f64 = 0.6;
/// Past so many words, a line or a whole item has more of any question's by chance, and they count for less.
const LINE_WORDS: usize = 30;
const ITEM_WORDS: usize = 45;

/// A heading or a list item with what stands under it, or else a paragraph.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub source: &'a Source,
    pub passage: Lines,
    pub lines: Lines,
    pub day: &'a str,
    pub first_line: &'a str,
    /// With the first line.
    pub text: &'a str,
}

pub(super) struct ScoredItem<'a> {
    pub item: Item<'a>,
    /// From 0 to 1.
    pub score: f64,
    /// The titles that it stands under, nearest first and with its own, which have two of the question's words.
    pub titles: Vec<&'a str>,
}

/// Finds a passage's text without reading all that stands before it.
pub(super) struct Reader<'a> {
    source: &'a Source,
    markdown: &'a str,
    index: LineIndex,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source) -> Self {
        let markdown = source.document().map_or("", |it| it.markdown.as_str());
        Self {
            source,
            markdown,
            index: LineIndex::new(markdown),
        }
    }

    pub fn text(&self, lines: Lines) -> &'a str {
        let span = self.index.span(lines, self.markdown.len());
        self.markdown.get(span).unwrap_or_default()
    }

    /// One for each dated line with words, in order.
    pub fn items(&self, passage: Lines) -> Vec<Item<'a>> {
        let Some(document) = self.source.document() else {
            return Vec::new();
        };
        let mut lines = Vec::from_iter((passage.first..).zip(self.text(passage).lines()));
        lines.retain(|(_, line)| has_words(line));
        let mut items = Vec::new();
        for (position, &(first, first_line)) in lines.iter().enumerate() {
            let Some(day) = document.date_at(first) else {
                continue;
            };
            let below = lines[position + 1..].iter();
            let under = below.take_while(|(_, line)| stands_under(line, first_line));
            let own = Lines::new(first, under.last().map_or(first, |(number, _)| *number));
            items.push(Item {
                source: self.source,
                passage,
                lines: own,
                day,
                first_line,
                text: self.text(own),
            });
        }
        items
    }
}

impl Item<'_> {
    pub fn has_title(&self) -> bool {
        heading_level(self.first_line).is_some() || is_list_item(self.first_line)
    }
}

fn is_list_item(line: &str) -> bool {
    let marker = line.split_whitespace().next().unwrap_or_default();
    let number = marker.strip_suffix('.');
    matches!(marker, "-" | "*" | "+") || number.is_some_and(|it| it.parse::<u32>().is_ok())
}

/// A heading starts a passage, so the rest of that stands under it.
fn stands_under(line: &str, title: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    heading_level(title).is_some() || (is_list_item(title) && indent(line) > indent(title))
}

/// The items of `candidates` that score at least `part_of_best` of the best one, best first.
pub(super) fn best<'a>(
    context: &Context,
    coverage: &Coverage,
    candidates: &[Candidate<'a, '_>],
    part_of_best: f64,
) -> Vec<ScoredItem<'a>> {
    let mut passages = Vec::new();
    for file in candidates {
        let Some(source) = file.source else { continue };
        if source.document().is_none_or(|it| it.date.is_none()) {
            continue;
        }
        for (passage, score) in file.passages.iter().zip(&file.passage_scores) {
            if coverage.count(score.terms) > 1 {
                passages.push((coverage.share(score.terms), source, passage.lines));
            }
        }
    }
    passages.sort_by(|left, right| right.0.total_cmp(&left.0));

    let mut readers = FxHashMap::default();
    let mut found: Vec<ScoredItem> = Vec::new();
    let mut min_score = 0.0_f64;
    for (share, source, passage) in passages.into_iter().take(MAX_PASSAGES_READ) {
        // No item says more than its passage.
        if share < min_score {
            break;
        }
        let reader = readers
            .entry(&source.path)
            .or_insert_with(|| Reader::new(source));
        for scored in score_all(context, coverage, &reader.items(passage)) {
            let day = scored.item.day;
            if context.search.filter.is_none_or(|it| it.accepts_day(day)) {
                min_score = min_score.max(scored.score * part_of_best);
                found.push(scored);
            }
        }
    }
    found.retain(|it| it.score >= min_score);
    found.sort_by(|left, right| right.score.total_cmp(&left.score));
    found
}

/// Those of one passage's `items` that have two of the question's words.
fn score_all<'a>(
    context: &Context,
    coverage: &Coverage,
    items: &[Item<'a>],
) -> Vec<ScoredItem<'a>> {
    let terms_of = |item: &Item| context.terms_in_prose(&without_addresses(item.first_line));
    let line_terms: Vec<TermSet> = items.iter().map(terms_of).collect();
    let discount = |text: &str, usual: usize| {
        let length = text.split_whitespace().count().max(usual);
        (usual as f64 / length as f64).sqrt()
    };
    let mut scored = Vec::new();
    for (position, &item) in items.iter().enumerate() {
        let from_here = items.iter().zip(&line_terms).skip(position);
        let own = from_here.take_while(|(other, _)| item.lines.contains(other.lines.first));
        let terms = own.fold(TermSet::default(), |all, (_, &terms)| all | terms);
        if coverage.count(terms) < 2 {
            continue;
        }
        let in_first_line = coverage.share(line_terms[position]);
        let below = coverage.share(terms) - in_first_line;
        let score = in_first_line * discount(item.first_line, LINE_WORDS)
            + below * BODY_WEIGHT * discount(item.text, ITEM_WORDS);
        let mut titles = Vec::new();
        for (above, &terms) in items[..=position].iter().zip(&line_terms).rev() {
            if above.has_title()
                && above.lines.contains(item.lines.first)
                && coverage.count(terms) > 1
            {
                titles.push(above.first_line);
            }
        }
        scored.push(ScoredItem {
            item,
            score,
            titles,
        });
    }
    scored
}

/// The words of a web address would make all the items of one tracker alike.
pub(super) fn without_addresses(text: &str) -> String {
    let words = text.split_whitespace().map(|word| {
        let start = word.find("https://").or_else(|| word.find("http://"));
        &word[..start.unwrap_or(word.len())]
    });
    Vec::from_iter(words).join(" ")
}
