//! Cuts written text into statements.

use super::sentences::{self, sentence_ends, split_footnote_reference};
use super::{Link, Mark, Span, SpanSet, Statement, markup};
use crate::base::text::one_line;

/// A paragraph, the text of a list item, or a table row.
pub struct TextBlock {
    pub span: Span,
    /// A list item is one statement, unless a sentence inside it has its own footnote reference.
    pub is_one_statement: bool,
}

/// The statements of one block of a page, given the page's text, literal spans and links.
pub fn split(text: &str, block: &TextBlock, literal: &SpanSet, links: &[Link]) -> Vec<Statement> {
    let offset = block.span.start;
    let written = text.get(block.span.clone()).unwrap_or_default();
    let links = links_starting_in(links, &block.span);

    let mut cuts = Vec::new();
    let is_table_row = written.starts_with('|');
    if !is_table_row {
        for sentence in sentence_ends(written) {
            let stop = offset + sentence.stop;
            let is_in_prose = !literal.contains(stop) && !is_in_link(links, stop);
            if is_in_prose && (sentence.is_cited || !block.is_one_statement) {
                cuts.push(sentence.end);
            }
        }
    }

    let mut statements = Vec::new();
    for span in sentences::split_at(written, cuts) {
        let span = offset + span.start..offset + span.end;
        let marks = footnote_references(text, &span, literal);
        let words = plain_words(text, &span, links, &marks);
        if !words.is_empty() {
            statements.push(Statement { span, words, marks });
        }
    }
    statements
}

fn links_starting_in<'a>(links: &'a [Link], span: &Span) -> &'a [Link] {
    let first = links.partition_point(|link| link.span.start < span.start);
    let end = links.partition_point(|link| link.span.start < span.end);
    links.get(first..end).unwrap_or_default()
}

fn is_in_link(links: &[Link], offset: usize) -> bool {
    let index = links.partition_point(|link| link.span.end <= offset);
    links
        .get(index)
        .is_some_and(|link| link.span.start <= offset)
}

fn footnote_references(text: &str, span: &Span, literal: &SpanSet) -> Vec<Mark> {
    let mut references = Vec::new();
    for (index, _) in text[span.clone()].match_indices("[^") {
        let start = span.start + index;
        // `[[^block]]` is a wikilink.
        if literal.contains(start) || text[..start].ends_with(['\\', '[']) {
            continue;
        }
        if let Some((label, rest)) = split_footnote_reference(&text[start..span.end]) {
            references.push(Mark {
                label: label.to_owned(),
                span: start..span.end - rest.len(),
            });
        }
    }
    references
}

/// The text of `span` on one line, with each link as its label, and without footnote references.
fn plain_words(text: &str, span: &Span, links: &[Link], references: &[Mark]) -> String {
    let relative = |inner: &Span| inner.start - span.start..inner.end - span.start;
    let mut edits = Vec::new();
    for link in links_starting_in(links, span) {
        if link.span.end > span.end {
            break;
        }
        edits.push((relative(&link.span), link.label(text).to_owned()));
    }
    for reference in references {
        edits.push((relative(&reference.span), String::new()));
    }
    let plain = markup::spliced(&text[span.clone()], edits);
    let lines: Vec<&str> = plain
        .lines()
        .map(|line| line.trim_start_matches([' ', '>']))
        .collect();
    without_spaces_before_stops(&one_line(&lines.join(" ")))
}

/// Closes the gap that removing the reference leaves in `It fails [^1].` The space before `.env` or
/// `./run` stays, and so does any in inline code.
fn without_spaces_before_stops(words: &str) -> String {
    let code = markup::code_spans(words);
    let mut edits = Vec::new();
    for (space, gap) in words.match_indices(" .") {
        let after = &words[space + gap.len()..];
        if !after.starts_with(|c: char| c.is_alphanumeric() || c == '/')
            && !markup::is_within(&code, space)
        {
            edits.push((space..space + 1, String::new()));
        }
    }
    markup::spliced(words, edits)
}
