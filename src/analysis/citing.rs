//! Finds citations in reverse: from a source or a statement's words to the pages.

use rustc_hash::FxHashMap;

use crate::base::{Lines, RelPath};
use crate::evidence::{CheckedStatement, Checker, Record};
use crate::model::{PageFile, Project, Source};

/// In a wiki of this many pages, looking for moved evidence in every footnote is too slow.
const MAX_PAGES_FOR_MOVES: usize = 2_000;

/// The pages, by the hash of each cited statement's words.
pub struct RecordIndex(FxHashMap<String, Vec<RelPath>>);

impl RecordIndex {
    pub fn of(project: &Project) -> Self {
        let mut pages: FxHashMap<String, Vec<RelPath>> = FxHashMap::default();
        for file in project.content_pages() {
            for footnote in &file.page.footnotes {
                if let (_, Some(record)) = Record::split(&footnote.content) {
                    pages
                        .entry(record.words)
                        .or_default()
                        .push(file.path.clone());
                }
            }
        }
        Self(pages)
    }

    pub fn pages(&self, words: &str) -> &[RelPath] {
        self.0
            .get(&Record::hash_words(words))
            .map_or(&[], Vec::as_slice)
    }
}

/// The statements that cite `source`; with `lines`, those lines of it.
pub fn statements<'a>(
    project: &'a Project,
    checker: &Checker,
    source: &Source,
    lines: Option<Lines>,
) -> Vec<(&'a PageFile, CheckedStatement)> {
    // Checking a page is slow, so the text of its footnotes first tells whether it is worth it.
    let follows_moves = project.pages.len() < MAX_PAGES_FOR_MOVES;
    let file_hash = format!(".s{}", source.digest.short(6));
    let may_cite = |footnote: &str| {
        footnote.contains(source.path.name())
            || (follows_moves
                && (footnote.contains(&file_hash) || names_symbol_of(footnote, source)))
    };

    let mut found = Vec::new();
    for file in project.content_pages() {
        if !file
            .page
            .footnotes
            .iter()
            .any(|footnote| may_cite(&footnote.content))
        {
            continue;
        }
        for statement in checker.check(project, file).iter() {
            if cites(statement, source, lines) {
                found.push((file, statement.clone()));
            }
        }
    }
    found
}

/// Evidence that has moved is cited under its old path: `[old.py#Client.fetch](…)`, where `source` has `Client.fetch`.
fn names_symbol_of(footnote: &str, source: &Source) -> bool {
    let Some(outline) = source.outline() else {
        return false;
    };
    let Some((target, _)) = footnote.split_once("](") else {
        return false;
    };
    let Some((_, symbol)) = target.rsplit_once('#') else {
        return false;
    };
    outline
        .definitions
        .iter()
        .any(|definition| definition.qualified == symbol)
}

fn cites(statement: &CheckedStatement, source: &Source, lines: Option<Lines>) -> bool {
    statement.citations.iter().any(|checked| {
        let path = checked.path().or(checked.citation.target.path());
        let is_on_lines = match lines {
            Some(lines) => checked.lines.is_some_and(|cited| cited.overlaps(lines)),
            None => true,
        };
        path == Some(&source.path) && is_on_lines
    })
}
