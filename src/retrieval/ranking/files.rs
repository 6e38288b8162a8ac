//! The features of a file. A new signal is a line in one of the lists here, and a run of the fitter.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::candidates::{Best, Candidate};
use super::model::{flag, max, ratio};
use super::{Context, feedback, meaning};
use crate::base::{RelPath, words};
use crate::manifest::Manifest;
use crate::model::Role;
use crate::retrieval::history;
use crate::search::bm25::Scores;

/// This many of the best files lend weight to their neighbours.
const LEADERS: usize = 5;
/// A file says nearly as much of a question as another if it says this part of that.
const COMPARABLE_SHARE: f64 = 0.5;
/// How far a generated or vendored file scores below such a file of the project's own.
const DEMOTION: f64 = 0.5;
/// A longer file of code has more chances to match a question by accident.
const SHORT_FILE_LINES: f64 = 100.0;
/// Folders and files for one operating system, whose code mostly repeats a portable file's.
const SYSTEMS: &[&str] = &[
    "aix", "darwin", "freebsd", "haiku", "illumos", "macos", "netbsd", "openbsd", "osx", "plan9",
    "solaris", "sunos", "win", "win32", "windows",
];

/// Scores the files, and sorts them with the best first.
pub(super) fn rank(context: &Context, files: &mut [Candidate]) {
    let model = &context.search.weights.files;
    let length = context.question.length();
    let best = Best::of(files.iter().map(|file| file.bm25));
    let changes = history::change_counts(&context.recent_commits);
    let code_scores = scores_of_quoted_code(context, files);

    for (file, code_score) in files.iter_mut().zip(code_scores) {
        model.add(&mut file.score, length, [("quoted_code", code_score)]);
        let features = own_features(context, &best, file);
        model.add(&mut file.score, length, features);
        let features = standing_features(context, &changes, file);
        model.add(&mut file.score, length, features);
    }
    meaning::add_to_files(context, "meaning", files);
    demote_unowned(context, files);
    sort(files);
    let leaders = Leaders::of(context, files);
    for file in files.iter_mut() {
        let features = neighbour_features(context, &leaders, file);
        model.add(&mut file.score, length, features);
    }
    // Feedback has flattened the scores of prose.
    if leaders.feedback.is_some() {
        meaning::add_to_files(context, "meaning_again", files);
    }
    demote_unowned(context, files);
    sort(files);
}

/// Each file's BM25 for the identifiers in backticks alone, against the best. Among all words of a report, their
/// parts are drowned.
fn scores_of_quoted_code(context: &Context, files: &[Candidate]) -> Vec<f64> {
    let terms = &context.question.code_terms;
    if terms.is_empty() {
        return vec![0.0; files.len()];
    }
    let index = context.search.index;
    let scores = Scores::of(index, terms.iter().map(|term| (term.clone(), 1.0)));
    let of_file = |file: &Candidate| {
        let found = scores.file(index, file.bm25.number);
        found.map_or(0.0, |found| found.whole)
    };
    let best = max(files.iter().map(of_file));
    files.iter().map(|it| ratio(of_file(it), best)).collect()
}

/// Puts generated and vendored files below each of the project's own that says nearly as much of the question,
/// unless the question points to them.
fn demote_unowned(context: &Context, files: &mut [Candidate]) {
    let share = |file: &Candidate| {
        context
            .coverage
            .share(file.bm25.terms | file.bm25.title_terms)
    };
    let (own, unowned): (Vec<_>, Vec<_>) = files.iter_mut().partition(|file| file.role().is_own());
    let rivals: Vec<(f64, f64)> = own.iter().map(|it| (share(it), it.score.total)).collect();
    for file in unowned {
        if file.mention.is_some_and(|mention| mention.strength >= 1.0) {
            continue;
        }
        let least_share = share(file) * COMPARABLE_SHARE;
        for (_, total) in rivals.iter().filter(|(share, _)| *share >= least_share) {
            file.score.total = file.score.total.min(total - DEMOTION);
        }
    }
}

fn sort(files: &mut [Candidate]) {
    files.sort_by(|a, b| {
        b.score
            .total
            .total_cmp(&a.score.total)
            .then_with(|| a.path.cmp(b.path))
    });
}

/// Each file's chance of being the best one. `files` are sorted.
pub(super) fn probabilities(files: &[Candidate]) -> Vec<f64> {
    let best = files.first().map_or(0.0, |file| file.score.total);
    let odds: Vec<f64> = files
        .iter()
        .map(|file| (file.score.total - best).exp())
        .collect();
    let sum: f64 = odds.iter().sum();
    odds.iter().map(|odds| odds / sum).collect()
}

