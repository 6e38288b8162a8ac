//! The features of a definition or a section, among those of the best files.

use super::candidates::Candidate;
use super::model::{Score, flag, max, ratio};
use super::{Context, callees, links};
use crate::base::Lines;
use crate::code::{Definition, Kind, Reference, Usage};
use crate::model::{Role, Symbol};
use crate::search::bm25::PassageScore;

/// Bounds the work on a file of thousands of definitions.
const MAX_PASSAGES_PER_FILE: usize = 60;
/// With its underline and the empty line after it.
const MAX_HEADING_LINES: u32 = 3;
const TERMS_PER_LINE: u32 = 7;
/// Keeps the logarithm finite.
const MIN_FILE_PROBABILITY: f64 = 1e-4;
/// Only reports have more words than this, and no passage's weights are fitted on reports.
const MAX_WORDS: usize = 20;
/// A getter, or a type's first line alone.
const MAX_TRIVIAL_LINES: u32 = 3;

/// A passage is close in meaning if it has this share of the closest one's closeness.
const CLOSE_SHARE: f64 = 0.75;
const MAX_CHUNKS_PER_PASSAGE: usize = 3;

/// A file, with its place among the others.
pub(super) struct RankedCandidate<'a, 'f> {
    pub file: &'f Candidate<'a, 'f>,
    /// The chance that it is the best one.
    pub probability: f64,
    /// From 0, for the best.
    pub rank: usize,
}

/// A whole function, a part of a type outside its methods, or a section.
pub(super) struct Unit<'a, 'f> {
    pub file: &'f Candidate<'a, 'f>,
    /// The chance that its file is the best one.
    file_probability: f64,
    /// From 0, for the best file.
    pub file_rank: usize,
    pub lines: Lines,
    pub definition: Option<&'a Definition>,
    /// In terms.
    length: u32,
    /// In words.
    name_length: u8,
    is_bare_heading: bool,
    pub bm25: PassageScore,
    /// How many of the other passages use its name.
    pub users: usize,
    pub score: Score,
}

/// The passages of the first `Search::limit` files, and those of the others that the best ones use. Best first.
pub(super) fn rank<'a, 'f>(
    context: &Context,
    files: &[RankedCandidate<'a, 'f>],
) -> Vec<Unit<'a, 'f>> {
    let model = &context.search.weights.passages;
    let breadth = context.question.breadth();
    let (first, further) = files.split_at(context.search.limit.min(files.len()));
    let mut units = Vec::new();
    for file in first {
        for unit in likeliest_of(context, file) {
            units.extend(unit.into_close_chunks(context));
        }
    }
    let best_bm25 = max(units.iter().map(|unit| unit.bm25.bm25));
    for unit in &mut units {
        let features = own_features(context, best_bm25, unit);
        model.add(&mut unit.score, breadth, features);
        unit.add_meaning(context);
    }
    sort(&mut units);
    for mut unit in callees::of(context, &units, further) {
        let mut features = own_features(context, best_bm25.max(unit.bm25.bm25), &unit);
        features.push(("is_further_callee", 1.0));
        model.add(&mut unit.score, breadth, features);
        units.push(unit);
    }
    sort(&mut units);

    let links = links::of(context, &units);
    for (unit, links) in units.iter_mut().zip(links) {
        model.add(&mut unit.score, breadth, links.features());
        unit.users = links.users;
    }
    sort(&mut units);
    let shares = links::helper_shares(&units);
    for (unit, share) in units.iter_mut().zip(shares) {
        model.add(&mut unit.score, breadth, [("helper_of_leaders", share)]);
    }
    sort(&mut units);
    units
}

fn sort(units: &mut [Unit]) {
    units.sort_by(|a, b| b.score.total.total_cmp(&a.score.total));
}

