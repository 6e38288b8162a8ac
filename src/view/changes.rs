//! What a branch changes: its definitions, what it breaks and makes stale, and the tests to run.

use anyhow::Result;

use super::address::Address;
use super::context::View;
use super::frame::Screen;
use super::html::{escape, list, notice, quiet, section, with_code};
use super::uses::{self, Room};
use super::{health, results, statement};
use crate::base::text::count;
use crate::model::FileStatus;
use crate::ops::render::change::{tests_to_run, users};
use crate::ops::{self, Lint, Query};
use crate::retrieval::change::{Change, Edit, FileEdit, Part, Review, Stale};
use crate::search::Index;

const BASE_BRANCHES: [&str; 3] = ["main", "master", "origin/HEAD"];

/// What differs from where this branch left `since`, or else its main branch.
pub fn show(view: &View, since: &str) -> Screen {
    let is_there = |name: &&str| view.project.history.commit(name).is_some();
    let since = match since.trim() {
        "" => BASE_BRANCHES.into_iter().find(is_there).unwrap_or("HEAD"),
        given => given,
    };
    let mut body = format!(
        "<form class=\"row\" action=\"/changes\"><label for=\"wikic-since\">Since</label>\
         <input id=\"wikic-since\" name=\"since\" value=\"{}\"><button>Compare</button></form>",
        escape(since)
    );
    body += &compared(view, since).unwrap_or_else(|error| notice(&format!("{error:#}")));
    Screen::new("Changes", body)
}

fn compared(view: &View, since: &str) -> Result<String> {
    let since = Some(since.to_owned());
    let query = Query {
        since: since.clone(),
        ..Query::default()
    };
    let lint = Lint {
        since,
        ..Lint::default()
    };
    let answer = results::answer(view, &query)?;
    let caused = ops::lint::run(view, &lint, &view.call())?.details.findings;
    let items = caused.iter().map(|it| {
        format!(
            "<b class=\"badge\">{}</b> {}",
            it.rule,
            health::finding(view, it)
        )
    });
    Ok(answer.html + &section("Findings that it causes", &Room::Page.list(items)))
}

pub fn review(view: &View, change: Change, index: &Index) -> String {
    let base = match &change.diff.base {
        Some(id) => view.link(&Address::Named(format!("git:{id:.8}")), &format!("{id:.8}")),
        None => "the start".to_owned(),
    };
    if change.files().next().is_none() {
        return format!("<p>Nothing has changed since {base}.</p>");
    }
    let review = ops::change::review(change, index);
    let mut html = format!(
        "<p>{} changed since {base}.</p>",
        count(review.files.len(), "file")
    );
    if let Some(operation) = change.diff.operation {
        html += &notice(&format!(
            "A {operation} is in progress, so this may include what it brings in."
        ));
    }
    if review.is_partial {
        html += &notice("The change is large, so only a part of it was followed.");
    }
    let affected = review.impact.users.iter().filter(|it| !it.usage.is_test());
    let companions = review.companions.iter().map(|it| {
        let often = format!(
            "in {} of the last {} commits to {}",
            it.shared_commits, it.commits, it.of
        );
        format!("{} {}", view.file_link(it.path), quiet(&often))
    });
    let has_code = |file: &&FileEdit| !file.edits.is_empty() || file.has_loose_edit;
    let (code, others): (Vec<&FileEdit>, Vec<&FileEdit>) = review.files.iter().partition(has_code);
    let now_stale = Room::Page.list(review.stale.iter().map(|it| stale(view, it)));
    html + &section("Left behind, and likely broken", &broken(view, &review))
        + &section("Now stale", &now_stale)
        + &section(
            "Definitions",
            &Room::Page.list(code.iter().map(|it| file(view, it))),
        )
        + &section(
            "Other files",
            &Room::Margin.list(others.iter().map(|it| file(view, it))),
        )
        + &results::lines(view, &users::routes(&review.routes))
        + &section("Used by, nearest first", &uses::reached(view, affected))
        + &section(
            "Tests",
            &results::lines(view, &tests_to_run::lines(change, &review)),
        )
        + &section(
            "Usually changes too, and has not",
            &Room::Page.list(companions),
        )
}

fn file(view: &View, file: &FileEdit) -> String {
    let status = match (file.file.status, file.old) {
        (_, Some(old)) if file.is_moved => format!("moved from {}", old.path),
        (FileStatus::Added, _) => "new".to_owned(),
        (FileStatus::Deleted, _) => "deleted".to_owned(),
        (FileStatus::Modified, _) => String::new(),
    };
    let mut edits: Vec<String> = file.edits.iter().map(|it| edit(view, it)).collect();
    if file.has_loose_edit {
        edits.push(quiet("code outside any definition"));
    }
    let link = view.file_link(&file.file.path);
    format!(
        "<span class=\"name\">{link}</span> {}{}",
        quiet(&status),
        list("chips", edits)
    )
}

fn edit(view: &View, edit: &Edit) -> String {
    let what = match edit {
        Edit::Added(_) => "added".to_owned(),
        Edit::Removed(_) => "removed".to_owned(),
        Edit::Changed {
            part: Part::Form, ..
        } => "comments or layout".to_owned(),
        Edit::Changed {
            part: Part::Body, ..
        } => "body".to_owned(),
        Edit::Changed {
            part: Part::Signature,
            ..
        } => "signature".to_owned(),
        Edit::Renamed { old, .. } => format!(
            "was {} in {}",
            old.definition.qualified,
            old.source.path.name()
        ),
    };
    let name = match edit.current() {
        Some(symbol) => view.symbol_link(symbol),
        None => format!(
            "<code>{}</code>",
            escape(&edit.symbol().definition.qualified)
        ),
    };
    format!("{name} {}", quiet(&what))
}

fn broken(view: &View, review: &Review) -> String {
    Room::Page.list(review.breakages.iter().map(|it| {
        let place = Room::Page.places(view, &it.source.path, [it.line]);
        format!(
            "{place}<span class=\"about\">{}</span>",
            with_code(&users::cause(it))
        )
    }))
}

fn stale(view: &View, stale: &Stale) -> String {
    format!(
        "{} {} <span class=\"why\">{}</span> <span class=\"from\">{}</span>",
        statement::STALE,
        with_code(stale.words.as_deref().unwrap_or_default()),
        with_code(&stale.reason),
        Room::Page.places(view, stale.path, [stale.line])
    )
}