/// What the file says of itself.
fn own_features(context: &Context, best: &Best, file: &Candidate) -> Vec<(&'static str, f64)> {
    let Context {
        question,
        coverage,
        headline,
        ..
    } = context;
    let role = file.role();
    let title = file.bm25.title_terms;
    let passages = &file.passage_scores;
    let names = Names::of(context, file);
    let is_manifest = role == Role::Other && Manifest::rank(file.path.name()).is_some();
    vec![
        (
            "best_passage",
            ratio(file.best_passage().bm25, best.passage),
        ),
        ("next_passages", ratio(next_passages(file), best.passage)),
        ("whole_file", ratio(file.bm25.whole, best.whole)),
        ("title", coverage.share(title).sqrt()),
        ("file_name", file_name_share(context, file)),
        ("best_name", names.best),
        ("best_type_name", names.best_type),
        ("headline_in_title", headline.share(title)),
        (
            "headline_in_passage",
            max(passages
                .iter()
                .map(|passage| headline.share(passage.terms | title))),
        ),
        (
            "headline_in_name",
            max(passages
                .iter()
                .map(|passage| headline.share(passage.name_terms))),
        ),
        ("headline_in_file", headline.share(file.bm25.terms)),
        (
            "is_mentioned",
            file.mention.map_or(0.0, |mention| mention.strength),
        ),
        (
            "named_definitions",
            file.mention.map_or(0.0, |it| it.definition_count().ln_1p()),
        ),
        (
            "names_coverage",
            coverage.share(passages.iter().fold(title, |all, it| all | it.name_terms)),
        ),
        ("is_last_frame", flag(is_last_frame(context, file.path))),
        ("in_matching_commit", commit_share(context, file.path)),
        ("is_test", flag(role == Role::Test)),
        ("is_example", flag(role == Role::Example)),
        ("is_docs", flag(role == Role::Docs)),
        ("is_other", flag(role == Role::Other)),
        ("is_manifest", flag(is_manifest)),
        ("role_is_asked_for", flag(is_role_asked_for(context, role))),
        (
            "docs_for_how_to",
            flag(question.is_how_to && role == Role::Docs),
        ),
        ("declarations", declaration_share(file)),
        (
            "other_system",
            flag(file.outline().is_some() && is_for_unnamed_system(context, file.path)),
        ),
        // Where a page or a document is filed says nothing of it.
        (
            "depth",
            if role == Role::Document {
                0.0
            } else {
                file.path.as_str().matches('/').count() as f64
            },
        ),
    ]
}

/// How central a file of code is, whatever the question.
fn standing_features(
    context: &Context,
    changes: &FxHashMap<&RelPath, u32>,
    file: &Candidate,
) -> Vec<(&'static str, f64)> {
    if file.role() != Role::Code {
        return Vec::new();
    }
    let graph = context.search.wiki.graph();
    let changes = changes.get(file.path).copied().unwrap_or(0);
    let lines = file.source.map_or(1, |source| source.line_count);
    vec![
        ("users", (graph.users(file.path).len() as f64).ln_1p()),
        ("uses", (graph.uses(file.path).count() as f64).ln_1p()),
        ("size", (f64::from(lines) / SHORT_FILE_LINES).max(1.0).ln()),
        ("changes", f64::from(changes).ln_1p()),
    ]
}

fn is_last_frame(context: &Context, path: &RelPath) -> bool {
    let last = context
        .question
        .paths
        .iter()
        .rfind(|quoted| quoted.line.is_some());
    last.is_some_and(|quoted| Path::new(&quoted.path).ends_with(path.as_str()))
}

/// The most that a commit to the file says of the question.
fn commit_share(context: &Context, path: &RelPath) -> f64 {
    let commits = context
        .commits
        .iter()
        .filter(|found| found.commit.paths.contains(path));
    max(commits.map(|found| found.share))
}

/// The mean BM25 of the three passages after the best.
fn next_passages(file: &Candidate) -> f64 {
    let mut scores: Vec<f64> = file
        .passage_scores
        .iter()
        .map(|passage| passage.bm25)
        .filter(|bm25| *bm25 > 0.0)
        .collect();
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    scores.iter().skip(1).take(3).sum::<f64>() / 3.0
}

/// How well the names of a file's definitions, or its headings, match the question.
#[derive(Default)]
struct Names {
    best: f64,
    best_type: f64,
}

