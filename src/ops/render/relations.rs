//! The answer to a question about structure or history, as text.

use std::collections::BTreeSet;

use super::{
    Line, call_and_target, certainty_label, history, impact, labelled, occurrences, paths, routes,
    titled,
};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::{count, list};
use crate::graph::{Call, Certainty, Code, Route, Use};
use crate::model::{Source, Symbol};
use crate::retrieval::occurrences::FileMatches;
use crate::retrieval::relations::{
    FileRelation, FileUse, Found, Impact, Relations, SymbolRelation, Tests,
};

/// The uses in one file may take about a tenth of the room, at some eight tokens each.
const ROOM_PER_PLACE: usize = 80;
const MIN_PLACES_PER_FILE: usize = 6;
const MAX_SURE_FILES: usize = 25;
const MAX_OTHER_FILES: usize = 8;
const MAX_IMPLEMENTATIONS: usize = 6;

pub fn lines(wiki: &Wiki, relations: &Relations, scope: &RelPath, room: usize) -> Vec<Line> {
    let mut lines = match &relations.found {
        Found::OfSymbol(symbol, relation) => of_symbol(wiki, *symbol, relation, room),
        Found::OfFile(source, relation) => of_file(&source.path, relation, scope),
        Found::HandlerCalls {
            route,
            handler,
            calls,
        } => handler_calls(wiki, route, *handler, calls),
        Found::Path { from, to, trail } => paths::lines(*from, *to, trail),
        Found::Changes(changes) => history::changes(changes),
    };
    lines.extend(unparsed(&relations.unparsed));
    if let (Found::OfSymbol(symbol, _), 1) = (&relations.found, lines.len()) {
        lines.push(Line::plain(format!(
            "None found by parsing. Strings, comments and dynamic uses are not counted: query \"{}\" in quotes \
             for every occurrence.",
            symbol.definition.name()
        )));
    }
    let all = lines.len();
    lines.retain(|line| line.is_within(scope));
    if lines.len() < all {
        lines.push(Line::plain(format!(
            "[{} outside {scope}]",
            count(all - lines.len(), "line")
        )));
    }
    let others = relations
        .other_meanings
        .iter()
        .copied()
        .map(Symbol::address);
    if let Some(others) = labelled("Also so named", others, 4) {
        lines.insert(lines.len().min(1), Line::plain(others));
    }
    lines
}

fn of_symbol(wiki: &Wiki, symbol: Symbol, relation: &SymbolRelation, room: usize) -> Vec<Line> {
    let definition = symbol.definition;
    let heading = format!(
        "{} :{} {}",
        symbol.address(),
        definition.lines,
        definition.signature
    );
    let mut lines = vec![Line::plain(heading)];
    match relation {
        SymbolRelation::Callers(callers) => {
            lines.extend(
                routes::of_handler(&callers.routes)
                    .into_iter()
                    .map(Line::plain),
            );
            lines.extend(uses(&callers.in_code, room));
            lines.extend(uses(&callers.in_tests, room));
        }
        SymbolRelation::Callees(calls) => {
            lines.extend(callees(wiki, calls));
            lines.extend(paths::requests(wiki, Code::of(symbol)));
        }
        SymbolRelation::Implementers(symbols) => lines.extend(implementers(symbols)),
        SymbolRelation::Tests(found) => lines.extend(tests(found, room)),
        SymbolRelation::Impact(found) => lines.extend(impact(wiki, found, room)),
    }
    lines
}

fn unparsed(files: &[FileMatches]) -> Vec<Line> {
    let in_file = |file: &FileMatches| {
        let path = &file.source.path;
        let numbers = list(
            file.lines.iter().map(|line| line.number),
            MIN_PLACES_PER_FILE,
        );
        Line::at(path, file.lines[0].number, format!("- {path}:{numbers}"))
    };
    let mut lines: Vec<Line> = files.iter().take(MAX_SURE_FILES).map(in_file).collect();
    if files.len() > MAX_SURE_FILES {
        let rest = count(files.len() - MAX_SURE_FILES, "file");
        lines.push(Line::plain(format!("- and {rest} more: narrow with path")));
    }
    titled("Its name is in templates, settings or strings:", lines)
}

fn handler_calls(wiki: &Wiki, route: &Route, handler: Code, calls: &[Call]) -> Vec<Line> {
    let heading = format!(
        "{}:{} the handler of {route}",
        handler.source.path, handler.lines
    );
    let mut lines = vec![Line::plain(heading)];
    lines.extend(callees(wiki, calls));
    lines.extend(paths::requests(wiki, handler));
    if lines.len() == 1 {
        lines.push(Line::plain("No call was found by parsing."));
    }
    lines
}

/// One line for each file, under a heading for each kind of certainty.
fn uses(uses: &[Use], room: usize) -> Vec<Line> {
    let max_places = (room / ROOM_PER_PLACE).max(MIN_PLACES_PER_FILE);
    let mut lines = Vec::new();
    for group in uses.chunk_by(|a, b| a.certainty == b.certainty) {
        let certainty = group[0].certainty;
        let is_test = group[0].is_test();
        let in_tests = if is_test { ", in tests" } else { "" };
        lines.push(Line::plain(format!(
            "{}{in_tests} ({}):",
            certainty_label(certainty),
            group.len()
        )));

        let files: Vec<&[Use]> = group
            .chunk_by(|a, b| a.source.path == b.source.path)
            .collect();
        let max_files = if certainty == Certainty::Sure && !is_test {
            MAX_SURE_FILES
        } else {
            MAX_OTHER_FILES
        };
        lines.extend(
            files
                .iter()
                .take(max_files)
                .map(|uses| uses_in_file(uses, max_places)),
        );
        if files.len() > max_files {
            let rest = count(files.len() - max_files, "file");
            lines.push(Line::plain(format!("- and {rest} more: narrow with path")));
        }
    }
    lines
}

