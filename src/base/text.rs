//! Lines, excerpts and suggestions.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// The first and the last line of a passage, counted from 1. In JSON, `[first, last]`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(from = "[u32; 2]", into = "[u32; 2]")]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn new(first: u32, last: u32) -> Self {
        Self {
            first,
            last: last.max(first),
        }
    }

    pub fn one(line: u32) -> Self {
        Self::new(line, line)
    }

    pub fn contains(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    pub fn count(self) -> u32 {
        self.last.saturating_sub(self.first).saturating_add(1)
    }

    /// These lines of `text` with their numbers, as far as the text has them.
    pub fn of(self, text: &str) -> impl Iterator<Item = (u32, &str)> {
        (1..)
            .zip(text.lines())
            .skip(self.first.saturating_sub(1) as usize)
            .take(self.count() as usize)
    }
}

impl From<[u32; 2]> for Lines {
    fn from([first, last]: [u32; 2]) -> Self {
        Self::new(first, last)
    }
}

impl From<Lines> for [u32; 2] {
    fn from(lines: Lines) -> Self {
        [lines.first, lines.last]
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last {
            write!(f, "{}", self.first)
        } else {
            write!(f, "{}-{}", self.first, self.last)
        }
    }
}

/// Turns byte offsets of one text into line numbers.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct LineIndex {
    /// The offset of each `\n`.
    newlines: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self {
            newlines: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.newlines.partition_point(|&newline| newline < offset) as u32 + 1
    }

    /// The span of `lines` without the last line break, in a text of this length.
    pub fn span(&self, lines: Lines, length: usize) -> Range<usize> {
        let end_of = |line: u32| self.newlines.get(line as usize - 1).copied();
        let start = match lines.first {
            0 | 1 => 0,
            first => end_of(first - 1).map_or(length, |end| end + 1),
        };
        start..end_of(lines.last.max(1)).unwrap_or(length).max(start)
    }

    pub fn lines(&self, span: &Range<usize>) -> Lines {
        Lines::new(self.line(span.start), self.line(span.end.saturating_sub(1)))
    }
}

/// Compiles a constant regex. It panics on an invalid one, so that a typo fails the tests
/// instead of silently disabling a feature.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is a constant, and valid")
}

/// A constant pattern with `\w` in it. For all of Unicode that takes milliseconds to compile, so it is
/// done only for a text that needs it.
pub struct WordPattern {
    source: &'static str,
    ascii: OnceLock<regex::Regex>,
    unicode: OnceLock<regex::Regex>,
}

impl WordPattern {
    pub const fn new(source: &'static str) -> Self {
        Self {
            source,
            ascii: OnceLock::new(),
            unicode: OnceLock::new(),
        }
    }

    pub fn for_text(&self, text: &str) -> &regex::Regex {
        if text.is_ascii() {
            let compile = || pattern(&format!("(?-u){}", self.source));
            return self.ascii.get_or_init(compile);
        }
        self.unicode.get_or_init(|| pattern(self.source))
    }
}

/// The words of `text` with one space between them, and no control characters.
pub fn one_line(text: &str) -> String {
    let words = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

pub fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// At most `max_chars` characters and an ellipsis, cut at a space if the last third has one.
pub fn clip(text: &str, max_chars: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(max_chars) else {
        return text.to_owned();
    };
    let end = match text[..end].rfind(' ') {
        Some(space) if space * 3 > end * 2 => space,
        _ => end,
    };
    format!("{}…", text[..end].trim_end_matches([' ', ',', ';', ':']))
}

/// The first sentence of a comment's first paragraph, on one line. Unlike in a page, one may end in a type's
/// letter, and the next may start with a name in lower case.
pub fn first_sentence(text: &str) -> String {
    let paragraph = one_line(text.trim_start().split("\n\n").next().unwrap_or_default());
    for (offset, c) in paragraph.char_indices() {
        let end = offset + c.len_utf8();
        let ends_sentence = match c {
            '。' | '！' | '？' => true,
            '.' | '!' | '?' => {
                let before = &paragraph[..offset];
                let goes_on = ends_with_abbreviation(before) || before.ends_with("etc");
                paragraph[end..].starts_with(' ') && !goes_on
            }
            _ => false,
        };
        if ends_sentence {
            return paragraph[..end].to_owned();
        }
    }
    paragraph
}

/// Whether a full stop after `text` belongs to its last word. Saved records hash the sentences that this
/// decides, so it must not change.
pub fn ends_with_abbreviation(text: &str) -> bool {
    ["Mr", "Mrs", "Ms", "Dr", "vs", "cf", "St"].contains(&last_letters(text))
        || text.ends_with("e.g")
        || text.ends_with("i.e")
}

/// The ASCII letters that `text` ends with.
pub fn last_letters(text: &str) -> &str {
    let before = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    &text[before.len()..]
}

/// `1 page`, `2 pages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c, and 4 more`.
pub fn list(items: impl IntoIterator<Item = impl fmt::Display>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown = items
        .by_ref()
        .take(limit)
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown}, and {rest} more"),
    }
}

