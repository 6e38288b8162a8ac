//! Cuts written text into statements.

use super::parse::Spans;
use super::{Link, LinkStyle, Mark, Span, Statement, markup};
use crate::base::text::one_line;

/// A paragraph, a list item or a table row.
pub struct Unit {
    pub span: Span,
    /// It is cut only after a sentence that has its own mark.
    pub is_one_statement: bool,
}

pub fn of(text: &str, unit: &Unit, literal: &Spans, links: &[Link]) -> Vec<Statement> {
    let start = unit.span.start;
    let links = &links[links.partition_point(|link| link.span.start < start)
        ..links.partition_point(|link| link.span.start < unit.span.end)];
    let is_in_link = |at: usize| {
        links
            .get(links.partition_point(|link| link.span.end <= at))
            .is_some_and(|link| link.span.start <= at)
    };
    let written = text.get(unit.span.clone()).unwrap_or_default();
    let is_row = written.starts_with('|');
    let ends = sentence_ends(written).filter(|end| {
        !is_row && !literal.contains(start + end.stop) && !is_in_link(start + end.stop)
    });
    let ends = ends
        .filter(|end| end.has_marks || !unit.is_one_statement)
        .map(|end| end.offset);
    spans(written, ends)
        .map(|span| statement(text, span.start + start..span.end + start, literal, links))
        .filter(|it| !it.words.is_empty())
        .collect()
}

/// The sentences of a paragraph of prose.
pub fn sentences(paragraph: &str) -> Vec<Span> {
    spans(paragraph, sentence_ends(paragraph).map(|end| end.offset)).collect()
}

fn spans<'a>(
    text: &'a str,
    ends: impl Iterator<Item = usize> + 'a,
) -> impl Iterator<Item = Span> + 'a {
    let mut from = 0;
    ends.chain([text.len()]).filter_map(move |end| {
        let piece = text.get(from..end)?;
        let span = end - piece.trim_start_matches([' ', '\t', '\n', '>']).len()
            ..from + piece.trim_end().len();
        from = end;
        (span.start < span.end).then_some(span)
    })
}

struct End {
    stop: usize,
    /// After closing quotes and marks.
    offset: usize,
    has_marks: bool,
}

fn sentence_ends(text: &str) -> impl Iterator<Item = End> {
    text.match_indices(['.', '!', '?', '。', '！', '？'])
        .filter_map(|(stop, mark)| {
            let mut rest = text[stop + mark.len()..]
                .trim_start_matches(['"', '\'', ')', '*', '_', '”', '’', '»']);
            let mut has_marks = text[..stop].ends_with(']')
                && text[..stop]
                    .bytes()
                    .rev()
                    .take(40)
                    .take_while(|byte| *byte != b'[')
                    .last()
                    == Some(b'^');
            while let Some(length) = mark_length(rest.trim_start_matches(' ')) {
                (rest, has_marks) = (&rest.trim_start_matches(' ')[length..], true);
            }
            let last_word = text.as_bytes()[..stop]
                .rsplit(|byte| !byte.is_ascii_alphabetic())
                .next()
                .unwrap_or_default();
            let is_abbreviation = mark == "."
                && (matches!(last_word, [b'A'..=b'Z'])
                    || ["Mr", "Mrs", "Ms", "Dr", "vs", "cf", "St"]
                        .iter()
                        .any(|it| it.as_bytes() == last_word)
                    || ["e.g", "i.e"].iter().any(|it| text[..stop].ends_with(it)));
            let goes_on = is_abbreviation || rest.trim_start().starts_with(char::is_lowercase);
            (mark.len() > 1 || (rest.starts_with(char::is_whitespace) && (has_marks || !goes_on)))
                .then_some(End {
                    stop,
                    offset: text.len() - rest.len(),
                    has_marks,
                })
        })
}

/// The length of the `[^label]` that `text` starts with.
fn mark_length(text: &str) -> Option<usize> {
    let label = text.strip_prefix("[^")?;
    let length = label
        .bytes()
        .take(100)
        .position(|byte| byte == b']' || byte == b'[' || byte.is_ascii_whitespace())?;
    (length > 0 && label[length..].starts_with(']')).then_some(length + 3)
}

fn statement(text: &str, span: Span, literal: &Spans, links: &[Link]) -> Statement {
    let written = &text[span.clone()];
    let starts = written
        .match_indices("[^")
        .map(|(at, _)| span.start + at)
        .filter(|&at| !literal.contains(at) && !text[..at].ends_with(['\\', '[']));
    let mark = |at: usize| {
        mark_length(&text[at..span.end]).map(|length| Mark {
            label: text[at + 2..at + length - 1].to_owned(),
            span: at..at + length,
        })
    };
    let marks: Vec<Mark> = starts.filter_map(mark).collect();
    let own_links = links[links.partition_point(|link| link.span.start < span.start)..]
        .iter()
        .take_while(|link| link.span.end <= span.end);
    let edits = own_links
        .map(|link| (link.span.clone(), link.label(text).to_owned()))
        .chain(marks.iter().map(|mark| (mark.span.clone(), String::new())));
    let plain = markup::spliced(
        written,
        edits
            .map(|(at, new)| (at.start - span.start..at.end - span.start, new))
            .collect(),
    );
    let lines = plain
        .lines()
        .map(|line| line.trim_start_matches([' ', '>']));
    let words = one_line(&lines.collect::<Vec<_>>().join(" "));
    // A mark may have stood between a space and the stop.
    let gaps = words
        .match_indices(" .")
        .filter(|(at, _)| !words[at + 2..].starts_with(|c: char| c.is_alphanumeric() || c == '/'));
    Statement {
        words: markup::spliced(
            &words,
            gaps.map(|(at, _)| (at..at + 1, String::new())).collect(),
        ),
        span,
        marks,
    }
}

impl Link {
    /// The words that a reader sees, given the page's text.
    pub fn label<'a>(&self, text: &'a str) -> &'a str {
        let written = text
            .get(self.span.clone())
            .unwrap_or_default()
            .trim_start_matches('!');
        match self.style {
            LinkStyle::Wiki => written
                .trim_matches(['[', ']'])
                .rsplit('|')
                .next()
                .unwrap_or_default(),
            LinkStyle::Markdown => written
                .strip_prefix('[')
                .and_then(|rest| rest.rsplit_once("]("))
                .map_or(written, |(label, _)| label),
        }
    }

    pub fn is_external(&self) -> bool {
        let scheme = self
            .target
            .split_once(':')
            .map(|(scheme, _)| scheme)
            .filter(|it| {
                it.len() > 1
                    && it
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
            });
        self.target.starts_with("//")
            || (scheme.is_some()
                && (self.style == LinkStyle::Markdown || self.target.contains("://")))
    }
}
