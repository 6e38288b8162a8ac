//! One definition: its code, what is written of it, and what it is tied to. Also a commit.

use anyhow::Result;

use super::address::Address;
use super::context::View;
use super::frame::Screen;
use super::html::{escape, folded_list, list, quiet, section};
use super::listing::Listing;
use super::uses::{self, Room};
use super::{page, parts, source};
use crate::base::{Lines, RelPath};
use crate::code::Definition;
use crate::graph::{self, Certainty, Use};
use crate::model::{Commit, Symbol};
use crate::retrieval::history;
use crate::retrieval::relations::Uses;

const FEW_FILES: usize = 32;
/// A longer type is shown as its head and a list of its members.
const MAX_TYPE_LINES: u32 = 80;

/// `namesakes` are all the definitions of its name in its file, such as overloads.
pub fn show(view: &View, symbol: Symbol, namesakes: &[&Definition]) -> Result<Screen> {
    let Symbol { source, definition } = symbol;
    let text = source::text_of(view, source)?;
    let mut members: Vec<Symbol> = symbol
        .members()
        .filter(|it| it.definition.kind.is_callable())
        .collect();
    members.dedup_by_key(|member| &member.definition.qualified);

    let mut shown = Lines::new(
        definition.doc_line.unwrap_or(definition.lines.first),
        definition.lines.last,
    );
    let is_type = definition.kind.holds_members();
    if is_type && shown.count() > MAX_TYPE_LINES {
        shown.last = shown.first + MAX_TYPE_LINES / 2;
    }
    let mut listing = Listing::new(source, &text, shown);
    listing.cited = Some(Lines::one(definition.line));
    source::place_statements(view, &mut listing);

    let in_file = Address::Lines(source.path.clone(), definition.lines);
    let mut body = format!(
        "<p class=\"actions\">{}{}</p>{}",
        view.link(&in_file, &format!("{}:{}", source.path, definition.lines)),
        page::agent_link(view, &format!("{}#{}", source.path, definition.qualified)),
        listing.draw(view)
    );
    if shown.last < definition.lines.last {
        let rest = Address::line(&source.path, shown.last + 1);
        let label = format!("{} more lines", definition.lines.last - shown.last);
        body += &format!("<p class=\"actions\">{}</p>", view.link(&rest, &label));
    }
    let others = namesakes.iter().filter(|it| it.lines != definition.lines);
    let places = others.map(|other| {
        let address = Address::Lines(source.path.clone(), other.lines);
        view.link(&address, &format!("{}:{}", source.path, other.lines))
    });
    body += &section("Also defined at", &list("rows", places));
    if is_type {
        let items = members
            .into_iter()
            .map(|member| parts::definition(view, member));
        body += &section("Members", &list("rows", items));
    }
    let mut screen = Screen::new(&definition.qualified, body).within(view, &source.path.folder());
    screen.trail += &view.link(&Address::File(source.path.clone()), source.path.name());
    screen.outline = ties(view, symbol);
    screen.is_wide = true;
    screen.has_long_outline = true;
    Ok(screen)
}

fn ties(view: &View, symbol: Symbol) -> String {
    let project = &view.project;
    let room = Room::Margin;
    let found = Uses::of(view, symbol, &RelPath::root());
    let is_sure = |usage: &&Use| usage.certainty == Certainty::Sure;
    let (sure, guessed): (Vec<&Use>, Vec<&Use>) = found.in_code.iter().partition(is_sure);
    let (tests, guessed_tests): (Vec<&Use>, Vec<&Use>) = found.in_tests.iter().partition(is_sure);
    let routes = found
        .routes
        .iter()
        .map(|it| format!("<code>{}</code>", escape(&it.route.to_string())));
    let implementers = graph::implementers(project, symbol).into_iter();
    let commits = history::of_definition(project, symbol);
    let mut calls = Vec::new();
    if !symbol.definition.kind.holds_members() {
        calls = graph::callees(project, view.graph(), symbol);
    }

    let mut callers = uses::users(view, &sure, room);
    let entry_line = symbol.source.outline().and_then(|it| it.entry_line);
    if sure.is_empty() && entry_line.is_some_and(|line| symbol.definition.lines.contains(line)) {
        callers = "<p class=\"quiet\">A program starts here.</p>".to_owned();
    } else if sure.is_empty() {
        let search = Address::Search(format!("\"{}\"", symbol.definition.name()));
        let verdict = if guessed.is_empty() {
            "Parsing finds no use outside tests."
        } else {
            "No use is certain; the possible ones are below."
        };
        callers = format!(
            "<p class=\"quiet\">{verdict} {}</p>",
            view.link(&search, "Find every occurrence")
        );
    }
    section("Handles", &room.list(routes))
        + &section("Used by", &callers)
        + &section("Possibly used by", &uses::users(view, &guessed, room))
        + &section("Calls", &uses::callees(view, &calls, room))
        + &section(
            "Implemented or extended by",
            &room.list(implementers.map(|it| view.symbol_link(it))),
        )
        + &section("Tests", &uses::users(view, &tests, room))
        + &section("Possible tests", &uses::users(view, &guessed_tests, room))
        + &section(
            "History",
            &room.list(commits.iter().map(|it| uses::commit(view, it))),
        )
}

pub fn commit(view: &View, commit: &Commit) -> Screen {
    let mut body = format!(
        "<p>{}</p>",
        quiet(&format!("{} · {}", commit.short_id(), commit.date))
    );
    if !commit.body.trim().is_empty() {
        body += &format!("<pre>{}</pre>", escape(commit.body.trim()));
    }
    let shown = commit.paths.iter().filter(|path| view.shows(path));
    let files = shown.map(|path| view.file_link(path)).collect();
    body += &section("Files", &folded_list("rows", files, FEW_FILES));
    Screen::new(&commit.subject, body)
}
