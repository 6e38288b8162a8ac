use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "duplicate",
    severity: Severity::Warning,
    is_convention: true,
    explanation: "Another page covers at least `write.max_overlap` of this one.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for duplicate in wiki.duplicates() {
        let percent = duplicate.share * 100.0;
        let message = format!(
            "{} covers {percent:.0}% of it: ingest merge",
            duplicate.covered_by
        );
        report.on_file(&duplicate.page, &message);
    }
}
