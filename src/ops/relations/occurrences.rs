//! Every place where an identifier or a string occurs.

use std::collections::BTreeSet;

use super::Line;
use crate::base::text::{LineIndex, clip, count, list};
use crate::base::{RelPath, tokens, words};
use crate::evidence;
use crate::model::{LeftOut, Role, Source};
use crate::search::{Field, Index};
use crate::snapshot::Snapshot;

const MOST_FILES: usize = 2_000;
const MOST_BULK_FILES: usize = 500;

fn holds(text: &str, wanted: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(wanted).any(|(at, _)| {
        !((wanted.starts_with(is_word) && text[..at].ends_with(is_word))
            || (wanted.ends_with(is_word) && text[at + wanted.len()..].starts_with(is_word)))
    })
}

/// Names the generated files, and others that are not read, which hold `wanted` or were too many to look at.
pub(super) fn in_bulk(snapshot: &Snapshot, wanted: &str, scope: &RelPath) -> Option<Line> {
    let project = &snapshot.project;
    let mut bulk = project
        .left_out
        .iter()
        .filter(|(path, why)| matches!(why, LeftOut::Bulk(_)) && path.is_within(scope));
    let holders = bulk
        .by_ref()
        .take(MOST_BULK_FILES)
        .filter_map(|(path, why)| {
            let number = project
                .texts
                .bulk_with(path, wanted)?
                .lines()
                .position(|line| holds(line, wanted))?
                + 1;
            Some(format!(
                "{path}:{number} ({})",
                why.reason().split(':').next()?
            ))
        });
    let holders = Some(list(holders, 5)).filter(|it| !it.is_empty());
    let rest = Some(bulk.count())
        .filter(|rest| *rest > 0)
        .map(|rest| format!("{rest} more were not searched"));
    let parts: Vec<String> = holders.into_iter().chain(rest).collect();
    (!parts.is_empty())
        .then(|| Line::heading(format!("In files that are not read: {}", parts.join("; "))))
}

/// What a claim to have found everything must leave out.
pub(super) fn exception(snapshot: &Snapshot, scope: &RelPath) -> &'static str {
    let mut all = snapshot.project.left_out.iter();
    if all.any(|(path, why)| why.reason() == LeftOut::VENDORED && path.is_within(scope)) {
        ", vendored code aside"
    } else {
        ""
    }
}

/// The first `most` sources that hold `wanted` as whole words, each with those lines.
pub fn find<'a>(
    snapshot: &'a Snapshot,
    index: &Index,
    wanted: &str,
    scope: &RelPath,
    most: usize,
) -> Vec<(&'a Source, Vec<(u32, String)>)> {
    let terms = words::terms(wanted, false);
    let holders = terms.split_whitespace().take(12).map(|term| {
        index
            .postings(Field::Text, term)
            .iter()
            .map(|it| it.file)
            .collect::<BTreeSet<u32>>()
    });
    let files = holders
        .reduce(|all, next| &all & &next)
        .unwrap_or_else(|| (0..index.totals.files as u32).collect());
    let sources = files
        .into_iter()
        .filter_map(|file| snapshot.project.source(index.file(file).path.as_str()))
        .filter(|it| it.path.is_within(scope));
    let found = sources.filter_map(|source| {
        let text = snapshot.project.text(source)?;
        let shown = |(number, line): (u32, &str)| (number, clip(line.trim(), 110));
        let mut lines: Vec<_> = (1..)
            .zip(text.lines())
            .filter(|(_, line)| holds(line, wanted))
            .map(shown)
            .collect();
        // A word may be hyphenated, and a phrase wrapped or run across the cells of a table.
        if source.role == Role::Document || (source.role == Role::Docs && wanted.contains(' ')) {
            let (index, all) = (LineIndex::new(&text), text.lines().collect::<Vec<_>>());
            let starts = evidence::find_in_prose(&text, wanted)
                .into_iter()
                .map(|it| index.line(it.start));
            lines.extend(starts.filter_map(|at| Some(shown((at, all.get(at as usize - 1)?)))));
            lines.sort();
            lines.dedup();
        }
        (!lines.is_empty()).then_some((source, lines))
    });
    found.take(most).collect()
}

/// With each line's text if `room` allows, else with line numbers only. `None` if it occurs in no source.
pub fn lines(
    snapshot: &Snapshot,
    index: &Index,
    wanted: &str,
    scope: &RelPath,
    room: usize,
) -> Option<Vec<Line>> {
    let mut found = find(snapshot, index, wanted, scope, MOST_FILES);
    let pages: Vec<&str> = snapshot
        .project
        .content_pages()
        .filter(|it| {
            it.path.is_within(scope)
                && it
                    .page
                    .statements
                    .iter()
                    .any(|it| it.words.contains(wanted))
        })
        .map(|it| snapshot.project.layout.page_name(&it.path))
        .collect();
    let bulk = in_bulk(snapshot, wanted, scope);
    if found.is_empty() && pages.is_empty() {
        return bulk.map(|it| {
            vec![
                Line::heading(format!(
                    "\"{}\" is in no file that is read.",
                    clip(wanted, 80)
                )),
                it,
            ]
        });
    }
    let group = |role: Role| match role {
        Role::Code => (0, "Code"),
        Role::Test => (1, "Tests"),
        Role::Example => (2, "Examples"),
        Role::Docs | Role::Document => (3, "Docs"),
        Role::Other => (4, "Other files"),
    };
    found.sort_by_key(|(source, _)| group(source.role));
    let total: usize = found.iter().map(|(_, lines)| lines.len()).sum();
    let all = match &bulk {
        _ if found.len() >= MOST_FILES || !index.is_complete() => "; there may be more".to_owned(),
        Some(bulk) => format!(". {}", bulk.text),
        None => format!("; these are all{}", exception(snapshot, scope)),
    };
    let shown = |with_text: &dyn Fn(Role) -> bool| {
        let mut shown = vec![Line::heading(format!(
            "\"{}\" occurs on {} in {}{all}.",
            clip(wanted, 80),
            count(total, "line"),
            count(found.len(), "file")
        ))];
        for own in found.chunk_by(|a, b| group(a.0.role) == group(b.0.role)) {
            shown.push(Line::heading(format!("{}:", group(own[0].0.role).1)));
            for (Source { path, role, .. }, lines) in own {
                match with_text(*role) {
                    true => shown.extend(lines.iter().map(|(number, text)| {
                        Line::at(path, *number, format!("- {path}:{number} {text}"))
                    })),
                    false => shown.push(Line::at(
                        path,
                        lines[0].0,
                        format!("- {path}:{}", list(lines.iter().map(|it| it.0), 30)),
                    )),
                }
            }
        }
        shown.extend(
            (!pages.is_empty()).then(|| Line::heading(format!("Wiki pages: {}", list(&pages, 10)))),
        );
        shown
    };
    let fits = |lines: &Vec<Line>| {
        lines
            .iter()
            .map(|it| tokens::estimate(&it.text) + 1)
            .sum::<usize>()
            + 20
            < room
    };
    Some(shown(&|_| total < 200))
        .filter(fits)
        .or_else(|| Some(shown(&|role| role == Role::Code && total < 500)).filter(fits))
        .or_else(|| Some(shown(&|_| false)))
}
