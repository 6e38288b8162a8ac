//! The statements of which a newer document speaks, and which nobody has compared with it.
//!
//! Retrieval only finds the pairs, and a writer judges them. A statement that is superseded becomes
//! history and has no pairs. For one that is kept, the log holds the key of each pair.

mod copies;
mod passages;
mod statements;
mod terms;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

pub use passages::{Passage, newest_documents};
pub use statements::Written;

use super::{Wiki, dates};
use crate::base::text::{clip, count};
use crate::base::{Digest, RelPath, lock};
use crate::evidence::CheckedStatement;
use crate::model::{PageFile, Project};
use crate::page::Statement;
use passages::Passages;
use statements::Statements;
use terms::{Subject, terms};

pub const NOTE_OPENING: &str = "the newer";
/// From this score on, two texts speak of the same thing.
const RELATED: f64 = 1.0;
/// Scores drift as documents come in. So a comparison also settles the pairs down to this score,
/// which might otherwise raise an alarm later.
const NEAR_MISS: f64 = 0.7;

/// The cited lines may say more than the statement, so a passage that is like them counts for less.
const EVIDENCE_WEIGHT: f64 = 0.7;
const MAX_EVIDENCE_CHARS: usize = 400;
/// What its writer expected to change is moved on by a passage that is less like it.
const PASSING_WEIGHT: f64 = 1.2;

/// All that is derived from the documents for this, which no change to another page outdates.
#[derive(Default)]
pub(super) struct Cache {
    newest_day: OnceLock<Option<String>>,
    passages: OnceLock<Passages>,
    found: ByPage<Found>,
    /// Of each statement.
    terms: ByPage<Vec<u32>>,
}

/// What any change to a page outdates too.
#[derive(Default)]
pub(super) struct StatementCache {
    statements: OnceLock<Statements>,
    found: ByPage<Found>,
}

/// A list for each page, which is kept as long as the page stays the same.
struct ByPage<T>(Mutex<FxHashMap<RelPath, Kept<T>>>);

/// With the digest of the page that it was made from.
type Kept<T> = (Digest, Arc<[T]>);

impl<T> Default for ByPage<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> ByPage<T> {
    fn get_or_make(&self, file: &PageFile, make: impl FnOnce() -> Vec<T>) -> Arc<[T]> {
        let kept = || lock(&self.0);
        if let Some((digest, list)) = kept().get(&file.path)
            && *digest == file.digest
        {
            return list.clone();
        }
        let list: Arc<[T]> = make().into();
        kept().insert(file.path.clone(), (file.digest, list.clone()));
        list
    }
}

struct Found {
    statement: usize,
    /// The index of a passage, or of a later statement.
    newer: u32,
    score: f64,
    key: String,
}

impl Found {
    fn pair<'a>(
        &self,
        file: &'a PageFile,
        passage: &'a Passage,
        later: Option<&'a Written>,
    ) -> Pair<'a> {
        Pair {
            file,
            statement: self.statement,
            passage,
            later,
            score: self.score,
        }
    }
}

/// A statement, and what is closest to it in one part of a newer document.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub file: &'a PageFile,
    pub statement: usize,
    pub passage: &'a Passage,
    /// If what is close is not the passage itself, but this statement, which cites it.
    pub later: Option<&'a Written>,
    pub score: f64,
}

impl Pair<'_> {
    /// False for a near miss.
    pub fn is_related(&self) -> bool {
        self.score >= RELATED
    }

    /// What the log records when the statement is kept. They outlast a move of the page or the document.
    pub fn keys(&self) -> Vec<String> {
        let statement = &self.file.page.statements[self.statement];
        let mut keys = Vec::new();
        if self.later.is_none() {
            keys.push(key_of_passage(statement, self.passage));
        }
        // Whoever keeps a statement beside a text keeps it beside what is written from that text.
        if self.later.is_some() || self.is_related() {
            keys.push(key_of_statements(statement, self.passage));
        }
        keys
    }
}

fn key_of_passage(statement: &Statement, passage: &Passage) -> String {
    Digest::of_parts([statement.words.as_bytes(), passage.part_digest.as_ref()]).short(8)
}

/// One key for all that is written from the part that has `passage`.
fn key_of_statements(statement: &Statement, passage: &Passage) -> String {
    Digest::of_parts([key_of_passage(statement, passage).as_str(), "written"]).short(8)
}

/// What the log records once a part has been compared with all that the wiki then said.
pub fn closing_key(part_digest: Digest) -> String {
    Digest::of_parts([&b"compared"[..], part_digest.as_ref()]).short(8)
}

