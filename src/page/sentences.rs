//! Finds where sentences end. Saved records hash sentences, so these rules must not change.

use super::Span;
use crate::base::text::{ends_with_abbreviation, last_letters};

/// A longer sentence does more than guide the reader, and needs a citation.
pub const MAX_GUIDING_WORDS: usize = 35;

const STOPS: [char; 6] = ['.', '!', '?', '。', '！', '？'];
/// What may follow a stop, and still belongs to its sentence.
const CLOSERS: [char; 8] = ['"', '\'', ')', '*', '_', '”', '’', '»'];
const MAX_LABEL_BYTES: usize = 100;
/// How far before a stop a footnote reference may start.
const MAX_LOOKBEHIND_BYTES: usize = 40;

pub struct SentenceEnd {
    /// The offset of the stop.
    pub stop: usize,
    /// The offset after the stop's closing quotation marks and footnote references.
    pub end: usize,
    /// Whether a footnote reference stands right before the stop, or after it.
    pub is_cited: bool,
}

/// The sentences of a paragraph of prose.
pub fn sentences(paragraph: &str) -> Vec<Span> {
    let cuts = sentence_ends(paragraph).map(|sentence| sentence.end);
    split_at(paragraph, cuts.collect())
}

/// Cuts `text` at the offsets `cuts`. Pieces lose the whitespace around them, and the `>` of a block
/// quote; empty ones are dropped.
pub fn split_at(text: &str, mut cuts: Vec<usize>) -> Vec<Span> {
    cuts.push(text.len());
    let mut spans = Vec::new();
    let mut start = 0;
    for end in cuts {
        let Some(piece) = text.get(start..end) else {
            continue;
        };
        let trimmed_start = end - piece.trim_start_matches([' ', '\t', '\n', '>']).len();
        let trimmed_end = start + piece.trim_end().len();
        if trimmed_start < trimmed_end {
            spans.push(trimmed_start..trimmed_end);
        }
        start = end;
    }
    spans
}

pub fn sentence_ends(text: &str) -> impl Iterator<Item = SentenceEnd> {
    text.match_indices(STOPS)
        .filter_map(|(offset, stop)| sentence_end_at(text, offset, stop))
}

/// The end of the sentence, if the `stop` at `offset` ends one.
fn sentence_end_at(text: &str, offset: usize, stop: &str) -> Option<SentenceEnd> {
    let before = &text[..offset];
    let mut after = text[offset + stop.len()..].trim_start_matches(CLOSERS);
    let mut is_cited = ends_with_footnote_reference(before);
    while let Some((_, rest)) = split_footnote_reference(after.trim_start_matches(' ')) {
        after = rest;
        is_cited = true;
    }

    // A Chinese or Japanese stop has no other use, and needs no space after it.
    if stop.is_ascii() {
        if !after.starts_with(char::is_whitespace) {
            return None;
        }
        let is_shortened = ends_with_abbreviation(before) || ends_with_initial(before);
        let goes_on =
            (stop == "." && is_shortened) || after.trim_start().starts_with(char::is_lowercase);
        if goes_on && !is_cited {
            return None;
        }
    }
    Some(SentenceEnd {
        stop: offset,
        end: text.len() - after.len(),
        is_cited,
    })
}

fn ends_with_initial(text: &str) -> bool {
    matches!(last_letters(text).as_bytes(), [b'A'..=b'Z'])
}

fn ends_with_footnote_reference(text: &str) -> bool {
    if !text.ends_with(']') {
        return false;
    }
    let tail = &text.as_bytes()[text.len().saturating_sub(MAX_LOOKBEHIND_BYTES)..];
    let after_bracket = tail.rsplit(|&byte| byte == b'[').next().unwrap_or_default();
    after_bracket.starts_with(b"^")
}

/// Splits text that starts with `[^label]` into the label, and what follows the reference.
pub fn split_footnote_reference(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix("[^")?;
    let length = inside
        .bytes()
        .take(MAX_LABEL_BYTES)
        .position(|byte| byte == b']' || byte == b'[' || byte.is_ascii_whitespace())?;
    let (label, closing) = inside.split_at(length);
    if label.is_empty() {
        return None;
    }
    Some((label, closing.strip_prefix(']')?))
}
