//! The code that a change has broken, and the code that it affects.

use std::collections::BTreeSet;

use super::places;
use crate::base::text::{clip, count, list};
use crate::graph::User;
use crate::manifest::EntryKind;
use crate::model::Role;
use crate::ops::render::{Line, labelled, titled, use_site};
use crate::retrieval::change::{Breakage, Change, Edit, Fault, Review, RouteChange, RouteEdit};

const MAX_USERS_PER_FILE: usize = 4;
const MAX_DIRECT_FILES: usize = 15;
const MAX_FURTHER_FILES: usize = 8;
const MAX_ROUTES: usize = 12;
const MAX_IMPORTERS: usize = 8;
const MAX_EXPORTS: usize = 8;

/// A line for each cause.
pub(super) fn broken(breakages: &[Breakage]) -> Vec<Line> {
    let by_cause = breakages.chunk_by(|a, b| cause(a) == cause(b));
    let lines = by_cause.map(|uses| {
        let places = places(uses, |usage| (&usage.source.path, usage.line));
        let text = format!("- {}: {places}", cause(&uses[0]));
        Line::at(&uses[0].source.path, uses[0].line, text)
    });
    titled("Left behind, and likely broken:", lines.collect())
}

pub fn cause(breakage: &Breakage) -> String {
    let cause = match breakage.fault {
        Fault::Name(old) => format!(
            "{} is gone from {}, and still named",
            old.definition.qualified, old.source.path
        ),
        Fault::File(old) => format!("{} is gone, and still imported", old.path),
        Fault::Route(route) => format!("{route} is gone, and still requested"),
        Fault::Arguments(new) => format!(
            "`{}` still gets its old arguments",
            clip(&new.definition.signature, 120)
        ),
    };
    let doubt = if breakage.is_sure {
        ""
    } else {
        " (unless another is meant)"
    };
    format!("{cause}{doubt}")
}

pub fn routes(edits: &[RouteEdit]) -> Vec<Line> {
    let is_replaced = |old: &RouteEdit| edits.iter().any(|new| new.former == Some(old.route));
    let edits: Vec<&RouteEdit> = edits.iter().filter(|edit| !is_replaced(edit)).collect();
    let shown = edits.iter().copied().take(MAX_ROUTES);
    let mut lines: Vec<Line> = shown.map(route_line).collect();
    if edits.len() > MAX_ROUTES {
        lines.push(Line::plain(format!(
            "- and {} more",
            edits.len() - MAX_ROUTES
        )));
    }
    titled("Routes:", lines)
}

/// `- POST /notes server.js:3 (edited), requested by page.js:1 save`
fn route_line(edit: &RouteEdit) -> Line {
    let route = edit.route;
    let what = match edit.kind {
        RouteChange::Removed => return Line::plain(format!("- {route} (removed)")),
        RouteChange::Added => match edit.former {
            Some(former) => format!("was {}", former.path),
            None => "added".to_owned(),
        },
        RouteChange::Edited => "edited".to_owned(),
    };
    let mut text = format!("- {route} {}:{} ({what})", route.file, route.line);
    let requests = edit.requests.iter().filter(|usage| !usage.is_test());
    let requests: Vec<String> = requests.map(use_site).collect();
    if !requests.is_empty() {
        text += &format!(", requested by {}", list(requests, MAX_USERS_PER_FILE));
    }
    Line::at(&route.file, route.line, text)
}

