//! What git knows of a file.

use std::collections::BTreeMap;

use super::Line;
use crate::base::text::{clip, list, one_line};
use crate::base::{RelPath, words};
use crate::model::{Commit, Role};
use crate::snapshot::Snapshot;

/// A commit that touches more is a sweep, and says nothing of what belongs together.
const MOST_PATHS: usize = 20;

fn shown(commit: &Commit) -> String {
    format!(
        "git:{} {} {}",
        commit.short_id(),
        commit.date,
        commit.subject
    )
}

/// Its last change, and the files that usually change with it.
pub fn of_file(snapshot: &Snapshot, path: &RelPath) -> Vec<String> {
    let recent = snapshot.project.history.recent();
    let own: Vec<&Commit> = recent.iter().filter(|it| it.paths.contains(path)).collect();
    let mut counts: BTreeMap<&RelPath, usize> = BTreeMap::new();
    let others = own
        .iter()
        .filter(|it| it.paths.len() <= MOST_PATHS)
        .flat_map(|it| &it.paths)
        .filter(|it| *it != path && snapshot.project.sources.contains_key(*it));
    others.for_each(|other| *counts.entry(other).or_default() += 1);
    let mut usual: Vec<_> = counts
        .into_iter()
        .filter(|(_, count)| *count >= 2 && count * 5 >= own.len())
        .collect();
    usual.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let together = (!usual.is_empty()).then(|| {
        format!(
            "Usually changes with: {}",
            list(usual.iter().take(3).map(|(path, _)| path), 3)
        )
    });
    together
        .into_iter()
        .chain(
            own.first()
                .map(|it| format!("File last changed in {}", clip(&shown(it), 90))),
        )
        .collect()
}

pub fn changes(snapshot: &Snapshot, scope: &RelPath) -> Vec<Line> {
    let (project, recent) = (&snapshot.project, snapshot.project.history.recent());
    let line = |commit: &Commit| {
        let own: Vec<&RelPath> = commit
            .paths
            .iter()
            .filter(|it| it.is_within(scope) && project.sources.contains_key(*it))
            .collect();
        let files = if own.first() == Some(&scope) {
            clip(&one_line(&commit.body), 120)
        } else {
            list(&own, 2)
        };
        own.first().map(|path| {
            Line::at(
                path,
                1,
                format!(
                    "- {}{}{files}",
                    shown(commit),
                    if files.is_empty() { "" } else { ": " }
                ),
            )
        })
    };
    let lines: Vec<Line> = recent.iter().filter_map(line).take(12).collect();
    let changelog = project.sources.values().find(|it| {
        it.role == Role::Docs
            && it.path.folder_str().is_empty()
            && ["change", "history", "news"]
                .iter()
                .any(|name| it.path.stem().to_lowercase().starts_with(name))
    });
    let heading = if lines.is_empty() {
        format!("No commit to {scope} among those that could be read.")
    } else {
        format!("Latest commits to {scope}:")
    };
    [Line::heading(heading)]
        .into_iter()
        .chain(lines)
        .chain(changelog.map(|it| Line::heading(format!("Changelog: {}", it.path))))
        .collect()
}

/// The commits whose messages have most of these stems.
pub fn matching(snapshot: &Snapshot, stems: &[String], scope: &RelPath) -> String {
    let recent = snapshot.project.history.recent();
    let scored = recent
        .iter()
        .filter(|it| it.paths.iter().any(|path| path.is_within(scope)))
        .map(|commit| {
            let terms = format!(
                " {}",
                words::terms(&format!("{} {}", commit.subject, commit.body), false)
            );
            (
                stems
                    .iter()
                    .filter(|stem| terms.contains(&format!(" {stem} ")))
                    .count(),
                commit,
            )
        });
    let mut best: Vec<_> = scored
        .filter(|(shared, _)| *shared >= stems.len().clamp(1, 2) && shared * 2 >= stems.len())
        .collect();
    best.sort_by_key(|(shared, _)| std::cmp::Reverse(*shared));
    best.iter()
        .take(2)
        .map(|(_, it)| format!("{} {}", shown(it), clip(&one_line(&it.body), 240)))
        .collect::<Vec<_>>()
        .join("\n")
}
