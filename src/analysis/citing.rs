//! Finds citations in reverse: from a source or a statement's words to the pages.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;

use super::Wiki;
use crate::base::{Lines, RelPath};
use crate::evidence::{CheckedStatement, Citation, Record, Target};
use crate::model::{PageFile, Project, Source};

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

/// The pages, by what their footnotes say of the sources. Checking a page is slow, so this tells which are worth it.
#[derive(Clone, Default)]
pub struct CitingIndex {
    /// For each clue, the pages by the file that they cite.
    pages: FxHashMap<Clue, BTreeMap<RelPath, BTreeSet<RelPath>>>,
    /// The reverse of `pages`: for each page, its clues with their files.
    clues: FxHashMap<RelPath, Vec<(Clue, RelPath)>>,
}

/// Evidence that has moved is cited under its old path, and is told by its file's hash or its symbol.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Clue {
    FileName(SmolStr),
    FileHash(SmolStr),
    Symbol(SmolStr),
}

impl Clue {
    fn file_name(path: &RelPath) -> Self {
        Self::FileName(path.name().nfc().collect())
    }

    /// Whether evidence that is cited in the file `cited` may stand in `source`: it is that file, or the
    /// evidence has left its address. This keeps the pages about mere namesakes from being checked.
    fn may_lead_to(&self, project: &Project, cited: &RelPath, source: &Source) -> bool {
        let Some(home) = project.source_spelled(cited) else {
            return true;
        };
        match self {
            _ if home.path == source.path => true,
            Self::Symbol(name) => !home.symbols().any(|it| it.definition.qualified == *name),
            Self::FileName(_) | Self::FileHash(_) => false,
        }
    }
}

impl CitingIndex {
    pub fn of(project: &Project) -> Self {
        let mut index = Self::default();
        for file in project.content_pages() {
            index.add(file);
        }
        index
    }

    /// Takes in what is now at `paths`.
    pub fn update(&mut self, project: &Project, paths: &[RelPath]) {
        for path in paths {
            for (clue, cited) in self.clues.remove(path).unwrap_or_default() {
                if let Some(pages) = self.pages.get_mut(&clue).and_then(|it| it.get_mut(&cited)) {
                    pages.remove(path);
                }
            }
            if let Some(file) = project.pages.get(path)
                && project.is_content(file)
            {
                self.add(file);
            }
        }
    }

    fn add(&mut self, file: &PageFile) {
        let footnotes = file.page.footnotes.iter();
        let clues: Vec<_> = footnotes.flat_map(|it| clues_in(&it.content)).collect();
        for (clue, cited) in &clues {
            let by_file = self.pages.entry(clue.clone()).or_default();
            let pages = by_file.entry(cited.clone()).or_default();
            pages.insert(file.path.clone());
        }
        self.clues.insert(file.path.clone(), clues);
    }

    /// The statements that cite `source`; with `lines`, those lines of it.
    pub fn statements<'a>(
        &self,
        wiki: &'a Wiki,
        source: &Source,
        lines: Option<Lines>,
    ) -> Vec<(&'a PageFile, CheckedStatement)> {
        let mut found = Vec::new();
        for file in self.pages(&wiki.project, source) {
            for statement in wiki.check(file).iter() {
                if cites(statement, source, lines) {
                    found.push((file, statement.clone()));
                }
            }
        }
        found
    }

    /// The pages that may cite `source`. None is checked.
    pub fn pages<'a>(&self, project: &'a Project, source: &Source) -> Vec<&'a PageFile> {
        if self.pages.is_empty() {
            return Vec::new();
        }
        let mut clues = vec![
            Clue::file_name(&source.path),
            Clue::FileHash(Record::hash_file(source.digest).into()),
        ];
        let symbols = source.symbols();
        clues.extend(symbols.map(|it| Clue::Symbol(it.definition.qualified.clone())));
        let mut paths: BTreeSet<&RelPath> = BTreeSet::new();
        for clue in &clues {
            for (cited, pages) in self.pages.get(clue).into_iter().flatten() {
                // The pages that cite the file itself are found by its name.
                let is_found = *cited == source.path && !matches!(clue, Clue::FileName(_));
                if !is_found && clue.may_lead_to(project, cited, source) {
                    paths.extend(pages);
                }
            }
        }
        let files = paths.into_iter().filter_map(|path| project.pages.get(path));
        files.map(|file| file.as_ref()).collect()
    }
}

/// Each comes with the file that is cited.
fn clues_in(footnote: &str) -> Vec<(Clue, RelPath)> {
    let citation = Citation::read(footnote);
    let Target::Source { path, part, .. } = citation.target else {
        return Vec::new();
    };
    let mut clues = vec![Clue::file_name(&path)];
    clues.extend(part.symbol().map(|symbol| Clue::Symbol(symbol.into())));
    let file_hash = citation.record.and_then(|record| record.file);
    clues.extend(file_hash.map(|hash| Clue::FileHash(hash.into())));
    clues.into_iter().map(|clue| (clue, path.clone())).collect()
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
