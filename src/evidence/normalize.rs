//! Finds quotes in text, whatever its line breaks, hyphenation, ligatures and quotation marks.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::extract::span_contains;

/// The HTML tags that a quote may leave out. `sup` is not one, or 10<sup>2</sup> could be quoted
/// as 102; for the same reason `sub` is kept after a digit.
const INLINE_TAGS: [&str; 9] = ["a", "b", "code", "em", "i", "span", "strong", "sub", "u"];
const MAX_TAG_BYTES: usize = 200;
const MAX_LINK_ADDRESS_BYTES: usize = 500;
const MAX_MATCHES: usize = 200;
const LINE_PREFIXES: [char; 4] = ['>', '#', '/', '!'];
/// The scripts from here on, such as Chinese, put no spaces between words.
const FIRST_CJK_CHAR: char = '\u{2e80}';
const SOFT_HYPHEN: char = '\u{ad}';
const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// Text without the characters that a quote need not match.
pub struct NormalizedText {
    text: String,
    /// For each byte of `text`, the offset of the original character that it came from.
    origins: Vec<u32>,
    strictness: Strictness,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// Drops whitespace, comment prefixes, hyphens within words, `**` and backticks. Saved records
    /// hash this form.
    Exact,
    /// Also drops what a converter leaves in prose: emphasis, link addresses, inline HTML, cell
    /// separators, and a hyphen whose line break became a space.
    Loose,
}

/// The places where prose holds `quote`, as a citation would find them.
pub fn find_in_prose(text: &str, quote: &str) -> Vec<Range<usize>> {
    let whole = 0..text.len();
    NormalizedText::of(text, Strictness::Loose).find(text, quote, &[whole])
}

impl NormalizedText {
    pub fn of(original: &str, strictness: Strictness) -> Self {
        let mut normalized = Self {
            text: String::with_capacity(original.len()),
            origins: Vec::with_capacity(original.len()),
            strictness,
        };
        let mut at_line_start = true;
        let mut markup_end = 0;
        for (offset, c) in original.char_indices() {
            // Such as the `//!` of a comment, or the `>` of a block quote.
            let is_line_prefix = at_line_start && LINE_PREFIXES.contains(&c);
            at_line_start = c == '\n' || is_line_prefix || (at_line_start && c.is_whitespace());
            if strictness == Strictness::Loose && offset >= markup_end {
                markup_end = offset + markup_length(original, offset);
            }
            if !is_line_prefix && offset >= markup_end && !is_ignored(original, offset, c) {
                normalized.push(c, offset);
            }
        }
        normalized
    }

