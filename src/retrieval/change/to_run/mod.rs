//! The tests to run for a change. The graph, names, words and history each vote, since each misses what another sees.

mod cases;
mod mentions;
mod names;

pub(super) use cases::likeliest_cases;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Breakage, Change, Companion, FileEdit, Review, RouteEdit};
use crate::base::RelPath;
use crate::graph::{Impact, Route, User};
use crate::model::{Role, Source, Symbol};
use crate::search::Index;

/// Each signal runs from 0 to 1. The weights are checked by `benches/changes.py`.
const USE_WEIGHT: f64 = 1.0;
const IMPORT_WEIGHT: f64 = 0.4;
const NAME_WEIGHT: f64 = 1.2;
const WORDS_WEIGHT: f64 = 1.0;
const HISTORY_WEIGHT: f64 = 1.5;
/// A test that was edited, or that the change has broken, stands above any other.
const CERTAIN: f64 = 10.0;
/// What a use is worth at each further step from the change.
const DECAY: f64 = 0.4;
const MAX_TESTS: usize = 8;
/// A test with less than this share of the best guess's score is padding, unless it reaches the change.
const MIN_SHARE: f64 = 0.2;
/// A test that has only weak reasons is listed if fewer than this stand above it.
const MAX_WEAK_RANK: usize = 3;

pub struct TestFile<'a> {
    pub source: &'a Source,
    /// The weightiest first.
    pub reasons: Vec<Reason<'a>>,
}

pub enum Reason<'a> {
    Edited,
    /// It has a use that the change left behind, on this line.
    Broken(u32),
    Uses {
        line: u32,
        changed: Symbol<'a>,
        /// What the test uses, if that is not the changed definition itself.
        through: Option<Symbol<'a>>,
    },
    /// A route that changed, or whose handler is affected.
    Requests {
        line: u32,
        route: &'a Route,
    },
    Imports(&'a RelPath),
    /// It is the changed file, and has its own tests.
    Beside,
    /// The name of a changed file or definition.
    NamedAfter(&'a str),
    /// The same, where the two names have only a part in common.
    NamedPartlyAfter(&'a str),
    /// Words of the changed code, as both spell them. Empty if it has only the common ones.
    Mentions(Vec<String>),
    ChangesWith(Companion<'a>),
}

impl Reason<'_> {
    /// Whether it may well be chance. It helps to rank a test, but is no ground to run it.
    pub fn is_weak(&self) -> bool {
        match self {
            Self::Mentions(words) => words.is_empty(),
            Self::NamedPartlyAfter(_) => true,
            Self::ChangesWith(companion) => companion.shared_commits < 2,
            _ => false,
        }
    }
}

struct Vote<'a> {
    test: &'a Source,
    weight: f64,
    reason: Reason<'a>,
}

pub(super) fn rank<'a>(
    change: Change<'a>,
    review: &Review<'a>,
    companions: &[Companion<'a>],
    index: &Index,
) -> Vec<TestFile<'a>> {
    let files = &review.files;
    let mut code: Vec<&FileEdit> = files.iter().filter(|file| can_fail_tests(file)).collect();
    // A doc comment can be a command's help, or hold a test, so it counts where nothing else does.
    if !code.iter().all(|file| is_only_form(file)) {
        code.retain(|file| !is_only_form(file));
    }
    let mut votes = certain(files, &review.breakages);
    votes.extend(by_use(&review.impact));
    votes.extend(by_request(&review.routes));
    votes.extend(by_import(change, &code));
    votes.extend(names::by_name(change, &code));
    votes.extend(mentions::by_words(change, &code, index));
    votes.extend(by_history(change, &code, companions));
    let mut tests = Vec::new();
    for mut test in best(votes) {
        mentions::keep_exact(change, &mut test);
        if tests.len() < MAX_WEAK_RANK || !test.reasons.iter().all(Reason::is_weak) {
            tests.push(test);
        }
    }
    tests
}

