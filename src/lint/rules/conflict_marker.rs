use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::page::Page;

pub const RULE: Rule = Rule {
    name: "conflict-marker",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A page holds the markers of an unfinished merge. `sync` mends those inside a compiled block.",
    check,
    fix: None,
};

const MAX_FINDINGS_PER_PAGE: usize = 20;

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.all_pages(wiki) {
        let page = &file.page;
        if !page.text.contains("\n>>>>>>> ") {
            continue;
        }
        let conflicts = page
            .text
            .match_indices("<<<<<<< ")
            .map(|(offset, _)| offset)
            .filter(|&offset| starts_conflict(page, offset));
        for offset in conflicts.take(MAX_FINDINGS_PER_PAGE) {
            let remedy = if page.is_compiled(offset) {
                "run ingest sync"
            } else {
                "keep the right side, and remove the markers"
            };
            report.at(file, offset, &format!("an unfinished merge: {remedy}"));
        }
    }
}

/// A marker counts at the start of a line, unless a writer shows it in a block of code.
fn starts_conflict(page: &Page, offset: usize) -> bool {
    let before = &page.text[..offset];
    if !before.is_empty() && !before.ends_with('\n') {
        return false;
    }
    let fence_count = before
        .lines()
        .filter(|line| line.starts_with("```"))
        .count();
    fence_count.is_multiple_of(2) || page.is_compiled(offset)
}
