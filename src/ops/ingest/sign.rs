//! Names the author in the lines that a change adds to the log.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Plan;
use crate::base::change::Change;
use crate::base::encoding;
use crate::compile::authors::{self, Logged};
use crate::model::Project;
use crate::ops::Actor;
use crate::page::Page;
use crate::snapshot::Snapshot;
use crate::source;

pub fn sign(snapshot: &Snapshot, plan: &mut Plan, actor: Actor) {
    let change = &mut plan.change;
    if change.files.is_empty() || change.undoes.is_some() {
        return;
    }
    let person = match actor.person {
        Some(person) => Some(person.to_owned()),
        None => source::git_user(&snapshot.root),
    };
    let signature = authors::signature(person.as_deref(), actor.agent);
    if signature.is_empty() {
        return;
    }
    let mut claim = String::new();
    if person.is_some() {
        let mut statements = new_statements(&snapshot.project, change);
        statements.retain(|words| !plan.accepted.contains(words));
        let fingerprints = statements.iter().map(|words| authors::fingerprint(words));
        claim = authors::claim(&BTreeSet::from_iter(fingerprints));
    }
    rewrite_new_entries(&snapshot.project, change, |line, entry| match entry.verb {
        // Two clones that start a wiki write the same bytes.
        "Started" => line.to_owned(),
        _ if entry.is_signed() => line.to_owned(),
        // The words are those of the draft's writer.
        "Accepted" => format!("{line}{signature}"),
        _ => format!("{line}{signature}{}", std::mem::take(&mut claim)),
    });
}

/// The words of the statements that none of the changed pages had before.
pub fn new_statements(project: &Project, change: &Change) -> Vec<String> {
    let layout = &project.layout;
    let mut known = FxHashSet::default();
    let mut statements = Vec::new();
    for (path, file) in &change.files {
        if !layout.is_page(path) || layout.is_reserved(path) {
            continue;
        }
        if let Some(old) = project.pages.get(path) {
            known.extend(old.page.statements.iter().map(|it| it.words.as_str()));
        }
        if let Some(text) = file.after.as_deref().and_then(encoding::decode) {
            statements.extend(Page::parse(text).statements.into_iter().map(|it| it.words));
        }
    }
    statements.retain(|words| !known.contains(words.as_str()));
    statements
}

/// Puts what `rewrite` makes of each entry that the change adds to the log in that entry's place.
pub fn rewrite_new_entries(
    project: &Project,
    change: &mut Change,
    mut rewrite: impl FnMut(&str, &Logged) -> String,
) {
    let log = project.layout.log();
    let mut files = change.files.iter_mut();
    let Some((path, file)) = files.find(|(it, _)| it.as_str().eq_ignore_ascii_case(log.as_str()))
    else {
        return;
    };
    let Some(bytes) = &mut file.after else { return };
    let Some(mut text) = encoding::decode(bytes) else {
        return;
    };
    let old = project.pages.get(path).map_or("", |old| &old.page.text);
    // The log is long, and new entries stand near one of its ends.
    let start = common_bytes(old.split_inclusive('\n'), text.split_inclusive('\n'));
    let end = common_bytes(
        old[start..].split_inclusive('\n').rev(),
        text[start..].split_inclusive('\n').rev(),
    );
    let differing = start..text.len() - end;
    // A sync may have put old lines in another order.
    let old_lines: FxHashSet<&str> = old[start..old.len() - end].lines().collect();

    let mut lines = Vec::new();
    for line in text[differing.clone()].split('\n') {
        lines.push(match Logged::parse(line) {
            Some(entry) if !old_lines.contains(line) => rewrite(line, &entry),
            _ => line.to_owned(),
        });
    }
    text.replace_range(differing, &lines.join("\n"));
    *bytes = encoding::encode_like(bytes, &text);
}

/// The length of the lines that both start with.
fn common_bytes<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a str>,
) -> usize {
    let same = old.zip(new).take_while(|(old, new)| old == new);
    same.map(|(line, _)| line.len()).sum()
}
