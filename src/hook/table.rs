//! Every cited statement as it was last checked, with the files on which that result depends.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::authoring::apart::Statements;
use crate::base::text::{clip, count_whole};
use crate::base::words::bare_name;
use crate::base::{Digest, Lines, RelPath, secrets};
use crate::evidence::{Basis, CheckedStatement, Status, Target};
use crate::model::{PageFile, Project, Role};
use crate::ops::hook_text;
use crate::snapshot::Snapshot;

/// A statement is recognised in an answer by this much of its start.
const OPENING_CHARS: usize = 60;

#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    /// The fingerprint of the pages from which it was made, if they had one.
    pub pages: Option<Digest>,
    /// The same for the whole tree. While that holds, so does all of the table.
    pub tree: Option<Digest>,
    /// See [`documents_and_pages`].
    documents: Option<Digest>,
    by_page: BTreeMap<RelPath, Arc<PageEntry>>,
}

#[derive(Serialize, Deserialize)]
struct PageEntry {
    digest: Digest,
    statements: Vec<Statement>,
}

/// Each file with the hash of its bytes, if it is a source.
type Inputs = BTreeMap<RelPath, Option<Digest>>;

#[derive(Serialize, Deserialize)]
pub struct Statement {
    /// A hash of its page and its words.
    pub id: Digest,
    /// The same with the records of its citations, which a `confirm` replaces.
    pub version: Digest,
    marks: String,
    /// How often its marks have changed.
    turns: u32,
    pub opening: String,
    /// With its page, its mark and its evidence.
    pub line: String,
    pub stale: Option<Stale>,
    places: Vec<Place>,
    /// The fixtures and helpers of tests that it names, each with the folder of the cited file that has it.
    test_helpers: Vec<(RelPath, String)>,
    /// The bare names of the symbols whose users it cites. A file that gains one may make it stale.
    pub used_names: Vec<String>,
    inputs: Inputs,
    basis: Basis,
}

#[derive(Serialize, Deserialize)]
pub struct Stale {
    /// As `line`, with what a writer needs to mend it.
    pub line: String,
    /// The files that may be why, as they were when it was first seen to be stale.
    first_inputs: Inputs,
}

/// A file, or some of its lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub path: RelPath,
    pub lines: Option<Lines>,
}

impl Table {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.by_page.values().flat_map(|page| &page.statements)
    }

    /// The sources that the checks read, as they were then.
    pub fn inputs(&self) -> FxHashMap<&RelPath, Digest> {
        let inputs = self.statements().flat_map(|it| &it.basis.inputs);
        inputs.map(|(path, digest)| (path, *digest)).collect()
    }

    /// The table for `snapshot`, without fingerprints. It shares the pages for which nothing has changed.
    pub fn updated(&self, snapshot: &Snapshot) -> Self {
        let project = &snapshot.project;
        let mut table = Self {
            documents: documents_and_pages(project),
            ..Self::default()
        };
        let mut outdated = Vec::new();
        for file in project.content_pages() {
            if file.page.footnotes.is_empty() {
                continue;
            }
            match self.by_page.get(&file.path) {
                Some(old)
                    if self.documents == table.documents && old.is_current(snapshot, file) =>
                {
                    table.by_page.insert(file.path.clone(), Arc::clone(old));
                }
                _ => outdated.push(file),
            }
        }
        snapshot.checker.check_ahead(project, &outdated);
        for file in outdated {
            let old = self.by_page.get(&file.path);
            let old = old.map_or(&[][..], |old| &old.statements);
            let entry = PageEntry::of(snapshot, file, old);
            table.by_page.insert(file.path.clone(), Arc::new(entry));
        }
        table
    }
}

impl PageEntry {
    fn of(snapshot: &Snapshot, file: &PageFile, old: &[Statement]) -> Self {
        let old: FxHashMap<Digest, &Statement> = old.iter().map(|it| (it.id, it)).collect();
        let bases = snapshot.checker.bases(&snapshot.project, file);
        let shown = Statements::of(snapshot, file);
        let mut statements = Vec::new();
        for (checked, basis) in snapshot.check(file).iter().zip(bases.iter()) {
            let mut statement = Statement::of(snapshot, &shown, checked, basis);
            if let Some(before) = old.get(&statement.id) {
                statement.follow(before, checked, snapshot);
            }
            statements.push(statement);
        }
        Self {
            digest: file.digest,
            statements,
        }
    }

    fn is_current(&self, snapshot: &Snapshot, file: &PageFile) -> bool {
        let holds = |it: &Statement| snapshot.checker.holds(&snapshot.project, &it.basis);
        self.digest == file.digest && self.statements.iter().all(holds)
    }
}

impl Statement {
    fn of(
        snapshot: &Snapshot,
        shown: &Statements,
        checked: &CheckedStatement,
        basis: &Basis,
    ) -> Self {
        let (file, index) = (shown.file, checked.statement);
        let project = &snapshot.project;
        let words = &file.page.statements[index].words;
        let places = places(checked);
        let read = basis.inputs.iter().map(|(path, _)| path);
        let inputs: Inputs = places
            .iter()
            .map(|place| &place.path)
            .chain(read)
            .map(|path| (path.clone(), digest_of(snapshot, path)))
            .collect();

        let masked = |text: &str| secrets::mask(text).into_owned();
        let id = Digest::of_parts([file.path.as_str(), words]);
        let records = Vec::from_iter(checked.citations.iter().map(|it| &it.citation.record));
        let stale = checked.status.is_stale().then(|| {
            let mut first_inputs = inputs.clone();
            if has_only_own_changes(checked) {
                first_inputs.retain(|path, _| has_stale_evidence_in(checked, path));
            }
            Stale {
                line: masked(&hook_text::statement_to_mend(snapshot, shown, index)),
                first_inputs,
            }
        });
        Self {
            id,
            version: Digest::of_value(&(id, records)),
            marks: masked(&shown.marks(index)),
            turns: 0,
            opening: clip(&masked(words), OPENING_CHARS).replace('…', ""),
            line: masked(&hook_text::statement(project, shown, index)),
            stale,
            test_helpers: test_helpers(snapshot, &places, words),
            places,
            used_names: used_names(checked),
            inputs,
            basis: basis.clone(),
        }
    }

