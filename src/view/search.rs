//! The screens that ask `query`: search, the results that come while one types, and what a branch changes.

use anyhow::Result;

use super::address::Address;

use super::context::View;
use super::frame::Screen;
use super::html::{escape, folded_list, list, notice, section};
use super::words::Words;
use super::{answer, health, timeline};
use crate::base::text::clip;
use crate::base::{RelPath, secrets};
use crate::model::{Role, Symbol};
use crate::ops::{self, Answer, Call, Hit, Lint, Query, QueryDetails, Resource};
use crate::page::markup::folded;
use crate::retrieval::names;

/// A person can scroll, so this is about the most that an answer may have.
const BUDGET: usize = 9_000;
const RANKED_BUDGET: usize = 4_000;
const MAX_FILES: usize = 20;
const MAX_NAMES: usize = 5;
const MAX_SUGGESTED_HITS: usize = 5;
const BASE_BRANCHES: [&str; 3] = ["main", "master", "origin/HEAD"];

fn ask(
    view: &View,
    call: &Call,
    question: &str,
    budget: usize,
    limit: usize,
) -> Result<Answer<QueryDetails>> {
    let query = Query {
        question: Some(question.to_owned()),
        budget: Some(budget),
        limit: Some(limit),
        ..Query::default()
    };
    ops::mounts::query(view, &query, call)
}

pub fn show(view: &View, question: &str) -> Screen {
    if view.site.is_some() {
        return Screen::new("Search", "<div id=\"wikic-results\"></div>".to_owned());
    }
    if question.trim().is_empty() {
        let examples = "Type a name, some words, or a question such as `who calls NAME`, `what does NAME call`, \
            `tests for NAME`, `timeline of SUBJECT` or `history of FILE`. Words in \"quotes\" find every occurrence.";
        return Screen::new("Search", notice(examples));
    }
    let words = Words::of(question);
    let named = named(view, question);
    let mut body = list(
        "chips",
        named.iter().map(|it| view.link(&it.address, &it.name)),
    );
    // What is looked up is a list, and is shown whole. More of what is ranked would only be longer.
    let answer = ask(view, &view.call(), question, RANKED_BUDGET, MAX_FILES).and_then(|answer| {
        let is_cut_list = answer.details.confidence >= 1.0 && answer.text.contains("raise budget");
        if is_cut_list {
            ask(view, &view.call(), question, BUDGET, MAX_FILES)
        } else {
            Ok(answer)
        }
    });
    let mut outline = String::new();
    body += &match answer {
        Ok(answer) if answer.details.timeline.is_empty() => {
            let (html, passages) = answer::with_passages(view, &answer.text, &words);
            // The first passage alone may fill the window.
            if passages.len() > 1 {
                outline = section("Found", &list("plain", passages));
            }
            html
        }
        Ok(answer) => timeline::of_answer(view, &answer, &words),
        Err(error) => notice(&format!("{error:#}")),
    };
    let mut screen = Screen::new(&clip(question, 120), words.mark(&body));
    screen.outline = outline;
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
    let mut found = named(view, typed);
    // Half a name is no question.
    let is_name = !found.is_empty() && !typed.contains(' ') && names::is_identifier(typed);
    let limit = if is_name { 2 } else { MAX_SUGGESTED_HITS };
    // Half a question is not worth a request to an embedding model.
    let mut call = view.call();
    call.actor.withheld = &Resource::ALL;
    let hits = ask(view, &call, typed, 1_500, limit).map(|answer| answer.details.hits);
    found.extend(
        hits.unwrap_or_default()
            .iter()
            .map(|hit| of_hit(view, hit, &words)),
    );
    let mut html = String::new();
    for Suggestion {
        address,
        name,
        place,
        excerpt,
    } in found
    {
        html += &format!(
            "<a role=\"option\" href=\"{}\"><b>{}</b> <small>{}</small><span>{excerpt}</span></a>",
            escape(&address.url()),
            escape(&name),
            escape(&place)
        );
    }
    words.mark(&html)
}

/// It opens at the line of the hit that has most of the words.
fn of_hit(view: &View, hit: &Hit, words: &Words) -> Suggestion {
    let text = secrets::mask(&hit.text);
    let lines: Vec<&str> = text.lines().collect();
    let rows = lines
        .get(1..)
        .filter(|rows| !rows.is_empty())
        .unwrap_or(&lines);
    let best = words.best(rows.iter().map(|row| ((), *row)));
    let best = best.map_or("", |(((), row), _)| row);
    let (address, row) = match answer::numbered(best) {
        Some((number, row)) => (Address::line(&hit.path, number), row),
        None => {
            let address = answer::statement_in(view, &hit.path, best);
            let row = best
                .strip_prefix("Written, ")
                .unwrap_or(best)
                .trim_start_matches("- ");
            let row = row.strip_prefix(hit.path.as_str()).unwrap_or(row);
            (
                address.unwrap_or(Address::Lines(hit.path.clone(), hit.lines)),
                row,
            )
        }
    };
    // A mark at the end of a long row would be out of sight.
    let badge = if row.rfind("{STALE").is_some_and(|offset| offset > 40) {
        "<b class=\"badge stale\">STALE</b> "
    } else {
        ""
    };
    let page = view.project.pages.get(&hit.path);
    Suggestion {
        address,
        name: page.map_or(hit.path.name().to_owned(), |file| file.title()),
        place: hit.path.folder_str().to_owned(),
        excerpt: badge.to_owned() + &answer::with_marks(row.trim()),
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

/// What differs from where this branch left `since`, or else its main branch.
pub fn changes(view: &View, since: &str) -> Screen {
    let history = &view.project.history;
    let main = || {
        BASE_BRANCHES
            .into_iter()
            .find(|name| history.commit(name).is_some())
    };
    let since = Some(since.trim())
        .filter(|it| !it.is_empty())
        .or_else(main)
        .unwrap_or("HEAD");
    let mut body = format!(
        "<form class=\"row\" action=\"/changes\"><label for=\"wikic-since\">Since</label>\
         <input id=\"wikic-since\" name=\"since\" value=\"{}\"><button>Compare</button></form>",
        escape(since)
    );
    body += &review(view, since).unwrap_or_else(|error| notice(&format!("{error:#}")));
    Screen::new("Changes", body)
}

fn review(view: &View, since: &str) -> Result<String> {
    let since = Some(since.to_owned());
    let query = Query {
        since: since.clone(),
        budget: Some(BUDGET),
        ..Query::default()
    };
    let answer = ops::query::run(view, &query, &view.call())?;
    let caused = ops::lint::run(
        view,
        &Lint {
            since,
            ..Lint::default()
        },
        &view.call(),
    )?
    .details
    .findings;
    let items = caused.iter().map(|it| {
        format!(
            "<b class=\"badge\">{}</b> {}",
            it.rule,
            health::finding(view, it)
        )
    });
    Ok(answer::draw(view, &answer.text, &Words::of(""))
        + &section(
            "Findings that it causes",
            &folded_list("rows", items.collect(), 20),
        ))
}
