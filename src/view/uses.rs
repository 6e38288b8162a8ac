//! Lists of what code is tied to: its users, its callees, and commits.

use std::cmp::Reverse;

use super::address::Address;
use super::context::View;
use super::html::{folded_list, is_folded, quiet, with_code};
use super::parts;
use crate::base::RelPath;
use crate::base::text::clip;
use crate::graph::{Call, Certainty, Use, User};
use crate::model::{Commit, Symbol};

const MAX_IMPLEMENTATIONS: usize = 6;

/// Where a list stands.
#[derive(Clone, Copy)]
pub enum Room {
    Margin,
    Page,
}

impl Room {
    /// How many items are shown before the fold.
    fn few(self) -> usize {
        match self {
            Self::Margin => 8,
            Self::Page => 25,
        }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Margin => "plain",
            Self::Page => "rows tight",
        }
    }

    pub fn list(self, items: impl IntoIterator<Item = String>) -> String {
        folded_list(self.class(), items.into_iter().collect(), self.few())
    }

    /// A link to each of some lines of a file, as in `a.py:3, 8`.
    pub fn places(
        self,
        view: &View,
        path: &RelPath,
        lines: impl IntoIterator<Item = u32>,
    ) -> String {
        let file = match self {
            Self::Margin => path.name(),
            Self::Page => path.as_str(),
        };
        let mut links = Vec::new();
        for line in lines {
            let label = if links.is_empty() {
                format!("{file}:{line}")
            } else {
                line.to_string()
            };
            links.push(view.link(&Address::line(path, line), &label));
        }
        links.join(", ")
    }
}

/// One item for each definition that has some of the uses.
pub fn users(view: &View, uses: &[&Use], room: Room) -> String {
    let is_same_user = |a: &&Use, b: &&Use| {
        a.source.path == b.source.path
            && a.enclosing.map(|it| it.line) == b.enclosing.map(|it| it.line)
    };
    room.list(
        uses.chunk_by(is_same_user)
            .map(|group| user(view, group, room)),
    )
}

/// `uses` are those of one definition, and at least one.
fn user(view: &View, uses: &[&Use], room: Room) -> String {
    let first = uses[0];
    let name = first.caller().map(|user| view.symbol_link(user));
    let places = room.places(view, &first.source.path, uses.iter().map(|it| it.line));
    format!(
        "{}{} <span class=\"from\">{places}</span>",
        name.unwrap_or_default(),
        guess(first.certainty)
    )
}

/// Those that something reaches through others, each with what it uses on the way.
pub fn reached<'u>(view: &View, users: impl Iterator<Item = &'u User<'u>>) -> String {
    Room::Page.list(users.map(|it| {
        let through = match it.route {
            Some(route) => quiet(&format!("requests {route}")),
            None => format!("{} {}", quiet("uses"), view.symbol_link(it.used)),
        };
        format!("{} {through}", user(view, &[&it.usage], Room::Page))
    }))
}

/// In the order of their first calls.
pub fn callees(view: &View, calls: &[Call], room: Room) -> String {
    let mut seen: Vec<Symbol> = Vec::new();
    let mut items = Vec::new();
    for call in calls {
        let Some(target) = call.target.filter(|target| !seen.contains(&target.symbol)) else {
            continue;
        };
        let Symbol { source, definition } = target.symbol;
        seen.push(target.symbol);
        let mut item = view.symbol_link(target.symbol) + guess(target.certainty);
        if let Room::Page = room {
            let place = room.places(view, &source.path, [definition.line]);
            item += &format!(" <span class=\"from\">{place}</span>");
        }
        if let Some(purpose) = parts::purpose(definition) {
            let summary = with_code(&clip(&purpose, 90));
            item += &format!("<span class=\"about\">{summary}</span>");
        }
        let versions = call.implementations(&view.project).into_iter();
        for version in versions.take(MAX_IMPLEMENTATIONS) {
            item += &format!("<div>{} {}</div>", quiet("or"), view.symbol_link(version));
        }
        items.push((seen.len(), definition.lines.count(), item));
    }
    // Getters and setters are folded first: the steps of the work are in the longer ones.
    let few = room.few() * 2;
    if is_folded(items.len(), few) {
        items.sort_by_key(|(_, length, _)| Reverse(*length));
        let (shown, folded) = items.split_at_mut(few);
        shown.sort();
        folded.sort();
    }
    let items = items.into_iter().map(|(_, _, item)| item).collect();
    folded_list(room.class(), items, few)
}

fn guess(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Sure => "",
        Certainty::Possible(_) => " <b class=\"badge guess\">possibly</b>",
        Certainty::ByName => " <b class=\"badge guess\">guess, by name</b>",
    }
}

pub fn commit(view: &View, commit: &Commit) -> String {
    let address = Address::Named(format!("git:{}", commit.short_id()));
    format!(
        "{} {}",
        view.link(&address, &commit.subject),
        quiet(&commit.date)
    )
}
