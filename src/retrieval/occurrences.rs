//! Every place where an identifier or a string occurs.

use std::collections::BTreeSet;

use super::Search;
use crate::base::text::LineIndex;
use crate::base::{Lines, RelPath, words};
use crate::code::Outline;
use crate::evidence;
use crate::model::{LeftOut, Project, Role, Source};
use crate::search::{Field, Index};

const MAX_FILES: usize = 2_000;
const MAX_UNPARSED_FILES: usize = 200;
const MAX_BULK_FILES: usize = 500;
/// This many terms narrow the files to read well enough.
const MAX_TERMS: usize = 12;

pub struct Occurrences<'a> {
    pub text: &'a str,
    pub files: Vec<FileMatches<'a>>,
    /// The lines that have it only in another letter case.
    pub other_cases: Vec<FileMatches<'a>>,
    /// The wiki's pages whose statements have it, in any letter case.
    pub pages: Vec<&'a RelPath>,
    pub bulk: BulkMatches<'a>,
    /// Whether every source was searched.
    pub is_complete: bool,
    /// Whether the scope has installed packages, which are never searched.
    pub skips_installed: bool,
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

/// Matches in lock, minified and oversized files, which are not indexed.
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
        let mut files = Vec::new();
        let mut other_cases = Vec::new();
        for source in candidates(project, search.index, text, search.scope) {
            if files.len() >= MAX_FILES {
                break;
            }
            let Some(content) = project.text(source) else {
                continue;
            };
            let exact = matching_lines(source, &content, text);
            let mut others = lines_in_any_case(&content, text);
            others.retain(|number| !exact.contains(number));
            files.extend(FileMatches::new(source, &content, exact));
            other_cases.extend(FileMatches::new(source, &content, others));
        }
        let lowered = text.to_lowercase();
        let pages = project
            .content_pages()
            .filter(|file| file.path.is_within(search.scope))
            .filter(|file| {
                file.page
                    .statements
                    .iter()
                    .any(|statement| has_whole_words(&statement.words.to_lowercase(), &lowered))
            })
            .map(|file| &file.path);
        let skips_installed = project
            .left_out
            .iter()
            .any(|(path, why)| why.reason() == LeftOut::INSTALLED && path.is_within(search.scope));
        Self {
            text,
            is_complete: files.len() < MAX_FILES && search.index.is_complete(),
            files,
            other_cases,
            pages: pages.collect(),
            bulk: in_bulk(project, text, search.scope),
            skips_installed,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.other_cases.is_empty()
            && self.pages.is_empty()
            && self.bulk.is_empty()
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
    let matches = candidates(project, index, wanted, scope).filter_map(|source| {
        let text = project.text(source)?;
        FileMatches::new(source, &text, matching_lines(source, &text, wanted))
    });
    matches.take(limit).collect()
}

/// Where a name stands that no parser takes for a use: in templates, settings and strings. Nothing is
/// given for a name of one word, which may mean anything there.
pub(super) fn unparsed<'a>(
    project: &'a Project,
    index: &Index,
    name: &str,
    scope: &RelPath,
) -> Vec<FileMatches<'a>> {
    if words::parts(name).len() < 2 {
        return Vec::new();
    }
    let sources = candidates(project, index, name, scope)
        .filter(|source| matches!(source.role, Role::Code | Role::Other));
    let matches = sources.take(MAX_UNPARSED_FILES).filter_map(|source| {
        let text = project.text(source)?;
        let mut numbers = lines_with(&text, name);
        if let Some(outline) = source.outline() {
            numbers.retain(|&line| is_unparsed(outline, name, line));
        }
        let mut matches = FileMatches::new(source, &text, numbers)?;
        if source.outline().is_some() {
            matches.lines.retain(|line| is_quoted(&line.text, name));
        }
        (!matches.lines.is_empty()).then_some(matches)
    });
    matches.collect()
}

fn is_unparsed(outline: &Outline, name: &str, line: u32) -> bool {
    let references = outline.references_in(Lines::one(line));
    !outline.is_comment_line(line) && !references.iter().any(|it| it.name == name)
}

/// Whether the name is a whole string or a symbol, as a name that is looked up at run time is.
fn is_quoted(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + name.len()..]);
        let is_symbol =
            before.ends_with(':') && before[..before.len() - 1].ends_with([' ', '(', '[', '&']);
        is_symbol || (before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']))
    })
}

/// The sources that may hold `wanted`, in any letter case, by path.
fn candidates<'a>(
    project: &'a Project,
    index: &Index,
    wanted: &str,
    scope: &RelPath,
) -> impl Iterator<Item = &'a Source> {
    let files = files_with_all_terms(index, wanted).into_iter();
    let mut paths: Vec<&RelPath> = files.map(|file| index.path(file)).collect();
    paths.retain(|path| path.is_within(scope));
    paths.sort_unstable();
    paths
        .into_iter()
        .filter_map(|path| project.source(path.as_str()))
}

/// Every file, if `text` has no terms.
fn files_with_all_terms(index: &Index, text: &str) -> Vec<u32> {
    let files_with = |term: &str| {
        let postings = index.postings(Field::Text, term);
        let mut files: Vec<u32> = postings.iter().map(|posting| posting.file).collect();
        files.dedup();
        files
    };
    let in_both = |mut all: Vec<u32>, next: Vec<u32>| {
        all.retain(|file| next.binary_search(file).is_ok());
        all
    };
    words::terms(text, false)
        .split_whitespace()
        .take(MAX_TERMS)
        .map(files_with)
        .reduce(in_both)
        .unwrap_or_else(|| index.files().collect())
}

fn matching_lines(source: &Source, text: &str, wanted: &str) -> BTreeSet<u32> {
    let mut numbers = lines_with(text, wanted);
    // In prose a word may be hyphenated, and a phrase wrapped or run across the cells of a table.
    if source.role == Role::Document || (source.role == Role::Docs && wanted.contains(' ')) {
        let line_index = LineIndex::new(text);
        for span in evidence::find_in_prose(text, wanted) {
            numbers.insert(line_index.line(span.start));
        }
    }
    numbers
}

fn lines_in_any_case(text: &str, wanted: &str) -> BTreeSet<u32> {
    lines_with(&text.to_lowercase(), &wanted.to_lowercase())
}

fn lines_with(text: &str, wanted: &str) -> BTreeSet<u32> {
    let numbered = (1..).zip(text.lines());
    numbered
        .filter(|(_, line)| has_whole_words(line, wanted))
        .map(|(number, _)| number)
        .collect()
}

impl<'a> FileMatches<'a> {
    /// `None` if there are no `numbers`.
    fn new(source: &'a Source, text: &str, numbers: BTreeSet<u32>) -> Option<Self> {
        numbers.first()?;
        let matched = (1..)
            .zip(text.lines())
            .filter(|(number, _)| numbers.contains(number));
        let lines = matched.map(|(number, line)| MatchedLine {
            number,
            text: line.trim().to_owned(),
        });
        Some(Self {
            source,
            lines: lines.collect(),
        })
    }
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