    fn push(&mut self, c: char, origin: usize) {
        match c {
            '\'' | '‘' | '’' | '“' | '”' | '„' => self.text.push('"'),
            '–' | '—' | '−' => self.text.push('-'),
            _ if c.is_ascii() => self.text.push(c),
            _ => self.text.extend(std::iter::once(c).nfkd()),
        }
        self.origins.resize(self.text.len(), origin as u32);
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The places within `scope` of `original` that hold `quote` as whole words.
    pub fn find(&self, original: &str, quote: &str, scope: &[Range<usize>]) -> Vec<Range<usize>> {
        let find_in_scope = |quote: &str| {
            let mut found = self.find_within_lines(original, quote);
            found.retain(|span| is_in_scope(span, scope));
            found
        };
        let found = find_in_scope(quote);
        let words = quote.trim_start_matches(LINE_PREFIXES);
        if !found.is_empty() || words.len() == quote.len() {
            return found;
        }
        // The quote may start with the prefix of a line, which this text lacks.
        let prefix = &quote[..quote.len() - words.len()];
        let mut found = find_in_scope(words);
        found.retain(|span| original[..span.start].trim_end().ends_with(prefix));
        found
    }

    fn find_within_lines(&self, original: &str, quote: &str) -> Vec<Range<usize>> {
        // The dot keeps a quote that starts with `#` or `/` from losing that as a line prefix.
        let dotted = Self::of(&format!(".{quote}"), self.strictness).text;
        let wanted = &dotted[1..];
        if wanted.is_empty() {
            return Vec::new();
        }
        self.text
            .match_indices(wanted)
            .filter_map(|(start, _)| self.original_span(original, start..start + wanted.len()))
            .filter(|span| !splits_a_word(original, span))
            .take(MAX_MATCHES)
            .collect()
    }

    fn original_span(&self, original: &str, span: Range<usize>) -> Option<Range<usize>> {
        let start = *self.origins.get(span.start)? as usize;
        let last = *self.origins.get(span.end.checked_sub(1)?)? as usize;
        let last_char = original.get(last..)?.chars().next()?;
        Some(start..last + last_char.len_utf8())
    }
}

pub(super) fn is_in_scope(span: &Range<usize>, scope: &[Range<usize>]) -> bool {
    scope.iter().any(|outer| span_contains(outer, span))
}

fn splits_a_word(text: &str, span: &Range<usize>) -> bool {
    let is_word_char = |c: char| (c.is_alphanumeric() || c == '_') && c < FIRST_CJK_CHAR;
    let is_inside_word = |offset: usize| {
        text.split_at_checked(offset).is_none_or(|(before, after)| {
            before.ends_with(is_word_char) && after.starts_with(is_word_char)
        })
    };
    is_inside_word(span.start) || is_inside_word(span.end)
}

/// Whether every strictness drops the character `c`, which stands at `offset`.
fn is_ignored(text: &str, offset: usize, c: char) -> bool {
    let before = &text[..offset];
    let after = &text[offset + c.len_utf8()..];
    match c {
        '-' | '\u{2010}' | '\u{2011}' => {
            let next_word = after.trim_start_matches('\n');
            before.ends_with(char::is_alphabetic) && next_word.starts_with(char::is_alphabetic)
        }
        '*' => before.ends_with('*') || after.starts_with('*'),
        SOFT_HYPHEN | ZERO_WIDTH_SPACE | '`' | '\\' => true,
        _ => c.is_whitespace(),
    }
}

/// The length of the markup that starts at `offset`, or 0.
fn markup_length(text: &str, offset: usize) -> usize {
    let (before, rest) = text.split_at(offset);
    if let Some(length) = link_address_length(rest).or_else(|| inline_tag_length(before, rest)) {
        return length;
    }
    if rest.starts_with(['*', '[', ']', '|', ',']) || is_wrapping_hyphen(before, rest) {
        return 1;
    }
    0
}

/// The length of the `](address)` that `text` starts with.
fn link_address_length(text: &str) -> Option<usize> {
    let mut address = text
        .strip_prefix("](")?
        .bytes()
        .take(MAX_LINK_ADDRESS_BYTES);
    let length = address.position(|byte| byte == b')')?;
    Some("](".len() + length + ")".len())
}

/// The length of the tag, such as `</em>` or `<a href="…">`, that `rest` starts with.
fn inline_tag_length(before: &str, rest: &str) -> Option<usize> {
    let tag = rest.strip_prefix('<')?;
    if tag.starts_with("sub>") && before.ends_with(char::is_numeric) {
        return None;
    }
    let tag = tag.trim_start_matches('/');
    let after_name = INLINE_TAGS
        .iter()
        .filter_map(|name| tag.strip_prefix(name))
        .find(|after_name| after_name.starts_with([' ', '\n', '>']))?;
    let attributes_length = after_name
        .bytes()
        .take(MAX_TAG_BYTES)
        .position(|byte| matches!(byte, b'>' | b'<'))?;
    let (attributes, closing) = after_name.split_at(attributes_length);
    // `a <b holds if c> d` has no tag.
    if !attributes.is_empty() && !attributes.contains("=\"") && !attributes.contains("='") {
        return None;
    }
    let after_tag = closing.strip_prefix('>')?;
    Some(rest.len() - after_tag.len())
}

/// Whether `rest` starts with the hyphen of `re- try`, or of `*re-* *try*`.
fn is_wrapping_hyphen(before: &str, rest: &str) -> bool {
    let Some(after) = rest
        .strip_prefix("- ")
        .or_else(|| rest.strip_prefix("-* *"))
    else {
        return false;
    };
    before.ends_with(char::is_alphabetic) && after.starts_with(char::is_lowercase)
}
