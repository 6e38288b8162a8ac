//! The wiki's own statements, as what may overrule an older one.
//!
//! A writer names a subject in the same words from one document to the next, where the documents
//! don't, and files it on the same page. So this finds pairs that the passages do not give.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::passages::Passage;
use super::terms::Subject;
use crate::analysis::Wiki;
use crate::model::PageFile;
use crate::page::Statement;

/// In a small wiki every term is rare, as if it stood among this many more statements.
const IMAGINED_STATEMENTS: f64 = 30.0;
/// A term that this share of the statements has tells nothing,
const COMMON_SHARE: f64 = 1.0 / 6.0;
/// and one of more statements than this is dear to look up.
const MAX_STATEMENTS_PER_TERM: usize = 300;
/// Two statements have one subject if what they share weighs as much as so many of the rarest terms,
const MIN_RAREST_TERMS: f64 = 1.25;
/// and is this share of the older one's weight.
const MIN_SHARE: f64 = 0.15;
/// On the page of one subject, the words beside its title count for more.
const SAME_PAGE_WEIGHT: f64 = 1.8;

/// The statements that cite something, indexed by their terms.
#[derive(Default)]
pub struct Statements {
    all: Vec<Written>,
    by_term: FxHashMap<u32, Vec<u32>>,
}

pub struct Written {
    pub file: Arc<PageFile>,
    index: usize,
    /// Checking a page is slow, so it is done only for a statement that is found.
    evidence: OnceLock<Option<Passage>>,
}

impl Written {
    pub fn statement(&self) -> &Statement {
        &self.file.page.statements[self.index]
    }

    /// The newest lines of a document that it cites. `None` if it has none, or does not hold.
    pub fn evidence(&self, wiki: &Wiki) -> Option<&Passage> {
        let find = || {
            let project = &wiki.project;
            if self.statement().is_history() || project.retirement(&self.file).is_some() {
                return None;
            }
            let checks = wiki.checker.check(project, &self.file);
            let checked = checks.iter().find(|it| it.statement == self.index)?;
            if checked.status.is_stale() {
                return None;
            }
            let citations = checked.citations.iter();
            let cited = citations.filter_map(|check| Passage::cited_by(project, check));
            cited.max_by(|left, right| left.date.cmp(&right.date))
        };
        self.evidence.get_or_init(find).as_ref()
    }
}

impl Statements {
    /// `terms` are those of each of the page's statements.
    pub fn add(&mut self, file: &Arc<PageFile>, terms: &[Vec<u32>]) {
        for (index, statement) in file.page.statements.iter().enumerate() {
            if statement.marks.is_empty() {
                continue;
            }
            for &term in &terms[index] {
                let holders = self.by_term.entry(term).or_default();
                holders.push(self.all.len() as u32);
            }
            self.all.push(Written {
                file: file.clone(),
                index,
                evidence: OnceLock::new(),
            });
        }
    }

    pub fn get(&self, index: u32) -> &Written {
        &self.all[index as usize]
    }

    /// The statements that share terms with one of `file`, each with a score: from 1 on, it speaks of
    /// the same thing.
    pub fn scores(&self, subject: &Subject, file: &PageFile) -> FxHashMap<u32, f64> {
        let common = (self.all.len() as f64 + IMAGINED_STATEMENTS) * COMMON_SHARE;
        let rarity = |holders: usize| (common / holders.max(2) as f64).ln();
        let mut scores: FxHashMap<u32, f64> = FxHashMap::default();
        let mut shared_terms: FxHashMap<u32, usize> = FxHashMap::default();
        let mut total = 0.0;
        for term in &subject.terms {
            let holders = self.by_term.get(term).map_or(&[][..], Vec::as_slice);
            let mut weight = rarity(holders.len());
            if weight <= 0.0 || holders.len() > MAX_STATEMENTS_PER_TERM {
                continue;
            }
            total += weight;
            let times = if subject.coined.contains(term) { 2 } else { 1 };
            weight *= times as f64;
            let gains_by_page = !subject.titled.contains(term);
            for &holder in holders {
                let gains = gains_by_page && self.get(holder).file.path == file.path;
                let factor = if gains { SAME_PAGE_WEIGHT } else { 1.0 };
                *scores.entry(holder).or_default() += weight * factor;
                *shared_terms.entry(holder).or_default() += times;
            }
        }
        // One word, however rare, is shared by chance.
        scores.retain(|holder, _| shared_terms[holder] > 1);
        let needed = f64::max(MIN_RAREST_TERMS * rarity(2), MIN_SHARE * total);
        for score in scores.values_mut() {
            *score /= needed;
        }
        scores
    }
}
