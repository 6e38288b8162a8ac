//! The search page, and the results that come while one types.

use super::address::Address;
use super::context::View;
use super::frame::Screen;
use super::html::{escape, list, notice, quiet, section};
use super::results;
use super::words::Words;
use crate::base::RelPath;
use crate::base::text::clip;
use crate::model::{Role, Symbol};
use crate::ops::query::Found;
use crate::ops::{Query, Resource};
use crate::page::markup::folded;
use crate::retrieval::names;

const MAX_FILES: usize = 15;
const MAX_NAMES: usize = 5;
const MAX_SUGGESTED_HITS: usize = 5;

fn query(question: &str, limit: usize) -> Query {
    Query {
        question: Some(question.to_owned()),
        limit: Some(limit),
        ..Query::default()
    }
}

pub fn show(view: &View, question: &str) -> Screen {
    if view.site.is_some() {
        let mut body = "<div id=\"wikic-results\"></div>".to_owned();
        if let Some(left_out) = view.left_out() {
            body += &format!(
                "<p class=\"quiet\">This site leaves out {left_out}, so a word or a definition in them \
                 is found only if a page names it. <code>wikic view</code> searches everything.</p>"
            );
        }
        return Screen::new("Search", body);
    }
    if question.trim().is_empty() {
        let examples = "Type a name, some words, or a question such as `who calls NAME`, `what does NAME call`, \
            `tests for NAME`, `timeline of SUBJECT` or `history of FILE`. Words in \"quotes\" find every occurrence.";
        return Screen::new("Search", notice(examples));
    }
    let words = Words::of(question);
    let named = named(view, question);
    let chip =
        |it: &Suggestion| format!("{} {}", view.link(&it.address, &it.name), quiet(&it.place));
    let mut body = words.mark(&list("chips", named.iter().map(chip)));
    let mut outline = String::new();
    match results::answer(view, &query(question, MAX_FILES)) {
        Ok(answer) => {
            body += &if answer.is_looked_up {
                answer.html
            } else {
                words.mark(&answer.html)
            };
            if answer.outline.len() > 1 {
                outline = section("Found", &list("plain", answer.outline));
            }
        }
        Err(error) => body += &notice(&format!("{error:#}")),
    }
    let mut screen = Screen::new(&clip(question, 120), body);
    screen.outline = outline;
    screen.has_long_outline = true;
    screen.is_wide = true;
    screen
}

struct Suggestion {
    address: Address,
    name: String,
    place: String,
    /// HTML.
    excerpt: String,
}

/// The options of the search box's list: names that hold what is typed, then what `query` finds.
pub fn suggestions(view: &View, typed: &str) -> String {
    let words = Words::of(typed);
    let found = named(view, typed);
    // Half a name is no question.
    let is_name = !found.is_empty() && !typed.contains(' ') && names::is_identifier(typed);
    let limit = if is_name { 2 } else { MAX_SUGGESTED_HITS };
    // Half a question is not worth a request to an embedding model.
    let mut call = view.call();
    call.actor.withheld = &Resource::ALL;
    let mut html: String = found.iter().map(|it| it.draw(view)).collect();
    let parts = results::ask(view, &query(typed, limit), &call, |view, found, _| {
        let options = suggested(view, typed, found, limit).into_iter();
        options.map(|it| it.draw(view)).collect::<String>()
    });
    html.extend(parts.into_iter().flatten().map(|(_, options)| options));
    words.mark(&html)
}

/// The best passages. An answer of any other kind needs the whole page.
fn suggested(view: &View, typed: &str, found: &Found, limit: usize) -> Vec<Suggestion> {
    if let Found::Searched(searched) = found
        && searched.results.looked_up.is_empty()
        && let Some(ranking) = &searched.results.ranking
    {
        let passages = results::passages(view, ranking, limit)
            .into_iter()
            .take(limit);
        return passages
            .map(|passage| Suggestion {
                excerpt: passage.glimpse(view),
                address: passage.address,
                name: passage.name,
                place: passage.place,
            })
            .collect();
    }
    vec![Suggestion {
        address: Address::Search(typed.to_owned()),
        name: "Show the answer".to_owned(),
        place: String::new(),
        excerpt: String::new(),
    }]
}

impl Suggestion {
    fn draw(&self, view: &View) -> String {
        format!(
            "<a role=\"option\" href=\"{}\"><b>{}</b> <small>{}</small><span>{}</span></a>",
            escape(
                &view
                    .href(&self.address)
                    .unwrap_or_else(|| self.address.url())
            ),
            escape(&self.name),
            escape(&self.place),
            self.excerpt
        )
    }
}

enum Named<'a> {
    File(&'a RelPath),
    Symbol(&'a str),
}

/// The pages, files and definitions whose names hold what is typed: those that start with it, and short ones, first.
fn named(view: &View, typed: &str) -> Vec<Suggestion> {
    let project = &view.project;
    let wanted = folded(typed.trim());
    let (_, last_part) = wanted.rsplit_once(['.', '#', ':']).unwrap_or(("", &wanted));
    if wanted.is_empty() {
        return Vec::new();
    }
    let rank = |name: &str, wanted: &str| {
        let offset = (name.len() >= wanted.len()).then(|| folded(name).find(wanted))??;
        Some((offset > 0, name.len()))
    };
    let mut ranked = Vec::new();
    for file in project.content_pages() {
        let names = file.page.aliases().into_iter().chain([file.title()]);
        let best = names.filter_map(|name| rank(&name, &wanted)).min();
        ranked.extend(best.map(|rank| (rank, Named::File(&file.path))));
    }
    for path in project.sources.keys() {
        let name = if wanted.contains('/') {
            path.as_str()
        } else {
            path.name()
        };
        ranked.extend(rank(name, &wanted).map(|rank| (rank, Named::File(path))));
    }
    if !last_part.is_empty() && !wanted.contains([' ', '/']) {
        for name in project.resolver().names() {
            ranked.extend(rank(name, last_part).map(|rank| (rank, Named::Symbol(name))));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);

    let mut found = Vec::new();
    for (_, named) in ranked.into_iter().take(MAX_NAMES * 10) {
        let mut suggest = |role, address, name: String, place: &str| {
            let place = place.to_owned();
            found.push((
                role,
                Suggestion {
                    address,
                    name,
                    place,
                    excerpt: String::new(),
                },
            ));
        };
        match named {
            Named::File(path) => {
                let name = project
                    .pages
                    .get(path)
                    .map_or(path.name().to_owned(), |it| it.title());
                let is_test = project
                    .source(path.as_str())
                    .is_some_and(|it| it.role >= Role::Example);
                suggest(
                    is_test,
                    Address::File(path.clone()),
                    name,
                    path.folder_str(),
                );
            }
            Named::Symbol(name) => {
                let symbols = names::symbols(view, name).into_iter();
                let is_meant = |it: &Symbol| folded(&it.definition.qualified).contains(&wanted);
                for symbol in symbols.filter(is_meant).take(2) {
                    let name = symbol.definition.qualified.to_string();
                    suggest(
                        symbol.is_test(),
                        Address::of(symbol),
                        name,
                        symbol.source.path.as_str(),
                    );
                }
            }
        }
    }
    found.sort_by_key(|(is_test, _)| *is_test);
    found
        .into_iter()
        .take(MAX_NAMES)
        .map(|(_, it)| it)
        .collect()
}
