//! The features of a definition or a section, among those of the best files.

use rustc_hash::FxHashSet;

use super::Context;
use super::candidates::Candidate;
use super::model::{Score, flag, ratio};
use crate::base::Lines;
use crate::code::{Definition, Kind, Reference, Visibility};
use crate::model::Role;
use crate::search::bm25::{PassageScore, TermSet};

/// Bounds the work on a file of thousands of definitions.
const MAX_PASSAGES_PER_FILE: usize = 60;
/// This many of the best passages lend weight to what they call, and to what calls them.
const LEADERS: usize = 8;

/// A whole function, a part of a type outside its methods, or a section.
pub(super) struct Unit<'a, 'f> {
    pub file: &'f Candidate<'a, 'f>,
    /// The chance that its file is the best one.
    file_probability: f64,
    file_rank: usize,
    pub lines: Lines,
    pub definition: Option<&'a Definition>,
    /// In terms.
    pub length: u32,
    name_length: u8,
    pub bm25: PassageScore,
    pub score: Score,
}

/// The passages of some files, each given with its probability. Best first.
pub(super) fn rank<'a, 'f>(
    context: &Context,
    files: &[(&'f Candidate<'a, 'f>, f64)],
) -> Vec<Unit<'a, 'f>> {
    let model = &context.search.weights.passages;
    let length = context.question.length();
    let mut units = Vec::new();
    for (rank, &(file, probability)) in files.iter().enumerate() {
        units.extend(units_of(file, probability, rank));
    }
    let best_bm25 = units.iter().map(|unit| unit.bm25.bm25).fold(0.0, f64::max);
    for unit in &mut units {
        let features = own_features(context, best_bm25, unit);
        model.add(&mut unit.score, length, features);
    }
    sort(&mut units);
    let leaders: Vec<Leader> = units.iter().take(LEADERS).map(Leader::of).collect();
    for unit in &mut units {
        let features = neighbour_features(context, &leaders, unit);
        model.add(&mut unit.score, length, features);
    }
    sort(&mut units);
    units
}

fn sort(units: &mut [Unit]) {
    units.sort_by(|a, b| b.score.total.total_cmp(&a.score.total));
}

fn units_of<'a, 'f>(
    file: &'f Candidate<'a, 'f>,
    file_probability: f64,
    file_rank: usize,
) -> Vec<Unit<'a, 'f>> {
    let mut units: Vec<Unit> = Vec::new();
    for (passage, bm25) in file.passages.iter().zip(&file.bm25.passages) {
        let symbol = file
            .source
            .zip(passage.definition)
            .and_then(|(source, index)| source.symbol(index));
        let definition = symbol.map(|symbol| symbol.definition);
        // A long function is indexed in parts, and shown as one.
        if let Some(last) = units.last_mut()
            && let (Some(earlier), Some(function)) = (last.definition, definition)
            && function.kind.is_callable()
            && earlier.span == function.span
        {
            last.lines.last = passage.lines.last;
            last.length += passage.length;
            last.bm25.bm25 = last.bm25.bm25.max(bm25.bm25);
            last.bm25.terms |= bm25.terms;
            continue;
        }
        units.push(Unit {
            file,
            file_probability,
            file_rank,
            lines: passage.lines,
            definition,
            length: passage.length,
            name_length: passage.name_length,
            bm25: *bm25,
            score: Score::default(),
        });
    }
    if units.len() > MAX_PASSAGES_PER_FILE {
        let is_mentioned = |unit: &Unit| unit.named() > 0.0 || unit.is_quoted();
        units.sort_by(|a, b| {
            is_mentioned(b)
                .cmp(&is_mentioned(a))
                .then(b.bm25.bm25.total_cmp(&a.bm25.bm25))
        });
        units.truncate(MAX_PASSAGES_PER_FILE);
    }
    units
}

impl<'a> Unit<'a, '_> {
    /// How strongly the question names a definition on its lines.
    fn named(&self) -> f64 {
        self.named_within(self.lines)
    }

    fn named_within(&self, lines: Lines) -> f64 {
        let named = self
            .file
            .mention
            .iter()
            .flat_map(|mention| &mention.named_lines);
        named
            .filter(|(line, _)| lines.contains(*line))
            .map(|(_, strength)| *strength)
            .fold(0.0, f64::max)
    }

    fn is_quoted(&self) -> bool {
        self.file.mention.is_some_and(|mention| {
            mention
                .quoted_lines
                .iter()
                .any(|line| self.lines.contains(*line))
        })
    }

    fn references(&self) -> &'a [Reference] {
        self.file
            .outline()
            .map_or(&[], |outline| outline.references_in(self.lines))
    }

    /// Its name, if these are the lines that declare it.
    fn name(&self) -> Option<&'a str> {
        let definition = self.definition?;
        if definition.kind == Kind::Extension || !self.lines.contains(definition.line) {
            return None;
        }
        Some(definition.name())
    }

    /// The type that it is a part or a member of; empty if none.
    fn owner(&self) -> &'a str {
        match self.definition {
            Some(definition) if definition.kind.holds_members() => &definition.qualified,
            Some(definition) => definition.owner(),
            None => "",
        }
    }

    fn is_constructor(&self) -> bool {
        let language = self.file.source.and_then(|source| source.language());
        match (language, self.definition) {
            (Some(language), Some(definition)) if definition.kind.is_callable() => {
                language.is_constructor(definition.name())
                    || definition.name() == definition.owner()
            }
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
    let is = |test: fn(&Definition) -> bool| flag(unit.definition.is_some_and(test));
    let is_prose = flag(matches!(file.role(), Role::Docs | Role::Document));
    let owner_terms = context.terms_in(unit.owner());
    let parent = unit
        .definition
        .and_then(|definition| file.source?.symbol(definition.parent?));
    let summary = unit
        .definition
        .and_then(|definition| definition.doc.as_deref())
        .unwrap_or_default();
    let size = (f64::from(unit.length.max(1)) / 100.0).ln();
    let summary_terms = if terms.is_empty() {
        TermSet::default()
    } else {
        context.terms_in(summary)
    };
    vec![
        ("bias", 1.0),
        ("file_probability", unit.file_probability.max(1e-4).ln()),
        ("file_rank", (unit.file_rank as f64).ln_1p()),
        ("file_passages", (file.passages.len() as f64).ln()),
        ("bm25", ratio(bm25, best_bm25)),
        ("bm25_in_file", ratio(bm25, file.best_passage().bm25)),
        ("is_best_in_file", flag(bm25 >= file.best_passage().bm25)),
        ("coverage", coverage.share(terms)),
        (
            "coverage_with_context",
            coverage.share(terms | owner_terms | file.bm25.title_terms),
        ),
        ("name_coverage", coverage.share(name_terms)),
        (
            "name_share",
            coverage.share_of_name(name_terms, unit.name_length),
        ),
        ("owner_coverage", coverage.share(owner_terms)),
        ("summary_coverage", coverage.share(summary_terms)),
        ("is_named", unit.named()),
        (
            "owner_is_named",
            parent.map_or(0.0, |parent| {
                unit.named_within(Lines::one(parent.definition.line))
            }),
        ),
        ("is_quoted", flag(unit.is_quoted())),
        ("size", size),
        ("size_squared", size * size),
        (
            "is_type",
            flag(unit.name().is_some()) * is(|definition| definition.kind.is_type()),
        ),
        ("is_constant", is(Definition::is_value)),
        ("is_constructor", flag(unit.is_constructor())),
        (
            "is_private",
            is(|definition| definition.visibility == Visibility::Private),
        ),
        ("is_declaration", is(|definition| definition.is_declaration)),
        (
            "is_inline_test",
            flag(file.role() != Role::Test) * is(|definition| definition.is_test),
        ),
        ("is_test", flag(file.role() == Role::Test)),
        (
            "is_outside_definitions",
            flag(file.outline().is_some() && unit.definition.is_none()),
        ),
        ("is_prose", is_prose),
        (
            "prose_bm25_in_file",
            is_prose * ratio(bm25, file.best_passage().bm25),
        ),
        ("references", (unit.references().len() as f64).ln_1p()),
    ]
}

/// One of the best passages by its own features.
struct Leader<'a> {
    file: u32,
    lines: Lines,
    name: Option<&'a str>,
    owner: &'a str,
    uses: FxHashSet<&'a str>,
    terms: TermSet,
    probability: f64,
}

