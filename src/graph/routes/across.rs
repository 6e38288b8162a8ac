//! Joins the requests of one project to the routes of another.

use super::requests::Table;
use super::{Outcome, Request, Route, Routes, role_at};
use crate::model::{Project, Role};

/// A request that no route of its own project takes, and the route that does.
pub struct Tie<'a> {
    /// Indexes into the projects.
    pub client: usize,
    pub server: usize,
    pub request: &'a Request,
    pub route: &'a Route,
    /// False if that depends on what the request's host or base URL stands for.
    pub is_sure: bool,
}

/// The requests of tests are left out, since those go to their own project or to a mock.
pub fn ties<'a>(projects: &[(&Project, &'a Routes)]) -> Vec<Tie<'a>> {
    let (mut servers, mut served) = (Vec::new(), Vec::new());
    for (server, (project, routes)) in projects.iter().enumerate() {
        served.extend(routes.served(project));
        servers.resize(served.len(), server);
    }
    let table = Table::new(&served);
    let mut ties = Vec::new();
    for (client, (project, routes)) in projects.iter().enumerate() {
        for request in routes.requests(project) {
            let source = project.source(request.file.as_str());
            let role = source.map(|source| role_at(source, request.line));
            let outcome = match (role, request.outcome) {
                (Some(Role::Test), _) => continue,
                (_, Outcome::NoRoute) => table.outcome(request, Role::Code),
                (_, Outcome::OtherHost) => table.outcome(&without_host(request), Role::Code),
                _ => continue,
            };
            if let Outcome::Joined { route, is_sure } = outcome
                && servers[route] != client
            {
                ties.push(Tie {
                    client,
                    server: servers[route],
                    request,
                    route: served[route],
                    is_sure: is_sure && request.outcome == Outcome::NoRoute,
                });
            }
        }
    }
    ties
}

fn without_host(request: &Request) -> Request {
    let after_scheme = request.url.split_once("://").map_or("", |(_, rest)| rest);
    let path = after_scheme.split_once('/').map_or("", |(_, path)| path);
    Request {
        file: request.file.clone(),
        line: request.line,
        method: request.method.clone(),
        url: format!("/{path}"),
        outcome: Outcome::NoRoute,
    }
}
