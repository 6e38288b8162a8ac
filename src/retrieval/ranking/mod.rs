//! One ranking over pages, documents and code.
//!
//! BM25 finds `candidates`. Three linear models, whose weights are in `weights.toml`, then score the
//! `files`, the `passages` of the best files, and the `confidence` that any of it is what was asked for.

mod agenda;
mod callees;
mod candidates;
mod confidence;
mod context;
mod coverage;
mod dated;
mod exact;
mod feedback;
mod files;
mod instructions;
mod items;
mod links;
mod meaning;
mod mentions;
mod model;
mod outdated;
mod passages;
mod precedent;
mod purpose;
mod ranked;
mod statements;
mod tiers;

pub use confidence::Confidence;
pub use dated::on_subject;
pub use model::{Score, Weights};
pub use ranked::{MIN_CONFIDENCE, RankedFile, RankedPassage, Ranking, Standing};
pub use statements::MAX_STATEMENTS;
pub use tiers::Tier;

use super::{Lead, Question, Search, Wants};
use crate::model::{Role, Symbol};
use candidates::Candidate;
use context::Context;
use coverage::Coverage;
use exact::Exact;
use passages::{RankedCandidate, Unit};

pub fn rank<'a>(search: &Search<'a>, question: &Question<'a>) -> Ranking<'a> {
    let mut context = Context::new(search, question);
    context.meaning = meaning::Meaning::of(&context);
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
        candidates.retain(|file| holders.contains(&file.bm25.number) || file.path == exact.path());
    }
    let confidence = confidence::of(&context, &candidates);
    let shows_tests = question.wants == Wants::Tests && candidates.iter().any(has_matching_test);
    if shows_tests {
        candidates.retain(has_matching_test);
    }
    let tiered = by_tier(&context, &candidates, exact);
    let in_order = tiered.iter().enumerate().map(|(rank, it)| RankedCandidate {
        file: it.file,
        probability: it.probability,
        rank,
    });
    let mut units = passages::rank(&context, &in_order.collect::<Vec<_>>());
    if shows_tests {
        units.retain(Unit::is_test);
    }
    let files = tiered.iter().map(|entry| RankedFile {
        path: entry.file.path,
        tier: entry.tier,
        score: entry.file.score.clone(),
    });
    let mut files: Vec<RankedFile> = files.collect();
    callees::promote(&mut files, search.limit, &units);
    let passages = units.into_iter().map(|unit| RankedPassage {
        path: unit.file.path,
        lines: unit.lines,
        definition: unit.definition,
        shown_lines: unit.shown_lines(),
        coverage: context.coverage.share(unit.bm25.terms),
        is_further_callee: unit.file_rank >= search.limit,
        standing: Standing::Scored,
        score: unit.score,
    });
    let mut ranking = Ranking {
        files,
        passages: passages.collect(),
        confidence,
        statements: Vec::new(),
        unknown_words: context.unknown_words(),
        term_weights: context.term_weights(),
        filter: search.filter,
        commits: context.commits.clone(),
        precedent: precedent::find(&context),
        commands: instructions::commands(search, question),
    };
    if let Some(exact) = exact {
        ranking.lead_with(exact);
    } else if let Some(introduction) = purpose::introduction(search, question) {
        // "Project" is in files by chance, but the project's name is not.
        if question.wants == Wants::Purpose {
            ranking.files.clear();
            candidates.clear();
        }
        ranking.answer_with(vec![introduction]);
    } else if let Some(origin) = mentions::origin_of_message(search, question) {
        ranking.pin(origin);
    } else if !ranking.commands.is_empty() && instructions::asks_only_for_commands(question) {
        ranking.answer_with(instructions::sections(&context, &ranking.commands));
    } else if !question.is_report() {
        ranking.insist_on_named(question);
    }
    ranking.drop_passages_of_other_days(search.wiki);
    dated::lead_with_newest(&context, &candidates, &mut ranking);
    ranking.statements = statements::rank(&context, &candidates, &ranking);
    ranking
}

/// Some languages keep their tests beside the code.
fn has_matching_test(file: &Candidate) -> bool {
    let mut passages = file.passages.iter().zip(&file.passage_scores);
    file.role() == Role::Test
        || passages.any(|(passage, score)| {
            score.bm25 > 0.0 && file.definition_of(passage).is_some_and(|it| it.is_test)
        })
}

/// The callable definitions that a question names as code and beyond doubt, in the order in which it names them.
pub(super) fn named_functions<'a>(search: &Search<'a>, question: &Question) -> Vec<Symbol<'a>> {
    let mut names: Vec<&str> = question.names.keys().copied().collect();
    names.retain(|name| question.names[name] >= 1.0);
    names.sort_by_key(|name| question.text.find(name).unwrap_or(usize::MAX));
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
    outdated::demote(context, &mut tiered);
    tiered
}
