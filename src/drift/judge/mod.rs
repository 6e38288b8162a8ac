//! Decides which of a doc's mentions are dead.

mod age;
mod copies;
mod flags;
mod guesses;
mod libraries;
mod meant;
mod members;
mod names;
mod origin;
mod paths;
mod proof;
mod samples;
mod shape;
mod step;
mod successor;
mod today;

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub use shape::Shape;
pub use today::Today;

use self::proof::Proof;
use super::change::Change;
use super::ledger::{Ledger, Span};
use super::mentions::{Kind, Mention, Name};
use super::vocabulary::Key;
use super::{Caches, Cause, Doc, Drift, Fate};
use crate::base::{Digest, RelPath};
use crate::model::{ObjectId, Project};

/// A thing is followed through this many renames or moves.
const MAX_HOPS: usize = 5;

pub struct Judge<'a> {
    pub caches: &'a Caches,
    pub project: &'a Project,
    pub change: &'a Change,
    pub today: &'a Today,
    pub ledger: &'a Ledger,
    /// There is too little history to go by.
    pub may_guess: bool,
}

/// A file that lost a name.
#[derive(Clone, Copy)]
struct Site<'a> {
    path: &'a RelPath,
    /// `None` for the working tree's change.
    span: Option<Span>,
    /// A commit at which the file had the name.
    older: ObjectId,
}

/// How a thing of the project's came to an end.
#[derive(Clone, Serialize, Deserialize)]
pub struct Removal {
    source: RelPath,
    fate: Fate,
    cause: Cause,
    /// The last commit that had it.
    before: Option<ObjectId>,
    /// Where the main line took it in. `None` for the working tree's change.
    position: Option<usize>,
    /// A doc may well mean something else by the same name, unless it said so while the thing was there.
    is_doubtful: bool,
    /// Its file took up a new dependency in the same step.
    went_to_library: bool,
    /// Why a name is taken to have been the project's.
    proof: Option<Proof>,
}

impl<'a> Judge<'a> {
    /// In the order of their lines.
    pub fn check(&self, doc: Doc) -> Vec<Drift> {
        let mentions = self.caches.mentions_of(self.project, doc);
        let text = LazyCell::new(|| doc.text(self.project).unwrap_or_default());
        let lines = LazyCell::new(|| Vec::from_iter(text.lines()));
        let line_at = |number: u32| lines.get(number as usize - 1).copied().unwrap_or_default();
        let mut dead: Vec<(&Mention, Removal)> = (mentions.names.iter())
            .filter_map(|mention| Some((mention, self.removal_of(doc, &mention.name)?)))
            .collect();
        self.drop_samples(doc, &mentions.snippets, &mut dead);
        // A module is reported only on lines where nothing in it is.
        dead.sort_by_key(|(_, removal)| removal.proof.is_none());
        let mut qualifiers: FxHashSet<(u32, SmolStr)> = FxHashSet::default();
        let mut found = Vec::new();
        for (Mention { name, lines }, removal) in dead {
            let text = written(name);
            for &number in lines {
                let line = line_at(number);
                let is_covered =
                    removal.proof.is_none() && qualifiers.contains(&(number, text.as_str().into()));
                if !is_covered && self.is_meant(doc, name, line, &removal) {
                    if let (Kind::Identifier(qualifier), Some(_)) = (&name.kind, removal.proof) {
                        qualifiers.insert((number, qualifier.clone()));
                    }
                    let mut drift = removal.at(doc, number, &text);
                    respell(&mut drift, line);
                    found.push(drift);
                }
            }
        }
        for snippet in &mentions.snippets {
            found.extend(self.outdated_copies(doc, snippet));
        }
        found.sort_by(|a, b| (a.line, &a.name).cmp(&(b.line, &b.name)));
        // `a.b` and `a.b.c` are one fault, as are a link and its label.
        found.dedup_by(|b, a| {
            let is_same = b.name.starts_with(&a.name)
                || a.name.ends_with(&b.name)
                || b.name.ends_with(&a.name);
            a.line == b.line && (a.name == b.name || (is_same && a.cause == b.cause))
        });
        found
    }

