//! One ranking over pages, documents and code.
//!
//! BM25 finds `candidates`. Three linear models, whose weights are in `weights.toml`, then score the
//! `files`, the `passages` of the best files, and the `confidence` that any of it is what was asked for.

mod candidates;
mod confidence;
mod coverage;
mod exact;
mod feedback;
mod files;
mod mentions;
mod model;
mod passages;
mod tiers;

use rustc_hash::{FxHashMap, FxHashSet};

pub use confidence::Confidence;
pub use model::{Score, Weights};
pub use tiers::Tier;

use super::excerpt::TermWeights;
use super::history::{self, MatchingCommit};
use super::{Lead, Question, Search};
use crate::base::{Lines, RelPath, words};
use crate::code::Definition;
use crate::model::Symbol;
use crate::search::bm25::{Scores, TermSet};
use candidates::Candidate;
use coverage::Coverage;
use exact::Exact;
use mentions::Mentions;

/// Under this confidence, the answer is that the project has no such thing. See `docs/benchmarks.md`.
const MIN_CONFIDENCE: f64 = 0.2;

pub struct Ranking<'a> {
    /// Every file that was scored, best first.
    pub files: Vec<RankedFile<'a>>,
    /// The passages of the first `Search::limit` files, best first.
    pub passages: Vec<RankedPassage<'a>>,
    pub confidence: Confidence,
    /// The question's words that no file has.
    pub unknown_words: Vec<&'a str>,
    pub commits: Vec<MatchingCommit>,
    pub term_weights: TermWeights,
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
    /// The chance that an answer rests on it; 1 for what the question names.
    pub probability: f64,
    pub score: Score,
}

/// What every feature may look at.
struct Context<'a, 's> {
    search: &'s Search<'a>,
    question: &'s Question<'a>,
    bm25: Scores,
    /// Each scored term, as a set of one.
    term_sets: FxHashMap<String, TermSet>,
    coverage: Coverage,
    headline: Coverage,
    mentions: Mentions,
    commits: Vec<MatchingCommit>,
}

pub fn rank<'a>(search: &Search<'a>, question: &Question<'a>) -> Ranking<'a> {
    let context = Context::new(search, question);
    let mut candidates = candidates::shortlist(&context);
    files::rank(&context, &mut candidates);
    let exact = match search.lead {
        Lead::Bm25 => None,
        Lead::Auto | Lead::Index => Exact::find(search, question, &candidates),
    };
    // Once an identifier of several words is found, a file that has only some of its words is padding.
    if let Some(exact) = exact
        && let Some(holders) = exact::files_with_identifier(search.index, question.text)
    {
        candidates.retain(|file| holders.contains(&file.number) || file.path == exact.path());
    }
    let tiered = by_tier(&context, &candidates, exact);
    let shown: Vec<(&Candidate, f64)> = tiered
        .iter()
        .take(search.limit)
        .map(|entry| (entry.file, entry.probability))
        .collect();
    let passages = passages::rank(&context, &shown)
        .into_iter()
        .map(|unit| RankedPassage {
            path: unit.file.path,
            lines: unit.lines,
            definition: unit.definition,
            shown_lines: unit.shown_lines(),
            coverage: context.coverage.share(unit.bm25.terms),
            probability: unit.score.probability(),
            score: unit.score,
        });
    let files = tiered.iter().map(|entry| RankedFile {
        path: entry.file.path,
        tier: entry.tier,
        score: entry.file.score.clone(),
    });
    let mut ranking = Ranking {
        files: files.collect(),
        passages: passages.collect(),
        confidence: confidence::of(&context, &candidates),
        unknown_words: context.unknown_words(),
        term_weights: TermWeights::new(
            context
                .bm25
                .terms
                .iter()
                .map(|term| (term.text.clone(), term.weight)),
        ),
        commits: context.commits.clone(),
    };
    if let Some(exact) = exact {
        ranking.lead_with(exact);
    } else if let Some(origin) = mentions::origin_of_message(search, question) {
        ranking.pin(origin);
    }
    ranking
}

/// The callable definitions that a question names beyond doubt, in the order in which it names them.
pub(super) fn named_functions<'a>(search: &Search<'a>, question: &Question) -> Vec<Symbol<'a>> {
    let mut names: Vec<&str> = question.names.keys().copied().collect();
    names.sort_by_key(|name| question.text.find(name));
    let only_function = |name| match mentions::meanings(search, name)[..] {
        [symbol] if symbol.definition.kind.is_callable() => Some(symbol),
        _ => None,
    };
    names.into_iter().filter_map(only_function).collect()
}

struct Tiered<'a, 'f> {
    file: &'f Candidate<'a, 'f>,
    tier: Tier,
    probability: f64,
}

fn by_tier<'a, 'f>(
    context: &Context,
    files: &'f [Candidate<'a, 'f>],
    exact: Option<Exact>,
) -> Vec<Tiered<'a, 'f>> {
    let coverage = Coverage::of_wording(
        context.question.words(),
        &context.bm25,
        context.search.index,
    );
    let is_index_first = context.search.is_index_first();
    let mut tiered = Vec::new();
    for (file, probability) in files.iter().zip(files::probabilities(files)) {
        let tier = match exact {
            Some(exact) if exact.path() == file.path => Tier::Exact,
            _ => tiers::of(context, &coverage, is_index_first, file),
        };
        let probability = if tier == Tier::Scored {
            probability
        } else {
            1.0
        };
        tiered.push(Tiered {
            file,
            tier,
            probability,
        });
    }
    tiered.sort_by_key(|entry| entry.tier);
    tiered
}

