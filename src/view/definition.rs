//! One definition: its code, what is written of it, and what it is tied to. Also a commit.

use std::cmp::Reverse;

use anyhow::Result;

use super::address::Address;
use super::context::View;
use super::frame::Screen;
use super::html::{escape, folded_list, is_folded, list, quiet, section, with_code};
use super::listing::Listing;
use super::{page, parts, source};
use crate::base::text::clip;
use crate::base::{Lines, RelPath};
use crate::graph::{self, Certainty, Use};
use crate::model::{Commit, Symbol};
use crate::retrieval::history;
use crate::retrieval::relations::Uses;

const FEW: usize = 8;
const FEW_CALLEES: usize = 16;
/// A longer type is shown as its head and a list of its members.
const MAX_TYPE_LINES: u32 = 80;

pub fn show(view: &View, symbol: Symbol) -> Result<Screen> {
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
    let uses = Uses::of(view, symbol, &RelPath::root());
    let (sure, guessed): (Vec<&Use>, Vec<&Use>) = uses
        .in_code
        .iter()
        .partition(|usage| usage.certainty == Certainty::Sure);
    let routes = uses
        .routes
        .iter()
        .map(|listed| format!("<code>{}</code>", escape(&listed.route.to_string())));
    let implementers = graph::implementers(project, symbol).into_iter();
    let commits = history::of_definition(project, symbol);

    let mut callers = users(view, &sure);
    if sure.is_empty() {
        let search = Address::Search(format!("\"{}\"", symbol.definition.name()));
        callers = format!(
            "<p class=\"quiet\">Parsing finds no use outside tests. {}</p>",
            view.link(&search, "Find every occurrence")
        );
    }
    section("Handles", &list("plain", routes))
        + &section("Used by", &callers)
        + &section("Possibly used by", &users(view, &guessed))
        + &section("Calls", &callees(view, symbol))
        + &section(
            "Implemented or extended by",
            &folded_list(
                "plain",
                implementers.map(|it| view.symbol_link(it)).collect(),
                FEW,
            ),
        )
        + &section(
            "Tests",
            &users(view, &uses.in_tests.iter().collect::<Vec<_>>()),
        )
        + &section(
            "History",
            &list("plain", commits.iter().map(|it| commit_item(view, it))),
        )
}

/// One item for each definition that has some of the uses.
fn users(view: &View, uses: &[&Use]) -> String {
    let is_same_user = |a: &&Use, b: &&Use| {
        a.source.path == b.source.path
            && a.enclosing.map(|it| it.line) == b.enclosing.map(|it| it.line)
    };
    let mut items = Vec::new();
    for group in uses.chunk_by(is_same_user) {
        let usage = group[0];
        let path = &usage.source.path;
        let place = view.link(
            &Address::line(path, usage.line),
            &format!("{}:{}", path.name(), usage.line),
        );
        let user = usage
            .caller()
            .map(|user| view.symbol_link(user))
            .unwrap_or_default();
        items.push(format!(
            "{user}{} <span class=\"from\">{place}</span>",
            guess(usage.certainty)
        ));
    }
    folded_list("plain", items, FEW)
}

fn callees(view: &View, symbol: Symbol) -> String {
    if symbol.definition.kind.holds_members() {
        return String::new();
    }
    let mut seen: Vec<Symbol> = Vec::new();
    let mut items = Vec::new();
    for call in graph::callees(&view.project, view.graph(), symbol) {
        let Some(target) = call.target.filter(|target| !seen.contains(&target.symbol)) else {
            continue;
        };
        seen.push(target.symbol);
        let mut item = view.symbol_link(target.symbol) + guess(target.certainty);
        if let Some(doc) = &target.symbol.definition.doc {
            let summary = with_code(&clip(&parts::summary(doc), 90));
            item += &format!("<span class=\"about\">{summary}</span>");
        }
        for version in call.implementations(&view.project).into_iter().take(3) {
            item += &format!("<br>{} {}", quiet("or"), view.symbol_link(version));
        }
        items.push((seen.len(), target.symbol.definition.lines.count(), item));
    }
    // Getters and setters are folded first: the steps of the work are in the longer ones.
    if is_folded(items.len(), FEW_CALLEES) {
        items.sort_by_key(|(_, length, _)| Reverse(*length));
        let (shown, folded) = items.split_at_mut(FEW_CALLEES);
        shown.sort();
        folded.sort();
    }
    let items = items.into_iter().map(|(_, _, item)| item).collect();
    folded_list("plain", items, FEW_CALLEES)
}

fn guess(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Sure => "",
        Certainty::Possible(_) => " <b class=\"badge guess\">possibly</b>",
        Certainty::ByName => " <b class=\"badge guess\">guess, by name</b>",
    }
}

fn commit_item(view: &View, commit: &Commit) -> String {
    let address = Address::Named(format!("git:{}", commit.short_id()));
    format!(
        "{} {}",
        view.link(&address, &commit.subject),
        quiet(&commit.date)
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
    body += &section("Files", &folded_list("rows", files, FEW * 4));
    Screen::new(&commit.subject, body)
}
