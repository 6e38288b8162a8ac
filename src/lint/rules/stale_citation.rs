use super::quoted;
use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "stale-citation",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A statement's evidence has changed or is gone. Its `refresh` task shows the change.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        for checked in wiki.check(file).iter() {
            if let Some(reason) = checked.staleness() {
                let statement = &file.page.statements[checked.statement];
                let words = quoted(&statement.words);
                let message =
                    format!("STALE ({reason}): {words} Confirm or correct it: ingest task");
                report.at(file, statement.span.start, &message);
            }
        }
    }
}
