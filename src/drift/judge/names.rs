//! Definitions, environment variables and tasks that are gone.

use serde::Serialize;

use super::libraries::takes_up_library;
use super::members::is_own;
use super::proof::Proof;
use super::step::Step;
use super::successor::{is_still_implied, new_name};
use super::{Judge, MAX_HOPS, Removal, Site, qualified};
use crate::base::RelPath;
use crate::drift::ledger::Span;
use crate::drift::mentions::{Kind, Name, is_compound};
use crate::drift::vocabulary::{Key, Standing, Vocabulary};
use crate::drift::{Doc, Fate};
use crate::manifest::tasks::Runner;
use crate::model::{Memo, ObjectId};

/// Of the files that have lost a name, most only used it. Its definition is looked for in this many.
pub(super) const MAX_SITES: usize = 40;
/// What a commit wrote is searched in this many files.
pub(super) const MAX_FILES: usize = 60;

#[derive(Clone, Copy, Serialize)]
pub(super) enum Thing<'a> {
    Identifier { qualifier: &'a str },
    Flag,
    Task(Runner),
}

impl Thing<'_> {
    pub fn key(self, name: &str) -> Key {
        match self {
            Self::Identifier { .. } => Key::word(name),
            Self::Flag => Key::flag(name),
            Self::Task(runner) => Key::task(runner, name),
        }
    }

    fn written(self, name: &str) -> String {
        match self {
            Self::Identifier { qualifier } => qualified(qualifier, name),
            Self::Flag | Self::Task(_) => name.to_owned(),
        }
    }
}