fn likeliest_of<'a, 'f>(context: &Context, file: &RankedCandidate<'a, 'f>) -> Vec<Unit<'a, 'f>> {
    let mut units = Unit::all_of(file);
    if units.len() > MAX_PASSAGES_PER_FILE {
        let is_mentioned = |unit: &Unit| {
            unit.mention_within(unit.lines) > 0.0 || unit.share_of_meaning(context) > CLOSE_SHARE
        };
        units.sort_by(|a, b| {
            is_mentioned(b)
                .cmp(&is_mentioned(a))
                .then(b.bm25.bm25.total_cmp(&a.bm25.bm25))
        });
        units.truncate(MAX_PASSAGES_PER_FILE);
    }
    units
}

impl<'a, 'f> Unit<'a, 'f> {
    pub fn all_of(ranked: &RankedCandidate<'a, 'f>) -> Vec<Self> {
        let file = ranked.file;
        let mut units: Vec<Self> = Vec::new();
        for (passage, bm25) in file.passages.iter().zip(&file.passage_scores) {
            let definition = file.definition_of(passage);
            if let Some(last) = units.last_mut()
                && last.goes_on_with(definition)
            {
                last.lines.last = passage.lines.last;
                last.length += passage.length;
                last.is_bare_heading = false;
                last.bm25.bm25 = last.bm25.bm25.max(bm25.bm25);
                last.bm25.terms |= bm25.terms;
                continue;
            }
            units.push(Self {
                file,
                file_probability: ranked.probability,
                file_rank: ranked.rank,
                name_length: passage.name_length,
                lines: passage.lines,
                definition,
                length: passage.length,
                is_bare_heading: file.outline().is_none()
                    && passage.name_length > 0
                    && passage.length <= 2 * u32::from(passage.name_length),
                bm25: *bm25,
                users: 0,
                score: Score::default(),
            });
        }
        units
    }

    /// A long function is indexed in parts and shown as one. So is a heading that has only subsections.
    fn goes_on_with(&self, next: Option<&Definition>) -> bool {
        match (self.definition, next) {
            (Some(own), Some(next)) => own.kind.is_callable() && own.span == next.span,
            _ => self.is_bare_heading && self.lines.count() <= MAX_HEADING_LINES,
        }
    }

    fn share_of_meaning(&self, context: &Context) -> f64 {
        let meaning = context.meaning.as_ref();
        meaning.map_or(0.0, |it| it.share_within(self.file.path, self.lines))
    }

    fn add_meaning(&mut self, context: &Context) {
        if let Some(meaning) = &context.meaning {
            let share = self.share_of_meaning(context) * meaning.emphasis();
            let model = &context.search.weights.meaning;
            model.add(&mut self.score, 0.0, [("meaning_of_passage", share)]);
        }
    }

    /// No word would choose the lines to show of a passage that is found by its meaning alone. So
    /// its closest chunks take its place.
    fn into_close_chunks(self, context: &Context) -> Vec<Self> {
        let chunks = match &context.meaning {
            Some(meaning) if meaning.are_few(self.bm25.terms) => {
                meaning.close_chunks(self.file.path, self.lines)
            }
            _ => Vec::new(),
        };
        if chunks.is_empty() {
            return vec![self];
        }
        let closest = chunks.into_iter().take(MAX_CHUNKS_PER_PASSAGE);
        let of_lines = |(lines, _): (Lines, f64)| Self {
            lines,
            score: Score::default(),
            ..self
        };
        closest.map(of_lines).collect()
    }

    /// How strongly the question names a definition on some lines of its file, or quotes one of them.
    fn mention_within(&self, lines: Lines) -> f64 {
        self.file
            .mention
            .map_or(0.0, |mention| mention.strength_within(lines))
    }

    /// About how many lines it takes to show: of code, those that are not comments.
    pub fn shown_lines(&self) -> u32 {
        let Some(outline) = self.file.outline() else {
            return self.length / TERMS_PER_LINE;
        };
        let first = outline
            .comments
            .partition_point(|run| run.last < self.lines.first);
        let runs = outline.comments[first..]
            .iter()
            .take_while(|run| run.first <= self.lines.last);
        let comments = runs.map(|run| {
            Lines::new(
                run.first.max(self.lines.first),
                run.last.min(self.lines.last),
            )
            .count()
        });
        self.lines.count().saturating_sub(comments.sum())
    }

