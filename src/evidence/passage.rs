//! Finds quotes in text, whatever its line breaks, hyphenation, ligatures and kinds of quotation marks.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::page::sentences;

/// A sentence longer than this, as in a transcript with no stops, counts only near the quote.
const LONGEST_SENTENCE: usize = 1_500;
/// Not `sup`, nor `sub` after a digit: without it, 10<sup>2</sup> could be quoted as 102.
const INLINE_TAGS: [&str; 9] = ["a", "b", "code", "em", "i", "span", "strong", "sub", "u"];

/// Text reduced to what a quote must match.
pub struct Reduced {
    text: String,
    /// For each byte of `text`, the offset of the character that it came from.
    origins: Vec<u32>,
    strictness: Strictness,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// Stored records hash this form.
    Exact,
    /// Also without what a converter leaves in prose: emphasis, links, inline HTML, what parts a table's cells, and
    /// a hyphen whose line break became a space.
    Loose,
}

/// How many bytes of markup start at `at`.
fn leftover_length(text: &str, at: usize) -> usize {
    let (before, rest) = text.split_at(at);
    let is_in_word = |after: &str| {
        before.ends_with(char::is_alphabetic) && after.starts_with(char::is_lowercase)
    };
    let address = || {
        rest.strip_prefix("](")?
            .bytes()
            .take(500)
            .position(|byte| byte == b')')
            .map(|length| length + 3)
    };
    let tag = || {
        let is_base = |it: &&str| it.starts_with("sub>") && before.ends_with(char::is_numeric);
        let name = rest
            .strip_prefix('<')
            .filter(|it| !is_base(it))?
            .trim_start_matches('/');
        let after = INLINE_TAGS
            .iter()
            .filter_map(|it| name.strip_prefix(it))
            .find(|it| it.starts_with([' ', '\n', '>']))?;
        let length = after
            .bytes()
            .take(200)
            .position(|byte| matches!(byte, b'>' | b'<'))?;
        // In `a <b holds`, it is no tag.
        let is_tag = after[length..].starts_with('>')
            && (length == 0 || ["=\"", "='"].iter().any(|it| after[..length].contains(it)));
        is_tag.then_some(rest.len() - after.len() + length + 1)
    };
    address().or_else(tag).unwrap_or(usize::from(
        rest.starts_with(['*', '[', ']', '|', ','])
            || ["- ", "-* *"]
                .iter()
                .any(|it| rest.strip_prefix(it).is_some_and(is_in_word)),
    ))
}

impl Reduced {
    pub fn of(original: &str, strictness: Strictness) -> Self {
        let (text, origins) = (
            String::with_capacity(original.len()),
            Vec::with_capacity(original.len()),
        );
        let (mut reduced, mut at_line_start, mut skip_to) = (
            Self {
                text,
                origins,
                strictness,
            },
            true,
            0,
        );
        for (offset, c) in original.char_indices() {
            let is_margin = at_line_start && matches!(c, '>' | '#' | '/' | '!');
            at_line_start = c == '\n' || (at_line_start && (is_margin || c.is_whitespace()));
            let is_hyphen = matches!(c, '-' | '\u{2010}' | '\u{2011}')
                && original[..offset].ends_with(char::is_alphabetic)
                && original[offset + c.len_utf8()..]
                    .trim_start_matches('\n')
                    .starts_with(char::is_alphabetic);
            let is_emphasis = c == '*'
                && (original[..offset].ends_with('*') || original[offset + 1..].starts_with('*'));
            if strictness == Strictness::Loose && offset >= skip_to {
                skip_to = offset + leftover_length(original, offset);
            }
            if c.is_whitespace()
                || is_margin
                || is_hyphen
                || is_emphasis
                || offset < skip_to
                || matches!(c, '\u{ad}' | '\u{200b}' | '`' | '\\')
            {
                continue;
            }
            match c {
                '\'' | '‘' | '’' | '“' | '”' | '„' => reduced.text.push('"'),
                '–' | '—' | '−' => reduced.text.push('-'),
                _ if c.is_ascii() => reduced.text.push(c),
                _ => reduced.text.extend([c].into_iter().nfkd()),
            }
            reduced.origins.resize(reduced.text.len(), offset as u32);
        }
        reduced
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The places in `original` that hold the whole words of `quote`.
    pub fn find(&self, original: &str, quote: &str) -> Vec<Range<usize>> {
        let wanted = &Self::of(&format!(".{quote}"), self.strictness)
            .text
            .split_off(1);
        let is_word = |c: char| (c.is_alphanumeric() || c == '_') && c < '\u{2e80}';
        let places = self.text.match_indices(wanted).filter_map(|(at, found)| {
            let (start, last) = (
                *self.origins.get(at)? as usize,
                *self.origins.get((at + found.len()).checked_sub(1)?)? as usize,
            );
            let end = last + original.get(last..)?.chars().next()?.len_utf8();
            let found = original.get(start..end)?;
            let is_cut = (found.starts_with(is_word) && original[..start].ends_with(is_word))
                || (found.ends_with(is_word) && original[end..].starts_with(is_word));
            (!is_cut).then_some(start..end)
        });
        places
            .take(if wanted.is_empty() { 0 } else { 200 })
            .collect()
    }
}

/// Where prose holds `quote` as a citation would find it.
pub fn find_in_prose(text: &str, quote: &str) -> Vec<Range<usize>> {
    Reduced::of(text, Strictness::Loose).find(text, quote)
}

/// The sentences of prose that hold `quote`.
pub fn sentences_around(text: &str, quote: Range<usize>) -> Range<usize> {
    let starts_item = |at: usize| {
        let line = text[at..].trim_start_matches([' ', '\t']);
        let is_numbered = line.starts_with(|c: char| c.is_ascii_digit())
            && line
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .starts_with(". ");
        is_numbered
            || line.is_empty()
            || line.starts_with(['\n', '|'])
            || ["- ", "* ", "+ ", "**", "##"]
                .iter()
                .any(|mark| line.starts_with(mark))
    };
    let is_heading = |end: usize| {
        text[text.floor_char_boundary(end.saturating_sub(200))..end]
            .rsplit('\n')
            .next()
            .is_some_and(|line| line.is_empty() || line.starts_with("##"))
    };
    let is_break = |at: &usize| starts_item(at + 1) || is_heading(*at);
    let (low, high) = (
        text.floor_char_boundary(quote.start.saturating_sub(LONGEST_SENTENCE)),
        text.floor_char_boundary(quote.end + LONGEST_SENTENCE),
    );
    let start = text[low..quote.start]
        .rmatch_indices('\n')
        .map(|(at, _)| low + at)
        .find(is_break)
        .map_or(low, |at| at + 1);
    let end = text[quote.end..high]
        .match_indices('\n')
        .map(|(at, _)| quote.end + at)
        .find(is_break)
        .unwrap_or(high);
    let all = sentences(&text[start..end]);
    let mut holding = all
        .iter()
        .map(|it| start + it.start..start + it.end)
        .filter(|it| it.start < quote.end && quote.start < it.end);
    let first = holding.next().unwrap_or(quote.clone());
    first.start.min(quote.start)..holding.next_back().unwrap_or(first).end.max(quote.end)
}

/// The lines that hold `span`.
pub fn lines_around(text: &str, span: Range<usize>) -> Range<usize> {
    text[..span.start].rfind('\n').map_or(0, |at| at + 1)
        ..text[span.end..]
            .find('\n')
            .map_or(text.len(), |at| span.end + at)
}