impl Judge<'_> {
    pub(super) fn dead_identifier(
        &self,
        doc: Doc,
        qualifier: &str,
        mention: &Name,
    ) -> Option<Removal> {
        let name = mention.text.as_str();
        let key = Key::word(name);
        if !self.was_lost(key) {
            return None;
        }
        let thing = Thing::Identifier { qualifier };
        let is_member = self.is_member(qualifier, name);
        if is_member == Some(true) {
            return None;
        }
        let definitions = Vec::from_iter(self.project.symbols_named(name));
        let is_defined = !definitions.is_empty();
        if is_defined && is_member.is_none() {
            return None;
        }
        let is_used = self.has(key);
        if is_used && is_member.is_none() && !self.change.has_lost(key) {
            return None;
        }
        let counts = |site: &Site| {
            // Right after a definition is taken out, its callers are still there.
            let has_only_callers =
                site.span.is_none() && !is_defined && !self.change.has_gained(key);
            let is_missed = has_only_callers
                || (!is_used && !is_defined)
                || (is_member.is_some() && self.is_home(qualifier, site.path));
            is_missed && (Standing::of(site.path) != Standing::Helps || doc.is_for_contributors())
        };
        let mut removal = self.removal(thing, name, counts)?;
        let is_recent = self.is_recent(&removal);
        let is_everyday_word = !is_compound(name) && is_member.is_none();
        let is_loose = removal.proof == Some(Proof::Member);
        if is_everyday_word && !is_recent && qualifier.is_empty() {
            return None;
        }
        if is_defined || is_used {
            // Only a definition is missed where it stood. Any other name may have gone elsewhere.
            let may_be_another = is_loose && (is_defined || removal.position.is_some());
            if removal.is_doubtful || may_be_another || (is_everyday_word && mention.is_in_block) {
                return None;
            }
            if let (Fate::Removed, [moved]) = (&removal.fate, &definitions[..])
                && is_compound(name)
                && is_own(moved)
            {
                removal.fate = Fate::Moved(moved.source.path.to_string());
            }
        } else if !is_recent
            && (is_member.is_none() || is_loose)
            && self.is_kept_by_tests(name, &removal)
        {
            // What the tests still use is there, if only by a library's doing.
            return None;
        }
        removal.is_doubtful |= is_everyday_word && (mention.is_in_block || !is_recent);
        Some(removal)
    }

    fn is_kept_by_tests(&self, name: &str, removal: &Removal) -> bool {
        if removal.proof.is_some_and(Proof::may_be_implied) {
            return self.is_tested(Key::word(name));
        }
        self.is_used_by_test(name)
    }

    pub(super) fn dead_task(
        &self,
        doc: Doc,
        runner: Runner,
        is_explicit: bool,
        name: &str,
    ) -> Option<Removal> {
        let key = Key::task(runner, name);
        if !self.was_lost(key) || self.has(key) {
            return None;
        }
        let is_near = |site: &Site| doc.path().is_within(&site.path.folder());
        let counts = |site: &Site| is_near(site) || doc.is_for_contributors();
        let mut removal = self.removal(Thing::Task(runner), name, counts)?;
        if let Some(text) = self.project.text_at(removal.source.as_str()) {
            let may_run = (runner == Runner::Make || !is_explicit) && runner.may_run(&text, name);
            if may_run || runner.tasks(&text).is_none() {
                return None;
            }
        }
        if !doc.is_for_contributors() && self.runs_readers_tasks(doc, runner) {
            return None;
        }
        removal.is_doubtful = !doc.is_for_contributors() && !doc.is_readme();
        Some(removal)
    }

    /// Whether most of the tasks that a doc runs were never the project's.
    fn runs_readers_tasks(&self, doc: Doc, runner: Runner) -> bool {
        let kind = Kind::Task {
            runner,
            is_explicit: true,
        };
        let mentions = self.caches.mentions_of(self.project, doc);
        let (own, made_up): (Vec<Key>, Vec<Key>) = (mentions.names.iter())
            .filter(|mention| mention.name.kind == kind)
            .map(|mention| Key::task(runner, &mention.name.text))
            .partition(|key| self.was_lost(*key) || self.has(*key));
        made_up.len() > own.len() + 1
    }

    /// The end of the project's own thing of this name. A new name is one that the project has today.
    pub(super) fn removal(
        &self,
        thing: Thing,
        name: &str,
        counts: impl Fn(&Site) -> bool,
    ) -> Option<Removal> {
        let mut removal = self.first_removal(thing, name, &counts)?;
        let mut fate = std::mem::replace(&mut removal.fate, Fate::Removed);
        for _ in 0..MAX_HOPS {
            let Fate::Renamed(new) = &fate else { break };
            if self.has(thing.key(new)) {
                removal.fate = Fate::Renamed(thing.written(new));
                break;
            }
            let next = self.first_removal(thing, new, &|_| true);
            fate = next.map_or(Fate::Removed, |next| next.fate);
        }
        Some(removal)
    }

    /// A definition goes before any lesser proof.
    fn first_removal(
        &self,
        thing: Thing,
        name: &str,
        counts: &dyn Fn(&Site) -> bool,
    ) -> Option<Removal> {
        let mut doubtful: Option<Removal> = None;
        let sites = self.sites(thing.key(name)).filter(counts).enumerate();
        for (_, site) in sites.filter(|(rank, site)| *rank < MAX_SITES || site.path.stem() == name)
        {
            match self.recall(site, &(thing, name), || self.trace(site, thing, name)) {
                Some(removal) if !removal.is_doubtful => return Some(last_of(removal, doubtful)),
                removal => doubtful = doubtful.or(removal),
            }
        }
        doubtful
    }

    fn trace(&self, site: Site, thing: Thing, name: &str) -> Option<Removal> {
        let (text, memo) = (self.text_at(site.older, site.path)?, &*self.project.memo);
        let proof = Proof::find(thing, name, site.path, &text, memo)?;
        let mut path = site.path.clone();
        let mut step = self.step_losing(site, thing.key(name));
        // A span may hold a move to another file, and then the removal from there.
        for _ in 0..MAX_HOPS {
            let (Some(position), Some(span)) = (step.position, site.span) else {
                break;
            };
            let Some(next) = moved_to(&step, &path, thing, name, memo) else {
                break;
            };
            if self.file_has(self.ledger.mainline[span.newer], &next, thing.key(name)) {
                break;
            }
            let site = Site {
                path: &next,
                span: Some(Span {
                    older: position.min(span.newer - 1),
                    newer: span.newer,
                }),
                ..site
            };
            step = self.step_losing(site, thing.key(name));
            path = next;
        }
        let new = new_name(&step, &path, thing, name);
        if new.is_none() && proof.may_be_implied() && is_still_implied(&step, &path, thing, name) {
            return None;
        }
        let mut removal = step.removal(&path, new.map_or(Fate::Removed, Fate::Renamed));
        removal.went_to_library = removal.fate == Fate::Removed
            && step.position.is_some()
            && takes_up_library(&step, &path);
        removal.is_doubtful = proof.is_doubtful();
        removal.proof = Some(proof);
        Some(removal)
    }

    fn step_losing(&self, site: Site, key: Key) -> Step<'_> {
        self.step(site, |blob| {
            let blob = self.caches.past.read(blob);
            blob.is_some_and(|blob| Vocabulary::of(site.path, &blob.text).has(key))
        })
    }

    pub(super) fn file_has(&self, commit: ObjectId, path: &RelPath, key: Key) -> bool {
        self.text_at(commit, path)
            .is_some_and(|text| Vocabulary::of(path, &text).has(key))
    }
}

/// A definition may live on for a time as a string or a parameter, and then it ends with that.
fn last_of(definition: Removal, lesser: Option<Removal>) -> Removal {
    match lesser {
        Some(later) if definition.fate == Fate::Removed && later.position > definition.position => {
            Removal {
                is_doubtful: false,
                proof: definition.proof,
                ..later
            }
        }
        _ => definition,
    }
}

/// The other file to which a step gave the thing.
fn moved_to(
    step: &Step,
    from: &RelPath,
    thing: Thing,
    name: &str,
    memo: &dyn Memo,
) -> Option<RelPath> {
    let mut written = step.written();
    written.retain(|file| file.path != *from && Standing::of(&file.path).is_traced());
    written.sort_by_key(|file| (file.path.name() != from.name(), !file.is_new));
    let paths = written.into_iter().map(|file| file.path);
    paths.take(MAX_FILES).find(|path| {
        let text = step.new_text(path);
        text.contains(name) && Proof::find(thing, name, path, &text, memo).is_some()
    })
}
