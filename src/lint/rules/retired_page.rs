use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "retired-page",
    severity: Severity::Info,
    is_convention: false,
    explanation: "A page's `status`, `stale_after` or `superseded_by` says that it no longer holds. Answers mark it.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        if let Some(reason) = wiki.project.retirement(file) {
            let remedy = if wiki.successors(file).is_empty() {
                "update it, or name the page that replaces it in `superseded_by`"
            } else {
                "it stays as history"
            };
            report.on_file(&file.path, &format!("{reason}: {remedy}"));
        }
    }
}