impl<'a> Leader<'a> {
    fn of(unit: &Unit<'a, '_>) -> Self {
        Self {
            file: unit.file.number,
            lines: unit.lines,
            name: unit.name(),
            owner: unit.owner(),
            uses: unit
                .references()
                .iter()
                .map(|reference| reference.name.as_str())
                .collect(),
            terms: unit.bm25.terms,
            probability: unit.score.probability(),
        }
    }
}

/// Uses are matched by name. Among a few files on one subject that is seldom wrong, and it sees dynamic calls.
fn neighbour_features(
    context: &Context,
    leaders: &[Leader],
    unit: &Unit,
) -> Vec<(&'static str, f64)> {
    let is_in_file = |leader: &Leader| leader.file == unit.file.number;
    let others = leaders
        .iter()
        .filter(|leader| !(is_in_file(leader) && leader.lines == unit.lines));
    let share = |is_related: &dyn Fn(&Leader) -> bool| -> f64 {
        others
            .clone()
            .filter(|leader| is_related(leader))
            .map(|leader| leader.probability)
            .sum::<f64>()
            .sqrt()
    };
    let name = unit.name();
    let references = unit.references();
    let is_used_by = |leader: &Leader| name.is_some_and(|name| leader.uses.contains(name));
    let uses = |leader: &Leader| {
        leader
            .name
            .is_some_and(|name| references.iter().any(|used| used.name == name))
    };
    let said_by_best = leaders
        .iter()
        .take(2)
        .fold(TermSet::default(), |all, leader| all | leader.terms);
    let coverage = &context.coverage;
    let distance = |leader: &Leader| {
        leader
            .lines
            .first
            .abs_diff(unit.lines.last)
            .min(leader.lines.last.abs_diff(unit.lines.first))
    };
    vec![
        ("used_by_leaders", share(&is_used_by)),
        ("uses_leaders", share(&uses)),
        (
            "uses_leaders_elsewhere",
            share(&|leader| !is_in_file(leader) && uses(leader)),
        ),
        (
            "type_of_leaders",
            share(&|leader| is_in_file(leader) && name == Some(leader.owner)),
        ),
        (
            "sibling_of_leaders",
            share(&|leader| {
                is_in_file(leader) && !leader.owner.is_empty() && leader.owner == unit.owner()
            }),
        ),
        (
            "named_like_leaders",
            share(&|leader| name.is_some() && leader.name == name),
        ),
        (
            "next_to_leaders",
            share(&|leader| is_in_file(leader) && distance(leader) <= 4),
        ),
        (
            "says_the_rest",
            coverage.share(said_by_best | unit.bm25.terms) - coverage.share(said_by_best),
        ),
    ]
}
