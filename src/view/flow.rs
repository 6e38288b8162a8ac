//! The main chains of calls, for the home page.

use super::context::View;
use super::html::{escape, with_code};
use super::parts;
use crate::base::text::clip;
use crate::model::Symbol;
use crate::tasks;

const MAX_FLOWS: usize = 2;
/// For the first flow, and for a later one.
const STEPS: [usize; 2] = [14, 7];

/// Empty if the project has none.
pub fn main(view: &View) -> String {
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
    let outlines = flows
        .iter()
        .zip(STEPS)
        .map(|(flow, limit)| flow.outline(limit));
    let trees: String = outlines.map(|steps| tree(view, &steps)).collect();
    format!(
        "<p class=\"quiet\">The calls behind which most of its code lies, each below its caller.</p>\
         <div class=\"flow\">{trees}</div>"
    )
}

/// Each step has its depth, and is followed by those that it leads to.
fn tree(view: &View, steps: &[(usize, Symbol)]) -> String {
    let Some((depth, _)) = steps.first() else {
        return String::new();
    };
    let mut html = String::new();
    for branch in steps.chunk_by(|_, (next, _)| next > depth) {
        let (_, symbol) = branch[0];
        html += &format!(
            "<li>{}{}</li>",
            step(view, symbol),
            tree(view, &branch[1..])
        );
    }
    format!("<ul>{html}</ul>")
}

fn step(view: &View, symbol: Symbol) -> String {
    let path = &symbol.source.path;
    let about = match &symbol.definition.doc {
        Some(doc) if view.shows(path) => with_code(&clip(&parts::summary(doc), 110)),
        _ => escape(path.as_str()),
    };
    format!(
        "<div>{} <span class=\"quiet\">{about}</span></div>",
        view.symbol_link(symbol)
    )
}
