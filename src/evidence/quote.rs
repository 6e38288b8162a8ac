//! The evidence of a quote: the sentence, statement or line that holds it.

use std::ops::Range;

use super::extract::{Evidence, Subject, hash};
use super::normalize::{NormalizedText, Strictness, is_in_scope};
use super::plain::without_style;
use super::record::Record;
use super::version::FileVersion;
use crate::code::Structure;
use crate::page::sentences;

/// Of a longer sentence, as in a transcript with no stops, only the part near the quote counts.
const MAX_SENTENCE_BYTES: usize = 1_500;
/// Longer statements are not hashed in a search for a quoted one.
const MAX_STATEMENT_BYTES: usize = 20_000;
/// How much of a line is read to tell whether it is a heading.
const MAX_HEADING_BYTES: usize = 200;

impl FileVersion {
    /// The evidence for each place within `scope` that holds the quote.
    pub fn quote_evidence(&self, quote: &str, scope: &[Range<usize>]) -> Vec<Evidence> {
        let mut places = self
            .normalized(Strictness::Exact)
            .find(&self.text, quote, scope);
        if places.is_empty() && self.is_prose {
            places = self
                .normalized(Strictness::Loose)
                .find(&self.text, quote, scope);
        }
        let mut found: Vec<Evidence> = places
            .into_iter()
            .map(|place| self.evidence_around(place))
            .collect();
        // Code is better evidence than a comment that repeats it.
        found.sort_by_key(|evidence| evidence.code_lines.is_empty());
        found.dedup_by_key(|evidence| evidence.lines);
        found
    }

    /// The places within `scope` that hold the recorded evidence of a quote, after a formatter or a harmless
    /// edit has changed the very characters that were quoted.
    pub fn requoted(&self, quote: &str, scope: &[Range<usize>], record: &Record) -> Vec<Evidence> {
        let mut spans = self.statements().to_vec();
        let mut found = Vec::new();
        if record.plain.is_some() {
            if let Some(structure) = self.whole_structure() {
                spans.extend(structure.syntax.bare_bodies.iter().cloned());
            } else if self.is_prose {
                found = self.quote_evidence(&without_style(quote), scope);
            } else {
                let lines = self.text.lines().map(|line| self.span_of(line));
                let lines = lines.filter(|line| scope.iter().any(|it| overlaps(it, line)));
                found.extend(lines.map(|line| self.text_evidence(line.clone(), line)));
            }
        }
        spans.retain(|span| span.len() < MAX_STATEMENT_BYTES && is_in_scope(span, scope));
        spans.sort_by_key(|span| span.start);
        found.extend(spans.into_iter().map(|span| self.code_evidence(span, 0..0)));
        let mut found = record.matching(self, found);
        found.dedup_by_key(|evidence| evidence.lines);
        found
    }

    fn evidence_around(&self, quote: Range<usize>) -> Evidence {
        if let Some(structure) = self.whole_structure() {
            if let Some(comment) = self.comment_around(structure, &quote) {
                let offset = comment.start;
                let in_comment = quote.start - offset..quote.end - offset;
                let sentences = sentences_around(&self.text[comment], in_comment);
                return self.text_evidence(offset + sentences.start..offset + sentences.end, quote);
            }
            if let Some(statements) = self.statements_around(structure, &quote) {
                return self.code_evidence(statements, quote);
            }
        } else if self.is_prose {
            return self.text_evidence(sentences_around(&self.text, quote.clone()), quote);
        }
        self.text_evidence(lines_around(&self.text, quote.clone()), quote)
    }

    fn text_evidence(&self, span: Range<usize>, quoted: Range<usize>) -> Evidence {
        let text = &self.text[span.clone()];
        let normalized = if self.is_prose || self.is_all_code() {
            NormalizedText::of(text, Strictness::Exact).into_text()
        } else {
            // A line of settings gains a comma when an entry is added below it.
            let words: Vec<&str> = text.split_whitespace().collect();
            words.join(" ").trim_end_matches(',').to_owned()
        };
        let lines = self.lines_of(&span);
        Evidence {
            subject: Subject::Text { span, quoted },
            ..Evidence::new(hash([normalized]), lines)
        }
    }

