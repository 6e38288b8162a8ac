//! Finds the lines of docs that name something which the project had, and has no longer.
//!
//! `mentions` reads what a doc names. `ledger` knows what files have lost over time, and `change` what they have lost
//! since the last commit. Only for a name that a doc has and some file lost does `judge` look closer: is it gone, was
//! it the project's own, which commit took it, and what came in its place?

mod caches;
mod change;
mod docs;
mod editions;
mod finding;
mod judge;
mod ledger;
mod listing;
mod memo;
mod mentions;
mod suspects;
mod vocabulary;

use std::cell::LazyCell;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use docs::Doc;
pub use finding::{Cause, Drift, Fate};
pub use mentions::SILENCER;
pub use suspects::{Subjects, Suspect};

use self::caches::Caches;
use self::change::{Bearing, Change};
use self::judge::{Judge, Today};
use self::ledger::{Allowance, Ledger};
use self::listing::Listing;
use crate::base::{Digest, RelPath, lock};
use crate::model::{Generations, Layout, NoPast, ObjectId, Past, Project};

/// The name of the rule of `lint` that reports drift.
pub const RULE_NAME: &str = "doc-drift";

/// A project that disables the rule gets no marks either.
pub fn is_enabled(layout: &Layout) -> bool {
    let disabled = &layout.settings.lint.disable;
    !disabled.iter().any(|rule| rule == RULE_NAME)
}

/// Every version of a project can use the same detector, since it keeps each result with its inputs.
pub struct Detector {
    caches: Caches,
    ledger: Mutex<Option<(Head, Arc<Ledger>)>>,
    tree: Mutex<Option<Arc<Tree>>>,
    listing: Mutex<Arc<Listing>>,
    /// The last thorough check of all docs.
    whole: Mutex<Option<(Head, Generations, Checked)>>,
}

/// All that the history depends on.
#[derive(Clone, Copy, PartialEq, Serialize)]
struct Head {
    commit: Option<ObjectId>,
    is_shallow: bool,
}

/// One state of the working tree.
struct Tree {
    head: Head,
    generations: Generations,
    /// A hash of all its files.
    digest: Digest,
    change: Change,
    today: Today,
}

/// What was found in one version of a doc, at one head.
#[derive(Default, Serialize, Deserialize)]
struct Verdict {
    found: Vec<Drift>,
    gap: Option<Gap>,
    tree: Digest,
    bearing: Bearing,
}

/// What has gone false in some docs, by path and line.
#[derive(Clone, Default)]
pub struct Checked {
    pub found: Vec<Drift>,
    pub gap: Option<Gap>,
}

impl Checked {
    fn of(verdicts: &[Arc<Verdict>]) -> Self {
        let mut found = Vec::from_iter(verdicts.iter().flat_map(|it| &it.found).cloned());
        found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        Self {
            found,
            gap: verdicts.iter().find_map(|verdict| verdict.gap),
        }
    }
}

/// Why a check may have missed something.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Gap {
    NoHistory,
    Shallow,
    /// Some of the history is not in this clone, or is too far back.
    Partial,
    /// A server is still reading the history, and nothing was checked.
    Reading,
    /// A command read only the latest of the history, so as not to delay its answer.
    Unfinished,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// For `lint`: wait for the history, and check a doc again after any edit while the change may have made it false.
    Thorough,
    /// For the marks in an answer: do not wait, and check a clean doc again only if an edit bears on it anew.
    Quick,
}

impl Default for Detector {
    fn default() -> Self {
        Self::new(Arc::new(NoPast))
    }
}

impl Detector {
    /// One that shares no state with this, for a project that takes another course.
    pub fn fork(&self) -> Self {
        Self::new(Arc::clone(&self.caches.past))
    }

    pub fn new(past: Arc<dyn Past>) -> Self {
        Self {
            caches: Caches::new(past),
            ledger: Mutex::default(),
            tree: Mutex::default(),
            listing: Mutex::default(),
            whole: Mutex::default(),
        }
    }

