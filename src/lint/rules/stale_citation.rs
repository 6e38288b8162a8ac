use crate::analysis::Wiki;
use crate::base::text::clip;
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
            let (Some(why), statement) = (
                checked.staleness(),
                &file.page.statements[checked.statement],
            ) else {
                continue;
            };
            report.at(
                file,
                statement.span.start,
                format!(
                    "STALE ({why}): \"{}\" Confirm or correct it: ingest task",
                    clip(&statement.words, 80)
                ),
            );
        }
    }
}
