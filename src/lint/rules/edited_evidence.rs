use super::quoted;
use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "edited-evidence",
    severity: Severity::Warning,
    is_convention: false,
    explanation: "A statement's evidence has changed, but not the code that it names. Its `refresh` task shows the change.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        for checked in wiki.check(file).iter() {
            if checked.status.is_stale()
                && let Some(reason) = checked.caution()
            {
                let statement = &file.page.statements[checked.statement];
                let words = quoted(&statement.words);
                let message =
                    format!("CHECK ({reason}): {words} Confirm or correct it: ingest task");
                report.at(file, statement.span.start, &message);
            }
        }
    }
}
