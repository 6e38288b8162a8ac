//! The result of ranking, and how something is put first in it.

use rustc_hash::FxHashSet;

use super::exact::Exact;
use super::statements::RankedStatement;
use super::{Confidence, Score, Tier, mentions};
use crate::analysis::{Command, Wiki};
use crate::base::{Lines, RelPath};
use crate::code::Definition;
use crate::model::{Addition, Symbol};
use crate::retrieval::excerpt::TermWeights;
use crate::retrieval::history::MatchingCommit;
use crate::retrieval::{Filter, Question};

/// Under this confidence, the answer is that the project has no such thing. See `docs/benchmarks.md`.
pub const MIN_CONFIDENCE: f64 = 0.22;

/// Whoever names a function wants to read it, but an answer has room for only a few.
const MAX_NAMED: usize = 6;

/// In an answer that nobody asked for, a definition needs this share of the best one's probability,
const UNASKED_SHARE: f64 = 0.06;
/// or this, if the best one is named and so no guess.
const UNASKED_SHARE_BESIDE_NAMED: f64 = 0.25;

pub struct Ranking<'a> {
    /// Every file that was scored, best first.
    pub files: Vec<RankedFile<'a>>,
    /// The passages of the first `Search::limit` files, and a few of other files. Best first.
    pub passages: Vec<RankedPassage<'a>>,
    /// The written statements that bear on the question through the code that they cite, best first.
    pub statements: Vec<RankedStatement<'a>>,
    pub confidence: Confidence,
    /// The question's words that no file has.
    pub unknown_words: Vec<&'a str>,
    pub commits: Vec<MatchingCommit>,
    /// A commit that added the like of what the question wants to add.
    pub precedent: Option<Addition>,
    /// The project's commands that were asked for.
    pub commands: Vec<&'a Command>,
    pub term_weights: TermWeights,
    /// Of a page, only the statements that this accepts are to be shown.
    pub filter: Option<&'a Filter>,
}

pub struct RankedFile<'a> {
    pub path: &'a RelPath,
    pub tier: Tier,
    pub score: Score,
}

pub struct RankedPassage<'a> {
    pub path: &'a RelPath,
    pub lines: Lines,
    pub definition: Option<&'a Definition>,
    /// About how many lines it takes to show.
    pub shown_lines: u32,
    /// The share of the question that it says.
    pub coverage: f64,
    /// Its file is among the first only because a leading passage uses it.
    pub is_further_callee: bool,
    pub standing: Standing,
    /// The log-odds that an answer rests on it.
    pub score: Score,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// Shown whatever its score.
    Pinned,
    Scored,
    /// Not shown, since something that is pinned answers without it.
    Padding,
}

impl RankedFile<'_> {
    /// Whether it stands above the others whatever its score.
    pub fn leads(&self) -> bool {
        self.tier != Tier::Scored
    }
}

impl<'a> Ranking<'a> {
    /// Whether an exact name or a fresh statement answers, so that little else is needed.
    pub fn is_answered_briefly(&self) -> bool {
        self.tier() <= Tier::Answers
    }

