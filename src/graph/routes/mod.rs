//! The project's HTTP routes with their whole paths, and the requests that lead to them.

mod across;
mod handlers;
mod mounts;
mod names;
mod requests;
mod url;

use std::sync::OnceLock;

use smol_str::SmolStr;

pub use self::across::{Tie, ties};
use self::mounts::Mounts;
use self::names::{Files, Names};
pub use self::requests::{Outcome, Request};
pub use self::url::{Pattern, Url};
use super::{Code, Use};
use crate::base::{Lines, RelPath};
use crate::code::Kind;
use crate::code::routes::{ANY_METHOD, Endpoint, Facts, Handler, Rules};
use crate::model::{Project, Role, Source, Symbol};

/// Each list is found on first use, since that takes a look at every file.
#[derive(Default)]
pub struct Routes {
    /// Those in the project's own code, by file and then by line.
    own: OnceLock<Vec<Route>>,
    /// Those in the files of tests and examples. They can be far more, and few questions need them.
    others: OnceLock<Vec<Route>>,
    requests: OnceLock<Vec<Request>>,
}

#[derive(PartialEq)]
pub struct Route {
    /// In capitals, or [`ANY_METHOD`].
    pub method: SmolStr,
    /// With parameters as its framework writes them, and `${name}` for a value that is not known.
    pub path: String,
    /// False if a prefix may be missing, as when its router is not seen to be mounted.
    pub is_complete: bool,
    /// Where it is declared.
    pub file: RelPath,
    pub line: u32,
    /// That of its file, or [`Role::Test`] within a test.
    pub role: Role,
    pub handler: Option<HandlerCode>,
    /// As the declaration writes it. Empty for a function with no name.
    pub handler_name: SmolStr,
}

#[derive(Clone, PartialEq)]
pub struct HandlerCode {
    pub file: RelPath,
    pub lines: Lines,
    /// An index into the file's definitions. `None` for a function with no name.
    definition: Option<u32>,
}

impl Routes {
    /// False for most functions, which spares finding the routes: a function handles one only if a file that
    /// declares routes has or uses it. A class or a method may be found by its name or through a subclass.
    pub fn may_be_handled_by(handler: Symbol, uses: &[Use]) -> bool {
        let Some(rules) = rules_of(handler.source) else {
            return false;
        };
        handler.definition.kind != Kind::Function
            || rules.file_routes.is_some()
            || declares_routes(handler.source)
            || uses.iter().any(|usage| declares_routes(usage.source))
    }

    /// Without those of tests and examples.
    pub fn served<'a>(&'a self, project: &Project) -> impl Iterator<Item = &'a Route> + use<'a> {
        self.own(project).iter().filter(|route| route.is_served())
    }

    pub fn all<'a>(&'a self, project: &Project) -> impl Iterator<Item = &'a Route> + use<'a> {
        self.own(project).iter().chain(self.others(project))
    }

    fn own(&self, project: &Project) -> &[Route] {
        self.own.get_or_init(|| find(project, Files::Own))
    }

    fn others(&self, project: &Project) -> &[Route] {
        self.others.get_or_init(|| find(project, Files::Others))
    }

    /// The routes in files of the same kind as this one.
    fn beside(&self, project: &Project, source: &Source) -> &[Route] {
        match Files::of(source) {
            Files::Own => self.own(project),
            Files::Others => self.others(project),
        }
    }

    pub fn declared_in(&self, project: &Project, source: &Source) -> &[Route] {
        if !has_endpoints(project, source) {
            return &[];
        }
        let routes = self.beside(project, source);
        let start = routes.partition_point(|route| route.file < source.path);
        let end = routes.partition_point(|route| route.file <= source.path);
        &routes[start..end]
    }

    /// A route that a test sets up for the project's own code is left out.
    pub fn handled_by(&self, project: &Project, handler: Symbol) -> Vec<&Route> {
        let is_handler = |route: &&Route| {
            route.handler.as_ref().is_some_and(|code| {
                code.file == handler.source.path
                    && code.definition.and_then(|at| handler.source.symbol(at)) == Some(handler)
            })
        };
        let routes = self.beside(project, handler.source).iter();
        routes
            .filter(is_handler)
            .filter(|route| route.role != Role::Test || handler.is_test())
            .collect()
    }

    /// The routes whose handler has no name, and holds the line of a use.
    pub fn handled_around(&self, project: &Project, usage: &Use) -> Vec<&Route> {
        if !declares_routes(usage.source) {
            return Vec::new();
        }
        let holds_line =
            |code: &HandlerCode| code.definition.is_none() && code.lines.contains(usage.line);
        let routes = self.declared_in(project, usage.source).iter();
        routes
            .filter(|route| route.handler.as_ref().is_some_and(holds_line))
            .collect()
    }

    /// By file, then by line.
    fn requests(&self, project: &Project) -> &[Request] {
        self.requests
            .get_or_init(|| requests::join(project, &Vec::from_iter(self.all(project))))
    }

    /// The requests that some code makes.
    pub fn requests_in(&self, project: &Project, code: Code) -> &[Request] {
        let written = facts_of(code.source).map_or(&[][..], |facts| &facts.requests);
        if !written
            .iter()
            .any(|request| code.lines.contains(request.line))
        {
            return &[];
        }
        let requests = self.requests(project);
        let position = |line| {
            requests.partition_point(|request| {
                (&request.file, request.line) < (&code.source.path, line)
            })
        };
        &requests[position(code.lines.first)..position(code.lines.last + 1)]
    }

    /// The lines whose requests lead to a route.
    pub fn uses_of<'a>(&self, project: &'a Project, route: &Route) -> Vec<Use<'a>> {
        let use_of = |request: &Request| {
            let source = project.source(request.file.as_str())?;
            Some(Use {
                source,
                line: request.line,
                enclosing: source.outline()?.enclosing_definition(request.line),
                certainty: request.certainty(),
            })
        };
        let requests = self.requests(project).iter();
        requests
            .filter(|request| self.route_of(request) == Some(route))
            .filter_map(use_of)
            .collect()
    }

    pub fn route_of(&self, request: &Request) -> Option<&Route> {
        let Outcome::Joined { route: index, .. } = request.outcome else {
            return None;
        };
        let own = self.own.get()?;
        match index.checked_sub(own.len()) {
            Some(index) => self.others.get()?.get(index),
            None => own.get(index),
        }
    }
}

