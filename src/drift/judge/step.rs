//! The one commit that took something away, or else the working tree's change.

use rustc_hash::FxHashMap;

use super::{Judge, Removal, Site};
use crate::base::RelPath;
use crate::drift::ledger::Span;
use crate::drift::{Cause, Fate};
use crate::model::ObjectId;

/// The commit behind a merge is looked for among this many of the merged branch.
const MAX_BRANCH_COMMITS: usize = 100;

pub struct Step<'a> {
    judge: &'a Judge<'a>,
    pub before: ObjectId,
    /// `None` for the working tree.
    after: Option<ObjectId>,
    /// Where the main line took it in.
    pub position: Option<usize>,
}

/// A file as a step leaves it.
pub struct Written {
    pub path: RelPath,
    pub is_new: bool,
}

impl<'a> Judge<'a> {
    /// The step within a site's span after which `holds` is no longer true of the object at the site's path.
    pub(super) fn step(&'a self, site: Site, holds: impl Fn(ObjectId) -> bool) -> Step<'a> {
        let mut step = Step {
            judge: self,
            before: site.older,
            after: None,
            position: None,
        };
        let Some(Span { older, newer }) = site.span else {
            return step;
        };
        let past = &self.caches.past;
        let mut known: FxHashMap<ObjectId, bool> = FxHashMap::default();
        let mut holds_at = |commit| {
            let object = past.object_at(commit, site.path);
            object.is_some_and(|object| *known.entry(object).or_insert_with(|| holds(object)))
        };
        let mainline = &self.ledger.mainline;
        let position =
            older + 1 + mainline[older + 1..newer].partition_point(|commit| holds_at(*commit));
        (step.before, step.after) = (mainline[position - 1], Some(mainline[position]));
        step.position = Some(position);

        // A merge only brings in what a commit of the merged branch did.
        let mut next = past.parents(mainline[position]).get(1).copied();
        next = next.filter(|&merged| !holds_at(merged));
        for _ in 0..MAX_BRANCH_COMMITS {
            let Some(commit) = next else { break };
            next = past.parents(commit).first().copied();
            if let Some(parent) = next.filter(|&parent| holds_at(parent)) {
                (step.before, step.after) = (parent, Some(commit));
                break;
            }
        }
        step
    }
}

impl Step<'_> {
    pub fn old_text(&self, path: &RelPath) -> String {
        self.judge.text_at(self.before, path).unwrap_or_default()
    }

    pub fn new_text(&self, path: &RelPath) -> String {
        let text = match self.after {
            Some(after) => self.judge.text_at(after, path),
            None => self
                .judge
                .project
                .text_at(path.as_str())
                .map(|text| text.to_string()),
        };
        text.unwrap_or_default()
    }

    /// The files that it adds or edits.
    pub fn written(&self) -> Vec<Written> {
        let past = &self.judge.caches.past;
        let Some(after) = self.after else {
            let written = self.judge.change.written.iter().map(|path| Written {
                path: path.clone(),
                is_new: past.object_at(self.before, path).is_none(),
            });
            return written.collect();
        };
        let changes = past.changes(Some(self.before), after).into_iter();
        let written = changes
            .filter(|change| change.new.is_some())
            .map(|change| Written {
                path: change.path,
                is_new: change.old.is_none(),
            });
        written.collect()
    }

    /// The files at or below `path` that it deletes.
    pub fn deleted(&self, path: &RelPath) -> Vec<RelPath> {
        let Some(after) = self.after else {
            return self.judge.change.losses.deleted(path);
        };
        let changes = self.judge.caches.past.changes(Some(self.before), after);
        let deleted = changes.into_iter().filter(|change| change.new.is_none());
        deleted
            .map(|change| change.path)
            .filter(|file| file.is_within(path))
            .collect()
    }

    pub fn removal(&self, source: &RelPath, fate: Fate) -> Removal {
        Removal {
            source: source.clone(),
            fate,
            cause: self.cause(),
            before: Some(self.before),
            position: self.position,
            is_doubtful: false,
            went_to_library: false,
            proof: None,
        }
    }

    fn cause(&self) -> Cause {
        let Some(after) = self.after else {
            let is_uncommitted = self.judge.caches.past.resolve("HEAD") == Some(self.before);
            return Cause::Change { is_uncommitted };
        };
        match self.judge.project.history.commit(&after.to_string()) {
            Some(commit) => Cause::Commit {
                id: commit.short_id().to_owned(),
                date: commit.date,
                subject: commit.subject,
            },
            None => Cause::Unknown,
        }
    }
}
