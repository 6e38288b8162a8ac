//! Names the author in the lines that a change adds to the log.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::change::Change;
use crate::base::encoding;
use crate::compile::authors::{self, Logged};
use crate::model::Project;
use crate::ops::Actor;
use crate::page::Page;
use crate::snapshot::Snapshot;
use crate::source;

pub fn sign(snapshot: &Snapshot, change: &mut Change, actor: Actor) {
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
        let statements = new_statements(&snapshot.project, change);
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
    let Some(text) = encoding::decode(bytes) else {
        return;
    };
    let old = project.pages.get(path).map_or("", |old| &old.page.text);
    let mut old_lines: FxHashMap<&str, usize> = FxHashMap::default();
    for line in old.lines() {
        *old_lines.entry(line).or_default() += 1;
    }

    // From the end, since of two equal lines the newer stands first.
    let mut lines = Vec::new();
    for line in text.split('\n').rev() {
        if let Some(left) = old_lines.get_mut(line)
            && *left > 0
        {
            *left -= 1;
            lines.push(line.to_owned());
        } else if let Some(entry) = Logged::parse(line) {
            lines.push(rewrite(line, &entry));
        } else {
            lines.push(line.to_owned());
        }
    }
    lines.reverse();
    *bytes = encoding::encode_like(bytes, &lines.join("\n"));
}
