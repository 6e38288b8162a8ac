//! Every place where an identifier or a string occurs.

use std::collections::BTreeSet;

use super::Search;
use crate::base::text::LineIndex;
use crate::base::{RelPath, words};
use crate::evidence;
use crate::model::{LeftOut, Project, Role, Source};
use crate::search::{Field, Index};

const MAX_FILES: usize = 2_000;
const MAX_BULK_FILES: usize = 500;
/// This many terms narrow the files to read well enough.
const MAX_TERMS: usize = 12;

pub struct Occurrences<'a> {
    pub text: &'a str,
    pub files: Vec<FileMatches<'a>>,
    /// The wiki's pages whose statements have it.
    pub pages: Vec<&'a RelPath>,
    pub bulk: BulkMatches<'a>,
    /// Whether every source was searched.
    pub is_complete: bool,
    /// Whether the scope has vendored code, which is never searched.
    pub skips_vendored: bool,
}

pub struct FileMatches<'a> {
    pub source: &'a Source,
    /// In order, and never empty.
    pub lines: Vec<MatchedLine>,
}

pub struct MatchedLine {
    pub number: u32,
    pub text: String,
}

/// Matches in generated, minified and oversized files, which are not indexed.
pub struct BulkMatches<'a> {
    pub found: Vec<BulkMatch<'a>>,
    /// How many such files were too many to look at.
    pub unsearched: usize,
}

pub struct BulkMatch<'a> {
    pub path: &'a RelPath,
    /// Of the first match.
    pub line: usize,
    pub why_left_out: &'a str,
}

impl<'a> Occurrences<'a> {
    pub(super) fn of(search: &Search<'a>, text: &'a str) -> Self {
        let project = &search.wiki.project;
        let files = in_sources(project, search.index, text, search.scope, MAX_FILES);
        let pages = project
            .content_pages()
            .filter(|file| file.path.is_within(search.scope))
            .filter(|file| {
                file.page
                    .statements
                    .iter()
                    .any(|statement| statement.words.contains(text))
            })
            .map(|file| &file.path);
        let skips_vendored = project
            .left_out
            .iter()
            .any(|(path, why)| why.reason() == LeftOut::VENDORED && path.is_within(search.scope));
        Self {
            text,
            is_complete: files.len() < MAX_FILES && search.index.is_complete(),
            files,
            pages: pages.collect(),
            bulk: in_bulk(project, text, search.scope),
            skips_vendored,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.pages.is_empty() && self.bulk.is_empty()
    }
}

impl BulkMatches<'_> {
    pub fn is_empty(&self) -> bool {
        self.found.is_empty() && self.unsearched == 0
    }
}

/// The first `limit` sources that hold `wanted` as whole words.
pub(super) fn in_sources<'a>(
    project: &'a Project,
    index: &Index,
    wanted: &str,
    scope: &RelPath,
    limit: usize,
) -> Vec<FileMatches<'a>> {
    files_with_all_terms(index, wanted)
        .into_iter()
        .filter_map(|file| project.source(index.file(file).path.as_str()))
        .filter(|source| source.path.is_within(scope))
        .filter_map(|source| in_source(project, source, wanted))
        .take(limit)
        .collect()
}

/// Every file, if `text` has no terms.
fn files_with_all_terms(index: &Index, text: &str) -> BTreeSet<u32> {
    let files_with = |term: &str| -> BTreeSet<u32> {
        index
            .postings(Field::Text, term)
            .iter()
            .map(|posting| posting.file)
            .collect()
    };
    words::terms(text, false)
        .split_whitespace()
        .take(MAX_TERMS)
        .map(files_with)
        .reduce(|all, next| &all & &next)
        .unwrap_or_else(|| (0..index.totals.files as u32).collect())
}

fn in_source<'a>(project: &Project, source: &'a Source, wanted: &str) -> Option<FileMatches<'a>> {
    let text = project.text(source)?;
    let all_lines: Vec<&str> = text.lines().collect();
    let mut numbers = BTreeSet::new();
    for (number, line) in (1..).zip(&all_lines) {
        if has_whole_words(line, wanted) {
            numbers.insert(number);
        }
    }
    // In prose a word may be hyphenated, and a phrase wrapped or run across the cells of a table.
    if source.role == Role::Document || (source.role == Role::Docs && wanted.contains(' ')) {
        let line_index = LineIndex::new(&text);
        for span in evidence::find_in_prose(&text, wanted) {
            numbers.insert(line_index.line(span.start));
        }
    }
    let matched = |number: u32| {
        let text = all_lines.get(number as usize - 1)?.trim().to_owned();
        Some(MatchedLine { number, text })
    };
    let lines: Vec<MatchedLine> = numbers.into_iter().filter_map(matched).collect();
    if lines.is_empty() {
        return None;
    }
    Some(FileMatches { source, lines })
}

pub(super) fn in_bulk<'a>(project: &'a Project, wanted: &str, scope: &RelPath) -> BulkMatches<'a> {
    let mut files = project
        .left_out
        .iter()
        .filter(|(path, why)| matches!(why, LeftOut::Bulk(_)) && path.is_within(scope));
    let mut found = Vec::new();
    for (path, why) in files.by_ref().take(MAX_BULK_FILES) {
        if let Some(text) = project.texts.bulk_with(path, wanted)
            && let Some(position) = text.lines().position(|line| has_whole_words(line, wanted))
        {
            found.push(BulkMatch {
                path,
                line: position + 1,
                why_left_out: why.reason(),
            });
        }
    }
    BulkMatches {
        found,
        unsearched: files.count(),
    }
}

/// `MAX_TRIES` is not in `MAX_TRIES_TOTAL`.
fn has_whole_words(text: &str, wanted: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(wanted).any(|(start, _)| {
        let starts_in_word = wanted.starts_with(is_word) && text[..start].ends_with(is_word);
        let ends_in_word =
            wanted.ends_with(is_word) && text[start + wanted.len()..].starts_with(is_word);
        !starts_in_word && !ends_in_word
    })
}
