//! Tells a copy from a move. A copy stood beside the original, so it says nothing of what became of that.

use super::locate::locate_recorded;
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Part, Record};
use crate::base::RelPath;
use crate::model::Project;

/// How many versions of the cited file are searched for the last that had the evidence.
const MAX_VERSIONS: usize = 40;
/// What people and tools add to the name of a file that they keep a copy of.
const COPY_WORDS: [&str; 10] = [
    "backup", "bak", "copy", "legacy", "old", "orig", "original", "prev", "previous", "v",
];
/// The folders at the root that hold copies.
const COPY_FOLDERS: [&str; 8] = [
    "archive", "backup", "backups", "build", "dist", "legacy", "old", "out",
];

/// Whether `other`, which holds evidence that is gone from its address, holds only a copy of it.
pub(super) fn is_copy(
    project: &Project,
    cited: SourceTarget,
    other: &RelPath,
    record: &Record,
) -> bool {
    if other == cited.path {
        return false;
    }
    let remains = project.sources.contains_key(cited.path);
    (remains && is_named_as_copy(cited.path, other)) || stood_beside(project, cited, other, record)
}

/// As `auth_old.py`, `auth (2).py` or `build/lib/auth.py`. This is all that tells a copy which was never committed.
pub(super) fn is_named_as_copy(original: &RelPath, other: &RelPath) -> bool {
    if other.name() == original.name() {
        let top = other.parts().next().unwrap_or_default();
        return original.parts().next() != Some(top)
            && COPY_FOLDERS.contains(&top.trim_start_matches(['.', '_']));
    }
    let stem = other.stem().to_lowercase();
    let Some((before, after)) = stem.split_once(&original.stem().to_lowercase()) else {
        return false;
    };
    let added = format!("{before} {after}");
    let mut words = added.split(|c: char| !c.is_alphabetic());
    stem.len() > original.stem().len()
        && words.all(|word| word.is_empty() || COPY_WORDS.contains(&word))
}

/// Whether `other` held the evidence in the last commit that had the original.
fn stood_beside(project: &Project, cited: SourceTarget, other: &RelPath, record: &Record) -> bool {
    let verdict_at = |commit: &str| {
        // Most moves end here, with nothing parsed.
        let is_document = project.layout.is_document(other);
        if project
            .history
            .text_at(commit, other, is_document)
            .is_none()
        {
            return Some(false);
        }
        let original = FileVersion::at_commit(project, cited.path, commit)?;
        let has_symbol = |version: &FileVersion| {
            let symbol = cited.part.symbol();
            symbol.is_none_or(|symbol| !version.definitions_named(symbol).is_empty())
        };
        if !has_symbol(&original) {
            return None;
        }
        let copy = FileVersion::at_commit(project, other, commit)?;
        Some(match cited.part {
            Part::Uses(_) => has_symbol(&copy),
            part => !locate_recorded(&copy, part, cited.quote, record).is_empty(),
        })
    };
    if let Some(verdict) = verdict_at("HEAD") {
        return verdict;
    }
    // The last change is mostly the one that removed it, and a search for more reads far back.
    for (searched, limit) in [(0, 1), (1, MAX_VERSIONS)] {
        for commit in project
            .history
            .versions(cited.path, limit)
            .iter()
            .skip(searched)
        {
            if let Some(verdict) = verdict_at(&format!("{commit}^")) {
                return verdict;
            }
        }
    }
    false
}
