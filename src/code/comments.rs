//! The text of doc comments, without their marks.

use std::sync::LazyLock;

use regex::Regex;

use super::languages::shared::DIRECTIVE_PREFIXES;
use crate::base::text::{clip, has_words, pattern};

const MAX_DOC_CHARS: usize = 320;

/// Longer marks come before those that they start with.
const COMMENT_MARKS: &[&str] = &["/**", "/*!", "/*", "///", "//!", "//", "* ", "##", "#"];
/// A line that starts with one of these ends the description: parameters and examples follow.
const DETAIL_PREFIXES: &[&str] = &[
    "@", ":param", ":return", ":raise", ".. ", "```", "<param", "<returns", ">>>",
];
const LICENCE_PHRASES: &[&str] = &[
    "Copyright",
    "copyright",
    "SPDX-",
    "Licensed under",
    "(c) ",
    "MIT Licensed",
    "This file is part of",
];

/// The markup of XML docs, Javadoc and Sphinx. Its groups hold the words to keep.
static INLINE_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"</?(?:summary|p|para|c|code|remarks)>",
        r#"<(?:see|paramref|typeparamref) \w+="([^"]*)" ?/>"#,
        r"\{@\w+ ([^}]*)\}",
        r":\w+:`[~.]*([^`]*)`",
    ];
    pattern(&alternatives.join("|"))
});

/// The first paragraphs of a comment or docstring. `None` if it describes nothing.
pub fn doc(comment: &str) -> Option<String> {
    let mut text = description(comment);
    if text.contains(['<', '{', '`']) {
        text = INLINE_MARKUP.replace_all(&text, "$1$2$3").into_owned();
    }
    if is_licence(&text) || text.trim().is_empty() {
        return None;
    }
    Some(clip(text.trim(), MAX_DOC_CHARS))
}

pub fn is_licence(comment: &str) -> bool {
    LICENCE_PHRASES
        .iter()
        .any(|phrase| comment.contains(phrase))
}

/// The lines before the details. A rule such as `-----` becomes a blank line.
fn description(comment: &str) -> String {
    let mut text = String::new();
    for line in comment.lines().map(unmarked) {
        if starts_with_any(line, DIRECTIVE_PREFIXES) || (line.is_empty() && text.is_empty()) {
            continue;
        }
        if starts_with_any(line, DETAIL_PREFIXES) || text.len() > MAX_DOC_CHARS {
            break;
        }
        if has_words(line) {
            text.push_str(line);
        }
        text.push('\n');
    }
    text
}

/// A line of a comment, without its marks.
fn unmarked(line: &str) -> &str {
    let line = line.trim().trim_end_matches("*/");
    if line == "*" {
        return "";
    }
    let words = COMMENT_MARKS
        .iter()
        .find_map(|mark| line.strip_prefix(mark));
    words.unwrap_or(line).trim()
}

/// A line of a comment or a docstring as it is quoted: without quotes either, or the colon of `#:`.
pub fn comment_words(line: &str) -> &str {
    let mut words = unmarked(line).trim_start_matches(": ");
    for quotes in ["\"\"\"", "'''"] {
        if let Some((prefix, rest)) = words.split_once(quotes)
            && matches!(prefix, "" | "r")
        {
            words = rest;
        }
        words = words.trim_end_matches(quotes);
    }
    words.trim()
}

fn starts_with_any(line: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| line.starts_with(prefix))
}
