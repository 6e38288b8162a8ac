use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::tasks::is_thin;

pub const RULE: Rule = Rule {
    name: "thin-page",
    severity: Severity::Info,
    is_convention: true,
    explanation: "A page says less than a sentence or two.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        if is_thin(file) {
            let message = "it says very little: add to it, or merge it into another page";
            report.on_file(&file.path, message);
        }
    }
}