fn is_only_form(file: &FileEdit) -> bool {
    !file.edits.is_empty() && !file.has_loose_edit && !file.edits.iter().any(|edit| edit.matters())
}

fn can_fail_tests(file: &FileEdit) -> bool {
    let is_input = match file.role() {
        Some(Role::Code | Role::Other | Role::Example | Role::Generated) => true,
        // A fixture, or a helper of other tests.
        Some(Role::Test) => file.new.is_some_and(|source| !is_runnable(source)),
        _ => false,
    };
    // Hidden files are the settings of editors, agents, git and CI.
    let is_hidden = file.file.path.parts().any(|name| name.starts_with('.'));
    is_input && !file.is_skipped && !(is_hidden && file.role() == Some(Role::Other))
}

fn best(mut votes: Vec<Vote>) -> Vec<TestFile> {
    votes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut by_path: BTreeMap<&RelPath, (f64, TestFile)> = BTreeMap::new();
    for Vote {
        test,
        weight,
        reason,
    } in votes
    {
        let unscored = TestFile {
            source: test,
            reasons: Vec::new(),
        };
        let (score, file) = by_path.entry(&test.path).or_insert((0.0, unscored));
        *score += weight;
        file.reasons.push(reason);
    }
    let mut scored: Vec<(f64, TestFile)> = by_path.into_values().collect();
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let (mut tests, mut guesses, mut least) = (Vec::new(), 0, 0.0_f64);
    for (score, file) in scored
        .into_iter()
        .filter(|(_, file)| is_runnable(file.source))
    {
        let reaches_change = |reason: &Reason| matches!(reason, Reason::Uses { .. });
        if score < least && !file.reasons.iter().any(reaches_change) {
            continue;
        }
        if score < CERTAIN {
            least = least.max(score * MIN_SHARE);
            guesses += 1;
        }
        if guesses > MAX_TESTS {
            break;
        }
        tests.push(file);
    }
    tests
}

/// A file of tests, or of code with tests beside it.
fn is_runnable(source: &Source) -> bool {
    let (Some(language), Some(outline)) = (source.language(), source.outline()) else {
        return false;
    };
    may_hold_tests(source) && language.has_test_cases(&source.path, outline)
}

fn may_hold_tests(source: &Source) -> bool {
    match source.role {
        Role::Test => source.outline().is_some(),
        Role::Code => source.symbols().any(|symbol| symbol.definition.is_test),
        _ => false,
    }
}

fn certain<'a>(files: &[FileEdit<'a>], breakages: &[Breakage<'a>]) -> Vec<Vote<'a>> {
    let mut reasons: BTreeMap<&RelPath, (&Source, Reason)> = BTreeMap::new();
    for file in files {
        let edits_a_test = file.edits.iter().any(|edit| edit.symbol().is_test());
        if let Some(test) = file
            .new
            .filter(|new| new.role == Role::Test || edits_a_test)
        {
            reasons.insert(&test.path, (test, Reason::Edited));
        }
    }
    for Breakage {
        source,
        line,
        is_sure,
        ..
    } in breakages.iter().rev()
    {
        if *is_sure && source.role == Role::Test {
            reasons.insert(&source.path, (source, Reason::Broken(*line)));
        }
    }
    let vote = |(test, reason)| Vote {
        test,
        weight: CERTAIN,
        reason,
    };
    reasons.into_values().map(vote).collect()
}

/// A use counts for more the nearer it is, and the fewer files have one like it.
fn by_use<'a>(impact: &Impact<'a>) -> Vec<Vote<'a>> {
    let in_tests = || impact.users.iter().filter(|user| user.usage.is_test());
    let mut files_using: FxHashMap<_, FxHashSet<&RelPath>> = FxHashMap::default();
    let mut by_file: BTreeMap<&RelPath, Vec<&User>> = BTreeMap::new();
    for user in in_tests() {
        let path = &user.usage.source.path;
        files_using.entry(user.used.id()).or_default().insert(path);
        by_file.entry(path).or_default().push(user);
    }
    let origins = origins(impact);
    let worth = |user: &&User| {
        let rivals = files_using[&user.used.id()].len() as f64;
        DECAY.powi(user.distance as i32 - 1) / rivals.sqrt()
    };
    let vote = |users: Vec<&User<'a>>| {
        let total: f64 = users.iter().map(worth).sum();
        // Of its direct uses, that which the fewest other files share says most.
        let direct = users.iter().filter(|user| user.distance == 1);
        let rarest = direct.min_by_key(|user| files_using[&user.used.id()].len());
        let nearest = rarest.copied().unwrap_or(users[0]);
        let line = nearest.usage.line;
        let changed = origins
            .get(&key(nearest.used))
            .copied()
            .unwrap_or(nearest.used);
        Vote {
            test: nearest.usage.source,
            weight: USE_WEIGHT * total / (total + 1.0),
            reason: match nearest.route {
                Some(route) => Reason::Requests { line, route },
                None => Reason::Uses {
                    line,
                    changed,
                    through: (changed != nearest.used).then_some(nearest.used),
                },
            },
        }
    };
    by_file.into_values().map(vote).collect()
}