    pub fn references(&self) -> &'a [Reference] {
        self.file
            .outline()
            .map_or(&[], |outline| outline.references_in(self.lines))
    }

    /// Its name, if these are the lines that declare it.
    pub fn name(&self) -> Option<&'a str> {
        let definition = self.definition?;
        if definition.kind == Kind::Extension || !self.lines.contains(definition.line) {
            return None;
        }
        Some(definition.name())
    }

    pub fn declares(&self, symbol: Symbol) -> bool {
        *self.file.path == symbol.source.path && self.lines.contains(symbol.definition.line)
    }

    /// The type that it is a part or a member of; empty if none.
    pub fn owner(&self) -> &'a str {
        match self.definition {
            Some(definition) if definition.kind.holds_members() => &definition.qualified,
            Some(definition) => definition.owner(),
            None => "",
        }
    }

    pub fn is_test(&self) -> bool {
        self.file.role() == Role::Test || self.definition.is_some_and(|it| it.is_test)
    }

    fn is_constructor(&self) -> bool {
        let language = self.file.source.and_then(|source| source.language());
        match (language, self.definition) {
            (Some(language), Some(definition)) => language.is_constructor(definition),
            _ => false,
        }
    }
}

fn own_features(context: &Context, best_bm25: f64, unit: &Unit) -> Vec<(&'static str, f64)> {
    let coverage = &context.coverage;
    let file = unit.file;
    let PassageScore {
        bm25,
        terms,
        name_terms,
    } = unit.bm25;
    let is_prose = flag(matches!(file.role(), Role::Docs | Role::Document));
    let words = context.question.words().len().min(MAX_WORDS);
    let owner_terms = context.terms_in(unit.owner());
    let surrounding_terms = owner_terms | file.bm25.title_terms;
    let is = |test: fn(&Definition) -> bool| flag(unit.definition.is_some_and(test));
    let calls = unit
        .references()
        .iter()
        .filter(|it| it.usage == Usage::Call);
    vec![
        ("bias", 1.0),
        ("words", (words as f64).ln_1p()),
        (
            "file_probability",
            unit.file_probability.max(MIN_FILE_PROBABILITY).ln(),
        ),
        ("file_passages", (file.passages.len() as f64).ln()),
        ("bm25", ratio(bm25, best_bm25)),
        ("coverage", coverage.share(terms)),
        (
            "coverage_with_surroundings",
            coverage.share(terms | surrounding_terms),
        ),
        ("is_mentioned", unit.mention_within(unit.lines)),
        ("shown_lines", f64::from(unit.shown_lines()).ln_1p()),
        ("size", f64::from(unit.length).ln_1p()),
        ("calls", (calls.count() as f64).ln_1p()),
        ("file_rank", (unit.file_rank as f64).ln_1p()),
        ("file_share", unit.file_probability),
        ("bm25_in_file", ratio(bm25, file.best_passage().bm25)),
        (
            "name_share",
            coverage.share_of_name(name_terms, unit.name_length),
        ),
        ("owner_coverage", coverage.share(owner_terms)),
        ("is_trivial", flag(unit.shown_lines() <= MAX_TRIVIAL_LINES)),
        ("is_function", is(|it| it.kind.is_callable())),
        ("is_decorated", is(|it| !it.attributes.is_empty())),
        ("is_settings", flag(file.role() == Role::Other)),
        ("is_constructor", flag(unit.is_constructor())),
        ("is_declaration", is(|it| it.is_declaration)),
        ("is_test", flag(unit.is_test())),
        (
            "is_outside_definitions",
            flag(file.outline().is_some() && unit.definition.is_none()),
        ),
        ("is_prose", is_prose),
        (
            "prose_bm25_in_file",
            is_prose * ratio(bm25, file.best_passage().bm25),
        ),
    ]
}
