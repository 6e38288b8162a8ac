//! What is looked up: in the graph, in git, or by a scan.

use super::{Drawn, lines};
use crate::authoring::marks::DriftMarks;
use crate::base::text::{clip, list};
use crate::graph::{Call, Code, Use};
use crate::model::{Source, Symbol};
use crate::ops::render::{self, certainty_label};
use crate::retrieval::LookedUp;
use crate::retrieval::history::{Changes, FileHistory};
use crate::retrieval::occurrences::{FileMatches, Occurrences};
use crate::retrieval::relations::{FileRelation, FileUse, Found, Impact, SymbolRelation, Uses};
use crate::retrieval::routes::Listed;
use crate::view::address::Address;
use crate::view::context::View;
use crate::view::html::{escape, quiet, section};
use crate::view::uses::{self, Room};
use crate::view::{listing, statement};

/// Of the lines of one file that have a string, the others get only their numbers.
const MAX_QUOTED_LINES: usize = 8;
const MAX_LINE_CHARS: usize = 200;

pub fn draw(view: &View, looked_up: &LookedUp, drawn: &mut Drawn) {
    let relations = match looked_up {
        LookedUp::Relations(relations) => relations,
        LookedUp::Occurrences(found) => return drawn.html.push_str(&occurrences(view, found)),
        LookedUp::Routes(listing) => {
            let html = match &listing.routes[..] {
                [] => lines(view, &render::routes::lines(view, listing)),
                found if listing.is_near_miss => routes(view, "No such route. Near it", found),
                found => routes(view, "Routes", found),
            };
            return drawn.html.push_str(&html);
        }
    };
    drawn.html += &match &relations.found {
        Found::OfSymbol(symbol, relation) => {
            drawn.references.push(symbol.address());
            of_symbol(view, *symbol, relation)
        }
        Found::OfFile(source, relation) => of_file(view, source, relation),
        Found::HandlerCalls {
            route,
            handler,
            calls,
        } => {
            let place = Room::Page.places(view, &handler.source.path, [handler.lines.first]);
            let route = escape(&route.to_string());
            format!("<p>The handler of <code>{route}</code>, at {place}</p>")
                + &callees(view, *handler, calls)
        }
        Found::Path { from, to, trail } => lines(view, &render::paths::lines(*from, *to, trail)),
        Found::Changes(changes) => history(view, changes),
    };
    let unparsed = relations.unparsed.iter().map(|it| matches(view, it));
    drawn.html += &section(
        "In templates, settings or strings",
        &Room::Page.list(unparsed),
    );
    drawn.html += &symbols(view, "Also so named", &relations.other_meanings);
}

fn of_symbol(view: &View, symbol: Symbol, relation: &SymbolRelation) -> String {
    let mut html = match relation {
        SymbolRelation::Callers(found) => callers(view, found),
        SymbolRelation::Callees(calls) => callees(view, Code::of(symbol), calls),
        SymbolRelation::Implementers(found) => symbols(view, "Implemented or extended by", found),
        SymbolRelation::Tests(tests) => {
            users(view, &tests.uses)
                + &symbols(view, "Tests named after it", &tests.named_after)
                + &files(view, "No test names it. Tests of its file", &tests.of_file)
        }
        SymbolRelation::Impact(found) => impact(view, found),
    };
    if html.is_empty() {
        let search = Address::Search(format!("\"{}\"", symbol.definition.name()));
        html = format!(
            "<p>Parsing finds none. Strings, comments and dynamic uses are not counted. {}</p>",
            view.link(&search, "Find every occurrence")
        );
    }
    format!("<p class=\"subject\">{}</p>{html}", symbol_at(view, symbol))
}

fn symbol_at(view: &View, symbol: Symbol) -> String {
    let place = Room::Page.places(view, &symbol.source.path, [symbol.definition.line]);
    format!(
        "{} <span class=\"from\">{place}</span>",
        view.symbol_link(symbol)
    )
}

fn symbols(view: &View, heading: &str, symbols: &[Symbol]) -> String {
    section(
        heading,
        &Room::Page.list(symbols.iter().map(|it| symbol_at(view, *it))),
    )
}

fn files(view: &View, heading: &str, files: &[&Source]) -> String {
    section(
        heading,
        &Room::Page.list(files.iter().map(|it| view.file_link(&it.path))),
    )
}

fn callers(view: &View, found: &Uses) -> String {
    routes(view, "Handles", &found.routes)
        + &users(view, &found.in_code)
        + &users(view, &found.in_tests)
}

/// Under a heading for each kind of certainty.
fn users(view: &View, all: &[Use]) -> String {
    let mut html = String::new();
    for group in all.chunk_by(|a, b| a.certainty == b.certainty) {
        let in_tests = if group[0].is_test() { ", in tests" } else { "" };
        let heading = certainty_label(group[0].certainty).replace('`', "") + in_tests;
        let group: Vec<&Use> = group.iter().collect();
        html += &section(&heading, &uses::users(view, &group, Room::Page));
    }
    html
}

