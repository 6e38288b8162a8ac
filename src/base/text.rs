//! Lines, excerpts and suggestions.

use std::fmt;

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
#[derive(Clone, Debug, Default)]
pub struct LineIndex {
    breaks: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self {
            breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.breaks.partition_point(|&at| at < offset) as u32 + 1
    }

    pub fn lines(&self, span: &std::ops::Range<usize>) -> Lines {
        Lines::new(self.line(span.start), self.line(span.end.saturating_sub(1)))
    }
}

/// For patterns that are written in the source. A faulty one fails the tests, where it could switch a feature off.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is a constant, and valid")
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

/// At most `max_chars` characters and an ellipsis, cut at a space where one is near.
pub fn clip(text: &str, max_chars: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(max_chars) else {
        return text.to_owned();
    };
    let end = text[..end]
        .rfind(' ')
        .filter(|&space| space * 3 > end * 2)
        .unwrap_or(end);
    format!("{}…", text[..end].trim_end_matches([' ', ',', ';', ':']))
}

/// The first sentence of the first paragraph, on one line.
pub fn first_sentence(text: &str) -> String {
    let paragraph = one_line(text.trim_start().split("\n\n").next().unwrap_or_default());
    let is_abbreviation = |before: &str| {
        ["e.g", "i.e", "etc", " vs", " cf"]
            .iter()
            .any(|a| before.ends_with(a))
    };
    let end = paragraph.char_indices().find(|&(at, c)| match c {
        '。' | '！' | '？' => true,
        '.' | '!' | '?' => {
            paragraph[at + 1..].starts_with(' ') && !is_abbreviation(&paragraph[..at])
        }
        _ => false,
    });
    match end {
        Some((at, c)) => paragraph[..at + c.len_utf8()].to_owned(),
        None => paragraph,
    }
}

/// `1 page`, `2 pages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c, and 4 more`.
pub fn list(items: impl IntoIterator<Item = impl fmt::Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items
        .by_ref()
        .take(most)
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

/// Up to `most` candidates that `wanted` may be a slip for, nearest first. A candidate's last part counts too.
pub fn nearest<'a>(
    wanted: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    most: usize,
) -> Vec<&'a str> {
    let wanted: String = wanted.to_lowercase().chars().take(200).collect();
    let tail = |name: &str| {
        name.rsplit(['/', '#'])
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let wanted_tail = tail(&wanted);
    let similarity = |candidate: &str| {
        let candidate: String = candidate.to_lowercase().chars().take(200).collect();
        let own_tail = tail(&candidate);
        let holds_it = wanted_tail.len() > 2 && own_tail.contains(&wanted_tail);
        let by_tail = strsim::normalized_damerau_levenshtein(&wanted_tail, &own_tail);
        let by_tail = if holds_it { by_tail.max(0.7) } else { by_tail };
        if by_tail < 0.4 {
            0.0
        } else {
            by_tail * 0.8 + strsim::normalized_levenshtein(&wanted, &candidate) * 0.2
        }
    };
    let mut scored: Vec<(f64, &str)> = candidates
        .into_iter()
        .map(|name| (similarity(name), name))
        .filter(|(score, _)| *score >= 0.5)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup();
    scored
        .into_iter()
        .take(most)
        .map(|(_, name)| name)
        .collect()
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
        assert_eq!(first_sentence("缓存。其他"), "缓存。");
    }

    #[test]
    fn a_slip_finds_its_name_and_nonsense_finds_nothing() {
        let names = ["src/http.py", "src/retry.py", "README.md"];
        assert_eq!(nearest("htpp.py", names, 3), ["src/http.py"]);
        assert!(nearest("zzzz", names, 3).is_empty());
    }
}
