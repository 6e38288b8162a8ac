//! Turns what `retrieval` and `graph` found into text, within a budget.

pub mod authorship;
pub mod change;
pub mod explanation;
pub mod facts;
mod history;
pub mod hook_text;
mod impact;
mod line;
pub mod listing;
pub mod occurrences;
pub mod paths;
pub mod ranked;
pub mod relations;
mod reply;
pub mod routes;
pub mod timeline;
pub mod unchecked;

pub use line::{Line, push_lines};
pub use reply::Reply;

use crate::base::text::list;
use crate::graph::{Call, Certainty, Implicit, Use};
use crate::model::{Project, Symbol};

/// No title stands above nothing.
fn titled(title: &str, mut lines: Vec<Line>) -> Vec<Line> {
    if !lines.is_empty() {
        lines.insert(0, Line::plain(title));
    }
    lines
}

/// `Label: a, b, and 3 more`. `None` if there are no items.
fn labelled(
    label: &str,
    items: impl IntoIterator<Item = impl std::fmt::Display>,
    limit: usize,
) -> Option<String> {
    let items = list(items, limit);
    if items.is_empty() {
        return None;
    }
    Some(format!("{label}: {items}"))
}

/// `path:line Caller.name`
fn use_site(usage: &Use) -> String {
    let place = format!("{}:{}", usage.source.path, usage.line);
    match usage.enclosing {
        Some(caller) => format!("{place} {}", caller.qualified),
        None => place,
    }
}

/// `line Callee.name path:line`, with up to `limit` implementations. `None` if the call is not resolved.
fn call_and_target(project: &Project, call: &Call, limit: usize) -> Option<String> {
    let target = call.target?;
    let place = |Symbol { source, definition }: Symbol| {
        format!(
            "{} {}:{}",
            definition.qualified, source.path, definition.line
        )
    };
    let mut text = format!("{} {}", call.reference.line, place(target.symbol));
    if target.certainty != Certainty::Sure {
        text += " (by name)";
    }
    let versions = call.implementations(project).into_iter().map(place);
    if let Some(versions) = labelled("possibly its implementation", versions, limit) {
        text += &format!(" ({versions})");
    }
    Some(text)
}

pub fn certainty_label(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Sure => "Used by",
        Certainty::Possible(Implicit::Decorator) => "Possibly, as a decorator",
        Certainty::Possible(Implicit::Property) => "Possibly, as a property",
        Certainty::Possible(Implicit::Context) => "Possibly, through `with`",
        Certainty::Possible(Implicit::BaseType) => "Possibly, through its base type",
        Certainty::Possible(Implicit::BaseUrl) => "Possibly, if its base URL has the prefix",
        Certainty::ByName => "By name only",
    }
}
