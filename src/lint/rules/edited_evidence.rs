use super::quoted;
use crate::analysis::Wiki;
use crate::evidence::Check;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "edited-evidence",
    severity: Severity::Warning,
    is_convention: false,
    explanation: "Quoted code is the same, but an early exit above it is new, gone or changed.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        for checked in wiki.check(file).iter() {
            if checked.citations.iter().any(Check::has_other_exits)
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
