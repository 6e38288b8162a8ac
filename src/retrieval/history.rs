//! What the latest commits say of a file, a folder or a question.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::base::RelPath;
use crate::code::Definition;
use crate::model::{Commit, HistoryLimit, Project, Symbol, commits_to};

/// A commit that touches more files is a sweep, and says nothing of what belongs together.
pub(super) const MAX_PATHS_OF_A_CHANGE: usize = 20;
const MAX_CHANGES: usize = 12;
/// How many versions of its file are compared for the history of a definition.
const MAX_VERSIONS: usize = 40;
const MAX_DEFINITION_CHANGES: usize = 5;
const MAX_COMPANIONS: usize = 3;
const MAX_MATCHING_COMMITS: usize = 8;

pub struct FileHistory {
    pub last_commit: Option<Commit>,
    /// The files that usually change with it, most often first.
    pub companions: Vec<RelPath>,
}

#[derive(Clone)]
pub struct MatchingCommit {
    pub commit: Commit,
    /// How much of the question its subject says, from 0 to 1.
    pub share: f64,
}

/// The latest commits to a file or folder.
pub struct Changes {
    pub path: RelPath,
    /// Newest first, each with only its files that are below `path` and still exist, by their present names.
    pub commits: Vec<Commit>,
    pub limit: Option<HistoryLimit>,
    pub changelog: Option<RelPath>,
}

pub fn of_file(project: &Project, path: &RelPath) -> FileHistory {
    let recent = project.history.recent();
    let commits: Vec<&Commit> = commits_to(&*project.history, &recent, |file| file == path)
        .map(|(commit, _)| commit)
        .collect();
    let mut shared_commits: BTreeMap<&RelPath, usize> = BTreeMap::new();
    for commit in commits
        .iter()
        .filter(|commit| commit.paths.len() <= MAX_PATHS_OF_A_CHANGE)
    {
        for other in &commit.paths {
            if other != path && project.sources.contains_key(other) {
                *shared_commits.entry(other).or_default() += 1;
            }
        }
    }
    // At least twice, and in a fifth of the file's commits.
    shared_commits.retain(|_, count| *count >= 2 && *count * 5 >= commits.len());
    let mut companions: Vec<&RelPath> = shared_commits.keys().copied().collect();
    companions.sort_by_key(|other| Reverse(shared_commits[other]));
    FileHistory {
        last_commit: commits.first().map(|&commit| commit.clone()),
        companions: companions
            .into_iter()
            .take(MAX_COMPANIONS)
            .cloned()
            .collect(),
    }
}

/// How many of `commits` changed each file, sweeps aside.
pub fn change_counts(commits: &[Commit]) -> FxHashMap<&RelPath, u32> {
    let mut counts = FxHashMap::default();
    for commit in commits {
        if commit.paths.len() <= MAX_PATHS_OF_A_CHANGE {
            for path in &commit.paths {
                *counts.entry(path).or_default() += 1;
            }
        }
    }
    counts
}

pub fn changes(project: &Project, path: &RelPath) -> Changes {
    let is_wanted = |file: &RelPath| file.is_within(path) && project.sources.contains_key(file);
    let recent = project.history.recent();
    let commits = commits_to(&*project.history, &recent, is_wanted)
        .take(MAX_CHANGES)
        .map(|(commit, paths)| Commit {
            paths,
            ..commit.clone()
        });
    Changes {
        path: path.clone(),
        commits: commits.collect(),
        limit: project.history.limit(),
        changelog: changelog(project),
    }
}

/// The latest commits that changed a definition's text, newest first. It ends at the one that added the
/// definition to its file.
pub fn of_definition(project: &Project, symbol: Symbol) -> Vec<Commit> {
    let Symbol { source, definition } = symbol;
    let file_at = |revision: &str| project.history.text_at(revision, &source.path, false);
    let committed = file_at("HEAD").unwrap_or_default();
    let text_in = |file: &str| {
        // A version from before it was written need not be parsed.
        if !file.contains(definition.name()) && committed.contains(definition.name()) {
            return None;
        }
        let outline = source.language()?.outline(file);
        let found = Definition::main(&outline.named(&definition.qualified))?;
        file.get(found.span.clone()).map(str::to_owned)
    };
    let recent = project.history.recent();
    let mut text = if project.text(source).is_some_and(|now| *now == *committed) {
        committed.get(definition.span.clone()).map(str::to_owned)
    } else {
        text_in(&committed)
    };
    let mut found = Vec::new();
    let commits = commits_to(&*project.history, &recent, |file| *file == source.path);
    for (commit, _) in commits.take(MAX_VERSIONS) {
        if found.len() >= MAX_DEFINITION_CHANGES {
            break;
        }
        let Some(later) = &text else {
            break;
        };
        let before = file_at(&format!("{}^", commit.id)).unwrap_or_default();
        // Only a version that differs is parsed.
        if !before.contains(later.as_str()) {
            found.push(commit.clone());
            text = text_in(&before);
        }
    }
    found
}

fn changelog(project: &Project) -> Option<RelPath> {
    let mut sources = project.sources.values();
    let found = sources.find(|it| it.path.folder_str().is_empty() && it.is_changelog());
    found.map(|source| source.path.clone())
}

/// The commits whose messages say most of a question, best first. `share_of` tells how much a text says.
pub fn matching(
    commits: &[Commit],
    scope: &RelPath,
    share_of: impl Fn(&str) -> f64,
) -> Vec<MatchingCommit> {
    let mut scored = Vec::new();
    for commit in commits {
        if commit.paths.len() > MAX_PATHS_OF_A_CHANGE
            || !commit.paths.iter().any(|path| path.is_within(scope))
        {
            continue;
        }
        let share = share_of(&commit.subject);
        if share > 0.0 {
            scored.push((share, commit));
        }
    }
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let best = scored.into_iter().take(MAX_MATCHING_COMMITS);
    best.map(|(share, commit)| MatchingCommit {
        commit: commit.clone(),
        share,
    })
    .collect()
}
