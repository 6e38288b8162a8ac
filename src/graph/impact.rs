//! All that a change to some definitions can reach, by following their uses outwards.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Certainty, Implicit, Route, Routes, Use, callers};
use crate::base::{Lines, RelPath};
use crate::code::{Outline, Usage};
use crate::model::{Project, Role, Symbol};

/// Far enough to lead from a model through a handler and a client to a button.
const MAX_DISTANCE: u32 = 8;
/// How many users have their own users looked for.
const MAX_FOLLOWED: usize = 200;

pub struct Impact<'a> {
    /// Nearest first, and at each distance the project's own code before its tests.
    pub users: Vec<User<'a>>,
    /// The routes whose handlers changed or are among the users, nearest first.
    pub routes: Vec<&'a Route>,
    /// False if a bound kept the users of some users from being looked for.
    pub is_complete: bool,
}

/// A definition, or the top of a file, that depends on what changed.
pub struct User<'a> {
    /// Its first use of `used`. This says whether it is a test.
    pub usage: Use<'a>,
    /// What changed, or a nearer user.
    pub used: Symbol<'a>,
    /// The route that it requests, if it uses `used` over HTTP.
    pub route: Option<&'a Route>,
    /// 1 if `used` is what changed.
    pub distance: u32,
}

/// Every user of `changed` once, none of which is itself among them. A match by name alone is no use.
pub fn impact<'a>(project: &'a Project, routes: &'a Routes, changed: &[Symbol<'a>]) -> Impact<'a> {
    impact_within(project, routes, changed, usize::MAX)
}

/// Beyond the direct users, it searches a file only so many times, and passes over the names that would take more.
pub fn impact_within<'a>(
    project: &'a Project,
    routes: &'a Routes,
    changed: &[Symbol<'a>],
    mut searches: usize,
) -> Impact<'a> {
    let mut seen: FxHashSet<Key> = changed.iter().map(|&symbol| Key::of(symbol)).collect();
    let mut followed = seen.clone();
    let mut impact = Impact {
        users: Vec::new(),
        routes: Vec::new(),
        is_complete: true,
    };
    let mut frontier = changed.to_vec();
    let mut served = Vec::new();
    let mut room = MAX_FOLLOWED;
    for distance in 1..=MAX_DISTANCE {
        let mut searched = frontier.clone();
        searched.retain(|&symbol| distance == 1 || pay_for_search(project, symbol, &mut searches));
        impact.is_complete &= searched.len() == frontier.len();
        let mut users = users_of(project, &searched, distance);
        for symbol in frontier {
            served.extend(
                routes
                    .handled_by(project, symbol)
                    .into_iter()
                    .map(|route| (route, symbol)),
            );
        }
        for (route, used) in served.drain(..) {
            if !impact.routes.contains(&route) {
                impact.routes.push(route);
                users.extend(
                    routes
                        .uses_of(project, route)
                        .into_iter()
                        .map(|usage| User {
                            usage,
                            used,
                            route: Some(route),
                            distance,
                        }),
                );
            }
        }
        users.sort_by_key(User::place);
        // A handler with no name is no definition, so it is known by the lines of its uses.
        for User { usage, used, .. } in &users {
            let around = routes.handled_around(project, usage).into_iter();
            served.extend(around.map(|route| (route, *used)));
        }
        users.retain(|user| distance == 1 || !user.only_exports());
        // Of several things that one user uses, that with the fewest users says most about it.
        let mut counts: FxHashMap<Key, usize> = FxHashMap::default();
        for user in &users {
            *counts.entry(Key::of(user.used)).or_default() += 1;
        }
        users.sort_by_key(|user| counts[&Key::of(user.used)]);
        users.retain(|user| seen.insert(Key::of_use(&user.usage)));
        users.sort_by_key(User::place);
        frontier = users.iter().flat_map(User::passes_on).collect();
        frontier.retain(|&symbol| followed.insert(Key::of(symbol)));
        impact.users.extend(users);
        if frontier.len() > room {
            impact.is_complete = false;
            frontier.truncate(room);
        }
        room -= frontier.len();
    }
    impact.is_complete &= frontier.is_empty();
    impact
}

/// False, and nothing is paid, if more files mention the symbol than there are searches left.
fn pay_for_search(project: &Project, symbol: Symbol, searches: &mut usize) -> bool {
    let names = [symbol.definition.name().into()];
    let cost = project.resolver().paths_mentioning(&names).count();
    let is_affordable = cost <= *searches;
    if is_affordable {
        *searches -= cost;
    }
    is_affordable
}

fn users_of<'a>(project: &'a Project, symbols: &[Symbol<'a>], distance: u32) -> Vec<User<'a>> {
    let users_of_one = |&used: &Symbol<'a>| {
        let uses = callers(project, used).into_iter().filter(is_resolved);
        uses.map(move |usage| User {
            usage,
            used,
            route: None,
            distance,
        })
    };
    symbols.par_iter().flat_map_iter(users_of_one).collect()
}

fn is_resolved(usage: &Use) -> bool {
    matches!(
        usage.certainty,
        Certainty::Sure | Certainty::Possible(Implicit::BaseType)
    )
}

impl<'a> User<'a> {
    fn place(&self) -> (bool, Role, &'a RelPath, u32) {
        let Use { source, line, .. } = self.usage;
        (self.usage.is_test(), source.role, &source.path, line)
    }

    /// Whether the top of a file just names what the file defines, as `export default Form` does.
    fn only_exports(&self) -> bool {
        let Use { source, line, .. } = self.usage;
        let is_alone = |outline: &Outline| matches!(outline.references_in(Lines::one(line)), [only] if only.usage == Usage::Read);
        self.usage.enclosing.is_none()
            && source.path == self.used.source.path
            && source.outline().is_some_and(is_alone)
    }

    /// The definitions whose users it affects in turn: itself, and the functions that it is nested in.
    fn passes_on(&self) -> Vec<Symbol<'a>> {
        let outer_function = |inner: &Symbol<'a>| {
            let outer = inner.source.symbol(inner.definition.parent?)?;
            outer.definition.kind.is_callable().then_some(outer)
        };
        std::iter::successors(self.usage.caller(), outer_function).collect()
    }
}

/// Overloads count as one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key<'a> {
    path: &'a RelPath,
    /// Empty at the top of a file.
    qualified: &'a str,
}

impl<'a> Key<'a> {
    fn of(symbol: Symbol<'a>) -> Self {
        Self {
            path: &symbol.source.path,
            qualified: &symbol.definition.qualified,
        }
    }

    fn of_use(usage: &Use<'a>) -> Self {
        Self {
            path: &usage.source.path,
            qualified: usage.enclosing.map_or("", |user| &user.qualified),
        }
    }
}
