//! Follows an item of an agenda from meeting to meeting.
//!
//! A whole question has incidental words, which the latest word on its subject seldom shares. But an item
//! keeps its title, and is carried over whether or not anyone speaks of it. So the title tells the
//! subject, and what a meeting adds to the one before tells that something was said.

use std::cmp::Reverse;

use super::coverage::Coverage;
use super::{Context, RankedPassage, Ranking};
use crate::analysis::overlap::count_shared;
use crate::base::{Lines, words};
use crate::model::{Role, Source};

/// The item is looked for in so many of the best files.
const FILES_ASKED: usize = 3;
const MAX_TITLES: usize = 3;
/// Its title says this much of the question, in two words or more.
const MIN_SHARE: f64 = 0.3;
/// A longer line is a paragraph.
const MAX_TITLE_WORDS: usize = 25;
/// Two titles are the same if they share this part of the longer one's words.
const MIN_LIKENESS: f64 = 0.7;
/// With fewer words that it lacked the time before, an item was only carried over.
const MIN_NEW_WORDS: usize = 2;
const MAX_DOCUMENTS_READ: usize = 50;

/// An item, as one document has it.
pub(super) struct Mention<'a> {
    pub source: &'a Source,
    pub passage: Lines,
    day: &'a str,
    title: &'a str,
    /// That of its title.
    line: u32,
}

/// The newest mention that says something of the item that the question is about, if that should
/// take the place of the ranking's first passage.
pub(super) fn better_lead<'a>(
    context: &Context<'a, '_>,
    coverage: &Coverage,
    ranking: &Ranking<'a>,
) -> Option<Mention<'a>> {
    let sources = &context.search.wiki.project.sources;
    let lead = ranking.best_passage_of(ranking.files.first()?.path)?;
    let document = sources.get(lead.path)?.document()?;
    let lead_day = document.date_at(lead.lines.first)?;

    let titles = closest_titles(context, coverage, ranking);
    // Whoever asks by an item's title, with or without its number, may want to know when it was last listed.
    let in_words = |text: &str| stems(&text.replace(char::is_numeric, ""));
    if is_alike(&in_words(titles.first()?), &in_words(context.question.text)) {
        return None;
    }
    // The closest line may be a remark under the item, which is made only once.
    let mut items = titles.iter().map(|title| mentions(context, title));
    let mut mentions = items.next()?;
    if mentions.len() < 2 {
        mentions = items.find(|it| it.len() > 1).unwrap_or(mentions);
    }
    let is_lead = |it: &Mention| it.source.path == *lead.path && lead.lines.contains(it.line);
    let leads_with_item = mentions.iter().any(is_lead);
    let adds_something = |pair: &[Mention]| pair[0].adds_to(&pair[1]);
    let oldest = mentions.len().checked_sub(1)?;
    let position = mentions.windows(2).position(adds_something);
    let newest = mentions.swap_remove(position.unwrap_or(oldest));
    if newest.day > lead_day || (leads_with_item && newest.day < lead_day) {
        Some(newest)
    } else {
        None
    }
}

/// Of the titles in the best passages, those that say most of the question, in that order.
fn closest_titles<'a>(
    context: &Context<'a, '_>,
    coverage: &Coverage,
    ranking: &Ranking,
) -> Vec<&'a str> {
    let sources = &context.search.wiki.project.sources;
    let mut found: Vec<(f64, &str)> = Vec::new();
    for file in ranking.files.iter().take(FILES_ASKED) {
        let document = sources.get(file.path).and_then(|it| it.document());
        let (Some(document), Some(RankedPassage { lines, .. })) =
            (document, ranking.best_passage_of(file.path))
        else {
            continue;
        };
        for (_, line) in titles(document.markdown.as_str(), *lines) {
            let terms = context.terms_in_prose(&without_addresses(line));
            let share = coverage.share(terms);
            if coverage.count(terms) > 1
                && share >= MIN_SHARE
                && stems(line).len() <= MAX_TITLE_WORDS
            {
                found.push((share, line));
            }
        }
    }
    found.sort_by(|left, right| right.0.total_cmp(&left.0));
    found.truncate(MAX_TITLES);
    found.into_iter().map(|(_, title)| title).collect()
}