    /// All that are checked in `scope`.
    pub fn docs<'a>(&self, project: &'a Project, scope: &RelPath) -> Vec<Doc<'a>> {
        let mut docs = self.listing(project).docs(project);
        docs.retain(|doc| doc.path().is_within(scope));
        docs
    }

    /// The files in `scope` that look like docs, and are too large or broken to be read.
    pub fn unread(&self, project: &Project, scope: &RelPath) -> Vec<RelPath> {
        let mut paths = self.listing(project).unread(project).to_vec();
        paths.retain(|path| path.is_within(scope));
        paths
    }

    /// Checks all docs in `scope`.
    pub fn check_all(
        self: &Arc<Self>,
        project: &Project,
        scope: &RelPath,
        effort: Effort,
    ) -> Checked {
        if !scope.is_root() {
            return self.check(project, &self.docs(project, scope), effort);
        }
        let head = self.head();
        if let Some((checked_at, generations, checked)) = &*lock(&self.whole)
            && (*checked_at, *generations) == (head, project.generations)
        {
            return checked.clone();
        }
        let checked = self.check_at(project, head, &self.docs(project, scope), effort);
        let is_finished = !matches!(checked.gap, Some(Gap::Reading | Gap::Unfinished));
        if effort == Effort::Thorough && is_finished {
            *lock(&self.whole) = Some((head, project.generations, checked.clone()));
        }
        checked
    }

    pub fn check(self: &Arc<Self>, project: &Project, docs: &[Doc], effort: Effort) -> Checked {
        if docs.is_empty() {
            return Checked::default();
        }
        self.check_at(project, self.head(), docs, effort)
    }

    fn check_at(
        self: &Arc<Self>,
        project: &Project,
        head: Head,
        docs: &[Doc],
        effort: Effort,
    ) -> Checked {
        let mut gap = None;
        let (mut verdicts, mut unchecked) = self.saved_verdicts(project, head, docs, effort);
        self.caches.read_docs(project, &unchecked);
        unchecked.retain(|doc| !self.caches.subjects_of(project, *doc).is_empty());
        if !unchecked.is_empty() {
            match self.ledger(project, head, effort) {
                Some(ledger) => verdicts.extend(self.judge(project, head, &ledger, &unchecked)),
                None => gap = Some(Gap::Reading),
            }
        }
        self.caches.save(project);
        let mut checked = Checked::of(&verdicts);
        checked.gap = gap.or(checked.gap);
        checked
    }

    /// What the difference between the commit `base` and the working tree has made false. It reads no history.
    pub fn since(&self, project: &Project, base: &str) -> Vec<Drift> {
        if !is_enabled(&project.layout) {
            return Vec::new();
        }
        let caches = &self.caches;
        let Some(base) = caches.past.resolve(base) else {
            return Vec::new();
        };
        let listing = self.listing(project);
        let judge = Judge {
            caches,
            project,
            change: &Change::read(caches, project, base),
            today: &Today::new(Arc::clone(&listing)),
            ledger: &Ledger::default(),
            may_guess: false,
        };
        let mut found = Vec::new();
        if !judge.change.is_empty() {
            let mut docs = listing.docs(project);
            caches.read_docs(project, &docs);
            docs.retain(|doc| self.bearing(project, judge.change, *doc).can_make_false());
            found = docs
                .into_par_iter()
                .flat_map_iter(|doc| judge.check(doc))
                .collect();
        }
        caches.save(project);
        found
    }

    /// Reads the history and checks every doc before anyone asks. A server does it in the background.
    pub fn warm_up(self: &Arc<Self>, project: &Project) {
        if !is_enabled(&project.layout) || self.docs(project, &RelPath::root()).is_empty() {
            return;
        }
        let (detector, project) = (Arc::clone(self), project.clone());
        let check_all = move || {
            let head = detector.head();
            let docs = detector.docs(&project, &RelPath::root());
            let ledger = detector.read_history(&project, head, Allowance::ALL);
            let (mut verdicts, unchecked) =
                detector.saved_verdicts(&project, head, &docs, Effort::Thorough);
            verdicts.extend(detector.judge(&project, head, &ledger, &unchecked));
            *lock(&detector.whole) = Some((head, project.generations, Checked::of(&verdicts)));
            detector.listing(&project).unread(&project);
            detector.caches.save(&project);
        };
        self.caches.past.run_aside(Box::new(check_all), true);
    }

    fn head(&self) -> Head {
        Head {
            commit: self.caches.past.resolve("HEAD"),
            is_shallow: self.caches.past.is_shallow(),
        }
    }

    /// Those that still hold, and the docs that have none.
    fn saved_verdicts<'a>(
        &self,
        project: &Project,
        head: Head,
        docs: &[Doc<'a>],
        effort: Effort,
    ) -> (Vec<Arc<Verdict>>, Vec<Doc<'a>>) {
        let tree = LazyCell::new(|| {
            // To list a commit takes too long for an answer to wait.
            let is_listed = |commit| change::is_listed(&self.caches, commit);
            let is_quick = head.commit.is_none_or(is_listed);
            is_quick.then(|| self.tree(project, head))
        });
        let saved = |doc: Doc| {
            let verdict = self.caches.verdicts.get(verdict_key(head, doc))?;
            let tree = tree.as_ref()?;
            let is_safe = effort == Effort::Quick || !verdict.bearing.can_make_false();
            let may_stay = is_safe && head.commit.is_some() && verdict.found.is_empty();
            let holds = verdict.tree == tree.digest
                || (may_stay && verdict.bearing == self.bearing(project, &tree.change, doc));
            holds.then_some(verdict)
        };
        let (mut verdicts, mut unchecked) = (Vec::new(), Vec::new());
        for &doc in docs {
            match saved(doc) {
                Some(verdict) => verdicts.push(verdict),
                None => unchecked.push(doc),
            }
        }
        (verdicts, unchecked)
    }

    fn judge(
        &self,
        project: &Project,
        head: Head,
        ledger: &Ledger,
        docs: &[Doc],
    ) -> Vec<Arc<Verdict>> {
        let tree = self.tree(project, head);
        let judge = Judge {
            caches: &self.caches,
            project,
            change: &tree.change,
            today: &tree.today,
            ledger,
            may_guess: head.is_shallow || !ledger.has_history(),
        };
        let verdict_on = |doc: &Doc| {
            let verdict = || Verdict {
                found: judge.check(*doc),
                gap: gap(head, ledger),
                tree: tree.digest,
                bearing: self.bearing(project, &tree.change, *doc),
            };
            let key = verdict_key(head, *doc);
            if !ledger.is_unfinished {
                return self.caches.verdicts.put(key, verdict());
            }
            // It holds only until more of the history is read.
            let key = Digest::of_value(&(key, tree.digest, ledger.spans.len()));
            self.caches.verdicts.get_or(key, verdict)
        };
        docs.par_iter().map(verdict_on).collect()
    }

    fn bearing(&self, project: &Project, change: &Change, doc: Doc) -> Bearing {
        if change.is_empty() {
            return Bearing::default();
        }
        change.bearing_on(&self.caches.subjects_of(project, doc))
    }

    fn listing(&self, project: &Project) -> Arc<Listing> {
        let mut latest = lock(&self.listing);
        *latest = latest.renewed(project);
        Arc::clone(&latest)
    }

    fn tree(&self, project: &Project, head: Head) -> Arc<Tree> {
        let generations = project.generations;
        let latest = lock(&self.tree).clone();
        if let Some(tree) =
            latest.filter(|tree| tree.head == head && tree.generations == generations)
        {
            return tree;
        }
        let digests = Vec::from_iter(project.sources.values().map(|source| source.digest));
        let paths = Vec::from_iter(change::all_files(project));
        let change = head
            .commit
            .map(|commit| Change::read(&self.caches, project, commit));
        let tree = Arc::new(Tree {
            head,
            generations,
            digest: Digest::of_value(&(paths, digests)),
            change: change.unwrap_or_default(),
            today: Today::new(self.listing(project)),
        });
        *lock(&self.tree) = Some(Arc::clone(&tree));
        tree
    }

    /// `None` while a server is still reading.
    fn ledger(
        self: &Arc<Self>,
        project: &Project,
        head: Head,
        effort: Effort,
    ) -> Option<Arc<Ledger>> {
        let known = || {
            let (read_at, ledger) = lock(&self.ledger).clone()?;
            let is_enough = effort == Effort::Quick || !ledger.is_unfinished;
            (read_at == head && is_enough).then_some(ledger)
        };
        if let Some(ledger) = known() {
            return Some(ledger);
        }
        let past = &self.caches.past;
        if !past.has_background() || head.commit.is_none() {
            let allowance = match effort {
                Effort::Thorough => Allowance::ALL,
                Effort::Quick => Allowance::LITTLE,
            };
            return Some(self.read_history(project, head, allowance));
        }
        let (detector, project) = (Arc::clone(self), project.clone());
        let read = move || drop(detector.read_history(&project, head, Allowance::ALL));
        past.run_aside(Box::new(read), effort == Effort::Thorough);
        known()
    }

    fn read_history(&self, project: &Project, head: Head, allowance: Allowance) -> Arc<Ledger> {
        let caches = &self.caches;
        let read = |commit| {
            let ledger = || Ledger::read(caches, commit, allowance);
            rayon::join(ledger, || change::files_of(caches, commit)).0
        };
        let ledger = Arc::new(head.commit.map(read).unwrap_or_default());
        *lock(&self.ledger) = Some((head, Arc::clone(&ledger)));
        caches.save(project);
        ledger
    }
}

fn verdict_key(head: Head, doc: Doc) -> Digest {
    Digest::of_value(&(head, doc.path(), doc.digest()))
}

fn gap(head: Head, ledger: &Ledger) -> Option<Gap> {
    if ledger.is_unfinished {
        Some(Gap::Unfinished)
    } else if head.is_shallow {
        Some(Gap::Shallow)
    } else if head.commit.is_none() {
        Some(Gap::NoHistory)
    } else {
        ledger.has_gaps.then_some(Gap::Partial)
    }
}
