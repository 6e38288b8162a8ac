//! The text of doc comments, without their marks.

use std::sync::LazyLock;

use regex::Regex;

use super::languages::shared::{DIRECTIVE_PREFIXES, LINTER_PREFIXES};
use crate::base::text::{clip, first_sentence, has_words, pattern};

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
/// A class of all letters would take a millisecond to compile, in every edit's hook.
static INLINE_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"</?(?:summary|p|para|c|code|remarks)>",
        r#"<(?:see|paramref|typeparamref) (?-u:\w)+="([^"]*)" ?/>"#,
        r"\{@(?-u:\w)+ ([^}]*)\}",
        r":(?-u:\w)+:`[~.]*([^`]*)`",
    ];
    pattern(&alternatives.join("|"))
});

/// A line that starts the details or the terms of a licence, after which no summary comes.
static END_OF_SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"(?:Args|Arguments|Parameters|Params|Attributes|Returns|Yields|Raises|Examples?|Usage|EXAMPLES?|USAGE)(?::|$)",
        r"(?i-u:licen[cs]e ?:|licensed (?:to|under) |(?:the )?(?:MIT|BSD|ISC|Apache) licen[cs]e|all rights reserved)",
        r"(?i-u:permission is hereby|redistribution and use|(?:use of )?this source code (?:form )?is |this \w+ is free software)",
    ];
    pattern(&format!("^(?:{})", alternatives.join("|")))
});

/// A line with only a URL, perhaps after a label, or with only a heading.
static NO_SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:(?:\w+ )?\w+:? )?<?https?://\S+|(?:[A-Z]{4,}|Description|Summary|Overview):?)$",
    )
});

/// The first sentence of a [`doc`] that says what its subject is for, if there is one.
pub fn doc_summary(doc: &str) -> Option<String> {
    let says_nothing = |line: &&str| {
        line.is_empty() || starts_with_any(line, LINTER_PREFIXES) || NO_SUMMARY.is_match(line)
    };
    let lines = doc.lines().map(str::trim);
    let lines = lines.take_while(|line| !END_OF_SUMMARY.is_match(line));
    let lines: Vec<&str> = lines.skip_while(says_nothing).collect();
    if lines.is_empty() {
        return None;
    }
    Some(first_sentence(&lines.join("\n")))
}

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

#[cfg(test)]
mod tests {
    use super::doc_summary;

    #[test]
    fn a_summary_is_a_description_or_nothing() {
        for junk in [
            "DESCRIPTION",
            "noinspection PyMethodMayBeStatic",
            "rubocop:disable Metrics/AbcSize",
            "https://example.com/a",
            "See https://example.com/a",
            "Args:\npath: where it is",
            "License: http://example.com/2.0\nHome page: https://example.com",
            "The MIT License (MIT)",
            "Licensed to the Foundation under one\nor more agreements.",
        ] {
            assert_eq!(doc_summary(junk), None, "{junk}");
        }
        for doc in [
            "DESCRIPTION\n\nReturns the license\n\nEXAMPLES",
            "noinspection All\nReturns the license",
            "Returns the\nlicense\nArgs:\npath: where it is",
        ] {
            assert_eq!(doc_summary(doc).as_deref(), Some("Returns the license"));
        }
    }
}
