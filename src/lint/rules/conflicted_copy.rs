use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "conflicted-copy",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A sync tool or a shared server kept a second version of a page or document that was changed in two places.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    let project = &wiki.project;
    for (copy, original) in wiki.conflicted_copies() {
        let remedy = if project.layout.is_page(copy) {
            "read_page shows what only the copy has; then ingest accept or reject it"
        } else {
            "keep the right one"
        };
        report.on_file(copy, &format!("a conflicted copy of {original}: {remedy}"));
    }
}
