//! The features of a file. A new signal is a line in one of the two lists here, and a run of the fitter.

use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::model::{flag, ratio};
use super::{Context, feedback};
use crate::base::{RelPath, words};
use crate::code::Kind;
use crate::manifest::Manifest;
use crate::model::Role;
use crate::search::bm25::{Scores, TermSet};

/// This many of the best files lend weight to their neighbours.
const LEADERS: usize = 5;
const LEADING_TESTS: usize = 2;
/// Folders and files for one operating system, whose code mostly repeats a portable file's.
const SYSTEMS: &[&str] = &[
    "aix", "darwin", "freebsd", "haiku", "illumos", "macos", "netbsd", "openbsd", "osx", "plan9",
    "solaris", "sunos", "win", "win32", "windows",
];

/// Scores the files, and sorts them with the best first.
pub(super) fn rank(context: &Context, files: &mut [Candidate]) {
    let model = &context.search.weights.files;
    let length = context.question.length();
    let best = Best::of(files);
    let churn = churn(context);
    for file in files.iter_mut() {
        let features = own_features(context, &best, &churn, file);
        model.add(&mut file.score, length, features);
    }
    sort(files);
    let leaders = Leaders::of(context, files);
    for file in files.iter_mut() {
        let features = neighbour_features(context, &leaders, file);
        model.add(&mut file.score, length, features);
    }
    sort(files);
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

/// The highest BM25 of any file, which scales that of each.
struct Best {
    passage: f64,
    whole: f64,
}

impl Best {
    fn of(files: &[Candidate]) -> Self {
        Self {
            passage: files
                .iter()
                .map(|file| file.best_passage().bm25)
                .fold(0.0, f64::max),
            whole: files.iter().map(|file| file.bm25.whole).fold(0.0, f64::max),
        }
    }
}

fn churn(context: &Context) -> FxHashMap<RelPath, f64> {
    let mut counts = FxHashMap::default();
    for commit in context
        .search
        .wiki
        .project
        .history
        .recent()
        .iter()
        .filter(|commit| commit.paths.len() <= 20)
    {
        for path in &commit.paths {
            *counts.entry(path.clone()).or_default() += 1.0;
        }
    }
    counts
}

/// What the file says of itself.
fn own_features(
    context: &Context,
    best: &Best,
    churn: &FxHashMap<RelPath, f64>,
    file: &Candidate,
) -> Vec<(&'static str, f64)> {
    let Context {
        question, coverage, ..
    } = context;
    let role = file.role();
    let passage = file.best_passage();
    let title = coverage.share(file.bm25.title_terms);
    let names = Names::of(context, file);
    let is_how_to = flag(question.is_how_to);
    let is_docs = flag(role == Role::Docs);
    let is_code = flag(file.outline().is_some());
    let is_manifest = flag(role == Role::Other && Manifest::rank(file.path.name()).is_some());
    let users = context.search.wiki.graph().users(file.path).len() as f64;
    let terms: u32 = file.passages.iter().map(|passage| passage.length).sum();
    let doc = file
        .outline()
        .and_then(|outline| outline.doc.as_deref())
        .unwrap_or_default();
    vec![
        ("best_passage", ratio(passage.bm25, best.passage)),
        ("next_passages", ratio(next_passages(file), best.passage)),
        ("whole_file", ratio(file.bm25.whole, best.whole)),
        (
            "passage_coverage",
            coverage.share(passage.terms | file.bm25.title_terms),
        ),
        ("file_coverage", coverage.share(file.bm25.terms)),
        ("title", title.sqrt()),
        ("title_linear", title),
        ("file_name", file_name_share(context, file).powi(2)),
        ("file_name_any", file_name_share(context, file)),
        ("file_doc", coverage.share(context.terms_in(doc))),
        ("best_name", names.best),
        ("best_type_name", names.best_type),
        ("all_names", names.all),
        ("heading", is_docs * names.best),
        (
            "defines_name",
            file.mention.map_or(0.0, |mention| mention.by_name),
        ),
        (
            "quoted_path",
            file.mention.map_or(0.0, |mention| mention.by_path),
        ),
        (
            "quoted_message",
            file.mention.map_or(0.0, |mention| mention.by_message),
        ),
        ("is_test", flag(role == Role::Test)),
        ("is_example", flag(role == Role::Example)),
        ("is_docs", is_docs),
        ("is_other", flag(role == Role::Other)),
        ("is_manifest", is_manifest),
        (
            "is_top_docs",
            is_docs * flag(file.path.folder_str().is_empty()),
        ),
        ("role_is_asked_for", flag(is_role_asked_for(context, role))),
        ("docs_for_how_to", is_how_to * is_docs),
        ("other_for_how_to", is_how_to * flag(role == Role::Other)),
        ("no_logic", is_code * flag(!has_logic(file))),
        ("declarations", declaration_share(file)),
        (
            "other_system",
            is_code * flag(is_for_unnamed_system(context, file.path)),
        ),
        ("size", (f64::from(terms) / 1_000.0 + 0.01).ln()),
        ("users", users.ln_1p()),
        ("depth", file.path.as_str().matches('/').count() as f64),
        (
            "churn",
            churn.get(file.path).map_or(0.0, |count| count.ln_1p()),
        ),
    ]
}

/// The mean BM25 of the three passages after the best.
fn next_passages(file: &Candidate) -> f64 {
    let mut scores: Vec<f64> = file
        .bm25
        .passages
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
    /// The share of the question that they say between them.
    all: f64,
}

impl Names {
    fn of(context: &Context, file: &Candidate) -> Self {
        let coverage = &context.coverage;
        let mut names = Self::default();
        let mut all = TermSet::default();
        for (passage, score) in file.passages.iter().zip(&file.bm25.passages) {
            if score.name_terms.is_empty() {
                continue;
            }
            all |= score.name_terms;
            let fit = (coverage.share(score.name_terms)
                * coverage.share_of_name(score.name_terms, passage.name_length))
            .sqrt();
            names.best = names.best.max(fit);
            let symbol = file
                .source
                .zip(passage.definition)
                .and_then(|(source, index)| source.symbol(index));
            if symbol.is_some_and(|symbol| symbol.definition.kind.is_type()) {
                names.best_type = names.best_type.max(fit);
            }
        }
        names.all = coverage.share(all);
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
        Role::Test => "test",
        Role::Example => "example",
        Role::Docs => "docs",
        Role::Code | Role::Document | Role::Other => return false,
    };
    context.question.terms.contains_key(&words::stem(word))
}

fn has_logic(file: &Candidate) -> bool {
    let definitions = file
        .outline()
        .map_or(&[][..], |outline| &outline.definitions);
    definitions.iter().any(|definition| {
        matches!(definition.kind, Kind::Function | Kind::Method) && !definition.is_declaration
    })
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
    /// The files that the best-matching tests use.
    tested: Vec<RelPath>,
    test_names: Vec<String>,
    feedback: Option<Scores>,
    best_feedback: f64,
}

impl<'a> Leaders<'a> {
    fn of(context: &Context, files: &[Candidate<'a, '_>]) -> Self {
        let resolver = context.search.wiki.project.resolver();
        let tests = files
            .iter()
            .filter(|file| file.role() == Role::Test && file.outline().is_some());
        let feedback = feedback::scores(context, files);
        let feedback_scores = feedback.iter().flat_map(|scores| scores.files.values());
        Self {
            files: files
                .iter()
                .map(|file| file.path)
                .zip(probabilities(files))
                .take(LEADERS)
                .collect(),
            test_names: tests
                .clone()
                .take(LEADING_TESTS)
                .map(|test| {
                    words::terms(
                        &format!("{} {}", test.path.folder().name(), test.path.stem()),
                        false,
                    )
                })
                .collect(),
            tested: tests
                .take(LEADING_TESTS)
                .flat_map(|test| resolver.uses(test.path).into_keys())
                .collect(),
            best_feedback: feedback_scores
                .map(|scores| scores.whole)
                .fold(0.0, f64::max),
            feedback,
        }
    }

    /// The summed probability of the other leaders that `is_related` accepts.
    fn share(&self, file: &RelPath, is_related: impl Fn(&RelPath) -> bool) -> f64 {
        let related = self
            .files
            .iter()
            .filter(|(leader, _)| *leader != file && is_related(leader));
        related.map(|(_, probability)| probability).sum()
    }
}

fn neighbour_features(
    context: &Context,
    leaders: &Leaders,
    file: &Candidate,
) -> Vec<(&'static str, f64)> {
    let graph = context.search.wiki.graph();
    let path = file.path;
    let feedback = leaders
        .feedback
        .as_ref()
        .and_then(|scores| scores.files.get(&file.number));
    let commits = context
        .commits
        .iter()
        .filter(|found| found.commit.paths.contains(path));
    let stem = words::stem(path.stem());
    let is_code = flag(file.role() == Role::Code);
    let used_leaders = leaders
        .files
        .iter()
        .filter(|(leader, _)| graph.names_used(path, leader).is_some())
        .count();
    vec![
        (
            "used_by_leaders",
            leaders.share(path, |leader| graph.names_used(leader, path).is_some()),
        ),
        (
            "uses_leaders",
            leaders.share(path, |leader| graph.names_used(path, leader).is_some()),
        ),
        ("uses_several_leaders", (used_leaders as f64).ln_1p()),
        (
            "beside_leaders",
            is_code * leaders.share(path, |leader| leader.folder_str() == path.folder_str()),
        ),
        (
            "used_by_best_tests",
            leaders
                .tested
                .iter()
                .filter(|tested| *tested == path)
                .count() as f64,
        ),
        (
            "named_by_best_tests",
            is_code
                * leaders
                    .test_names
                    .iter()
                    .filter(|name| name.split(' ').any(|term| term == stem))
                    .count() as f64,
        ),
        (
            "in_matching_commit",
            commits.map(|found| found.share).fold(0.0, f64::max),
        ),
        (
            "feedback",
            ratio(
                feedback.map_or(0.0, |scores| scores.whole),
                leaders.best_feedback,
            ),
        ),
    ]
}
