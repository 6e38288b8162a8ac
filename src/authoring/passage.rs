//! Finds the passage of a page that a writer quotes.

use regex::Regex;

use crate::base::text::one_line;
use crate::page::{Page, Span, Statement};

const MAX_MATCHES: usize = 1_000;

/// Where the written text, within `section` if the page has it, holds `quote`.
pub fn find(page: &Page, section: Option<&str>, quote: &str) -> Vec<Span> {
    let mut within = 0..page.text.len();
    if let Some(name) = section
        && let Some(section) = page.sections_named(name).first()
    {
        within = section.span.clone();
    }
    let mut matches = closest_matches(page, &within, quote);
    // A statement often repeats the words that its footnote quotes. The statement is meant.
    let is_outside_footnotes = |span: &Span| page.footnote_at(span.start).is_none();
    if matches.iter().any(is_outside_footnotes) {
        matches.retain(is_outside_footnotes);
    }
    matches
}

/// The exact matches; or else those with other line breaks; or else the statements of those words.
fn closest_matches(page: &Page, within: &Span, quote: &str) -> Vec<Span> {
    let exact = page
        .text
        .match_indices(quote)
        .map(|(start, found)| start..start + found.len());
    let matches = in_written_text(page, within, exact);
    if !matches.is_empty() {
        return matches;
    }

    let words: Vec<String> = quote.split_whitespace().map(regex::escape).collect();
    if let Ok(pattern) = Regex::new(&words.join(r"\s+")) {
        let rewrapped = pattern.find_iter(&page.text).map(|found| found.range());
        let matches = in_written_text(page, within, rewrapped);
        if !matches.is_empty() {
            return matches;
        }
    }

    let words = one_line(quote);
    let statements = page
        .statements
        .iter()
        .filter(|statement| statement.words == words);
    in_written_text(
        page,
        within,
        statements.map(span_without_trailing_references),
    )
}

fn in_written_text(page: &Page, within: &Span, matches: impl Iterator<Item = Span>) -> Vec<Span> {
    let overlaps_block = |span: &Span| {
        page.block
            .as_ref()
            .is_some_and(|block| span.start < block.span.end && block.span.start < span.end)
    };
    matches
        .filter(|span| within.contains(&span.start) && !overlaps_block(span))
        .take(MAX_MATCHES)
        .collect()
}

pub fn span_without_trailing_references(statement: &Statement) -> Span {
    let mut span = statement.span.clone();
    for reference in statement.marks.iter().rev() {
        if reference.span.end == span.end {
            span.end = reference.span.start;
        }
    }
    span
}
