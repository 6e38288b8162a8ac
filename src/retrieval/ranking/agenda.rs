//! Follows an item of an agenda from meeting to meeting.
//!
//! A whole question has incidental words, which the latest word on its subject seldom shares. But an item
//! keeps its title, and is carried over whether or not anyone speaks of it. So the title tells the
//! subject, and what a meeting adds to the one before tells that something was said.

use std::cmp::Reverse;

use super::candidates::Candidate;
use super::coverage::Coverage;
use super::items::{self, Item, Reader, ScoredItem, without_addresses};
use super::{Context, Ranking};
use crate::analysis::overlap::count_shared;
use crate::base::{Lines, words};
use crate::model::{Role, Source};

/// An item with this part of the best one's score may tell the subject by its title,
const PART_TO_FOLLOW: f64 = 0.85;
/// with this part it leads if it is the newest,
const PART_TO_LEAD: f64 = 0.7;
/// and with this part it keeps the lead that its document has.
const PART_TO_STAY: f64 = 0.6;
/// The least score of an item whose title is followed, and that of the best one where no title recurs.
const MIN_SCORE_TO_FOLLOW: f64 = 0.3;
const MIN_SCORE_TO_LEAD: f64 = 0.4;
const MAX_TITLES: usize = 4;
/// A longer line is a paragraph.
const MAX_TITLE_WORDS: usize = 25;
/// Two titles are the same if they share this part of the longer one's words.
const MIN_LIKENESS: f64 = 0.7;
const MAX_DOCUMENTS_READ: usize = 50;

/// The newest item that says something of what the question is about, if that should take the place of
/// the ranking's first passage. A newer passage stays first if it `speaks_of_it` in a sentence.
pub(super) fn better_lead<'a>(
    context: &Context<'a, '_>,
    coverage: &Coverage,
    candidates: &[Candidate<'a, '_>],
    ranking: &Ranking<'a>,
    speaks_of_it: impl Fn(&Source, Lines) -> bool,
) -> Option<Item<'a>> {
    let lead = ranking.best_passage_of(ranking.files.first()?.path)?;
    let lead_source = context.search.wiki.project.source(lead.path.as_str())?;
    let lead_day = lead_source.document()?.date_at(lead.lines.first)?;

    let found = items::best(context, coverage, candidates, PART_TO_STAY);
    let best = found.first()?;
    // Whoever asks by an item's title, with or without its number, may want to know when it was last listed.
    let in_words = |text: &str| stems(&text.replace(char::is_numeric, ""));
    let question = in_words(context.question.text);
    let is_asked_for = |it: &ScoredItem| is_alike(&in_words(it.item.first_line), &question);
    if found.iter().any(is_asked_for) {
        return None;
    }
    let min_score = MIN_SCORE_TO_FOLLOW.max(best.score * PART_TO_FOLLOW);
    let mentions = first_that_recurs(context, &found, min_score);
    let newest = last_discussion(&mentions).or_else(|| newest_near_the_best(&found))?;

    let is_lead = |item: &Item| item.source.path == *lead.path && item.day == lead_day;
    let is_only_carried_over = mentions.iter().any(is_lead);
    if lead_day > newest.day
        && !is_only_carried_over
        && (found.iter().any(|it| is_lead(&it.item)) || speaks_of_it(lead_source, lead.lines))
    {
        return None;
    }
    Some(newest)
}

/// The mentions of the first title that stands on several days, among those of items with `min_score`.
fn first_that_recurs<'a>(
    context: &Context<'a, '_>,
    found: &[ScoredItem],
    min_score: f64,
) -> Vec<Item<'a>> {
    let close = found.iter().take_while(|it| it.score >= min_score);
    let mut titles = Vec::new();
    for &title in close.flat_map(|it| &it.titles) {
        if titles.len() == MAX_TITLES {
            break;
        }
        if !titles.contains(&title) && stems(title).len() <= MAX_TITLE_WORDS {
            titles.push(title);
        }
    }
    let mut all = titles.into_iter().map(|title| mentions(context, title));
    all.find(|mentions| mentions.len() > 1).unwrap_or_default()
}

/// The newest of `mentions` that has a word which the one before lacks, as where "Discussed" becomes "Accepted".
fn last_discussion<'a>(mentions: &[Item<'a>]) -> Option<Item<'a>> {
    let adds_something = |pair: &&[Item]| {
        let now = stems(pair[0].text);
        count_shared(&now, &stems(pair[1].text)) < now.len()
    };
    let pair = mentions.windows(2).find(adds_something);
    pair.map(|pair| &pair[0]).or(mentions.last()).copied()
}

fn newest_near_the_best<'a>(found: &[ScoredItem<'a>]) -> Option<Item<'a>> {
    let best = found.first()?.score;
    if best < MIN_SCORE_TO_LEAD {
        return None;
    }
    let near = found.iter().filter(|it| it.score >= best * PART_TO_LEAD);
    near.map(|it| it.item).min_by_key(|item| Reverse(item.day))
}

/// The longest item of each day that has this title, newest first.
fn mentions<'a>(context: &Context<'a, '_>, title: &str) -> Vec<Item<'a>> {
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
    for (source, _, number) in files.into_iter().take(MAX_DOCUMENTS_READ) {
        let reader = Reader::new(source);
        let scores = context.bm25.passages(search.index, number);
        for (passage, score) in search.index.passages(number).iter().zip(scores) {
            if coverage.share(score.terms) < min_share {
                continue;
            }
            mentions.extend(reader.items(passage.lines).into_iter().filter(|item| {
                item.has_title()
                    && is_alike(&title, &stems(item.first_line))
                    && search.filter.is_none_or(|it| it.accepts_day(item.day))
            }));
        }
    }
    mentions.sort_by_key(|it| Reverse((it.day, it.text.len())));
    mentions.dedup_by_key(|it| it.day);
    mentions
}

fn stems(text: &str) -> Vec<u32> {
    words::hashed_stems(&without_addresses(text))
}

fn is_alike(left: &[u32], right: &[u32]) -> bool {
    count_shared(left, right) as f64 >= MIN_LIKENESS * left.len().max(right.len()) as f64
}
