//! Joins each request to the one route that its method and URL lead to.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::mounts::{Mounts, is_client};
use super::names::{Files, Names};
use super::url::{self, Fit, Pattern, Url};
use super::{Route, facts_of, role_at};
use crate::base::RelPath;
use crate::code::common_prefix_len;
use crate::code::routes::{self, ANY_METHOD, NodeKind};
use crate::graph::{Certainty, Implicit};
use crate::model::{Project, Role, Source};

pub struct Request {
    pub file: RelPath,
    pub line: u32,
    /// `None` if it is not known.
    pub method: Option<SmolStr>,
    /// With its base, and with `${name}` for what is not known.
    pub url: String,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Joined {
        /// An index into the routes.
        route: usize,
        /// False if it needs a prefix, which the URL's unknown start may hold.
        is_sure: bool,
    },
    OtherHost,
    NoRoute,
    /// Routes with different handlers fit equally well.
    SeveralRoutes,
}

/// By file, then by line.
pub fn join(project: &Project, routes: &[&Route]) -> Vec<Request> {
    let names = Names::new(project, Files::Others);
    let mounts = Mounts::new(&names);
    let table = Table::new(routes);
    let mut requests = Vec::new();
    for &source in &names.sources {
        let start = requests.len();
        for written in facts_of(source).iter().flat_map(|facts| &facts.requests) {
            if let Some(mut request) = resolve(&names, &mounts, source, written) {
                request.outcome = table.outcome(&request, role_at(source, request.line));
                requests.push(request);
            }
        }
        requests[start..].sort_by_key(|request| request.line);
    }
    requests
}

/// `None` if it turns out to be no request.
fn resolve<'a>(
    names: &Names<'a>,
    mounts: &Mounts<'a, '_>,
    source: &'a Source,
    written: &routes::Request,
) -> Option<Request> {
    let mut request = Request {
        file: source.path.clone(),
        line: written.line,
        method: written.method.clone(),
        url: String::new(),
        outcome: Outcome::NoRoute,
    };
    let mut clients = written.clients.iter();
    let mut base = String::new();
    match clients.find_map(|client| names.node(source, client)) {
        Some(client) if is_client(client) => {
            base = mounts.base_url(client);
            if let NodeKind::Client(Some(method)) = &client.node()?.kind {
                request.method = Some(method.clone());
            }
        }
        None if written.is_sure => {}
        _ => return None,
    }
    request.url = names.text(source, &written.url);
    if !request.url.contains("://") {
        request.url = url::append(&base, &[&request.url]);
    }
    // As in `session.get(KEY)`.
    request.url.contains('/').then_some(request)
}

pub struct Table<'a> {
    routes: &'a [&'a Route],
    patterns: Vec<Pattern<'a>>,
    /// Indexes of routes by each of their [`Pattern::starts`], in lower case.
    by_start: FxHashMap<Option<String>, Vec<usize>>,
}

/// Which of several routes a request means. The greatest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// A test means the nearest application. Other code may call any.
    nearness: usize,
    fits_whole_path: bool,
    is_complete: bool,
    fit: Fit,
    names_method: bool,
    has_same_ending: bool,
}

impl<'a> Table<'a> {
    pub fn new(routes: &'a [&'a Route]) -> Self {
        let patterns: Vec<Pattern> = routes.iter().map(|r| Pattern::new(&r.path)).collect();
        let mut by_start: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, pattern) in patterns.iter().enumerate() {
            for start in pattern.starts() {
                let start = start.map(str::to_lowercase);
                by_start.entry(start).or_default().push(index);
            }
        }
        Self {
            routes,
            patterns,
            by_start,
        }
    }

    pub fn outcome(&self, request: &Request, role: Role) -> Outcome {
        let Some(url) = Url::new(&request.url) else {
            return Outcome::OtherHost;
        };
        let ranked = match url.without_origin() {
            Some(end) => self.candidates(request, role, &end),
            None => {
                let mut ranked = self.candidates(request, role, &url);
                ranked.retain(|(rank, _)| rank.fits_whole_path);
                ranked
            }
        };
        let Some((best, index)) = ranked
            .iter()
            .max_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)))
        else {
            return Outcome::NoRoute;
        };
        let is_rival = |(rank, other): &(Rank, usize)| {
            rank == best && self.routes[*other].handler != self.routes[*index].handler
        };
        if ranked.iter().any(is_rival) {
            return Outcome::SeveralRoutes;
        }
        Outcome::Joined {
            route: *index,
            is_sure: best.fits_whole_path,
        }
    }

    fn candidates(&self, request: &Request, role: Role, url: &Url) -> Vec<(Rank, usize)> {
        let starts = [Some(url.first().to_lowercase()), None];
        let indexes = starts.iter().filter_map(|start| self.by_start.get(start));
        let ranked = indexes.flatten().filter_map(|&index| {
            let rank = self.rank(request, role, url, index)?;
            Some((rank, index))
        });
        ranked.collect()
    }

    fn rank(&self, request: &Request, role: Role, url: &Url, index: usize) -> Option<Rank> {
        let route = self.routes[index];
        let is_own = matches!(role, Role::Code | Role::Generated);
        // A route of a test or an example is there only for the tests and examples around it.
        let is_in_reach = route.is_served()
            || (!is_own
                && request.file.is_within(&route.file.folder())
                && !is_of_another_test(route, request));
        if !is_in_reach
            || request
                .method
                .as_ref()
                .is_some_and(|method| !route.takes(method))
        {
            return None;
        }
        let (fits_whole_path, fit) = self.patterns[index].fit_of_end(url)?;
        Some(Rank {
            nearness: if is_own {
                0
            } else {
                common_prefix_len(&request.file, &route.file)
            },
            is_complete: route.is_complete,
            fits_whole_path,
            fit,
            names_method: request.method.is_some() && route.method != ANY_METHOD,
            has_same_ending: route.path.ends_with('/') == request.url.ends_with('/'),
        })
    }
}

/// Whether the route is one that another file's test sets up for itself, with a handler in place.
fn is_of_another_test(route: &Route, request: &Request) -> bool {
    let is_handled_in_place = route
        .handler
        .as_ref()
        .is_some_and(|code| code.file == route.file);
    route.role == Role::Test && route.file != request.file && is_handled_in_place
}

impl Request {
    /// How surely it leads to the route that it is joined to.
    pub fn certainty(&self) -> Certainty {
        match self.outcome {
            Outcome::Joined { is_sure: true, .. } => Certainty::Sure,
            _ => Certainty::Possible(Implicit::BaseUrl),
        }
    }
}

impl std::fmt::Display for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.method {
            Some(method) => write!(f, "{method} {}", self.url),
            None => f.write_str(&self.url),
        }
    }
}