    pub fn best_passage_of(&self, path: &RelPath) -> Option<&RankedPassage<'a>> {
        self.passages.iter().find(|passage| passage.path == path)
    }

    /// The tier of the first file.
    pub fn tier(&self) -> Tier {
        self.files.first().map_or(Tier::Scored, |file| file.tier)
    }

    /// The chance that the project has what was asked about.
    pub fn confidence(&self) -> f64 {
        if self.files.is_empty() {
            0.0
        } else if self.is_answered_briefly() {
            1.0
        } else {
            // The model was fitted without a wiki, and does not see a statement and its evidence as one text.
            let written = self.statements.iter().map(|statement| statement.confidence);
            written.fold(self.confidence.probability(), f64::max)
        }
    }

    /// Whether the honest answer is "not here".
    pub fn is_absent(&self) -> bool {
        self.tier() == Tier::Scored
            && self.commands.is_empty()
            && self.confidence() < MIN_CONFIDENCE
    }

    pub(super) fn lead_with(&mut self, exact: Exact<'a>) {
        // BM25 may have missed it, as it does a name made of stop words.
        if self.tier() != Tier::Exact {
            self.files.insert(
                0,
                RankedFile {
                    path: exact.path(),
                    tier: Tier::Exact,
                    score: Score::default(),
                },
            );
        }
        if let Exact::Symbol(symbol) = exact {
            self.pin(symbol);
            self.keep_only_related_to(symbol);
        }
    }

    /// Whoever names a definition wants it, its members, what it uses and what names it. All else is padding.
    fn keep_only_related_to(&mut self, symbol: Symbol) {
        let used: FxHashSet<&str> = symbol
            .references()
            .iter()
            .map(|reference| reference.name.as_str())
            .collect();
        for passage in self
            .passages
            .iter_mut()
            .filter(|passage| passage.standing != Standing::Pinned)
        {
            let is_related = passage.definition.is_some_and(|definition| {
                definition.owner() == symbol.definition.qualified
                    || used.contains(definition.name())
                    || passage.coverage >= 1.0
            });
            if !is_related {
                passage.standing = Standing::Padding;
            }
        }
    }

    /// For an answer that comes unasked, and so must not spend its room on long shots.
    pub fn show_only_likely(&mut self) {
        let Some(best) = self.passages.first() else {
            return;
        };
        let is_named = best.standing == Standing::Pinned;
        let share = if is_named {
            UNASKED_SHARE_BESIDE_NAMED
        } else {
            UNASKED_SHARE
        };
        let least = best.score.probability() * share;
        for passage in &mut self.passages {
            if passage.standing == Standing::Scored
                && passage.definition.is_some()
                && passage.score.probability() < least
            {
                passage.standing = Standing::Padding;
            }
        }
    }

    /// Until one is pinned.
    pub fn show_no_passage(&mut self) {
        for passage in &mut self.passages {
            passage.standing = Standing::Padding;
        }
    }

    /// No passage is shown but these sections.
    pub(super) fn answer_with(&mut self, sections: Vec<(&'a RelPath, Lines)>) {
        self.show_no_passage();
        for (path, lines) in sections.into_iter().rev() {
            self.pin_lines(path, lines, None, Tier::Answers);
        }
    }

    /// Has the best definitions that a question names shown in full, without moving their files.
    pub(super) fn insist_on_named(&mut self, question: &Question) {
        let is_named = |passage: &&mut RankedPassage| {
            passage.definition.is_some_and(|definition| {
                passage.lines.contains(definition.line) && mentions::is_named(question, definition)
            })
        };
        for passage in self.passages.iter_mut().filter(is_named).take(MAX_NAMED) {
            passage.standing = Standing::Pinned;
        }
    }

    /// Puts a definition first, whatever its score.
    pub fn pin(&mut self, Symbol { source, definition }: Symbol<'a>) {
        // Of a type, that is the passage which declares it. Its methods are passages of their own.
        let is_declaring = |passage: &&RankedPassage| {
            *passage.path == source.path
                && passage
                    .definition
                    .is_some_and(|own| own.span == definition.span)
                && passage.lines.contains(definition.line)
        };
        let lines = match self.passages.iter().find(is_declaring) {
            Some(passage) => passage.lines,
            None => Lines::new(
                definition.doc_line.unwrap_or(definition.lines.first),
                definition.lines.last,
            ),
        };
        self.pin_lines(&source.path, lines, Some(definition), Tier::Pinned);
    }

    /// A mailbox may have some entries that the filter accepts, and some that it does not.
    pub(super) fn drop_passages_of_other_days(&mut self, wiki: &Wiki) {
        let Some(filter) = self.filter else {
            return;
        };
        self.passages.retain(|passage| {
            let source = wiki.project.sources.get(passage.path);
            let day = source.and_then(|source| source.document()?.date_at(passage.lines.first));
            day.is_none_or(|day| filter.accepts_day(day))
        });
    }

    /// Puts a passage of a document before all others, but after the statements that answer.
    pub(super) fn lead_with_passage(&mut self, path: &'a RelPath, lines: Lines) {
        if let Some(best) = self.passages.first_mut() {
            best.standing = Standing::Pinned;
        }
        let totals = self.files.iter().map(|file| file.score.total);
        let best_total = totals.fold(f64::MIN, f64::max);
        self.pin_lines(path, lines, None, self.tier().max(Tier::Pinned));
        // A file that scores far below the best would be left out as padding.
        if let Some(file) = self.files.iter_mut().find(|file| file.path == path) {
            file.score.total = best_total;
        }
    }

    /// The same for some lines of a passage. What stands above and below them follows, and keeps its score.
    pub(super) fn lead_with_part(&mut self, path: &'a RelPath, lines: Lines) {
        let is_around = |it: &RankedPassage| it.path == path && it.lines.overlaps(lines);
        if let Some(position) = self.passages.iter().position(is_around) {
            let whole = self.passages.remove(position);
            let above = (whole.lines.first, lines.first - 1);
            let below = (lines.last + 1, whole.lines.last);
            // One or two lines are a heading, or empty.
            for (first, last) in [below, above].into_iter().filter(|it| it.0 + 1 < it.1) {
                let rest = RankedPassage {
                    lines: Lines::new(first, last),
                    shown_lines: last - first + 1,
                    score: whole.score.clone(),
                    ..whole
                };
                self.passages.insert(position, rest);
            }
        }
        self.lead_with_passage(path, lines);
    }

    /// Puts the lines of a function with no name first.
    pub fn pin_unnamed(&mut self, path: &'a RelPath, lines: Lines) {
        self.pin_lines(path, lines, None, Tier::Pinned);
    }

    fn pin_lines(
        &mut self,
        path: &'a RelPath,
        lines: Lines,
        definition: Option<&'a Definition>,
        tier: Tier,
    ) {
        let position = self
            .passages
            .iter()
            .position(|passage| passage.path == path && passage.lines == lines);
        let score = position
            .map(|position| self.passages.remove(position).score)
            .unwrap_or_default();
        let passage = RankedPassage {
            path,
            lines,
            definition,
            shown_lines: lines.count(),
            coverage: 1.0,
            is_further_callee: false,
            standing: Standing::Pinned,
            score,
        };
        self.passages.insert(0, passage);

        // Its file must be among the first, or it would not be shown.
        let mut file = match self.files.iter().position(|file| file.path == path) {
            Some(position) => self.files.remove(position),
            None => RankedFile {
                path,
                tier,
                score: Score::default(),
            },
        };
        file.tier = file.tier.min(tier);
        self.files.insert(
            self.files.partition_point(|other| other.tier < file.tier),
            file,
        );
    }
}
