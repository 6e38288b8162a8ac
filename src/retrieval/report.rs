//! A pasted bug report, without what its form added: that is the same in every report, and would lead to the
//! code that prints versions.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;

/// Text of several lines and more words is a report with a title. It is taken to be in one language.
pub(super) const MAX_WORDS_OF_A_QUESTION: usize = 30;
/// This many versions, each within this many lines of one line, make that a part of a list of them.
const VERSIONS_OF_A_LIST: usize = 3;
const MAX_ENTRY_BYTES: usize = 80;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));
/// `### Steps to reproduce`, `**Expected behaviour**`.
static HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:#{1,6} [A-Z][^`]{0,50}|\*\*[^*`]{1,50}\*\*:?)$"));
/// `numpy: 1.19`, `"version": "2.0"`, `node v20.1`, `lxml==4.5`, `scipy: None`.
static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?-u)^[\s*"'-]*[A-Za-z][\w .()/'"-]{0,40}(?::|==| )\s*["'\[`(]*(?:v?\d+\.\d|None[,"']*$|installed$)"#,
    )
});

pub(super) struct Report<'a> {
    pub title: &'a str,
    body: &'a str,
}

impl<'a> Report<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (title, body) = text.split_once('\n')?;
        text.split_whitespace().nth(MAX_WORDS_OF_A_QUESTION)?;
        Some(Self { title, body })
    }

    /// The lines after its title, each with its line break, but for comments, headings and lists of versions.
    pub fn telling_lines(&self) -> Vec<&'a str> {
        let lines: Vec<&str> = COMMENT
            .split(self.body)
            .flat_map(|part| part.split_inclusive('\n'))
            .collect();
        let is_version: Vec<bool> = lines.iter().map(|it| VERSION.is_match(it.trim())).collect();
        let mut telling = Vec::new();
        for (index, line) in lines.into_iter().enumerate() {
            let first = index.saturating_sub(VERSIONS_OF_A_LIST);
            let last = (index + VERSIONS_OF_A_LIST).min(is_version.len() - 1);
            let versions_near = is_version[first..=last].iter().filter(|it| **it).count();
            let is_entry =
                is_version[index] || (line.contains(':') && line.trim().len() < MAX_ENTRY_BYTES);
            let is_in_list = is_entry && versions_near >= VERSIONS_OF_A_LIST;
            if !is_in_list && !HEADING.is_match(line.trim()) {
                telling.push(line);
            }
        }
        telling
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_form_and_the_versions_are_left_out() {
        let text = "Saving hangs\r\n<!-- Please fill in\r\nall of this. -->\r\n### What happened?\r\n\
            Since version 2.1 it never returns, whatever the size of the file is.\r\n\r\n\r\n**Environment**\r\n\
            python: 3.9.1\r\nOS: Linux\r\nnumpy==1.19\r\n- scipy: None\r\n";
        let lines = Report::parse(text).unwrap().telling_lines();
        assert_eq!(
            lines.concat().trim(),
            "Since version 2.1 it never returns, whatever the size of the file is."
        );
    }
}
