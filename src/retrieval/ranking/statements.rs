//! The written statements that an answer brings along, wherever their pages rank.
//!
//! Whoever meets a symptom seldom has the words of the fact that explains it, but often has those of the code
//! that the fact cites: its names and messages. So a statement is matched together with its evidence.

use rustc_hash::FxHashSet;

use super::candidates::Candidate;
use super::coverage::Coverage;
use super::model::max;
use super::{Context, RankedPassage, Ranking, Standing};
use crate::authoring::history;
use crate::base::{Lines, RelPath};
use crate::evidence::{Check, Target};
use crate::model::{PageFile, Source};
use crate::search::bm25::TermSet;

/// No more come with one answer.
pub const MAX_STATEMENTS: usize = 3;
/// Only the statements that cite this many of the best sources, or stand on this many pages, are looked at.
const MAX_SOURCES: usize = 20;
const MAX_PAGES: usize = 20;
/// A statement on one of this many best passages comes whatever it says.
const LEADING_PASSAGES: usize = 2;
/// Code is near the answer if it is one of this many best passages, or if one of the first half of them uses it.
const NEAR_PASSAGES: usize = 10;
/// What a statement and its evidence must say together if that code is near,
const ENOUGH_IF_NEAR: [Said; 2] = [Said::of(0.4, 1), Said::of(0.3, 3)];
/// or if the statement has some of the words itself,
const ENOUGH_WITH_OWN_WORDS: Said = Said::of(0.45, 2);
const MIN_OWN_SHARE: f64 = 0.15;
/// or else: so much that no code has it by chance.
const ENOUGH_ANYWHERE: [Said; 2] = [Said::of(0.7, 3), Said::of(0.55, 4)];

/// How much of the question some terms say.
#[derive(Clone, Copy)]
struct Said {
    share: f64,
    words: usize,
}

impl Said {
    const fn of(share: f64, words: usize) -> Self {
        Self { share, words }
    }

    fn reaches(self, least: Self) -> bool {
        self.share >= least.share && self.words >= least.words
    }
}

pub struct RankedStatement<'a> {
    pub file: &'a PageFile,
    pub index: usize,
    /// The share of the question that it says together with its evidence, if that is enough to be an answer. Else 0.
    pub confidence: f64,
    score: f64,
}

struct Matcher<'a, 'c> {
    context: &'c Context<'a, 'c>,
    /// Of each wording. Words that the project lacks count, so that a question on another subject brings nothing.
    coverages: Vec<Coverage>,
    best_passages: Vec<&'c RankedPassage<'a>>,
    /// Whether even those are probably no answer.
    is_absent: bool,
    /// Whether the best passage of all is on a page.
    is_written_up: bool,
}

/// Best first.
pub(super) fn rank<'a>(
    context: &Context<'a, '_>,
    candidates: &[Candidate<'a, '_>],
    ranking: &Ranking<'a>,
) -> Vec<RankedStatement<'a>> {
    if context.search.filter.is_some() {
        return Vec::new();
    }
    let statements = within_reach(context, candidates, ranking);
    if statements.is_empty() {
        return Vec::new();
    }
    let matcher = Matcher::new(context, ranking);
    let mut ranked: Vec<RankedStatement> = statements
        .into_iter()
        .filter_map(|(file, index)| matcher.score(file, index))
        .collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    // Several may have one successor.
    let mut seen = FxHashSet::default();
    ranked.retain(|it| seen.insert((it.file.path.clone(), it.index)));
    ranked.truncate(MAX_STATEMENTS);
    ranked
}

/// The statements that cite the best sources, and the remembered facts on pages that have a term of the question.
fn within_reach<'a>(
    context: &Context<'a, '_>,
    candidates: &[Candidate<'a, '_>],
    ranking: &Ranking<'a>,
) -> Vec<(&'a PageFile, usize)> {
    let wiki = context.search.wiki;
    let project = &wiki.project;
    let mut statements = Vec::new();
    let files = ranking.files.iter();
    let sources = files.filter_map(|file| project.source(file.path.as_str()));
    for source in sources.take(MAX_SOURCES) {
        let citing = wiki.citing(source, None).into_iter();
        statements.extend(citing.map(|(file, checked)| (file, checked.statement)));
    }
    let pages = candidates
        .iter()
        .filter_map(|file| project.pages.get(file.path));
    for file in pages.filter(|file| file.is_note()).take(MAX_PAGES) {
        statements.extend((0..file.page.statements.len()).map(|index| (file.as_ref(), index)));
    }
    let mut seen = FxHashSet::default();
    statements.retain(|&(file, index)| seen.insert((&file.path, index)));
    statements
}

impl<'a, 'c> Matcher<'a, 'c> {
    fn new(context: &'c Context<'a, 'c>, ranking: &'c Ranking<'a>) -> Self {
        let index = context.search.index;
        let pages = &context.search.wiki.project.pages;
        let wordings = context.question.wordings.iter();
        let is_answer = |passage: &&RankedPassage| {
            passage.standing != Standing::Padding && !pages.contains_key(passage.path)
        };
        Self {
            context,
            coverages: wordings
                .map(|wording| Coverage::of_wording(wording, &context.bm25, index))
                .collect(),
            best_passages: ranking
                .passages
                .iter()
                .filter(is_answer)
                .take(NEAR_PASSAGES)
                .collect(),
            is_absent: ranking.is_absent(),
            is_written_up: ranking
                .passages
                .first()
                .is_some_and(|best| pages.contains_key(best.path)),
        }
    }

