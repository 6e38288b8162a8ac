//! Gathers from the graph what a question about structure asks for.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::Search;
use super::history::{self, Changes, FileHistory};
use super::intent::Relation;
use super::migrations::{self, Migration};
use super::names::{self, Subject};
use super::occurrences::{self, BulkMatches, FileMatches};
use super::routes::{self, Listed};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::graph::{self, Call, Code, Route, Trail, Use, User};
use crate::model::{Role, Source, Symbol};

const MAX_TEST_FILES: usize = 8;
/// A path is looked for from this many meanings of its start.
const MAX_STARTS: usize = 4;

pub struct Relations<'a> {
    pub found: Found<'a>,
    /// The other definitions that the question's name could mean.
    pub other_meanings: Vec<Symbol<'a>>,
    /// Where its users are asked for: the templates, settings and strings that have its name.
    pub unparsed: Vec<FileMatches<'a>>,
}

pub enum Found<'a> {
    OfSymbol(Symbol<'a>, SymbolRelation<'a>),
    OfFile(&'a Source, FileRelation<'a>),
    /// The calls of a route's handler that has no name.
    HandlerCalls {
        route: &'a Route,
        handler: Code<'a>,
        calls: Vec<Call<'a>>,
    },
    Path {
        from: Code<'a>,
        to: Symbol<'a>,
        trail: Trail<'a>,
    },
    Changes(Changes),
}

pub enum SymbolRelation<'a> {
    Callers(Uses<'a>),
    Callees(Vec<Call<'a>>),
    Implementers(Vec<Symbol<'a>>),
    Tests(Tests<'a>),
    Impact(Box<Impact<'a>>),
}

pub enum FileRelation<'a> {
    Dependencies(Vec<FileUse<'a>>),
    Tests(Vec<&'a Source>),
    Users {
        users: Vec<FileUse<'a>>,
        /// To the routes that it handles.
        requests: Vec<Use<'a>>,
        history: FileHistory,
        tests: Vec<&'a Source>,
    },
}

/// The uses of a definition, sure ones first.
pub struct Uses<'a> {
    pub in_code: Vec<Use<'a>>,
    pub in_tests: Vec<Use<'a>>,
    /// Those that it handles.
    pub routes: Vec<Listed<'a>>,
}

pub struct Tests<'a> {
    pub uses: Vec<Use<'a>>,
    pub named_after: Vec<Symbol<'a>>,
    /// Only if there are no others: the tests of the definition's file.
    pub of_file: Vec<&'a Source>,
}

pub struct Impact<'a> {
    pub uses: Uses<'a>,
    /// The users of its users and so on, nearest first.
    pub indirect: Vec<User<'a>>,
    /// Those whose handlers are among its users.
    pub routes: Vec<&'a Route>,
    /// Whether `indirect` has them all.
    pub is_complete: bool,
    pub migrations: Vec<Migration<'a>>,
    pub implementers: Vec<Symbol<'a>>,
    pub citing_pages: Vec<&'a RelPath>,
    pub history: FileHistory,
    pub bulk: BulkMatches<'a>,
}

/// A file at the other end of a dependency, and the names that cross it.
pub struct FileUse<'a> {
    pub path: &'a RelPath,
    pub names: &'a BTreeSet<SmolStr>,
}

impl<'a> Relations<'a> {
    /// `None` if a name means nothing that can have this relation.
    pub(super) fn find(search: &Search<'a>, relation: Relation, names: &[&str]) -> Option<Self> {
        let wiki = search.wiki;
        let changes = |path: &RelPath| Found::Changes(history::changes(&wiki.project, path));
        let Some(name) = names.first() else {
            return Some(Self::only(changes(search.scope)));
        };
        if relation == Relation::History
            && let Some(path) = names::file_or_folder(wiki, name)
        {
            return Some(Self::only(changes(&path)));
        }
        if relation == Relation::Path {
            return Some(Self::only(path(wiki, name, names.get(1)?)?));
        }
        if relation == Relation::Callees
            && let Some(found) = calls_of_unnamed_handler(wiki, name)
        {
            return Some(Self::only(found));
        }
        let (subject, other_meanings) = names::subject(wiki, name).or_else(|| {
            let handler = routes::named(wiki, name).first()?.code(&wiki.project)?;
            Some((Subject::Symbol(handler.symbol()?), Vec::new()))
        })?;
        let found = match (relation, subject) {
            (Relation::History, Subject::Symbol(Symbol { source, .. }) | Subject::File(source)) => {
                changes(&source.path)
            }
            (_, Subject::Symbol(symbol)) => {
                Found::OfSymbol(symbol, of_symbol(search, relation, symbol)?)
            }
            (_, Subject::File(source)) => Found::OfFile(source, of_file(wiki, relation, source)?),
        };
        let unparsed = match (relation, subject) {
            (Relation::Callers | Relation::Impact, Subject::Symbol(symbol)) => {
                let name = symbol.definition.name();
                occurrences::unparsed(&wiki.project, search.index, name, search.scope)
            }
            _ => Vec::new(),
        };
        Some(Self {
            found,
            other_meanings,
            unparsed,
        })
    }

    fn only(found: Found<'a>) -> Self {
        Self {
            found,
            other_meanings: Vec::new(),
            unparsed: Vec::new(),
        }
    }
}

impl<'a> Uses<'a> {
    pub fn of(wiki: &'a Wiki, symbol: Symbol, scope: &RelPath) -> Self {
        let mut uses = graph::callers(&wiki.project, symbol);
        let routes = routes::of_handler(wiki, symbol, &uses);
        uses.retain(|usage| usage.source.path.is_within(scope));
        let (in_tests, in_code) = uses.into_iter().partition(Use::is_test);
        Self {
            in_code,
            in_tests,
            routes,
        }
    }
}

fn calls_of_unnamed_handler<'a>(wiki: &'a Wiki, name: &str) -> Option<Found<'a>> {
    let route = *routes::named(wiki, name).first()?;
    let handler = route.code(&wiki.project)?;
    if handler.definition.is_some() {
        return None;
    }
    let calls = graph::calls_in(&wiki.project, wiki.graph(), handler.source, handler.lines);
    Some(Found::HandlerCalls {
        route,
        handler,
        calls,
    })
}