impl Names {
    fn of(context: &Context, file: &Candidate) -> Self {
        let coverage = &context.coverage;
        let mut names = Self::default();

        for (passage, score) in file.passages.iter().zip(&file.passage_scores) {
            if score.name_terms.is_empty() {
                continue;
            }

            let fit = (coverage.share(score.name_terms)
                * coverage.share_of_name(score.name_terms, passage.name_length))
            .sqrt();
            names.best = names.best.max(fit);
            if file
                .definition_of(passage)
                .is_some_and(|definition| definition.kind.is_type())
            {
                names.best_type = names.best_type.max(fit);
            }
        }

        names
    }
}

/// The share of a file's name that the question says. A folder's own module goes by the folder's name.
fn file_name_share(context: &Context, file: &Candidate) -> f64 {
    let language = file.source.and_then(|source| source.language());
    let folder = file.path.folder();
    let name = match language {
        Some(language) if language.is_folder_module(file.path) => folder.name(),
        _ => file.path.stem(),
    };
    let mut parts = Vec::new();
    words::each_word(name, |word| {
        parts.extend(words::parts(word).into_iter().map(words::stem))
    });
    if parts.len() > 1 && context.question.terms.contains_key(&words::whole(name)) {
        return 1.0;
    }
    ratio(
        parts.iter().map(|part| context.emphasis(part)).sum(),
        parts.len() as f64,
    )
}

/// Whether the question has the word for this role, as in "is there a test for …".
fn is_role_asked_for(context: &Context, role: Role) -> bool {
    let word = match role {
        // How tests are run is told by the docs, not by the tests.
        Role::Test if context.question.is_how_to => return false,
        Role::Test => "test",
        Role::Example => "example",
        Role::Docs => "docs",
        _ => return false,
    };
    context.question.terms.contains_key(&words::stem(word))
}

fn declaration_share(file: &Candidate) -> f64 {
    let definitions = file
        .outline()
        .map_or(&[][..], |outline| &outline.definitions);
    let declarations = definitions
        .iter()
        .filter(|definition| definition.is_declaration)
        .count();
    ratio(declarations as f64, definitions.len() as f64)
}

fn is_for_unnamed_system(context: &Context, path: &RelPath) -> bool {
    let is_system = |word: &str| {
        SYSTEMS
            .iter()
            .any(|system| system.eq_ignore_ascii_case(word))
    };
    path.as_str().split(['/', '_', '-', '.']).any(is_system)
        && !context
            .question
            .words()
            .iter()
            .any(|word| is_system(word.text))
}

/// What the best files by their own features say of the others.
struct Leaders<'a> {
    /// Each with its probability.
    files: Vec<(&'a RelPath, f64)>,
    best_score: f64,
    feedback: Option<Scores>,
    best_feedback: f64,
}

impl<'a> Leaders<'a> {
    /// `files` are sorted.
    fn of(context: &Context, files: &[Candidate<'a, '_>]) -> Self {
        let feedback = feedback::scores(context, files);
        let feedback_scores = feedback.iter().flat_map(Scores::files);
        Self {
            files: files
                .iter()
                .map(|file| file.path)
                .zip(probabilities(files))
                .take(LEADERS)
                .collect(),
            best_score: files.first().map_or(0.0, |file| file.score.total),
            best_feedback: max(feedback_scores.map(|scores| scores.whole)),
            feedback,
        }
    }

    /// The probabilities of the leaders that `is_related` accepts.
    fn related(&self, is_related: impl Fn(&RelPath) -> bool) -> Vec<f64> {
        let related = self.files.iter().filter(|(leader, _)| is_related(leader));
        related.map(|(_, probability)| *probability).collect()
    }
}

fn neighbour_features(
    context: &Context,
    leaders: &Leaders,
    file: &Candidate,
) -> Vec<(&'static str, f64)> {
    let graph = context.search.wiki.graph();
    let users = leaders.related(|leader| graph.names_used(leader, file.path).is_some());
    let used = leaders.related(|leader| graph.names_used(file.path, leader).is_some());
    let feedback = leaders
        .feedback
        .as_ref()
        .and_then(|scores| scores.file(context.search.index, file.bm25.number));
    vec![
        ("used_by_leaders", users.iter().sum()),
        ("uses_leaders", used.iter().sum()),
        ("uses_several_leaders", (used.len() as f64).ln_1p()),
        (
            "feedback",
            ratio(
                feedback.map_or(0.0, |scores| scores.whole),
                leaders.best_feedback,
            ),
        ),
        // Many documents may answer one question, so where there is feedback, a lead counts for less.
        (
            "lag_in_prose",
            flag(leaders.feedback.is_some()) * (leaders.best_score - file.score.total),
        ),
    ]
}
