//! How code relates to other code, as data: files and their users, callers and callees, the hierarchy
//! of types, HTTP routes, chains of calls, and tests.
//!
//! `code::Resolver` says what one name means in one file. Everything that follows names further is here.

mod callees;
mod callers;
mod files;
mod flows;
mod hierarchy;
mod hops;
mod impact;
mod paths;
mod related_tests;
mod routes;
mod wanted;

pub use callees::{Call, callees, calls_in, settings_read, target_of, values_read};
pub use callers::{Use, callers, callers_in_users, recorded_callers};
pub use files::Graph;
pub use flows::{Flows, Next};
pub use hierarchy::implementers;
pub use hops::{Code, Hop, Link};
pub use impact::{Impact, User, impact, impact_within};
pub use paths::{Break, Gap, LooseEnd, Paths, Trail};
pub use related_tests::{tests_named_after, tests_of_file};
pub use routes::{Outcome, Pattern, Request, Route, Routes, Tie, Url, ties};

use crate::code::{DefinitionId, Reference};
use crate::model::{Project, Source, Symbol};

/// How well a use is tied to a definition. Answers never mix the three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Resolved through imports, scopes and declared types.
    Sure,
    /// The language may make the call without its being written out.
    Possible(Implicit),
    /// Only the name is the same.
    ByName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Implicit {
    Decorator,
    Property,
    /// By entering a block that manages a resource.
    Context,
    /// Through an interface or a base type, whose version this one overrides.
    BaseType,
    /// By a request, if the start of its URL, which is not known, holds the route's prefix.
    BaseUrl,
}

/// The definitions that a reference surely means; none if that is not known.
fn resolve<'a>(project: &'a Project, source: &Source, reference: &Reference) -> Vec<Symbol<'a>> {
    let ids = project.resolver().targets(&source.path, reference);
    ids.into_iter()
        .filter_map(|id| symbol_of(project, id))
        .collect()
}

fn symbol_of(project: &Project, id: DefinitionId) -> Option<Symbol<'_>> {
    let (path, definition) = project.resolver().at(id);
    Some(Symbol::new(project.source(path.as_str())?, definition))
}

fn id_of(project: &Project, symbol: Symbol) -> Option<DefinitionId> {
    project
        .resolver()
        .id_of(&symbol.source.path, symbol.definition)
}