    /// `None` if the statement does not bear on the question.
    fn score(&self, file: &'a PageFile, index: usize) -> Option<RankedStatement<'a>> {
        let words = &file.page.statements[index].words;
        let project = &self.context.search.wiki.project;
        if project.retirement(file).is_some() {
            return None;
        }
        if file.page.statements[index].is_history() {
            return self.successor(file, index);
        }
        let checks = self.context.search.wiki.check(file);
        let checked = checks.iter().find(|checked| checked.statement == index);
        let citations = checked.map_or(&[][..], |checked| &checked.citations);

        let terms = self.context.terms_in_prose(words);
        let own = self.said(terms);
        // A passage of minutes speaks of many things, so its words do not stand in for the statement's.
        let is_document = |check: &Check| {
            check
                .path()
                .is_some_and(|it| project.layout.is_document(it))
        };
        if own.share < MIN_OWN_SHARE && !file.is_note() && citations.iter().any(is_document) {
            return None;
        }
        let mut joint = own;
        for cited in citations
            .iter()
            .flat_map(|check| self.evidence_terms(check))
        {
            let said = self.said(terms | cited);
            if said.share > joint.share {
                joint = said;
            }
        }
        let position = self.best_passages.iter().position(|passage| {
            let mut places = citations.iter().filter_map(place);
            places.any(|(path, lines)| path == passage.path && lines.overlaps(passage.lines))
        });
        // Settings or prose without a word of the question rank only by the file that they are in.
        let leads = |position: usize| {
            let passage = self.best_passages[position];
            position < LEADING_PASSAGES && (passage.definition.is_some() || passage.coverage > 0.0)
        };
        // A symptom often has words that the project lacks, and yet names the right definition.
        let is_leading = position.is_some_and(leads)
            && (!self.is_absent || citations.iter().any(|check| self.is_named(check)));
        let is_near = !self.is_absent
            && (position.is_some() || citations.iter().any(|check| self.is_used_by_best(check)));
        // Beside a page that answers, a sentence of another subject is a stray, whatever words its code has.
        let is_stray = self.is_written_up && own.words == 0 && !file.is_note();
        let bears = is_leading
            || (is_near && ENOUGH_IF_NEAR.iter().any(|&least| joint.reaches(least)))
            || (own.share >= MIN_OWN_SHARE && joint.reaches(ENOUGH_WITH_OWN_WORDS))
            || (!is_stray && ENOUGH_ANYWHERE.iter().any(|&least| joint.reaches(least)));
        let nearness = position.map_or(0.0, |position| 1.0 / (position + 2) as f64);
        bears.then_some(RankedStatement {
            file,
            index,
            confidence: if joint.reaches(ENOUGH_WITH_OWN_WORDS) {
                joint.share
            } else {
                0.0
            },
            score: own.share + joint.share + nearness,
        })
    }

    /// What stands in the place of a superseded statement that would have answered.
    fn successor(&self, file: &'a PageFile, index: usize) -> Option<RankedStatement<'a>> {
        let (_, words) = file.page.statements[index].supersession()?;
        let own = self.said(self.context.terms_in_prose(words));
        if !own.reaches(ENOUGH_WITH_OWN_WORDS) {
            return None;
        }
        Some(RankedStatement {
            file,
            index: history::successor(self.context.search.wiki, file, index)?,
            confidence: 0.0,
            score: 2.0 * own.share,
        })
    }

    /// Whether the question has a word of the cited definition's name.
    fn is_named(&self, check: &Check) -> bool {
        let symbol = check.now.as_ref().and_then(Target::symbol);
        symbol.is_some_and(|symbol| !self.context.terms_in(symbol).is_empty())
    }

    /// By name, which among the few best passages is seldom wrong.
    fn is_used_by_best(&self, check: &Check) -> bool {
        let Some(symbol) = check.now.as_ref().and_then(Target::symbol) else {
            return false;
        };
        let name = symbol.rsplit('.').next().unwrap_or(symbol);
        let project = &self.context.search.wiki.project;
        self.best_passages
            .iter()
            .take(NEAR_PASSAGES / 2)
            .any(|passage| {
                let outline = project
                    .source(passage.path.as_str())
                    .and_then(Source::outline);
                let references =
                    outline.map_or(&[][..], |outline| outline.references_in(passage.lines));
                references.iter().any(|reference| reference.name == name)
            })
    }

    fn said(&self, terms: TermSet) -> Said {
        let shares = self.coverages.iter().map(|coverage| coverage.share(terms));
        Said::of(max(shares), self.context.coverage.count(terms))
    }

    /// The question's terms in each passage that a citation covers.
    fn evidence_terms(&self, check: &Check) -> Vec<TermSet> {
        let Some((path, lines)) = place(check) else {
            return Vec::new();
        };
        let index = self.context.search.index;
        let bm25 = &self.context.bm25;
        let Some(scores) = index
            .number(path)
            .and_then(|number| bm25.file(index, number))
        else {
            return Vec::new();
        };
        let passages = index.passages(scores.number).iter();
        passages
            .zip(bm25.passages(index, scores.number))
            .filter(|(passage, _)| passage.lines.overlaps(lines))
            .map(|(_, score)| score.terms | scores.title_terms)
            .collect()
    }
}

fn place(check: &Check) -> Option<(&RelPath, Lines)> {
    Some((check.path()?, check.lines?))
}
