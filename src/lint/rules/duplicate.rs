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
    for it in wiki.duplicates() {
        report.on_line(
            &it.page,
            1,
            format!(
                "{} covers {:.0}% of it: ingest merge",
                it.covered_by,
                it.share * 100.0
            ),
        );
    }
}
