//! The requests that lead from one project to a route of another.

use super::Root;
use crate::base::Lines;
use crate::graph::{self, Code, Route, Tie};
use crate::model::Source;
use crate::ops::Reference;
use crate::ops::render::Line;
use crate::snapshot::Snapshot;

const MAX_TIES: usize = 8;

/// Some lines that an answer shows.
pub(super) struct Place<'a> {
    pub root: Root<'a>,
    pub source: &'a Source,
    pub lines: Lines,
}

impl<'a> Place<'a> {
    /// `None` unless the reference names a source, or a part of one.
    pub fn of(root: Root<'a>, reference: &str) -> Option<Self> {
        let (source, lines) = match Reference::parse(root.snapshot, reference).ok()? {
            Reference::File(source) => (source, Lines::new(1, source.line_count)),
            Reference::Lines(source, lines) => (source, lines),
            Reference::Symbol(source, overloads) => (source, overloads.last()?.lines),
            _ => return None,
        };
        Some(Self {
            root,
            source,
            lines,
        })
    }

    fn is_in(&self, root: Root) -> bool {
        self.root.name == root.name
    }

    fn handles(&self, route: &Route) -> bool {
        let is_declared_here = route.file == self.source.path && self.lines.contains(route.line);
        let handler = route.handler.as_ref();
        is_declared_here
            || handler.is_some_and(|code| {
                code.file == self.source.path && code.lines.overlaps(self.lines)
            })
    }

    /// False for most places, which spares joining every project's requests.
    fn may_be_tied(&self) -> bool {
        let snapshot = self.root.snapshot;
        let (project, routes) = (&snapshot.project, snapshot.routes());
        let code = Code::unnamed(self.source, self.lines);
        self.source.outline().is_some()
            && (!routes.requests_in(project, code).is_empty()
                || routes.served(project).any(|route| self.handles(route)))
    }
}

/// A line for each request that starts or ends in one of the places.
pub(super) fn lines(snapshot: &Snapshot, places: &[Place]) -> String {
    let ties = of_places(snapshot, places);
    if ties.is_empty() {
        return String::new();
    }
    let mut lines = vec!["Between repositories:".to_owned()];
    lines.extend(ties.iter().take(MAX_TIES).map(|tie| tie.text.clone()));
    if ties.len() > MAX_TIES {
        lines.push(format!(
            "[{} more: read one function]",
            ties.len() - MAX_TIES
        ));
    }
    lines.join("\n")
}

/// The same for the viewer, whose references have `@NAME/` before them if they are in a mount.
pub fn between_projects(snapshot: &Snapshot, references: &[String]) -> Vec<Line> {
    let places = references.iter().filter_map(|reference| {
        let (root, rest) = Root::of(snapshot, reference);
        Place::of(root, rest)
    });
    of_places(snapshot, &places.collect::<Vec<_>>())
}

fn of_places(snapshot: &Snapshot, places: &[Place]) -> Vec<Line> {
    let roots = Root::all(snapshot);
    if roots.len() < 2 || !places.iter().any(Place::may_be_tied) {
        return Vec::new();
    }
    let projects: Vec<_> = roots
        .iter()
        .map(|root| (&root.snapshot.project, root.snapshot.routes()))
        .collect();
    let mut ties = graph::ties(&projects);
    ties.retain(|tie| {
        places.iter().any(|place| {
            let is_request_here = place.is_in(roots[tie.client])
                && place.source.path == tie.request.file
                && place.lines.contains(tie.request.line);
            is_request_here || (place.is_in(roots[tie.server]) && place.handles(tie.route))
        })
    });
    let at_request = |tie: &Tie| {
        let path = roots[tie.client].path(&tie.request.file);
        Line::at(&path, tie.request.line, line(&roots, tie))
    };
    ties.iter().map(at_request).collect()
}

/// `- @web/src/api.ts:12 signIn requests POST /login, served by login at @api/src/auth.py:20`
fn line(roots: &[Root], tie: &Tie) -> String {
    let (client, server, request) = (roots[tie.client], roots[tie.server], tie.request);
    let mut from = format!("{}:{}", client.path(&request.file), request.line);
    if let Some(source) = client.snapshot.project.source(request.file.as_str())
        && let Some(outline) = source.outline()
        && let Some(caller) = outline.enclosing_definition(request.line)
    {
        from += &format!(" {}", caller.qualified);
    }
    let (file, line) = tie.route.place();
    let mut to = format!("at {}:{line}", server.path(file));
    if let Some(code) = tie.route.code(&server.snapshot.project)
        && let Some(handler) = code.definition
    {
        to = format!("by {} {to}", handler.qualified);
    }
    if tie.is_sure {
        format!("- {from} requests {}, served {to}", tie.route)
    } else {
        format!(
            "- {from} requests {request}, possibly {}, served {to}",
            tie.route
        )
    }
}