/// A code fence that nothing in `content` can close.
pub fn fenced(language: &str, content: &str) -> String {
    let longest_run = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!(
        "{fence}{language}\n{}\n{fence}",
        content.trim_end_matches('\n')
    )
}

/// Up to `limit` candidates that `wanted` may be a typo for, best first.
pub fn nearest<'a>(
    wanted: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    limit: usize,
) -> Vec<&'a str> {
    let wanted = comparable(wanted);
    let mut scored = Vec::new();
    for candidate in candidates {
        let score = similarity(&wanted, &comparable(candidate));
        if score >= 0.5 {
            scored.push((score, candidate));
        }
    }
    scored.sort_by(|(a_score, a), (b_score, b)| b_score.total_cmp(a_score).then(a.cmp(b)));
    scored.dedup();
    scored
        .into_iter()
        .take(limit)
        .map(|(_, candidate)| candidate)
        .collect()
}

/// Lower case, and short enough for edit distance, which takes quadratic time.
fn comparable(name: &str) -> String {
    name.to_lowercase().chars().take(200).collect()
}

/// From 0 to 1. The last segment weighs most, so `htpp.py` is close to `src/http.py`.
fn similarity(wanted: &str, candidate: &str) -> f64 {
    let wanted_name = last_segment(wanted);
    let candidate_name = last_segment(candidate);
    let mut name_score = strsim::normalized_damerau_levenshtein(wanted_name, candidate_name);
    if wanted_name.len() > 2 && candidate_name.contains(wanted_name) {
        name_score = name_score.max(0.7);
    }
    if name_score < 0.4 {
        return 0.0;
    }
    name_score * 0.8 + strsim::normalized_levenshtein(wanted, candidate) * 0.2
}

fn last_segment(reference: &str) -> &str {
    reference.rsplit(['/', '#']).next().unwrap_or_default()
}

/// How often `name` is in `text`, other than as part of a longer word.
pub fn count_whole(text: &str, name: &str) -> usize {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let whole = text.match_indices(name).filter(|&(at, _)| {
        let runs_on = name.ends_with(is_inside) && text[at + name.len()..].starts_with(is_inside);
        !runs_on && !text[..at].ends_with(is_inside)
    });
    whole.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_ends_at_its_stop_but_not_at_an_abbreviation() {
        assert_eq!(
            first_sentence("Reads v1.2 files,\ne.g. logs. More.\n"),
            "Reads v1.2 files, e.g. logs."
        );
        assert_eq!(first_sentence("Ask Dr. Wu. More."), "Ask Dr. Wu.");
        assert_eq!(first_sentence("Gives a T. f is run."), "Gives a T.");
        assert_eq!(first_sentence("缓存。其他"), "缓存。");
    }

    #[test]
    fn a_typo_finds_its_name_and_nonsense_finds_nothing() {
        let names = ["src/http.py", "src/retry.py", "README.md"];
        assert_eq!(nearest("htpp.py", names, 3), ["src/http.py"]);
        assert!(nearest("zzzz", names, 3).is_empty());
    }
}