impl RankedFile<'_> {
    /// Whether it stands above the others whatever its score.
    pub fn leads(&self) -> bool {
        self.tier != Tier::Scored
    }
}

impl RankedPassage<'_> {
    /// Whether it is shown whatever its score.
    pub fn is_pinned(&self) -> bool {
        self.probability >= 1.0
    }
}

impl<'a> Ranking<'a> {
    /// Whether an exact name or a fresh statement answers, so that little else is needed.
    pub fn is_answered_briefly(&self) -> bool {
        self.tier() <= Tier::Answers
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
            self.confidence.probability()
        }
    }

    /// Whether the honest answer is "not here".
    pub fn is_absent(&self) -> bool {
        self.tier() == Tier::Scored && self.confidence() < MIN_CONFIDENCE
    }

    fn lead_with(&mut self, exact: Exact<'a>) {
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
            .filter(|passage| !passage.is_pinned())
        {
            let is_related = passage.definition.is_some_and(|definition| {
                definition.owner() == symbol.definition.qualified
                    || used.contains(definition.name())
                    || passage.coverage >= 1.0
            });
            if !is_related {
                passage.probability = 0.0;
            }
        }
    }

    /// Puts a definition first, whatever its score.
    pub(super) fn pin(&mut self, Symbol { source, definition }: Symbol<'a>) {
        let is_same = |passage: &RankedPassage| {
            *passage.path == source.path
                && passage
                    .definition
                    .is_some_and(|own| own.span == definition.span)
                && passage.lines.contains(definition.line)
        };
        let mut passage = match self.passages.iter().position(is_same) {
            Some(position) => self.passages.remove(position),
            None => RankedPassage {
                path: &source.path,
                lines: Lines::new(
                    definition.doc_line.unwrap_or(definition.lines.first),
                    definition.lines.last,
                ),
                definition: Some(definition),
                shown_lines: definition.lines.count(),
                coverage: 1.0,
                probability: 1.0,
                score: Score::default(),
            },
        };
        passage.probability = 1.0;
        // Its file must be among the first, or it would not be shown.
        let position = self.files.iter().position(|file| *file.path == source.path);
        let mut file = match position {
            Some(position) => self.files.remove(position),
            None => RankedFile {
                path: &source.path,
                tier: Tier::Scored,
                score: Score::default(),
            },
        };
        file.tier = file.tier.min(Tier::Pinned);
        self.files.insert(
            self.files.partition_point(|other| other.tier < file.tier),
            file,
        );
        self.passages.insert(0, passage);
    }
}

impl<'a, 's> Context<'a, 's> {
    fn new(search: &'s Search<'a>, question: &'s Question<'a>) -> Self {
        let bm25 = Scores::of(search.index, question.terms.clone());
        let term_sets = bm25
            .terms
            .iter()
            .map(|term| (term.text.clone(), bm25.select(|text| text == term.text)));
        let mut context = Self {
            search,
            question,
            term_sets: term_sets.collect(),
            coverage: Coverage::of_known_words(question, &bm25),
            headline: Coverage::of_headline(question, &bm25),
            bm25,
            mentions: mentions::find(search, question),
            commits: Vec::new(),
        };
        let share = |text: &str| {
            let terms = context.terms_in(text);
            (context.coverage.share(terms) + context.headline.share(terms)) / 2.0
        };
        context.commits = history::matching(&search.wiki.project, search.scope, share);
        context
    }

    /// The question's terms that a short text has.
    fn terms_in(&self, text: &str) -> TermSet {
        self.among(&words::terms(text, false))
    }

    fn terms_in_prose(&self, text: &str) -> TermSet {
        self.among(&words::terms(text, true))
    }

    fn among(&self, terms: &str) -> TermSet {
        let sets = terms.split(' ').filter_map(|term| self.term_sets.get(term));
        sets.fold(TermSet::default(), |all, set| all | *set)
    }

    /// From 0 to 1: how much the question stresses a stem. One that only shortens a word of it, as `auth`
    /// does, counts half.
    fn emphasis(&self, stem: &str) -> f64 {
        let question = self.question;
        let usual = 1.0 + 2.0 * question.length();
        if let Some(weight) = question.terms.get(stem) {
            return (weight / usual).min(1.0);
        }
        let shortens = |short: &str, long: &str| short.len() >= 3 && long.starts_with(short);
        let is_near = question
            .words()
            .iter()
            .any(|word| shortens(stem, &word.stem) || shortens(&word.stem, stem));
        if is_near {
            0.7 * (1.0 - question.length())
        } else {
            0.0
        }
    }

    fn unknown_words(&self) -> Vec<&'a str> {
        let mut unknown = Vec::new();
        for word in self.question.words() {
            // In a script without spaces, most pairs of characters are no words.
            let is_word = word.text.is_ascii();
            if is_word
                && coverage::known_idf(word, &self.bm25).is_none()
                && !unknown.contains(&word.text)
            {
                unknown.push(word.text);
            }
        }
        unknown
    }
}