fn key<'a>(symbol: Symbol<'a>) -> (&'a RelPath, &'a str) {
    (&symbol.source.path, &symbol.definition.qualified)
}

/// For each user, the changed definition at the start of the chain that reaches it.
fn origins<'a>(impact: &Impact<'a>) -> FxHashMap<(&'a RelPath, &'a str), Symbol<'a>> {
    let mut origins = FxHashMap::default();
    for user in &impact.users {
        let origin = origins.get(&key(user.used)).copied().unwrap_or(user.used);
        let parent = |inner: &Symbol<'a>| inner.source.symbol(inner.definition.parent?);
        let around = std::iter::successors(user.usage.caller(), parent);
        for caller in around
            .take_while(|it| Some(*it) == user.usage.caller() || it.definition.kind.is_callable())
        {
            origins.entry(key(caller)).or_insert(origin);
        }
    }
    origins
}

fn by_request<'a>(routes: &[RouteEdit<'a>]) -> Vec<Vote<'a>> {
    let mut votes = Vec::new();
    for edit in routes {
        let in_tests = edit.requests.iter().filter(|usage| usage.is_test());
        votes.extend(in_tests.map(|usage| Vote {
            test: usage.source,
            weight: USE_WEIGHT,
            reason: Reason::Requests {
                line: usage.line,
                route: edit.route,
            },
        }));
    }
    strongest_for_each(votes)
}

fn by_import<'a>(change: Change<'a>, code: &[&FileEdit<'a>]) -> Vec<Vote<'a>> {
    let mut votes = Vec::new();
    for source in code.iter().filter_map(|file| file.new) {
        let users = change.now.test_graph().users(&source.path);
        let tests = users
            .iter()
            .filter_map(|path| change.now.project.source(path.as_str()));
        votes.extend(tests.map(|test| Vote {
            test,
            weight: IMPORT_WEIGHT / (users.len() as f64).sqrt(),
            reason: Reason::Imports(&source.path),
        }));
    }
    strongest_for_each(votes)
}

fn by_history<'a>(
    change: Change<'a>,
    code: &[&FileEdit<'a>],
    companions: &[Companion<'a>],
) -> Vec<Vote<'a>> {
    let paths: FxHashSet<&RelPath> = code.iter().map(|file| &file.file.path).collect();
    let vote = |companion: Companion<'a>| {
        Some(Vote {
            test: change.now.project.source(companion.path.as_str())?,
            weight: HISTORY_WEIGHT * companion.chance(),
            reason: Reason::ChangesWith(companion),
        })
    };
    let companions = companions.iter().copied();
    strongest_for_each(
        companions
            .filter(|it| paths.contains(it.of))
            .filter_map(vote)
            .collect(),
    )
}

fn strongest_for_each(mut votes: Vec<Vote>) -> Vec<Vote> {
    votes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut seen = FxHashSet::default();
    votes.retain(|vote| seen.insert(&vote.test.path));
    votes
}
