use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::model::{PageFile, Project};
use crate::page::conflicts::{Conflict, is_conflict_marker};
use crate::page::{BLOCK_END, BLOCK_OPEN, split_footnote};

pub const RULE: Rule = Rule {
    name: "conflict-marker",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A page holds a marker of an unfinished merge, or a second compiled block. `sync` mends \
                  conflicts in a compiled block or among footnotes.",
    check,
    fix: None,
};

const MAX_FINDINGS_PER_PAGE: usize = 20;
/// How many versions of a page are searched for a merge that put markers into its code.
const MAX_VERSIONS: usize = 20;

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.all_pages(wiki) {
        for (offset, message) in problems(&wiki.project, file)
            .into_iter()
            .take(MAX_FINDINGS_PER_PAGE)
        {
            report.at(file, offset, message);
        }
    }
}

fn problems(project: &Project, file: &PageFile) -> Vec<(usize, &'static str)> {
    let page = &file.page;
    let mut conflicts = page.conflicts();
    if conflicts.whole.iter().any(|it| it.is_fenced) && !has_markers_from_merge(project, file) {
        conflicts.whole.retain(|conflict| !conflict.is_fenced);
    }
    let mut problems = Vec::new();
    for conflict in &conflicts.whole {
        let message = if is_for_sync(file, conflict) {
            "an unfinished merge: run ingest sync"
        } else {
            "an unfinished merge: keep the right side, or both, and remove the markers"
        };
        problems.push((conflict.span.start, message));
    }
    for &offset in &conflicts.stray {
        let message = "a marker of an unfinished merge: check the text around it, and remove it";
        problems.push((offset, message));
    }
    if problems.is_empty()
        && let Some(&offset) = page.extra_block_markers().first()
    {
        let message = "part of a second compiled block, as a merge leaves it: run ingest sync, and \
                       remove by hand what stays of it";
        problems.push((offset, message));
    }
    problems
}

fn is_for_sync(file: &PageFile, conflict: &Conflict) -> bool {
    let text = &file.page.text[conflict.span.clone()];
    let is_among_footnotes = text
        .lines()
        .all(|line| line.is_empty() || is_conflict_marker(line) || split_footnote(line).is_some());
    file.page.is_compiled(conflict.span.start)
        || text.contains(BLOCK_OPEN)
        || text.contains(BLOCK_END)
        || (is_among_footnotes && text.contains("<!-- wikic:"))
}

/// A conflict inside a block of code may be an example. It is not if the page has more markers than
/// both sides of a merge had, be that merge under way or committed.
fn has_markers_from_merge(project: &Project, file: &PageFile) -> bool {
    let history = &project.history;
    let count = |text: &str| text.lines().filter(|it| it.starts_with("<<<<<<< ")).count();
    let count_at = |commit: &str| Some(count(&history.text_at(commit, &file.path, false)?));
    let now = count(&file.page.text);
    let most_of = |ours: &str, theirs: &str| Some(count_at(theirs)?.max(count_at(ours)?));
    if most_of("HEAD", "MERGE_HEAD").is_some_and(|before| now > before) {
        return true;
    }
    history
        .versions(&file.path, MAX_VERSIONS)
        .iter()
        .any(|commit| {
            most_of(&format!("{commit}^1"), &format!("{commit}^2"))
                .is_some_and(|before| now > before && count_at(commit) > Some(before))
        })
}
