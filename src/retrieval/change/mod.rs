//! The change in hand: what differs between the working tree and its base, and what follows from that.

mod breakage;
mod companions;
mod definitions;
mod edits;
mod routes;
mod stale;
mod to_run;
mod wording;

pub use breakage::{Breakage, Fault};
pub use companions::Companion;
pub use definitions::{Edit, Part};
pub use edits::FileEdit;
pub use routes::{RouteChange, RouteEdit};
pub use stale::Stale;
pub use to_run::{Reason, TestFile};
pub use wording::{Asked, Claim};

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::code::{Kind, Quirk, Visibility};
use crate::graph::{self, Impact};
use crate::model::{ChangedFile, Diff, Symbol};
use crate::search::Index;

/// Of more changed definitions than this, the users of the rest are not looked for.
const MAX_FOLLOWED: usize = 100;
/// How many times a file is searched for the users of users. It keeps the answer quick in a large project.
const MAX_SEARCHES: usize = 500;

#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub now: &'a Wiki,
    /// The project as it was at the base.
    pub before: &'a Wiki,
    pub diff: &'a Diff,
    /// Only the changes at or below this path count. What they affect may be anywhere.
    pub scope: &'a RelPath,
}

pub struct Review<'a> {
    /// The project's own code first.
    pub files: Vec<FileEdit<'a>>,
    pub routes: Vec<RouteEdit<'a>>,
    pub breakages: Vec<Breakage<'a>>,
    pub impact: Impact<'a>,
    /// Best first.
    pub tests: Vec<TestFile<'a>>,
    /// The likeliest functions in those files, where the runner takes whole packages.
    pub test_cases: Vec<Symbol<'a>>,
    pub stale: Vec<Stale<'a>>,
    pub companions: Vec<Companion<'a>>,
    /// The change is so large that only a part of it was followed.
    pub is_partial: bool,
}

impl<'a> Change<'a> {
    pub fn files(self) -> impl Iterator<Item = &'a ChangedFile> {
        let files = self.diff.files.iter();
        files.filter(move |file| file.path.is_within(self.scope))
    }

    /// All but what is stale, which [`Change::stale`] can find meanwhile.
    pub fn review_code(self, index: &Index) -> Review<'a> {
        let files = edits::of(self);
        let routes = routes::of(self, &files);
        let mut changed = changed_symbols(&files, &routes);
        let lost = files
            .iter()
            .flat_map(|file| &file.edits)
            .filter_map(Edit::lost);
        let is_partial = changed.len() > MAX_FOLLOWED
            || lost.count() > breakage::MAX_CHECKED
            || routes.len() == breakage::MAX_CHECKED
            || files.iter().any(|file| file.is_skipped);
        changed.truncate(MAX_FOLLOWED);
        let project = &self.now.project;
        let all_companions = companions::all(self);
        let mut review = Review {
            impact: graph::impact_within(project, self.now.routes(), &changed, MAX_SEARCHES),
            breakages: breakage::of(self, &files, &routes, index),
            tests: Vec::new(),
            test_cases: Vec::new(),
            stale: Vec::new(),
            companions: companions::unchanged(self, &all_companions),
            files,
            routes,
            is_partial,
        };
        review.tests = to_run::rank(self, &review, &all_companions, index);
        review.test_cases = to_run::likeliest_cases(self, &review);
        review
    }
}

/// The definitions whose users may notice the change. What is new has few, so it comes last.
fn changed_symbols<'a>(files: &[FileEdit<'a>], routes: &[RouteEdit<'a>]) -> Vec<Symbol<'a>> {
    let mut edits: Vec<&Edit> = files.iter().flat_map(|file| &file.edits).collect();
    edits.retain(|edit| edit.matters());
    edits.sort_by_key(|edit| matches!(edit, Edit::Added(_)));
    let mut symbols = Vec::new();
    for edit in edits {
        match *edit {
            Edit::Added(new) if is_unnoticed_field(new) => symbols.push(new),
            _ => symbols.extend(std::iter::successors(edit.current(), altered_parent)),
        }
    }
    // An edited route may have no definition to start from, but the code that requests it has.
    let edited = routes.iter().filter(|it| it.kind == RouteChange::Edited);
    let requests = edited.flat_map(|it| &it.requests);
    symbols.extend(
        requests
            .filter(|it| !it.is_test())
            .filter_map(|it| it.caller()),
    );
    let mut seen = rustc_hash::FxHashSet::default();
    symbols.retain(|symbol| seen.insert(symbol.id()));
    symbols
}

/// Those who use a type do not notice a new field that they cannot see, or need not set.
fn is_unnoticed_field(new: Symbol) -> bool {
    let language = new.source.language();
    new.definition.kind == Kind::Field
        && (new.definition.visibility != Visibility::Public
            || language.is_some_and(|language| language.has(Quirk::OptionalFields)))
}

/// A function changes with those that are nested in it, and a type with its data.
fn altered_parent<'a>(symbol: &Symbol<'a>) -> Option<Symbol<'a>> {
    let parent = symbol.source.symbol(symbol.definition.parent?)?;
    let (outer, inner) = (parent.definition.kind, symbol.definition.kind);
    let is_data = !inner.is_callable() && !inner.holds_members();
    (outer.is_callable() || (outer.is_type() && is_data)).then_some(parent)
}