pub(super) fn affected(change: Change, review: &Review) -> Vec<Line> {
    let mut users: Vec<&User> = review
        .impact
        .users
        .iter()
        .filter(|user| !user.usage.is_test())
        .collect();
    users.sort_by_key(|user| (user.distance, user.usage.source.role != Role::Code));
    let (direct, further) = users.split_at(users.partition_point(|user| user.distance == 1));
    let mut lines = titled("Used by:", by_file(direct, MAX_DIRECT_FILES));
    // Every example reaches the core of a library, whatever changed there.
    let mut further = further.to_vec();
    further.retain(|user| user.usage.source.role != Role::Example);
    lines.extend(titled(
        "And through those, nearest first:",
        by_file(&further, MAX_FURTHER_FILES),
    ));
    let reached = review
        .impact
        .routes
        .iter()
        .filter(|route| route.is_served());
    lines.extend(labelled("Routes that it reaches", reached, MAX_ROUTES).map(Line::plain));
    lines.extend(importers(change, review));
    if !lines.is_empty() && !review.impact.is_complete {
        lines.push(Line::plain("It reaches further than was followed."));
    }
    let has_edits = review
        .files
        .iter()
        .flat_map(|file| &file.edits)
        .any(|edit| edit.matters() && !edit.symbol().is_test());
    if lines.is_empty() && has_edits && review.breakages.is_empty() && review.routes.is_empty() {
        lines.push(Line::plain(
            "No other code is known to use it; strings and dynamic uses are not followed.",
        ));
    }
    lines.splice(0..0, exported(change, review));
    lines
}

/// The changed definitions that a library's entry point offers, whose users may be in other projects.
fn exported(change: Change, review: &Review) -> Vec<Line> {
    let wiki = change.now;
    let entries = wiki.about().entry_points.iter();
    let libraries = entries.filter(|entry| matches!(entry.kind, EntryKind::Library));
    let mut lines = Vec::new();
    for entry in libraries.filter_map(|entry| wiki.project.source(entry.path.as_str())) {
        let edits = review.files.iter().flat_map(|file| &file.edits);
        let changed = edits.filter(|edit| edit.matters() && matches!(edit, Edit::Changed { .. }));
        let names: BTreeSet<&str> = changed
            .map(Edit::symbol)
            .filter(|symbol| wiki.graph().passes_on(entry, *symbol))
            .map(|symbol| symbol.definition.qualified.as_str())
            .collect();
        let label = format!("Public API, exported by {}", entry.path);
        lines.extend(labelled(&label, names.iter(), MAX_EXPORTS).map(Line::plain));
    }
    lines
}

/// Code outside any definition has no users of its own, but runs for all that import its file.
fn importers(change: Change, review: &Review) -> Vec<Line> {
    let loose = review.files.iter().filter(|file| file.has_loose_edit);
    let lines = loose.filter_map(|file| {
        let path = &file.file.path;
        let users = change.now.graph().users(path);
        labelled(
            &format!("Files that use {path}"),
            users.iter(),
            MAX_IMPORTERS,
        )
    });
    lines.take(MAX_IMPORTERS).map(Line::plain).collect()
}

fn by_file(users: &[&User], limit: usize) -> Vec<Line> {
    let files: Vec<&[&User]> = users
        .chunk_by(|a, b| a.usage.source.path == b.usage.source.path)
        .collect();
    let mut lines: Vec<Line> = files
        .iter()
        .take(limit)
        .map(|users| in_file(users))
        .collect();
    if files.len() > limit {
        let rest = files[limit..].iter().map(|users| users.len()).sum();
        lines.push(Line::plain(format!("- and {} more", count(rest, "user"))));
    }
    lines
}

/// `- path:5 total, 9 refund (add_tax)`
fn in_file(users: &[&User]) -> Line {
    let places = users
        .iter()
        .map(|User { usage, .. }| match usage.enclosing {
            Some(caller) => format!("{} {}", usage.line, caller.qualified),
            None => usage.line.to_string(),
        });
    let (mut used, mut requested) = (Vec::new(), Vec::new());
    for user in users {
        let (names, name) = match user.route {
            Some(route) => (&mut requested, route.to_string()),
            None => (&mut used, user.used.definition.qualified.to_string()),
        };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let links = [("uses", used), ("requests", requested)]
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(verb, names)| format!("{verb} {}", list(names, 3)));
    let first = &users[0].usage;
    let path = &first.source.path;
    let text = format!(
        "- {path}:{} ({})",
        list(places, MAX_USERS_PER_FILE),
        Vec::from_iter(links).join("; ")
    );
    Line::at(path, first.line, text)
}
