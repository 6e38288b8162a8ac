//! What the best passages call or read in files beyond the first few. Such a file seldom has the question's
//! words, and yet a reader who is shown the call will ask for it next.

use rustc_hash::FxHashSet;

use super::links::{self, RESOLVED_LEADERS};
use super::passages::{RankedCandidate, Unit};
use super::{Context, RankedFile};
use crate::model::Role;

/// This many of the first files never make way.
const SAFE_FILES: usize = 5;
/// A passage further down is seldom shown.
const LIKELY_PASSAGES: usize = 25;

/// The passages of the `further` files that the first of `units` use.
pub(super) fn of<'a, 'f>(
    context: &Context,
    units: &[Unit],
    further: &[RankedCandidate<'a, 'f>],
) -> Vec<Unit<'a, 'f>> {
    if context.search.limit <= SAFE_FILES {
        return Vec::new();
    }
    let leaders = &units[..units.len().min(RESOLVED_LEADERS)];
    let references = leaders.iter().flat_map(Unit::references);
    let used: FxHashSet<&str> = references.map(|it| it.name.as_str()).collect();
    let mut namesakes: Vec<Unit> = Vec::new();
    for file in further.iter().filter(|it| it.file.role() == Role::Code) {
        let mut definitions = file
            .file
            .outline()
            .into_iter()
            .flat_map(|it| it.definitions.iter());
        if !definitions.any(|it| used.contains(it.name())) {
            continue;
        }
        let mut own = Unit::all_of(file);
        own.retain(|unit| unit.name().is_some_and(|name| used.contains(name)));
        namesakes.append(&mut own);
    }

    let names: FxHashSet<&str> = namesakes.iter().filter_map(Unit::name).collect();
    let mut targets = Vec::new();
    for leader in leaders {
        targets.extend(links::targets(context, leader, |name| names.contains(name)));
    }
    namesakes.retain(|unit| targets.iter().any(|&target| unit.declares(target)));
    namesakes
}

/// Gives a further file with a likely passage the last of the first `limit` places. The file whose best passage
/// is the worst makes way, if that is worse. `units` are sorted.
pub(super) fn promote(files: &mut Vec<RankedFile>, limit: usize, units: &[Unit]) {
    let best_passage = |file: &RankedFile| {
        let position = units.iter().position(|unit| unit.file.path == file.path);
        position.unwrap_or(usize::MAX)
    };
    for (position, unit) in units.iter().enumerate().take(LIKELY_PASSAGES) {
        let rank = files.iter().position(|file| file.path == unit.file.path);
        let Some(rank) = rank.filter(|&rank| rank >= limit) else {
            continue;
        };
        let others = (SAFE_FILES..limit).filter(|&other| !files[other].leads());
        if let Some(weakest) = others.max_by_key(|&other| best_passage(&files[other]))
            && best_passage(&files[weakest]) > position
        {
            let promoted = files.remove(rank);
            let displaced = files.remove(weakest);
            files.insert(limit - 1, promoted);
            files.insert(limit, displaced);
        }
    }
}
