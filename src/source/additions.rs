//! The commits that say that they add something.

use std::sync::{Arc, LazyLock, Mutex};

use git2::Oid;
use regex::bytes::Regex;

use super::git::{Git, Repository, SEARCHED_COMMITS};
use crate::base::lock;
use crate::model::{Addition, Additions};

static ADDING: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "add|creat|implement|introduc|support|allow|expos|register|new\\b|feat";
    Regex::new(&format!(r"(?i-u)\b(?:{verbs})")).expect("the pattern is a constant, and valid")
});

/// As of one HEAD.
#[derive(Default)]
pub(super) struct CachedAdditions(Mutex<Option<(Oid, Arc<[Addition]>)>>);

impl Additions for Git {
    fn additions(&self) -> Arc<[Addition]> {
        let additions = self.repositories.with(|repository| {
            let head = repository.find("HEAD")?.id();
            let CachedAdditions(cached) = &self.additions;
            let mut cached = lock(cached);
            cached.take_if(|(known, _)| *known != head);
            let (_, additions) = cached.get_or_insert_with(|| (head, read(repository)));
            Some(Arc::clone(additions))
        });
        additions.unwrap_or_default()
    }
}

/// Comparing trees is the slow part, so the subject is looked at first.
fn read(repository: &Repository) -> Arc<[Addition]> {
    let commits = repository.ancestry().take(SEARCHED_COMMITS);
    commits
        .filter(|commit| commit.summary_bytes().is_some_and(|it| ADDING.is_match(it)))
        .filter_map(|commit| {
            let parent = commit.parent(0).ok()?;
            let commit = repository.describe(&commit);
            if commit.paths.is_empty() || commit.paths.len() > Addition::MAX_FILES {
                return None;
            }
            let mut new_files = commit.paths.clone();
            new_files.retain(|path| repository.object_at(&parent, path).is_none());
            Some(Addition { commit, new_files })
        })
        .collect()
}