    /// Takes in what was known of the same statement before.
    fn follow(&mut self, before: &Self, checked: &CheckedStatement, snapshot: &Snapshot) {
        self.turns = before.turns + u32::from(self.marks != before.marks);
        let Some(stale) = &mut self.stale else {
            return;
        };
        if let Some(earlier) = &before.stale
            && before.version == self.version
        {
            stale.first_inputs = earlier.first_inputs.clone();
            return;
        }
        // The file to which the evidence had moved, or from which a constant was removed, is no longer read.
        let is_own = has_only_own_changes(checked);
        for path in before.inputs.keys() {
            if !is_own || before.places.iter().any(|place| place.path == *path) {
                let digest = digest_of(snapshot, path);
                stale.first_inputs.insert(path.clone(), digest);
            }
        }
    }

    /// What a conversation notes when it is told. A mark is news, even one that the statement has had before.
    pub fn key(&self) -> Digest {
        if self.marks.is_empty() {
            return self.id;
        }
        Digest::of_value(&(self.version, &self.marks, self.turns))
    }

    pub fn cites(&self, seen: &Place) -> bool {
        self.places.iter().any(|cited| {
            cited.path == seen.path
                && match (cited.lines, seen.lines) {
                    (Some(cited), Some(seen)) => cited.overlaps(seen),
                    _ => true,
                }
        })
    }

    /// Whether `shown` uses a helper of tests that it is about. Agents copy such a use, and never read the helper.
    pub fn is_about_helper_in(&self, shown: &str, seen: &[Place]) -> bool {
        self.test_helpers.iter().any(|(folder, name)| {
            seen.iter().any(|place| place.path.is_within(folder)) && count_whole(shown, name) > 0
        })
    }

    /// Whether its status depends on this file, or on one in this folder.
    pub fn depends_on(&self, path: &RelPath) -> bool {
        self.inputs.keys().any(|input| input.is_within(path))
    }

    /// Whether it became stale with the edit that made `path` what it is now, and not before.
    pub fn was_made_stale_by(&self, path: &RelPath) -> bool {
        let Some(stale) = &self.stale else {
            return false;
        };
        stale.first_inputs.iter().any(|(input, digest)| {
            input.is_within(path) && self.inputs.get(input).is_none_or(|now| now == digest)
        })
    }
}

/// Then no edit of another file, which its check merely read, can be why it is stale.
fn has_only_own_changes(checked: &CheckedStatement) -> bool {
    let mut stale = checked.citations.iter().filter(|it| it.status.is_stale());
    stale.all(|check| check.blames_own_text || check.status == Status::Missing)
}

fn has_stale_evidence_in(checked: &CheckedStatement, path: &RelPath) -> bool {
    let mut stale = checked.citations.iter().filter(|it| it.status.is_stale());
    stale.any(|check| check.path().or(check.citation.target.path()) == Some(path))
}

/// A hash of both, if there are documents. Then a newer one, another page or the log may give any statement a mark.
fn documents_and_pages(project: &Project) -> Option<Digest> {
    project.documents().next()?;
    let documents = project
        .documents()
        .map(|source| (&source.path, source.digest));
    let pages = project.pages.values().map(|file| (&file.path, file.digest));
    Some(Digest::of_value(&Vec::from_iter(documents.chain(pages))))
}

/// Where its evidence stands now, or else the file that it names.
fn places(checked: &CheckedStatement) -> Vec<Place> {
    let mut places = Vec::new();
    for check in &checked.citations {
        if let Some(path) = check.path().or(check.citation.target.path()) {
            places.push(Place {
                path: path.clone(),
                lines: check.lines,
            });
        }
    }
    places
}

fn used_names(checked: &CheckedStatement) -> Vec<String> {
    let targets = checked.citations.iter().map(|check| &check.citation.target);
    let symbols = targets
        .filter(|target| target.is_uses())
        .filter_map(Target::symbol);
    symbols.map(bare_name).map(str::to_owned).collect()
}

fn test_helpers(snapshot: &Snapshot, places: &[Place], words: &str) -> Vec<(RelPath, String)> {
    /// A shorter name is too often an ordinary word too.
    const MIN_NAME_BYTES: usize = 6;
    let mut helpers = Vec::new();
    for place in places {
        let source = snapshot.project.source(place.path.as_str());
        let tests = source.filter(|source| source.role == Role::Test);
        for symbol in tests.into_iter().flat_map(|source| source.symbols()) {
            let name = symbol.definition.name();
            let helper = (place.path.folder(), name.to_owned());
            let is_named = name.len() >= MIN_NAME_BYTES && count_whole(words, name) > 0;
            if is_named && !helpers.contains(&helper) {
                helpers.push(helper);
            }
        }
    }
    helpers
}

fn digest_of(snapshot: &Snapshot, path: &RelPath) -> Option<Digest> {
    Some(snapshot.project.source(path.as_str())?.digest)
}

impl Place {
    pub fn file(path: RelPath) -> Self {
        Self { path, lines: None }
    }
}
