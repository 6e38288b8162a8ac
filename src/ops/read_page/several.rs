//! Several references in one call. Each gets an equal share of the budget, and what one does not
//! need goes to the others.

use anyhow::{Context, Result, bail, ensure};

use super::{BUDGET, read};
use crate::base::text::{clip, one_line};
use crate::base::{limits, tokens};
use crate::ops::{Answer, PageDetails, PageEntry, Reply};
use crate::snapshot::Snapshot;

const MAX_REFERENCES: usize = 20;
/// With less, a reference would show little more than its heading.
const MIN_SHARE: usize = 60;
/// For the line that gives the cursor, and for each reference its place in that line and a blank line.
const ENDING_TOKENS: usize = 15;
const ENDING_TOKENS_EACH: usize = 7;

/// One reference, and what it shows.
struct Part<'a> {
    /// Its place in the request, from 1.
    number: usize,
    reference: &'a str,
    cursor: Option<&'a str>,
    /// For a reference that cannot be read, the text is its error.
    answer: Answer<PageDetails>,
    error: Option<String>,
}

pub fn show(
    snapshot: &Snapshot,
    references: &[&str],
    budget: Option<usize>,
    cursor: Option<&str>,
) -> Result<Answer<PageDetails>> {
    ensure!(
        references.len() <= MAX_REFERENCES,
        "`pages` has {} references: give at most {MAX_REFERENCES} in one call",
        references.len()
    );
    let mut reply = Reply::new(budget.unwrap_or(BUDGET), snapshot.notices())?;
    let mut parts = Vec::new();
    for (number, cursor) in starts(references.len(), cursor)? {
        let mut part = Part {
            number,
            reference: references[number - 1],
            cursor,
            answer: Answer::default(),
            error: None,
        };
        part.read(snapshot, budget);
        parts.push(part);
    }
    if parts.iter().all(|part| part.error.is_some()) {
        let errors: Vec<String> = parts.into_iter().filter_map(|part| part.error).collect();
        bail!("{}", errors.join("\n"));
    }

    let ending_tokens = ENDING_TOKENS + ENDING_TOKENS_EACH * parts.len();
    let room = reply.room().saturating_sub(ending_tokens);
    let min_room = MIN_SHARE * parts.len();
    let notice_tokens = budget.unwrap_or(BUDGET) - reply.room();
    ensure!(
        room >= min_room,
        "`budget` is too small for {} references: give at least {}, or read fewer",
        parts.len(),
        min_room + ending_tokens + notice_tokens
    );
    share_room(snapshot, &mut parts, room);

    let texts: Vec<&str> = parts.iter().map(|part| part.answer.text.as_str()).collect();
    reply.push(&texts.join("\n\n"));
    let cursor = joint_cursor(&parts);
    if let Some(cursor) = &cursor {
        reply.push(&format!(
            "\n[To go on, call with the same pages and cursor=\"{cursor}\"]"
        ));
    }
    let mut answer = reply.finish(details(&parts));
    answer.cursor = cursor;
    for part in parts {
        answer.notices.extend(part.answer.notices);
    }
    Ok(answer)
}

impl Part<'_> {
    fn read(&mut self, snapshot: &Snapshot, budget: Option<usize>) {
        match read(snapshot, self.reference, budget, self.cursor, Vec::new()) {
            Ok(answer) => {
                self.answer = answer;
                self.error = None;
            }
            Err(error) => {
                let page = clip(&one_line(self.reference), 100);
                let text = format!("# {page}\nError: {error:#}");
                self.answer = Answer::default();
                self.answer.text = tokens::prefix(&text, budget.unwrap_or(BUDGET)).to_owned();
                self.answer.details.page = page;
                self.error = Some(format!("{error:#}"));
            }
        }
    }

    fn cost(&self) -> usize {
        tokens::estimate(&self.answer.text)
    }
}

/// Reads again, with a smaller budget, each part that is over its share of `room`. The cheapest go
/// first, so that what they leave is shared among the rest.
fn share_room(snapshot: &Snapshot, parts: &mut [Part], room: usize) {
    let mut cheapest_first: Vec<&mut Part> = parts.iter_mut().collect();
    cheapest_first.sort_by_cached_key(|part| part.cost());

    let mut parts_left = cheapest_first.len();
    let mut tokens_left = room;
    // The rest is for notices, blank lines and the cursor.
    let mut chars_left = limits::ANSWER_CHARS - 2_000;
    for part in cheapest_first {
        let mut share = tokens_left / parts_left;
        if part.cost() > share {
            part.read(snapshot, Some(share));
        }
        while part.answer.text.len() > chars_left / parts_left && share > MIN_SHARE {
            share = (share.min(part.cost()) * 4 / 5).max(MIN_SHARE);
            part.read(snapshot, Some(share));
        }
        parts_left -= 1;
        tokens_left = tokens_left.saturating_sub(part.cost());
        chars_left = chars_left.saturating_sub(part.answer.text.len());
    }
}

/// `1:40,3:12`: the first reference goes on at its cursor 40, and the third at 12.
fn joint_cursor(parts: &[Part]) -> Option<String> {
    let mut cursors = Vec::new();
    for part in parts {
        if let Some(cursor) = &part.answer.cursor {
            cursors.push(format!("{}:{cursor}", part.number));
        }
    }
    if cursors.is_empty() {
        return None;
    }
    Some(cursors.join(","))
}

/// The numbers of the references to read, each with its own cursor. See [`joint_cursor`].
fn starts(count: usize, cursor: Option<&str>) -> Result<Vec<(usize, Option<&str>)>> {
    let Some(cursor) = cursor else {
        return Ok((1..=count).map(|number| (number, None)).collect());
    };
    let entries = cursor.trim_matches('"').split(',').take(count);
    let starts: Option<Vec<_>> = entries
        .map(|entry| {
            let (number, own_cursor) = entry.split_once(':')?;
            let number = number.parse().ok()?;
            if !(1..=count).contains(&number) {
                return None;
            }
            Some((number, Some(own_cursor)))
        })
        .collect();
    starts.with_context(|| {
        format!(
            "`{}` is not a cursor of these pages: give the one at the answer's end, or read one page alone",
            clip(cursor, 40)
        )
    })
}

/// `page` and `revision` are those of the first part that could be read; `citations` are of all.
fn details(parts: &[Part]) -> PageDetails {
    let mut details = PageDetails::default();
    if let Some(first) = parts.iter().find(|part| part.error.is_none()) {
        details.page = first.answer.details.page.clone();
        details.revision = first.answer.details.revision.clone();
    }
    for part in parts {
        let own = part.answer.details.clone();
        details.citations.extend(own.citations.iter().cloned());
        details.pages.push(PageEntry {
            page: own.page,
            revision: own.revision,
            citations: own.citations,
            cursor: part.answer.cursor.clone(),
            error: part.error.clone(),
        });
    }
    details
}