fn callees(view: &View, code: Code, calls: &[Call]) -> String {
    let unresolved = calls.iter().filter(|call| call.target.is_none());
    let mut names: Vec<&str> = unresolved
        .map(|call| call.reference.name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    let mut html = uses::callees(view, calls, Room::Page);
    if !names.is_empty() {
        let names = escape(&names.join(", "));
        html += &format!("<p class=\"quiet\">Outside the project, or not resolved: {names}</p>");
    }
    section("Calls, in order", &html)
        + &section(
            "Requests",
            &lines(view, &render::paths::requests(view, code)),
        )
}

fn impact(view: &View, impact: &Impact) -> String {
    let indirect = |is_test: bool| {
        uses::reached(
            view,
            impact
                .indirect
                .iter()
                .filter(|it| it.usage.is_test() == is_test),
        )
    };
    let reached = impact
        .routes
        .iter()
        .map(|it| format!("<code>{}</code>", escape(&it.to_string())));
    let migrations = impact.migrations.iter().rev();
    let migrations = migrations.map(|it| Room::Page.places(view, &it.source.path, [it.line]));
    let pages = impact.citing_pages.iter().map(|path| view.file_link(path));
    let mut html = callers(view, &impact.uses)
        + &symbols(view, "Implemented or extended by", &impact.implementers)
        + &section("And through those, nearest first", &indirect(false));
    if !impact.is_complete {
        html += "<p class=\"quiet\">It reaches further than was followed.</p>";
    }
    html + &section("Routes that it reaches", &Room::Page.list(reached))
        + &section(
            "Migrations that name its table",
            &Room::Page.list(migrations),
        )
        + &section("Pages that cite it", &Room::Page.list(pages))
        + &section("Tests that reach it through others", &indirect(true))
        + &file_history(view, &impact.history)
}

fn of_file(view: &View, source: &Source, relation: &FileRelation) -> String {
    let tied = |heading: &str, files: &[FileUse]| {
        let item =
            |it: &FileUse| format!("{} {}", view.file_link(it.path), quiet(&list(it.names, 5)));
        section(heading, &Room::Page.list(files.iter().map(item)))
    };
    let mut html = match relation {
        FileRelation::Dependencies(used) => tied("Uses", used),
        FileRelation::Tests(tests) => files(view, "Tests", tests),
        FileRelation::Users {
            users,
            requests,
            history,
            tests,
        } => {
            let requests: Vec<&Use> = requests.iter().collect();
            tied("Used by", users)
                + &section("Requested by", &uses::users(view, &requests, Room::Page))
                + &files(view, "Tests", tests)
                + &file_history(view, history)
        }
    };
    if html.is_empty() {
        html += "<p>Parsing finds none.</p>";
    }
    format!(
        "<p class=\"subject\">{}</p>{html}",
        view.file_link(&source.path)
    )
}

fn file_history(view: &View, history: &FileHistory) -> String {
    let companions = history.companions.iter().map(|path| view.file_link(path));
    let last = history.last_commit.iter().map(|it| uses::commit(view, it));
    section("Usually changes with", &Room::Page.list(companions))
        + &section("Last change to its file", &Room::Page.list(last))
}

fn history(view: &View, changes: &Changes) -> String {
    let commits = changes.commits.iter().map(|it| uses::commit(view, it));
    let mut html = Room::Page.list(commits);
    if html.is_empty() {
        html += "<p>There is none among those that could be read.</p>";
    }
    if let Some(limit) = &changes.limit {
        html += &format!("<p>{}</p>", quiet(&format!("Note: {limit}.")));
    }
    if let Some(changelog) = &changes.changelog {
        html += &format!("<p>Changelog: {}</p>", view.file_link(changelog));
    }
    section("Latest commits", &html)
}

fn routes(view: &View, heading: &str, routes: &[Listed]) -> String {
    let item = |listed: &Listed| {
        let route = listed.route;
        let (file, line) = route.place();
        let handler = route.code(&view.project).and_then(|code| code.symbol());
        let mut html = format!(
            "<code>{}</code> {} <span class=\"from\">{}</span>",
            escape(&route.to_string()),
            handler.map(|it| view.symbol_link(it)).unwrap_or_default(),
            Room::Page.places(view, file, [line])
        );
        let requests: Vec<&Use> = listed.requests.iter().flatten().collect();
        if !requests.is_empty() {
            let users = uses::users(view, &requests, Room::Margin);
            html += &format!("<div class=\"about\">Requested by {users}</div>");
        }
        html
    };
    section(heading, &Room::Page.list(routes.iter().map(item)))
}

fn occurrences(view: &View, found: &Occurrences) -> String {
    let mut html = format!("<p>{}</p>", escape(&render::occurrences::summary(found)));
    for (heading, roles) in render::occurrences::GROUPS {
        let files = found
            .files
            .iter()
            .filter(|it| roles.contains(&it.source.role));
        html += &section(heading, &Room::Page.list(files.map(|it| matches(view, it))));
    }
    let pages = found.pages.iter().map(|path| view.file_link(path));
    let other_cases = found.other_cases.iter().map(|it| matches(view, it));
    html + &section("Wiki pages", &Room::Page.list(pages))
        + &section("In another letter case", &Room::Page.list(other_cases))
}

fn matches(view: &View, file: &FileMatches) -> String {
    let path = &file.source.path;
    let marks = DriftMarks::of(view, path);
    let (quoted, rest) = file.lines.split_at(file.lines.len().min(MAX_QUOTED_LINES));
    let mut rows = String::new();
    for line in quoted {
        let text = escape(&clip(&line.text, MAX_LINE_CHARS));
        let mark = marks
            .of_line(line.number)
            .map(|it| statement::drift_note(&it));
        rows += &listing::row(view, path, line.number, &(text + &mark.unwrap_or_default()));
    }
    let mut html = format!(
        "{}<div class=\"listing\">{rows}</div>",
        view.file_link(path)
    );
    if !rest.is_empty() {
        let places = Room::Margin.places(view, path, rest.iter().map(|line| line.number));
        html += &format!("<span class=\"from\">Also {places}</span>");
    }
    html
}