/// Between the likeliest meanings of the two names that have a chain between them.
fn path<'a>(wiki: &'a Wiki, from: &str, to: &str) -> Option<Found<'a>> {
    let goals: Vec<Symbol> = meanings(wiki, to)
        .into_iter()
        .filter_map(Code::symbol)
        .collect();
    let mut broken = None;
    for from in meanings(wiki, from).into_iter().take(MAX_STARTS) {
        let mut to = *goals.first()?;
        let trail = wiki.paths().trail(from, &goals);
        if let Trail::Chain(hops) = &trail {
            to = hops.last()?.to.symbol()?;
            return Some(Found::Path { from, to, trail });
        }
        broken.get_or_insert(Found::Path { from, to, trail });
    }
    broken
}

/// The code that a name, a route or some words may mean, the likeliest first.
fn meanings<'a>(wiki: &'a Wiki, name: &str) -> Vec<Code<'a>> {
    let routes = routes::named(wiki, name);
    if !routes.is_empty() {
        return routes
            .iter()
            .filter_map(|route| route.code(&wiki.project))
            .collect();
    }
    let mut symbols = match names::subject(wiki, name) {
        Some((Subject::Symbol(first), others)) => [vec![first], others].concat(),
        _ => names::symbols_spelled(wiki, name),
    };
    if symbols.iter().any(|symbol| !symbol.is_test()) {
        symbols.retain(|symbol| !symbol.is_test());
    }
    symbols.into_iter().map(Code::of).collect()
}

