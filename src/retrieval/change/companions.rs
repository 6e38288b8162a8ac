//! What changed together in the latest commits.

use std::collections::BTreeMap;

use super::Change;
use crate::base::RelPath;
use crate::model::{Commit, Project};
use crate::retrieval::history::MAX_PATHS_OF_A_CHANGE;

/// A file nearly always changes with another at this chance: in 3 commits of 3, in 7 of 9, or in 14 of 20.
const MIN_CHANCE: f64 = 0.6;
/// A file that is in more of the other commits than this changes with anything.
const MAX_CHANCE_ALONE: f64 = 0.2;
/// So many commits without it are assumed, since a short history proves little.
const ASSUMED_COMMITS: usize = 20;

#[derive(Clone, Copy)]
pub struct Companion<'a> {
    pub path: &'a RelPath,
    /// The changed file that it goes with.
    pub of: &'a RelPath,
    pub shared_commits: usize,
    /// All commits to `of`.
    pub commits: usize,
}

impl Companion<'_> {
    /// How likely it is to change when `of` does. Few commits prove little.
    pub fn chance(&self) -> f64 {
        self.shared_commits as f64 / (self.commits + 2) as f64
    }
}

/// Each file that has ever changed with a changed one, once for each of those.
pub(super) fn all(change: Change<'_>) -> Vec<Companion<'_>> {
    let recent = change.now.project.history.recent();
    let mut commits_of: BTreeMap<&RelPath, Vec<&Commit>> = change
        .files()
        .map(|file| (&file.path, Vec::new()))
        .collect();
    for commit in recent
        .iter()
        .filter(|it| it.paths.len() <= MAX_PATHS_OF_A_CHANGE)
    {
        for path in &commit.paths {
            if let Some(commits) = commits_of.get_mut(path) {
                commits.push(commit);
            }
        }
    }
    let mut companions = Vec::new();
    for (of, commits) in commits_of {
        let mut counts: BTreeMap<&RelPath, usize> = BTreeMap::new();
        let others = commits.iter().flat_map(|commit| &commit.paths);
        for other in others.filter_map(|other| listed(&change.now.project, other)) {
            *counts.entry(other).or_default() += 1;
        }
        counts.remove(of);
        companions.extend(counts.into_iter().map(|(path, shared_commits)| Companion {
            path,
            of,
            shared_commits,
            commits: commits.len(),
        }));
    }
    companions
}

/// A lock file or a generated one counts too, and is the easiest to forget.
fn listed<'a>(project: &'a Project, path: &RelPath) -> Option<&'a RelPath> {
    let source = project.sources.get_key_value(path).map(|(path, _)| path);
    source.or_else(|| project.left_out.get_key_value(path).map(|(path, _)| path))
}

/// The files that nearly always change with the changed ones, and have not. The likeliest come first.
pub(super) fn unchanged<'a>(change: Change<'_>, all: &[Companion<'a>]) -> Vec<Companion<'a>> {
    let mut companions = all.to_vec();
    companions
        .retain(|companion| companion.chance() >= MIN_CHANCE && !change.diff.has(companion.path));
    companions.retain(|companion| chance_alone(change, companion) <= MAX_CHANCE_ALONE);
    companions.sort_by(|a, b| b.chance().total_cmp(&a.chance()));
    let mut seen = rustc_hash::FxHashSet::default();
    companions.retain(|companion| seen.insert(companion.path));
    companions
}

/// How likely it is to change when the file that it goes with does not.
fn chance_alone(change: Change<'_>, companion: &Companion) -> f64 {
    let recent = change.now.project.history.recent();
    let (mut commits, mut with_it) = (ASSUMED_COMMITS, 0_usize);
    for commit in recent.iter().filter(|it| !it.paths.contains(companion.of)) {
        commits += 1;
        with_it += usize::from(commit.paths.contains(companion.path));
    }
    with_it as f64 / commits as f64
}