/// The pairs of a page that are not settled, near misses included. Newest first for each statement.
pub fn pairs<'a>(wiki: &'a Wiki, file: &'a PageFile) -> Vec<Pair<'a>> {
    if !may_have_pairs(wiki, file) {
        return Vec::new();
    }
    let mut pairs = pairs_with_passages(wiki, file);
    let by_page = &wiki.newer_statements().found;
    let in_statements = by_page.get_or_make(file, || find_statements(wiki, file));
    for found in in_statements.iter().filter(|it| !wiki.is_finished(&it.key)) {
        let later = statements(wiki).get(found.newer);
        if let Some(passage) = later.evidence(wiki) {
            pairs.push(found.pair(file, passage, Some(later)));
        }
    }
    pairs.sort_by_key(|pair| (pair.statement, Reverse(pair.passage.date.as_str())));
    pairs
}

/// Those of [`pairs`] that need no later statement. They are much cheaper, since a change to another page
/// does not outdate them.
pub fn pairs_with_passages<'a>(wiki: &'a Wiki, file: &'a PageFile) -> Vec<Pair<'a>> {
    if !may_have_pairs(wiki, file) {
        return Vec::new();
    }
    let cache = wiki.newer();
    let found = cache.found.get_or_make(file, || find_passages(wiki, file));
    let mut open = Vec::from_iter(found.iter().filter(|it| !wiki.is_finished(&it.key)));
    if file.is_summary() {
        open.retain(|it| !copies::is_judged_elsewhere(wiki, file, it));
    }
    open.into_iter()
        .map(|it| it.pair(file, cache.passages(&wiki.project).get(it.newer), None))
        .collect()
}

fn may_have_pairs(wiki: &Wiki, file: &PageFile) -> bool {
    !file.page.footnotes.is_empty() && wiki.newer().newest_day(&wiki.project).is_some()
}

/// `checks` with a note on each statement of which a newer document speaks.
pub(super) fn with_notes(
    wiki: &Wiki,
    file: &PageFile,
    checks: Arc<[CheckedStatement]>,
) -> Arc<[CheckedStatement]> {
    let mut open = pairs(wiki, file);
    open.retain(Pair::is_related);
    if open.is_empty() {
        return checks;
    }
    let mut checks = checks.to_vec();
    for checked in &mut checks {
        let statement = checked.statement;
        let own = open.iter().filter(|pair| pair.statement == statement);
        if let Some(note) = note(own.map(|pair| pair.passage).collect())
            && let Some(check) = checked.citations.first_mut()
        {
            check.notes.push(note);
        }
    }
    checks.into()
}

/// Why a plan or status that nothing has superseded may have moved on all the same.
///
/// Minutes seldom say that a task is over: the next step takes its place. A writer who is shown
/// the two finds no contradiction, and keeps the task, all the more where a summary only reports it. So
/// the reader is told that there is later news.
pub fn later_news(wiki: &Wiki, file: &PageFile, checked: &CheckedStatement) -> Option<String> {
    let (project, cache) = (&wiki.project, wiki.newer());
    if !file.is_summary() && !file.page.statements[checked.statement].is_passing() {
        return None;
    }
    let day = day_to_compare(wiki, file, checked)?;
    let found = cache.found.get_or_make(file, || find_passages(wiki, file));
    let own = found.iter().filter(|it| it.statement == checked.statement);
    // Of several that are as close, the newest.
    let closest = own.min_by(|left, right| right.score.total_cmp(&left.score));
    if let Some(closest) = closest.filter(|it| it.score >= RELATED) {
        let Passage { path, lines, .. } = cache.passages(project).get(closest.newer);
        return Some(format!("may have moved on, see {path}:{lines}"));
    }
    // The points of a summary are not on one subject.
    if file.is_summary() {
        return None;
    }
    let checks = wiki.checker.check(project, file);
    let days = checks
        .iter()
        .filter_map(|it| dates::of_statement(project, it));
    let latest = days.filter(|other| *other > day).max()?;
    Some(format!("may have moved on, its page has news of {latest}"))
}

/// `passages` are newest first. `None` if there are none.
fn note(mut passages: Vec<&Passage>) -> Option<String> {
    passages.dedup_by_key(|passage| passage.part_digest);
    let (Passage { path, lines, .. }, others) = passages.split_first()?;
    let others = match others.len() {
        0 => String::new(),
        others => format!(", like {}", count(others, "other passage")),
    };
    Some(format!(
        "{NOTE_OPENING} {path}:{lines} speaks of this{others}"
    ))
}

/// The lines of documents that a statement cites.
fn evidence_text(project: &Project, checked: &CheckedStatement) -> String {
    let mut text = String::new();
    for check in &checked.citations {
        let source = check.path().and_then(|path| project.sources.get(path));
        if let (Some(document), Some(lines)) = (source.and_then(|it| it.document()), check.lines) {
            text.extend(
                lines
                    .of(&document.markdown)
                    .flat_map(|(_, line)| [line, "\n"]),
            );
        }
    }
    clip(&text, MAX_EVIDENCE_CHARS)
}