fn of_symbol<'a>(
    search: &Search<'a>,
    relation: Relation,
    symbol: Symbol<'a>,
) -> Option<SymbolRelation<'a>> {
    let wiki = search.wiki;
    let found = match relation {
        Relation::Callers => SymbolRelation::Callers(Uses::of(wiki, symbol, search.scope)),
        Relation::Callees => {
            SymbolRelation::Callees(graph::callees(&wiki.project, wiki.graph(), symbol))
        }
        Relation::Implementers => {
            SymbolRelation::Implementers(graph::implementers(&wiki.project, symbol))
        }
        // A name that only tests define is an option that they pass, and its occurrences say more.
        Relation::Tests if symbol.source.role == Role::Test => return None,
        Relation::Tests => SymbolRelation::Tests(tests(search, symbol)),
        Relation::Impact => SymbolRelation::Impact(Box::new(impact(search, symbol))),
        Relation::Path | Relation::History => return None,
    };
    Some(found)
}

fn tests<'a>(search: &Search<'a>, symbol: Symbol) -> Tests<'a> {
    let wiki = search.wiki;
    let uses = Uses::of(wiki, symbol, search.scope).in_tests;
    let named_after = graph::tests_named_after(&wiki.project, symbol.definition, &uses);
    let mut of_file = Vec::new();
    if uses.is_empty() && named_after.is_empty() {
        of_file = tests_of_file(wiki, symbol.source);
        of_file.truncate(MAX_TEST_FILES);
    }
    Tests {
        uses,
        named_after,
        of_file,
    }
}

fn impact<'a>(search: &Search<'a>, symbol: Symbol<'a>) -> Impact<'a> {
    let wiki = search.wiki;
    let project = &wiki.project;
    let mut uses = Uses::of(wiki, symbol, search.scope);
    let implementers = graph::implementers(project, symbol);
    let mut reached = graph::impact(project, wiki.routes(), &[symbol]);
    // Each user is named once, where most is said of it.
    let is_implementer = |usage: &Use| {
        usage
            .caller()
            .is_some_and(|user| implementers.contains(&user))
    };
    uses.in_code.retain(|usage| !is_implementer(usage));
    reached.users.retain(|user| !is_implementer(&user.usage));
    let is_listed = |route: &Route| uses.routes.iter().any(|own| own.route == route);
    reached
        .routes
        .retain(|route| route.is_served() && !is_listed(route));
    reached
        .users
        .retain(|user| user.distance > 1 && user.usage.source.path.is_within(search.scope));
    let citing = wiki.citing(symbol.source, Some(symbol.definition.lines));
    Impact {
        uses,
        indirect: reached.users,
        routes: reached.routes,
        is_complete: reached.is_complete,
        migrations: migrations::of_model(project, symbol),
        implementers,
        citing_pages: citing.iter().map(|(file, _)| &file.path).collect(),
        history: history::of_file(project, &symbol.source.path),
        bulk: occurrences::in_bulk(project, symbol.definition.name(), search.scope),
    }
}

fn of_file<'a>(wiki: &'a Wiki, relation: Relation, source: &Source) -> Option<FileRelation<'a>> {
    let found = match relation {
        Relation::Callees => FileRelation::Dependencies(dependencies(wiki, source)),
        Relation::Tests => FileRelation::Tests(tests_of_file(wiki, source)),
        Relation::Callers | Relation::Impact => FileRelation::Users {
            users: users(wiki, source),
            requests: routes::requests_to_file(wiki, &source.path),
            history: history::of_file(&wiki.project, &source.path),
            tests: tests_of_file(wiki, source),
        },
        Relation::Implementers | Relation::Path | Relation::History => return None,
    };
    Some(found)
}

pub fn dependencies<'a>(wiki: &'a Wiki, source: &Source) -> Vec<FileUse<'a>> {
    let graph = if source.role == Role::Code {
        wiki.graph()
    } else {
        wiki.test_graph()
    };
    graph
        .uses(&source.path)
        .map(|(path, names)| FileUse { path, names })
        .collect()
}

fn users<'a>(wiki: &'a Wiki, source: &Source) -> Vec<FileUse<'a>> {
    let graph = wiki.graph();
    let with_names = |path| {
        Some(FileUse {
            path,
            names: graph.names_used(path, &source.path)?,
        })
    };
    graph
        .users(&source.path)
        .iter()
        .filter_map(with_names)
        .collect()
}

pub fn tests_of_file<'a>(wiki: &'a Wiki, source: &Source) -> Vec<&'a Source> {
    graph::tests_of_file(&wiki.project, wiki.test_graph(), source)
}
