//! Short lines on how a file or a definition relates to the rest, to stand under its text.

use std::collections::BTreeSet;

use super::{call_and_target, certainty_label, history, labelled, paths, routes, use_site};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::{clip, one_line};
use crate::graph::{self, Certainty, Code, Use};
use crate::model::{Source, Symbol};
use crate::retrieval::history::of_file as file_history;
use crate::retrieval::relations::{self, Uses};

const MAX_SURE_USES: usize = 6;
const MAX_UNSURE_USES: usize = 3;
const MAX_CONSTANTS: usize = 3;

/// Its users, its tests, what it uses and what changes with it.
pub fn of_file(wiki: &Wiki, source: &Source) -> Vec<String> {
    let mut lines = Vec::new();
    if source.outline().is_some() {
        let tests = relations::tests_of_file(wiki, source);
        let dependencies = relations::dependencies(wiki, source);
        let routes = wiki.routes().declared_in(&wiki.project, source);
        lines.extend(labelled("Routes", routes, 12));
        lines.extend(labelled("Used by", wiki.graph().users(&source.path), 6));
        lines.extend(labelled("Tests", tests.iter().map(|test| &test.path), 4));
        lines.extend(labelled(
            "Uses",
            dependencies.iter().map(|used| used.path),
            6,
        ));
    }
    lines.extend(history::of_file(&file_history(&wiki.project, &source.path)));
    lines
}

/// Its callers, what it calls and reads, what implements it, its tests and its file's history.
pub fn of_symbol(wiki: &Wiki, symbol: Symbol) -> Vec<String> {
    let project = &wiki.project;
    let uses = Uses::of(wiki, symbol, &RelPath::root());
    let mut lines = routes::of_handler(&uses.routes);
    if lines.is_empty() || !uses.in_code.is_empty() {
        lines.extend(callers(symbol, &uses.in_code));
    }
    if symbol.definition.kind.is_callable() {
        lines.extend(callees(wiki, symbol));
        let requests = paths::requests(wiki, Code::of(symbol)).into_iter();
        lines.extend(requests.take(4).map(|line| line.text));
    }
    if !symbol.definition.kind.is_type() {
        lines.extend(values_read(wiki, symbol));
    }
    let implementers = graph::implementers(project, symbol);
    lines.extend(labelled(
        "Implemented by",
        implementers.into_iter().map(Symbol::address),
        5,
    ));
    lines.extend(tests(&uses.in_tests));
    lines.extend(history::of_file(&file_history(
        project,
        &symbol.source.path,
    )));
    lines
}

fn callers(symbol: Symbol, uses: &[Use]) -> Vec<String> {
    if uses.is_empty() {
        return vec!["No use found outside tests; it may be called from outside the project, or dynamically.".to_owned()];
    }
    let mut lines = Vec::new();
    for group in uses.chunk_by(|a, b| a.certainty == b.certainty) {
        let certainty = group[0].certainty;
        let limit = if certainty == Certainty::Sure {
            MAX_SURE_USES
        } else {
            MAX_UNSURE_USES
        };
        let Some(mut line) = labelled(
            certainty_label(certainty),
            group.iter().map(use_site),
            limit,
        ) else {
            continue;
        };
        if group.len() > limit {
            line += &format!(": query \"callers of {}\"", symbol.definition.qualified);
        }
        lines.push(line);
    }
    lines
}

/// The first call of each function.
fn callees(wiki: &Wiki, symbol: Symbol) -> Option<String> {
    let mut seen = BTreeSet::new();
    let mut texts = Vec::new();
    for call in graph::callees(&wiki.project, wiki.graph(), symbol) {
        if seen.insert((&call.reference.name, &call.reference.receiver)) {
            texts.extend(call_and_target(&wiki.project, &call, 2));
        }
    }
    labelled("Calls, by line", texts, 8)
}

fn values_read(wiki: &Wiki, symbol: Symbol) -> Vec<String> {
    let read = graph::values_read(&wiki.project, symbol);
    let (constants, functions): (Vec<Symbol>, Vec<Symbol>) = read
        .into_iter()
        .partition(|symbol| symbol.definition.is_value());
    let functions = functions.iter().map(|Symbol { source, definition }| {
        format!(
            "{} {}:{}",
            definition.qualified, source.path, definition.line
        )
    });
    let mut lines = Vec::from_iter(labelled("Refers to", functions, 4));
    for Symbol { source, definition } in constants.into_iter().take(MAX_CONSTANTS) {
        let mut line = format!(
            "Reads {}:{} {}",
            source.path,
            definition.line,
            clip(&definition.signature, 90)
        );
        if let Some(doc) = &definition.doc {
            line += &format!(" \"{}\"", one_line(doc));
        }
        lines.push(line);
    }
    lines
}

/// The first use in each file. Matches by name count only if no use is sure.
fn tests(uses: &[Use]) -> Option<String> {
    let has_sure = uses
        .first()
        .is_some_and(|usage| usage.certainty == Certainty::Sure);
    let mut files = BTreeSet::new();
    let mut places = Vec::new();
    for usage in uses {
        if has_sure && usage.certainty != Certainty::Sure {
            break;
        }
        if files.insert(&usage.source.path) {
            places.push(format!("{}:{}", usage.source.path, usage.line));
        }
    }
    labelled(if has_sure { "Tests" } else { "Tests, by name" }, places, 4)
}
