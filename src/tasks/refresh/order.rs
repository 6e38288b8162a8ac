//! The order of a task's statements, and where to end it, so that a change is shown once.

use rustc_hash::FxHashSet;

use super::{MAX_STATEMENTS, Open};

/// As many as a task holds, stale ones first. A change is followed by all that need no other.
///
/// Each choice depends only on those before it, so a task that is cut short keeps its numbers.
pub fn by_change(mut statements: Vec<Open>) -> Vec<Open> {
    statements.sort_by_key(|it| !it.checked.status.is_stale());
    let mut shown: FxHashSet<String> = FxHashSet::default();
    let mut ordered = Vec::new();
    while ordered.len() < MAX_STATEMENTS {
        let rank = |&index: &usize| {
            let open = &statements[index];
            let needs_more = open.subjects.iter().any(|it| !shown.contains(it));
            let is_unrelated = !open.changes().any(|it| shown.contains(it));
            (needs_more, is_unrelated)
        };
        let Some(index) = (0..statements.len()).min_by_key(rank) else {
            break;
        };
        let next = statements.remove(index);
        shown.extend(next.changes().cloned());
        ordered.push(next);
    }
    ordered
}

/// How many statements to show, at most `fitting`: up to where another change starts, if one does.
pub fn best_cut(statements: &[Open], fitting: usize) -> usize {
    let mut shown = FxHashSet::default();
    let mut cut = fitting;
    for (index, open) in statements.iter().enumerate().take(fitting + 1) {
        let known = shown.len();
        shown.extend(&open.subjects);
        if index > 0 && shown.len() > known {
            cut = index;
        }
    }
    cut
}