    /// The comment that holds all of `quote`. Comments with only whitespace between them are one.
    fn comment_around(&self, structure: &Structure, quote: &Range<usize>) -> Option<Range<usize>> {
        let comments = &structure.prose;
        let are_adjacent = |earlier: &Range<usize>, later: &Range<usize>| {
            let gap = self.text.get(earlier.end..later.start);
            gap.is_some_and(|gap| gap.trim().is_empty())
        };
        let mut first = comments
            .iter()
            .position(|comment| comment.contains(&quote.start))?;
        let mut last = first;
        while first > 0 && are_adjacent(&comments[first - 1], &comments[first]) {
            first -= 1;
        }
        while last + 1 < comments.len() && are_adjacent(&comments[last], &comments[last + 1]) {
            last += 1;
        }
        if quote.end > comments[last].end {
            return None;
        }
        Some(comments[first].start..comments[last].end)
    }

    /// From the innermost statement at the quote's start to the one at its end.
    fn statements_around(
        &self,
        structure: &Structure,
        quote: &Range<usize>,
    ) -> Option<Range<usize>> {
        let statements = &structure.statements;
        let innermost_at = |offset: usize| {
            let innermost = statements.iter().rfind(|span| span.contains(&offset));
            innermost.or_else(|| statements.iter().find(|span| overlaps(span, quote)))
        };
        // A separator at the quote's end lies outside its statement.
        let quoted = self.text[quote.clone()].trim_end_matches([',', ';']);
        let first = innermost_at(quote.start)?;
        let last = innermost_at(quote.start + quoted.len().saturating_sub(1))?;
        Some(first.start.min(last.start)..first.end.max(last.end))
    }
}

fn overlaps(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start < right.end && right.start < left.end
}

/// Widens `quote` to whole sentences.
fn sentences_around(text: &str, quote: Range<usize>) -> Range<usize> {
    let paragraph = paragraph_around(text, &quote);
    let offset = paragraph.start;
    let mut widened = quote.clone();
    for sentence in sentences(&text[paragraph]) {
        let sentence = offset + sentence.start..offset + sentence.end;
        if overlaps(&sentence, &quote) {
            widened.start = widened.start.min(sentence.start);
            widened.end = widened.end.max(sentence.end);
        }
    }
    widened
}

/// The paragraph, list item or table row that holds `quote`.
///
/// Saved hashes depend on these bounds, so they follow rules of our own and not a markdown parser.
fn paragraph_around(text: &str, quote: &Range<usize>) -> Range<usize> {
    let is_boundary = |line_break: &usize| {
        starts_paragraph(&text[line_break + 1..]) || ends_paragraph(&text[..*line_break])
    };
    let earliest = text.floor_char_boundary(quote.start.saturating_sub(MAX_SENTENCE_BYTES));
    let latest = text.floor_char_boundary(quote.end + MAX_SENTENCE_BYTES);
    let start = text[earliest..quote.start]
        .rmatch_indices('\n')
        .map(|(index, _)| earliest + index)
        .find(is_boundary)
        .map_or(earliest, |line_break| line_break + 1);
    let end = text[quote.end..latest]
        .match_indices('\n')
        .map(|(index, _)| quote.end + index)
        .find(is_boundary)
        .unwrap_or(latest);
    start..end
}

/// Whether `text` starts with a blank line, a list item, a table row, bold words or a heading.
fn starts_paragraph(text: &str) -> bool {
    const OPENINGS: [&str; 7] = ["\n", "|", "- ", "* ", "+ ", "**", "##"];
    let line = text.trim_start_matches([' ', '\t']);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(". ");
    is_numbered || line.is_empty() || OPENINGS.iter().any(|opening| line.starts_with(opening))
}

/// Whether the last line of `text` is empty or a heading.
fn ends_paragraph(text: &str) -> bool {
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(MAX_HEADING_BYTES))..];
    let line = tail.rsplit('\n').next().unwrap_or(tail);
    line.is_empty() || line.starts_with("##")
}

/// Widens `span` to whole lines.
fn lines_around(text: &str, span: Range<usize>) -> Range<usize> {
    let start = text[..span.start].rfind('\n').map_or(0, |index| index + 1);
    let end = text[span.end..]
        .find('\n')
        .map_or(text.len(), |index| span.end + index);
    start..end
}