impl Route {
    /// Whether it is the project's own, and not that of a test or an example.
    pub fn is_served(&self) -> bool {
        matches!(self.role, Role::Code | Role::Generated)
    }

    /// The file and the line of its handler, or else of its declaration.
    pub fn place(&self) -> (&RelPath, u32) {
        match &self.handler {
            Some(handler) => (&handler.file, handler.lines.first),
            None => (&self.file, self.line),
        }
    }

    pub fn takes(&self, method: &str) -> bool {
        self.method == ANY_METHOD || self.method.eq_ignore_ascii_case(method)
    }

    pub fn code<'a>(&self, project: &'a Project) -> Option<Code<'a>> {
        let handler = self.handler.as_ref()?;
        let source = project.source(handler.file.as_str())?;
        Some(match handler.definition {
            Some(index) => Code::of(source.symbol(index)?),
            None => Code::unnamed(source, handler.lines),
        })
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let gap = if self.is_complete { "" } else { "…" };
        write!(f, "{} {gap}{}", self.method, self.path)
    }
}

/// By file, then by line.
fn find(project: &Project, files: Files) -> Vec<Route> {
    let names = Names::new(project, files);
    let mounts = Mounts::new(&names);
    let mut routes = Vec::new();
    for source in project.sources.values() {
        if Files::of(source) == files {
            let by_place = endpoints_by_place(project, source);
            let declared = facts_of(source).map_or(&[][..], |facts| &facts.endpoints);
            let start = routes.len();
            for endpoint in by_place.iter().chain(declared) {
                routes.extend(routes_of(&names, &mounts, source, endpoint));
            }
            routes[start..].sort_by_key(|route| route.line);
        }
    }
    routes.dedup();
    routes
}

/// One for each place where its router is mounted, and for each of its methods.
fn routes_of<'a>(
    names: &Names<'a>,
    mounts: &Mounts<'a, '_>,
    source: &'a Source,
    endpoint: &Endpoint,
) -> Vec<Route> {
    let prefixes = mounts.of_endpoint(source, endpoint);
    if prefixes.is_empty() {
        return Vec::new();
    }
    // A router in place of a handler has routes of its own.
    if let Handler::Named(name) = &endpoint.handler
        && names.node_named(source, name).is_some()
    {
        return Vec::new();
    }
    let keeps_slash = rules_of(source).is_some_and(|rules| rules.keeps_trailing_slash);
    let own = names.text(source, &endpoint.path);
    let mut routes = Vec::new();
    for served in handlers::of(names, source, endpoint) {
        for prefix in &prefixes {
            let keeps_slash = keeps_slash && !prefix.drops_trailing_slash;
            let mut path = url::join(&[&prefix.path, &own, &served.path], keeps_slash);
            let by_convention = match path.as_str() {
                "/" => endpoint.conventional_path.as_ref(),
                _ => None,
            };
            if let Some(conventional) = by_convention {
                path = conventional.to_string();
            }
            for (word, replacement) in &endpoint.replacements {
                path = path.replace(word.as_str(), replacement);
            }
            routes.push(Route {
                method: served.method.clone(),
                path,
                is_complete: prefix.is_complete && by_convention.is_none(),
                file: source.path.clone(),
                line: endpoint.line,
                role: role_at(source, endpoint.line),
                handler: served.code.clone(),
                handler_name: served.name.clone(),
            });
        }
    }
    routes
}

fn rules_of(source: &Source) -> Option<&'static Rules> {
    if source.role == Role::Vendored {
        return None;
    }
    source.language()?.route_rules()
}

/// Whether the file declares an endpoint, or is one by its place.
fn has_endpoints(project: &Project, source: &Source) -> bool {
    declares_routes(source) || !endpoints_by_place(project, source).is_empty()
}

fn endpoints_by_place(project: &Project, source: &Source) -> Vec<Endpoint> {
    let file_routes = rules_of(source).and_then(|rules| rules.file_routes);
    let (Some(file_routes), Some(outline)) = (file_routes, source.outline()) else {
        return Vec::new();
    };
    let read = |path: &RelPath| project.text_at(path.as_str());
    file_routes(&source.path, outline, &read)
}

fn facts_of(source: &Source) -> Option<&Facts> {
    rules_of(source)?;
    source.outline()?.routes.first()
}

fn declares_routes(source: &Source) -> bool {
    facts_of(source).is_some_and(|facts| !facts.endpoints.is_empty())
}

fn role_at(source: &Source, line: u32) -> Role {
    let definition = source.outline().and_then(|outline| outline.at(line));
    if definition.is_some_and(|definition| definition.is_test) {
        return Role::Test;
    }
    source.role
}
