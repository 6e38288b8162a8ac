//! The statements of which a newer document speaks, and which nobody has compared with it.
//!
//! Retrieval only finds the pairs, and a writer judges them. A statement that is superseded becomes
//! history and has no pairs. For one that is kept, the log holds the key of each pair.

mod passages;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub use passages::{Passage, newest_documents};

use super::{Wiki, dates};
use crate::base::text::{clip, count};
use crate::base::{Digest, RelPath};
use crate::evidence::CheckedStatement;
use crate::model::{PageFile, Project};
use passages::{Passages, Subject};

pub const NOTE_OPENING: &str = "the newer";
/// Scores drift as documents come in. So a comparison also settles the pairs down to this score,
/// which might otherwise raise an alarm later.
const NEAR_MISS: f64 = 0.7;

/// The cited lines may say more than the statement, so a passage that is like them counts for less.
const EVIDENCE_WEIGHT: f64 = 0.7;
const MAX_EVIDENCE_CHARS: usize = 400;

/// All that is derived from the documents for this, which no change to a page outdates.
#[derive(Default)]
pub(super) struct Cache {
    newest_day: OnceLock<Option<String>>,
    passages: OnceLock<Passages>,
    by_page: Mutex<FxHashMap<RelPath, FoundInPage>>,
}

/// With the digest of the page that it was found in.
type FoundInPage = (Digest, Arc<[Found]>);

struct Found {
    statement: usize,
    passage: u32,
    score: f64,
    key: String,
}

/// A statement, and the passage of one part of a newer document that is closest to it.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub file: &'a PageFile,
    pub statement: usize,
    pub passage: &'a Passage,
    pub score: f64,
}

impl Pair<'_> {
    /// False for a near miss.
    pub fn is_related(&self) -> bool {
        self.score >= 1.0
    }

    /// What the log records when the statement is kept. It outlasts a move of the page or the document.
    pub fn key(&self) -> String {
        key(self.file, self.statement, self.passage)
    }
}

fn key(file: &PageFile, statement: usize, passage: &Passage) -> String {
    let words = &file.page.statements[statement].words;
    Digest::of_parts([words.as_bytes(), passage.part_digest.as_ref()]).short(8)
}

/// The pairs of a page that are not settled, near misses included. Newest first for each statement.
pub fn pairs<'a>(wiki: &'a Wiki, file: &'a PageFile) -> Vec<Pair<'a>> {
    let cache = wiki.newer();
    if file.page.footnotes.is_empty() || cache.newest_day(&wiki.project).is_none() {
        return Vec::new();
    }
    let mut pairs = Vec::new();
    for found in cache.found_in(wiki, file).iter() {
        if !wiki.is_finished(&found.key) {
            pairs.push(Pair {
                file,
                statement: found.statement,
                passage: cache.passages(&wiki.project).get(found.passage),
                score: found.score,
            });
        }
    }
    pairs
}

/// `checks` with a note on each statement of which a newer document speaks.
pub(super) fn with_notes(
    wiki: &Wiki,
    file: &PageFile,
    checks: Arc<[CheckedStatement]>,
) -> Arc<[CheckedStatement]> {
    let mut pairs = pairs(wiki, file);
    pairs.retain(Pair::is_related);
    if pairs.is_empty() {
        return checks;
    }
    let mut checks = checks.to_vec();
    for own in pairs.chunk_by(|left, right| left.statement == right.statement) {
        let checked = checks
            .iter_mut()
            .find(|it| it.statement == own[0].statement);
        if let Some(check) = checked.and_then(|checked| checked.citations.first_mut()) {
            let Passage { path, lines, .. } = own[0].passage;
            let others = match own.len() - 1 {
                0 => String::new(),
                others => format!(", like {}", count(others, "other passage")),
            };
            let note = format!("{NOTE_OPENING} {path}:{lines} speaks of this{others}");
            check.notes.push(note);
        }
    }
    checks.into()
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

    fn found_in(&self, wiki: &Wiki, file: &PageFile) -> Arc<[Found]> {
        let by_page = || self.by_page.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((digest, found)) = by_page().get(&file.path)
            && *digest == file.digest
        {
            return found.clone();
        }
        let found: Arc<[Found]> = self.search(wiki, file).into();
        by_page().insert(file.path.clone(), (file.digest, found.clone()));
        found
    }

    fn search(&self, wiki: &Wiki, file: &PageFile) -> Vec<Found> {
        let project = &wiki.project;
        let mut found = Vec::new();
        if project.retirement(file).is_some() {
            return found;
        }
        let title = file.title();
        for checked in wiki.checker.check(project, file).iter() {
            let statement = &file.page.statements[checked.statement];
            let Some(day) = dates::of_statement(project, checked) else {
                continue;
            };
            let is_newest = Some(day.as_str()) >= self.newest_day(project);
            // A stale statement has a stronger mark, and a task of its own.
            if is_newest || statement.is_history() || checked.status.is_stale() {
                continue;
            }
            let passages = self.passages(project);
            let subject = Subject::of(&statement.words, &title);
            let mut scores = passages.scores(&statement.words, &subject, &day);
            // A writer may use other words than the documents do, or another language.
            let evidence = evidence_text(project, checked);
            for (index, score) in passages.scores(&evidence, &Subject::default(), &day) {
                let best = scores.entry(index).or_default();
                *best = best.max(score * EVIDENCE_WEIGHT);
            }
            let mut scores = Vec::from_iter(scores);
            scores.retain(|(_, score)| *score >= NEAR_MISS);
            scores.sort_by(|left, right| right.1.total_cmp(&left.1).then(left.0.cmp(&right.0)));
            let mut best_by_part = BTreeMap::new();
            for (index, score) in scores {
                let passage = passages.get(index);
                let part = (&passage.date, &passage.path, passage.part);
                best_by_part.entry(part).or_insert((index, score));
            }
            for (passage, score) in best_by_part.into_values().rev() {
                found.push(Found {
                    statement: checked.statement,
                    passage,
                    score,
                    key: key(file, checked.statement, passages.get(passage)),
                });
            }
        }
        found
    }
}