    fn removal_of(&self, doc: Doc, name: &Name) -> Option<Removal> {
        let removal = match &name.kind {
            Kind::Path | Kind::Link | Kind::Address(_) => self.dead_path(doc, name),
            Kind::Identifier(qualifier) => self
                .dead_module(qualifier, &name.text)
                .or_else(|| self.dead_identifier(doc, qualifier, name))
                .filter(|removal| !self.is_a_librarys(doc, qualifier, &name.text, removal)),
            Kind::Flag => self.dead_flag(doc, &name.text),
            Kind::Task {
                runner,
                is_explicit,
            } => self.dead_task(doc, *runner, *is_explicit, &name.text),
        };
        match removal {
            None if self.may_guess => self.guess(doc, name),
            removal => removal,
        }
    }

    fn was_lost(&self, key: Key) -> bool {
        self.ledger.may_have(key) || self.change.has_lost(key)
    }

    /// The files that lost a name, the latest first.
    fn sites(&self, key: Key) -> impl Iterator<Item = Site<'a>> + use<'a> {
        let (change, ledger) = (self.change, self.ledger);
        let uncommitted = change.losses.files(key).filter_map(|path| {
            Some(Site {
                path,
                span: None,
                older: change.base?,
            })
        });
        let committed = ledger.spans.iter().flat_map(move |(span, losses)| {
            losses.files(key).map(|path| Site {
                path,
                span: Some(*span),
                older: ledger.mainline[span.older],
            })
        });
        uncommitted.chain(committed)
    }

    /// Looks into a site only once for each `question`.
    fn recall(
        &self,
        site: Site,
        question: &impl Serialize,
        find: impl FnOnce() -> Option<Removal>,
    ) -> Option<Removal> {
        let newer = site
            .span
            .map(|span| (span.newer, self.ledger.mainline[span.newer]));
        let change = site.span.is_none().then_some(self.change.digest);
        let key = Digest::of_value(&(question, site.path, site.older, newer, change));
        Arc::unwrap_or_clone(self.caches.removals.get_or(key, find))
    }

    fn text_at(&self, commit: ObjectId, path: &RelPath) -> Option<String> {
        let past = &self.caches.past;
        Some(past.read(past.object_at(commit, path)?)?.text)
    }
}

impl Removal {
    /// What can be said with no history.
    fn guessed(source: RelPath, fate: Fate) -> Self {
        Self {
            source,
            fate,
            cause: Cause::Unknown,
            before: None,
            position: None,
            is_doubtful: false,
            went_to_library: false,
            proof: None,
        }
    }

    fn at(&self, doc: Doc, line: u32, name: &str) -> Drift {
        Drift {
            path: doc.path().clone(),
            line,
            name: name.to_owned(),
            source: self.source.clone(),
            fate: self.fate.clone(),
            cause: self.cause.clone(),
        }
    }
}

fn written(name: &Name) -> String {
    match &name.kind {
        Kind::Identifier(qualifier) => qualified(qualifier, &name.text),
        _ => name.text.to_string(),
    }
}

/// Gives a dotted name, and its new name, the separators that the doc's line has: `Pool::get`.
fn respell(drift: &mut Drift, line: &str) {
    if !drift.name.contains('.') || line.contains(&drift.name) {
        return;
    }
    for (inner, last) in [
        ("::", "::"),
        ("::", "#"),
        ("::", "."),
        ("::", "->"),
        ("->", "->"),
    ] {
        let spelled = |dotted: &str| match dotted.rsplit_once('.') {
            Some((owner, name)) => format!("{}{last}{name}", owner.replace('.', inner)),
            None => dotted.to_owned(),
        };
        if line.contains(&spelled(&drift.name)) {
            drift.name = spelled(&drift.name);
            if let Fate::Renamed(new) = &mut drift.fate {
                *new = spelled(new);
            }
            return;
        }
    }
}

fn qualified(qualifier: &str, name: &str) -> String {
    if qualifier.is_empty() {
        return name.to_owned();
    }
    format!("{qualifier}.{name}")
}