/// `- path:8, 9 first_caller, 20 second_caller`
fn uses_in_file(uses: &[Use], max_places: usize) -> Line {
    let caller_line = |usage: &Use| usage.enclosing.map(|caller| caller.line);
    let by_caller: Vec<&[Use]> = uses
        .chunk_by(|a, b| caller_line(a) == caller_line(b))
        .collect();
    // The names of many tests take much room, and say little.
    let names_callers = !uses[0].is_test() || by_caller.len() < 3;
    let places = by_caller.iter().map(|uses| {
        let numbers = list(uses.iter().map(|usage| usage.line), max_places);
        match uses[0].enclosing {
            Some(caller) if names_callers => format!("{numbers} {}", caller.qualified),
            _ => numbers,
        }
    });
    let is_cut =
        by_caller.len() > max_places || by_caller.iter().any(|uses| uses.len() > max_places);
    let remedy = if is_cut { " (raise budget)" } else { "" };
    let path = &uses[0].source.path;
    Line::at(
        path,
        uses[0].line,
        format!("- {path}:{}{remedy}", list(places, max_places)),
    )
}

fn callees(wiki: &Wiki, calls: &[Call]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut unresolved = BTreeSet::new();
    for call in calls {
        if let Some(target) = call.target
            && let Some(text) = call_and_target(&wiki.project, call, MAX_IMPLEMENTATIONS)
        {
            let Symbol { source, definition } = target.symbol;
            lines.push(Line::at(&source.path, definition.line, format!("- {text}")));
        } else {
            unresolved.insert(call.reference.name.as_str());
        }
    }
    lines.extend(
        labelled("- outside the project, or not resolved", unresolved, 20).map(Line::plain),
    );
    titled("Calls, in order:", lines)
}

fn implementers(symbols: &[Symbol]) -> Vec<Line> {
    titled("Implemented or extended by:", symbol_list(symbols))
}

fn tests(tests: &Tests, room: usize) -> Vec<Line> {
    let mut lines = uses(&tests.uses, room);
    lines.extend(titled(
        "Tests named after it:",
        symbol_list(&tests.named_after),
    ));
    lines.extend(titled(
        "No test names it. Tests of its file:",
        file_list(&tests.of_file),
    ));
    lines
}

fn impact(wiki: &Wiki, impact: &Impact, room: usize) -> Vec<Line> {
    let pages: BTreeSet<&str> = impact
        .citing_pages
        .iter()
        .map(|path| wiki.project.layout.page_name(path))
        .collect();
    let mut lines: Vec<Line> = routes::of_handler(&impact.uses.routes)
        .into_iter()
        .map(Line::plain)
        .collect();
    lines.extend(uses(&impact.uses.in_code, room));
    lines.extend(implementers(&impact.implementers));
    lines.extend(impact::in_code(&impact.indirect));
    if !impact.is_complete {
        lines.push(Line::plain(
            "It reaches further than was followed: ask about one of these next.",
        ));
    }
    lines.extend(labelled("Routes that it reaches", &impact.routes, 12).map(Line::plain));
    lines.extend(impact::migrations(&impact.migrations));
    lines.extend(labelled("Pages that cite it", pages, 5).map(Line::plain));
    lines.extend(
        history::of_file(&impact.history)
            .into_iter()
            .map(Line::plain),
    );
    lines.extend(occurrences::in_bulk(&impact.bulk).map(Line::plain));
    lines.extend(uses(&impact.uses.in_tests, room));
    lines.extend(impact::in_tests(&impact.indirect));
    lines
}

fn of_file(path: &RelPath, relation: &FileRelation, scope: &RelPath) -> Vec<Line> {
    let section = |title: &str, mut lines: Vec<Line>| {
        lines.retain(|line| line.is_within(scope));
        lines.insert(0, Line::plain(format!("{title} {path} ({}):", lines.len())));
        lines
    };
    match relation {
        FileRelation::Dependencies(files) => {
            section("Files used by", files.iter().map(file_use).collect())
        }
        FileRelation::Tests(tests) => section("Tests of", file_list(tests)),
        FileRelation::Users {
            users,
            requests,
            history,
            tests,
        } => {
            let mut lines = section("Files that use", users.iter().map(file_use).collect());
            if !requests.is_empty() {
                lines.extend(routes::requests(requests).into_iter().map(Line::plain));
            }
            lines.extend(history::of_file(history).into_iter().map(Line::plain));
            lines.extend(section("Tests of", file_list(tests)));
            lines
        }
    }
}

fn file_use(FileUse { path, names }: &FileUse) -> Line {
    let separator = if names.is_empty() { "" } else { ": " };
    Line::at(path, 1, format!("- {path}{separator}{}", list(*names, 5)))
}

fn symbol_list(symbols: &[Symbol]) -> Vec<Line> {
    let entry = |&symbol: &Symbol| {
        let line = symbol.definition.line;
        Line::at(
            &symbol.source.path,
            line,
            format!("- {} :{line}", symbol.address()),
        )
    };
    symbols.iter().map(entry).collect()
}

fn file_list(files: &[&Source]) -> Vec<Line> {
    files
        .iter()
        .map(|file| Line::at(&file.path, 1, format!("- {}", file.path)))
        .collect()
}
