//! A chain of hops, or where it breaks off, as text.

use super::{Line, impact};
use crate::analysis::Wiki;
use crate::graph::{
    Break, Certainty, Code, Gap, Hop, Link, LooseEnd, Outcome, Request, Route, Trail,
};
use crate::model::Symbol;

pub fn lines(from: Code, to: Symbol, trail: &Trail) -> Vec<Line> {
    let ends = format!(
        "from {} to {} :{}",
        name(from),
        to.address(),
        to.definition.line
    );
    match trail {
        Trail::Chain(hops) => {
            let heading = Line::plain(format!("Calls, {ends}"));
            std::iter::once(heading)
                .chain(hops.iter().map(hop))
                .collect()
        }
        Trail::Broken(broken) => {
            let heading = Line::plain(format!("No chain of resolved calls was found, {ends}"));
            std::iter::once(heading).chain(gap(broken, to)).collect()
        }
    }
}

fn name(code: Code<'_>) -> &str {
    code.definition
        .map_or("the handler", |definition| &definition.qualified)
}

fn hop(
    &Hop {
        from,
        line,
        to,
        link,
    }: &Hop,
) -> Line {
    let callee = name(to);
    let action = match link {
        Link::Call => format!("calls {callee}"),
        Link::Implementation(base, others) => {
            let mut action = format!(
                "calls {}, which {callee} implements (one possible target)",
                base.definition.qualified
            );
            let names = Vec::from_iter(others.first.iter().flatten().map(|it| &*it.qualified));
            if !names.is_empty() {
                action += &format!("; others: {}", names.join(", "));
            }
            if others.count > names.len() {
                action += &format!(", and {} more", others.count - names.len());
            }
            action
        }
        Link::Value => format!("uses {callee} as a value (it may be called later)"),
        Link::Field(field, stored) => format!(
            "calls through the field {}, in which {}:{} stores {callee} (one possible target)",
            field.definition.qualified, stored.source.path, stored.line
        ),
        Link::Http(route, certainty) => served(route, certainty, to),
    };
    step(from, line, &action)
}

fn step(code: Code, line: u32, action: &str) -> Line {
    let path = &code.source.path;
    Line::at(
        path,
        line,
        format!("- {path}:{line} {} {action}", name(code)),
    )
}

fn gap(broken: &Break, goal: Symbol) -> Vec<Line> {
    let mut lines = Vec::new();
    if broken.is_cut_short {
        lines.push(Line::plain(
            "The search stopped at its limit: ask from a nearer start.",
        ));
    }
    if broken.ends.iter().any(|end| end.gap.rank().is_some()) {
        lines.push(Line::plain("The trail ends at:"));
    } else if !broken.is_cut_short {
        lines.push(Line::plain(
            "Every resolved call was followed, and no other has the name of what leads there.",
        ));
    }
    for end in &broken.ends {
        for line in end.hops.iter().map(hop).chain([loose_end(end)]) {
            if lines.iter().all(|shown| shown.text != line.text) {
                lines.push(line);
            }
        }
    }
    let goal = &goal.definition.qualified;
    if broken.ways_in.is_empty() {
        lines.push(Line::plain(format!(
            "No resolved use of {goal} was found outside tests."
        )));
    } else {
        lines.push(Line::plain(format!(
            "What does lead to {goal}, nearest first:"
        )));
        lines.extend(broken.ways_in.iter().map(impact::user));
    }
    lines
}

fn loose_end(end: &LooseEnd) -> Line {
    match end.gap {
        Gap::Call {
            reference,
            is_foreign,
            has_namesake,
        } => {
            let why = if is_foreign {
                "it is a library's, whose code is not followed"
            } else if reference.object.is_some() {
                "the type of its receiver is not known"
            } else {
                "what that name stands for is not known"
            };
            let doubt = if has_namesake {
                ", so the same name proves nothing"
            } else {
                ""
            };
            let action = format!("calls `{}`: {why}{doubt}", reference.name);
            step(end.code, reference.line, &action)
        }
        Gap::Field(reference) => {
            let action = format!(
                "calls what the field `{}` holds, which is set at run time",
                reference.name
            );
            step(end.code, reference.line, &action)
        }
        Gap::Request(request) => step(end.code, request.line, &unserved(request)),
    }
}

/// The HTTP requests that some code makes, each with its handler.
pub fn requests(wiki: &Wiki, code: Code) -> Vec<Line> {
    let routes = wiki.routes();
    let line = |request: &Request| {
        let action = match routes.route_of(request) {
            Some(route) => match route.code(&wiki.project) {
                Some(handler) => served(route, request.certainty(), handler),
                None => format!(
                    "requests {route} (HTTP), declared at {}:{}",
                    route.file, route.line
                ),
            },
            None => unserved(request),
        };
        let text = format!("- {} {action}", request.line);
        Line::at(&request.file, request.line, text)
    };
    let requests = routes.requests_in(&wiki.project, code);
    requests.iter().map(line).collect()
}

fn served(route: &Route, certainty: Certainty, handler: Code) -> String {
    let line = handler
        .definition
        .map_or(handler.lines.first, |named| named.line);
    let (name, path) = (name(handler), &handler.source.path);
    let request = requested(route, certainty);
    format!("{request} (HTTP), served by {name} at {path}:{line}")
}

pub(super) fn requested(route: &Route, certainty: Certainty) -> String {
    match certainty {
        Certainty::Sure => format!("requests {route}"),
        _ => format!("requests {route} if its base URL has the prefix"),
    }
}

fn unserved(request: &Request) -> String {
    let why = match request.outcome {
        Outcome::OtherHost => "that is another host",
        Outcome::SeveralRoutes => "several routes fit it",
        Outcome::NoRoute | Outcome::Joined { .. } => "no route is known to fit it",
    };
    format!("requests {request}: {why}")
}
