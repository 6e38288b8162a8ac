//! Projects for tests, held wholly in memory.
//!
//! A fixture is one string with several files, each after a line `//- path`:
//!
//! ```text
//! //- src/limits.py
//! RETRIES = 3
//! //- wiki/retry.md
//! A request is tried three times.
//! ```
//!
//! Markdown under `wiki/` is a page, and a file under `raw/` is a document. The indentation that
//! the first `//-` line has is removed from every line, so a fixture can be indented with its test.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::settings::Settings;
use super::{
    Addition, Additions, Commit, Content, Entry, History, Layout, PageFile, Project, Role, Source,
    Texts,
};
use crate::base::{Digest, Lines, RelPath};
use crate::code::Language;
use crate::document::Document;

const FILE_HEADER: &str = "//- ";

/// The text of each file.
type Files = BTreeMap<RelPath, Arc<str>>;

impl Project {
    /// A project of the files in `fixture`, with no history.
    pub fn from_fixture(fixture: &str) -> Self {
        Self::from_history(&[], fixture)
    }

    /// A project of the files in `working_tree`, after these commits. Each commit is a subject and
    /// a fixture of all its files, and the oldest comes first.
    pub fn from_history(commits: &[(&str, &str)], working_tree: &str) -> Self {
        let layout = Layout {
            wiki: RelPath::root().child("wiki"),
            document_folders: vec![RelPath::root().child("raw")],
            settings: Settings::default(),
        };
        let texts = Arc::new(FixtureTexts(Files::new()));
        let mut project = Self::new(layout, texts, Arc::new(FixtureHistory::new(commits)));
        project.set_fixture(working_tree);
        project
    }

    /// Makes `fixture` the whole working tree, as a scan after an edit would.
    pub fn set_fixture(&mut self, fixture: &str) {
        let files = parse_fixture(fixture);
        let old_paths: Vec<RelPath> = self
            .sources
            .keys()
            .chain(self.pages.keys())
            .cloned()
            .collect();
        for path in old_paths {
            if !files.contains_key(&path) {
                self.set(&path, None);
            }
        }
        for (path, text) in &files {
            self.set(path, Some(entry(&self.layout, path, text)));
        }
        self.texts = Arc::new(FixtureTexts(files));
    }
}

fn parse_fixture(fixture: &str) -> Files {
    let fixture = fixture.trim_start_matches('\n').trim_end_matches(' ');
    let indentation = &fixture[..fixture.len() - fixture.trim_start_matches(' ').len()];
    let mut files: Vec<(RelPath, String)> = Vec::new();
    for line in fixture.split_inclusive('\n') {
        let line = line.strip_prefix(indentation).unwrap_or(line);
        if let Some(path) = line.strip_prefix(FILE_HEADER) {
            let path = RelPath::parse(path.trim()).expect("a fixture's paths are relative");
            files.push((path, String::new()));
        } else {
            let (_, text) = files.last_mut().expect("a fixture starts with `//- path`");
            text.push_str(line);
        }
    }
    files
        .into_iter()
        .map(|(path, text)| (path, text.into()))
        .collect()
}

fn entry(layout: &Layout, path: &RelPath, text: &str) -> Entry {
    if layout.is_page(path) {
        return Entry::Page(PageFile::unsaved(path, text.to_owned()));
    }
    let (role, content) = if layout.is_document(path) {
        let document = Document {
            markdown: text.to_owned().into(),
            parts: vec![Lines::new(1, text.lines().count() as u32)],
            part_digests: vec![Digest::of_parts(text.lines())],
            ..Document::default()
        };
        (Role::Document, document.into())
    } else if let Some(language) = Language::of(path, text) {
        let outline = Arc::new(language.outline(text));
        (Role::of(path, true), Content::Code(language, outline))
    } else {
        (Role::of(path, false), Content::Text)
    };
    Entry::Source(Arc::new(Source {
        path: path.clone(),
        digest: Digest::of(text),
        role,
        line_count: text.lines().count() as u32,
        imports_test_name: role == Role::Code && content.imports_test_name(),
        modified: 0,
        content,
    }))
}

struct FixtureTexts(Files);

impl Texts for FixtureTexts {
    fn text(&self, source: &Source) -> Option<Arc<str>> {
        let text = self.0.get(&source.path)?;
        if Digest::of(text.as_bytes()) != source.digest {
            return None;
        }
        Some(text.clone())
    }

    /// A fixture leaves no file out as bulk.
    fn bulk_with(&self, _path: &RelPath, _wanted: &str) -> Option<String> {
        None
    }

    fn is_present(&self, path: &RelPath) -> bool {
        self.0.keys().any(|file| file.is_within(path))
    }
}

/// The commits, newest first.
struct FixtureHistory(Vec<FixtureCommit>);

struct FixtureCommit {
    commit: Commit,
    files: Files,
}

impl FixtureHistory {
    /// The first commit is dated 2020-01-01, the second 2021-01-01, and so on.
    fn new(subjects_and_fixtures: &[(&str, &str)]) -> Self {
        let mut commits = Vec::new();
        let mut parent_files = Files::new();
        for (index, &(subject, fixture)) in subjects_and_fixtures.iter().enumerate() {
            let files = parse_fixture(fixture);
            let all_paths: BTreeSet<&RelPath> = files.keys().chain(parent_files.keys()).collect();
            let changed_paths = all_paths
                .into_iter()
                .filter(|&path| files.get(path) != parent_files.get(path));
            let commit = Commit {
                id: Digest::of(format!("{index} {subject}")).to_string(),
                date: format!("{}-01-01", 2020 + index),
                subject: subject.to_owned(),
                body: String::new(),
                paths: changed_paths.cloned().collect(),
            };
            parent_files = files.clone();
            commits.push(FixtureCommit { commit, files });
        }
        commits.reverse();
        Self(commits)
    }

    fn find(&self, id_prefix: &str) -> Option<&FixtureCommit> {
        let mut commits = self.0.iter();
        commits.find(|entry| entry.commit.id.starts_with(id_prefix))
    }
}

impl Additions for FixtureHistory {
    fn additions(&self) -> Arc<[Addition]> {
        Arc::default()
    }
}

impl History for FixtureHistory {
    fn recent(&self) -> Arc<[Commit]> {
        self.0.iter().map(|entry| entry.commit.clone()).collect()
    }

    fn commit(&self, revision: &str) -> Option<Commit> {
        Some(self.find(revision)?.commit.clone())
    }

    fn text_at(&self, commit: &str, path: &RelPath, _is_document: bool) -> Option<String> {
        Some(self.find(commit)?.files.get(path)?.to_string())
    }

    fn versions(&self, path: &RelPath, limit: usize) -> Vec<String> {
        self.0
            .iter()
            .filter(|entry| entry.commit.paths.contains(path))
            .map(|entry| entry.commit.id.clone())
            .take(limit)
            .collect()
    }

    fn is_not_checked_out(&self, _path: &RelPath) -> bool {
        false
    }

    fn is_partial(&self) -> bool {
        false
    }
}