/// One for each passage that has the item, newest first.
fn mentions<'a>(context: &Context<'a, '_>, title: &str) -> Vec<Mention<'a>> {
    let (search, coverage) = (context.search, &context.coverage);
    let asked = context.terms_in_prose(&without_addresses(title));
    let min_share = coverage.share(asked) * MIN_LIKENESS;
    let mut files = Vec::new();
    for file in context.bm25.files() {
        if file.role == Role::Document
            && coverage.share(file.terms) >= min_share
            && let Some(source) = (search.wiki.project.sources).get(search.index.path(file.number))
            && let Some(document) = source.document()
            && search.allows(&source.path)
        {
            files.push((source, document, file.number));
        }
    }
    files.sort_by_key(|&(source, document, _)| (Reverse(&document.date), &source.path));

    let title = stems(title);
    let mut mentions = Vec::new();
    for (source, document, number) in files.into_iter().take(MAX_DOCUMENTS_READ) {
        let scores = context.bm25.passages(search.index, number);
        for (passage, score) in search.index.passages(number).iter().zip(scores) {
            if coverage.share(score.terms) >= min_share
                && let Some((line, own_title)) = titles(document.markdown.as_str(), passage.lines)
                    .find(|(_, other)| is_alike(&title, &stems(other)))
                && let Some(day) = document.date_at(line)
                && search.filter.is_none_or(|filter| filter.accepts_day(day))
            {
                mentions.push(Mention {
                    source,
                    passage: passage.lines,
                    day,
                    title: own_title,
                    line,
                });
            }
        }
    }
    mentions.sort_by_key(|it| Reverse(it.day));
    mentions
}

impl Mention<'_> {
    /// One word is enough in the title, as where "Discussed" becomes "Accepted".
    fn adds_to(&self, earlier: &Self) -> bool {
        let before = earlier.stems();
        let count_new = |now: Vec<u32>| now.len() - count_shared(&now, &before);
        count_new(stems(self.title)) > 0 || count_new(self.stems()) >= MIN_NEW_WORDS
    }

    /// Of its title and all that stands under that.
    fn stems(&self) -> Vec<u32> {
        let markdown = self.source.document().map_or("", |it| it.markdown.as_str());
        let below = markdown.lines().skip(self.line as usize);
        let lines = below.filter(|line| !line.trim().is_empty());
        let mut item = vec![self.title];
        item.extend(lines.take_while(|line| depth(line) > depth(self.title)));
        stems(&item.join(" "))
    }
}

/// The headings and list items.
fn titles(markdown: &str, lines: Lines) -> impl Iterator<Item = (u32, &str)> {
    lines.of(markdown).filter(|(_, line)| {
        let marker = line.split_whitespace().next().unwrap_or_default();
        let number = marker.strip_suffix('.');
        heading_level(line).is_some()
            || matches!(marker, "-" | "*" | "+")
            || number.is_some_and(|it| it.parse::<u32>().is_ok())
    })
}

/// Headings by their levels, and then other lines by their indentation.
fn depth(line: &str) -> (bool, usize) {
    match heading_level(line) {
        Some(level) => (false, level),
        None => (true, line.len() - line.trim_start().len()),
    }
}

/// `#123` is the number of a ticket, and no heading.
fn heading_level(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    (level > 0 && rest.starts_with(' ')).then_some(level)
}

/// The words of a web address would make all the items of one tracker alike.
fn without_addresses(text: &str) -> String {
    let words = text.split_whitespace().map(|word| {
        let start = word.find("https://").or_else(|| word.find("http://"));
        &word[..start.unwrap_or(word.len())]
    });
    Vec::from_iter(words).join(" ")
}

fn stems(text: &str) -> Vec<u32> {
    words::hashed_stems(&without_addresses(text))
}

fn is_alike(left: &[u32], right: &[u32]) -> bool {
    count_shared(left, right) as f64 >= MIN_LIKENESS * left.len().max(right.len()) as f64
}
