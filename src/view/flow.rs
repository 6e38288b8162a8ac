//! The main chains of calls, for the home page and Architecture.

use super::context::View;
use super::html::{escape, section, with_code};
use super::parts;
use crate::base::text::list;
use crate::graph::Next;
use crate::tasks;

pub const TITLE: &str = "How it runs";
const MAX_FLOWS: usize = 2;
const MAX_STEPS: usize = 14;
const MAX_OTHERS: usize = 4;
const MIN_CHAIN_DEPTH: usize = 3;

/// Empty if the project has none.
pub fn main(view: &View) -> String {
    section(TITLE, &chains(view))
}

fn chains(view: &View) -> String {
    // What is kept has the links of the viewer's own project.
    if view.site.is_some() || view.mount.is_some() {
        return draw(view);
    }
    if view.is_large() && view.kept.flows.get().is_none() && view.defer() {
        return "<p class=\"quiet\">Following its calls…</p>".to_owned();
    }
    view.kept.flows.get_or_init(|| draw(view)).clone()
}

fn draw(view: &View) -> String {
    let flows = tasks::main_flows(view, MAX_FLOWS);
    if flows.is_empty() {
        return String::new();
    }
    let mut outlines: Vec<_> = flows.iter().map(|flow| flow.outline(MAX_STEPS)).collect();
    // A chain tells more than a table of handlers. Otherwise the one with most code behind it leads.
    outlines.sort_by_key(|steps| steps.iter().all(|(depth, _)| *depth < MIN_CHAIN_DEPTH));
    let trees: String = outlines.iter().map(|steps| tree(view, steps)).collect();
    format!(
        "<p class=\"quiet\">The calls behind which most of its code lies, each below the one that leads to it. Constructors are left out.</p>\
         <div class=\"flow\">{trees}</div>"
    )
}

/// Each step has its depth, and is followed by those that it leads to.
fn tree(view: &View, steps: &[(usize, Next)]) -> String {
    let Some((depth, _)) = steps.first() else {
        return String::new();
    };
    let mut html = String::new();
    for branch in steps.chunk_by(|_, (next, _)| next > depth) {
        let (_, next) = &branch[0];
        html += &format!("<li>{}{}</li>", step(view, next), tree(view, &branch[1..]));
    }
    format!("<ul>{html}</ul>")
}

fn step(view: &View, next: &Next) -> String {
    let symbol = next.symbol;
    let path = &symbol.source.path;
    let about = match parts::purpose(symbol.definition) {
        Some(purpose) if view.shows(path) => with_code(&purpose),
        _ => escape(path.as_str()),
    };
    let mut doubt = String::new();
    if next.targets.len() > 1 {
        let others = next.targets.iter().filter(|&&other| other != symbol);
        doubt = format!(
            "<div class=\"quiet\"><b class=\"badge guess\">one of {}</b> The call may instead run {}.</div>",
            next.targets.len(),
            list(others.map(|&other| view.symbol_link(other)), MAX_OTHERS)
        );
    }
    format!(
        "<div>{} <span class=\"quiet\">{about}</span></div>{doubt}",
        view.symbol_link(symbol)
    )
}