impl Cache {
    fn newest_day(&self, project: &Project) -> Option<&str> {
        let newest = || {
            let documents = project.documents();
            let days = documents.filter_map(|source| source.document()?.date.as_ref());
            days.max().cloned()
        };
        self.newest_day.get_or_init(newest).as_deref()
    }

    fn passages(&self, project: &Project) -> &Passages {
        self.passages.get_or_init(|| Passages::of(project))
    }
}

fn statements(wiki: &Wiki) -> &Statements {
    wiki.newer_statements().statements.get_or_init(|| {
        let mut all = Statements::default();
        for file in wiki.project.pages.values() {
            if file.page.footnotes.is_empty() || !wiki.project.is_content(file) {
                continue;
            }
            let own_terms = wiki.newer().terms.get_or_make(file, || {
                let own = file.page.statements.iter();
                own.map(|statement| terms(statement.claim())).collect()
            });
            all.add(file, &own_terms);
        }
        all
    })
}

/// The day of a statement that something newer may overrule.
fn day_to_compare(wiki: &Wiki, file: &PageFile, checked: &CheckedStatement) -> Option<String> {
    let project = &wiki.project;
    // A stale statement has a stronger mark, and a task of its own.
    if checked.status.is_stale() || file.page.statements[checked.statement].is_history() {
        return None;
    }
    let day = dates::of_statement(project, checked)?;
    let is_newest = Some(day.as_str()) >= wiki.newer().newest_day(project);
    if is_newest || project.retirement(file).is_some() {
        return None;
    }
    Some(day)
}

fn find_passages(wiki: &Wiki, file: &PageFile) -> Vec<Found> {
    let project = &wiki.project;
    let title = file.title();
    let mut found = Vec::new();
    for checked in wiki.checker.check(project, file).iter() {
        let Some(day) = day_to_compare(wiki, file, checked) else {
            continue;
        };
        let statement = &file.page.statements[checked.statement];
        let passages = wiki.newer().passages(project);
        let mut scores = passages.scores(&Subject::of(statement.claim(), &title), &day);
        // A writer may use other words than the documents do, or another language.
        let evidence = Subject::plain(&evidence_text(project, checked));
        for (index, score) in passages.scores(&evidence, &day) {
            let best = scores.entry(index).or_default();
            *best = best.max(score * EVIDENCE_WEIGHT);
        }
        if statement.is_passing() {
            for score in scores.values_mut() {
                *score *= PASSING_WEIGHT;
            }
        }
        for (newer, score, passage) in best_of_each_part(scores, |it| Some(passages.get(it))) {
            found.push(Found {
                statement: checked.statement,
                newer,
                score,
                key: key_of_passage(statement, passage),
            });
        }
    }
    found
}

fn find_statements(wiki: &Wiki, file: &PageFile) -> Vec<Found> {
    let project = &wiki.project;
    let mut found = Vec::new();
    // It is shown as what was said on its day, and is not worth a second verdict.
    if file.is_summary() {
        return found;
    }
    let title = file.title();
    for checked in wiki.checker.check(project, file).iter() {
        let Some(day) = day_to_compare(wiki, file, checked) else {
            continue;
        };
        let statement = &file.page.statements[checked.statement];
        let all = statements(wiki);
        let mut scores = all.scores(&Subject::of(statement.claim(), &title), file);
        // What says it again overrules nothing.
        scores.retain(|&other, _| all.get(other).statement().claim() != statement.claim());
        let if_newer = |other: u32| all.get(other).evidence(wiki).filter(|it| it.date > day);
        for (newer, score, passage) in best_of_each_part(scores, if_newer) {
            found.push(Found {
                statement: checked.statement,
                newer,
                score,
                key: key_of_statements(statement, passage),
            });
        }
    }
    found
}

/// Of the indexes that are at least a near miss and have a passage, the best for each day in each
/// part of a document.
fn best_of_each_part<'a>(
    scores: FxHashMap<u32, f64>,
    passage_of: impl Fn(u32) -> Option<&'a Passage>,
) -> Vec<(u32, f64, &'a Passage)> {
    let mut scores = Vec::from_iter(scores);
    scores.retain(|(_, score)| *score >= NEAR_MISS);
    scores.sort_by(|left, right| right.1.total_cmp(&left.1).then(left.0.cmp(&right.0)));
    let mut best = BTreeMap::new();
    for (index, score) in scores {
        if let Some(passage) = passage_of(index) {
            let part = (&passage.date, &passage.path, passage.part);
            best.entry(part).or_insert((index, score, passage));
        }
    }
    best.into_values().rev().collect()
}
